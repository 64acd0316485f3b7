import { asFailure, type Failure } from '../api/failure.ts';
import { type KubeObject, keyOf, nameOfKey } from '../api/object.ts';
import type { Outcome } from '../api/outcome.ts';
import { isApiError } from '../client/api-error.ts';
import { trigger, type KeyController, type ObjectController, type Pass } from './controller.ts';
import { refusalOf } from './refusal.ts';

type AnyController = ObjectController<KubeObject>;

const ASK_AGAIN = 10_000;

/** An object controller is a key controller that does the common part once: finalizer, suspension and status. */
export function withLifecycle(
  controller: AnyController,
  cached: (key: string) => KubeObject | undefined,
): KeyController {
  const { for: kind, reads, deadline, debounce, backoff, spareWorkers } = controller;
  return {
    ...{ reads, deadline, debounce, backoff, spareWorkers },
    name: controller.name ?? kind.kind.toLowerCase(),
    triggers: [trigger(kind, ({ metadata }) => [keyOf(metadata)])],
    groupOf(key) {
      const object = cached(key);
      return (object && controller.groupOf?.(object)) ?? nameOfKey(key).namespace ?? key;
    },
    async reconcile(key, pass) {
      const object = cached(key);
      if (!object || !pass.hub.selects(object)) return undefined;
      try {
        return await (object.metadata.deletionTimestamp ? finalize : reconcile)(controller, object, pass);
      } catch (error) {
        // The object went during the pass. If another took its name, that one has a pass of its own coming.
        if (isApiError(error, 404) && !(await pass.hub.client.get(kind, object.metadata))) return undefined;
        throw error;
      }
    },
  };
}

/** Passes an already reported failure on to the scheduler, with the delay until the next pass if one was requested. */
export class Unfinished extends Error {
  readonly failure: Failure;
  readonly again: number | undefined;

  constructor(failure: Failure, again?: number) {
    super(failure.message);
    this.failure = failure;
    this.again = again;
  }
}

/** The reason of a pass that was cut short through no fault of its object. Nothing is reported for it. */
export class Interruption extends Error {}

async function reconcile(controller: AnyController, stored: KubeObject, pass: Pass): Promise<number | undefined> {
  const { for: kind, finalizer } = controller;
  let object = stored;
  const elsewhere = await controller.managedElsewhere?.(object, pass);
  if (elsewhere) {
    await pass.hub.report(kind, object, {
      failure: elsewhere,
      conditions: [],
      details: undefined,
      annotationOnly: true,
    });
    return ASK_AGAIN;
  }
  if (finalizer && (finalizer.when?.(object) ?? true)) await pass.hub.addFinalizer(kind, object, finalizer.name);
  if (controller.suspended?.(object)) return undefined;

  const outcome = await outcomeOf(controller, object, pass, () => {
    const refused = kind.refusedFields?.(object) ?? [];
    if (refused.length > 0) throw refusalOf(refused);
    return controller.reconcile(object, pass);
  });
  if (!outcome.inert) return conclude(controller, object, outcome, pass);

  // A CRD's default observedGeneration of -1 goes too, or `flux create` would wait for it to catch up.
  const leftovers = Object.keys((object as { status?: object }).status ?? {});
  object = await pass.hub.setStatus(kind, object, Object.fromEntries(leftovers.map((f) => [f, undefined])) as never);
  if (finalizer) await pass.hub.removeFinalizer(kind, object, finalizer.name);
  return outcome.again;
}

async function finalize(controller: AnyController, object: KubeObject, pass: Pass): Promise<number | undefined> {
  const { for: kind, finalizer } = controller;
  if (!finalizer || !object.metadata.finalizers?.includes(finalizer.name)) return undefined;
  const outcome = await outcomeOf(controller, object, pass, async () => {
    await finalizer.finalize(object, pass);
    return {};
  });
  if (outcome.failure) return conclude(controller, object, outcome, pass);
  await pass.hub.removeFinalizer(kind, object, finalizer.name);
  return undefined;
}

async function outcomeOf(
  controller: AnyController,
  object: KubeObject,
  { signal }: Pass,
  work: () => Outcome<KubeObject> | Promise<Outcome<KubeObject>>,
): Promise<Outcome<KubeObject>> {
  let outcome: Outcome<KubeObject>;
  try {
    outcome = await work();
  } catch (error) {
    const failure = asFailure(signal.aborted && (error as Error).name === 'AbortError' ? signal.reason : error);
    outcome = { ...controller.onFailure?.(failure, object), failure };
  }
  if (outcome.failure && signal.reason instanceof Interruption) throw signal.reason;
  return outcome;
}

async function conclude(
  controller: AnyController,
  object: KubeObject,
  outcome: Outcome<KubeObject>,
  { hub }: Pass,
): Promise<number | undefined> {
  await hub.report(controller.for, object, outcome);
  if (outcome.failure) throw new Unfinished(outcome.failure, outcome.again);
  return outcome.again;
}
