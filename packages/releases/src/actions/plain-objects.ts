import { clip, isApiError, pause, retry, titleOf, type AnyObject, type ObjectTerms } from '@beachhead/core';
import { applyObject, awaitGone, concerning, findLive, identityOf, isCrd, isCustom } from '@beachhead/objects';
import { isNamespace, isSameKind, kindsDefinedBy, ObjectError } from '@beachhead/objects';
import type { DeployStep } from '@beachhead/profiles';
import type { ReleaseRecord } from '../record/release-labels.ts';
import { FIELD_MANAGER } from '../record/release-records.ts';
import { storedSecretsOf } from '../render/stored-secrets.ts';
import { refusalCauseOf, type ReleaseContext } from './context.ts';
import { MovedObjects } from './neighbours.ts';
import { isFormerDeployer, ObjectClaims } from './object-claims.ts';
import { withReleaseMarks } from './ownership.ts';
import { timeLeft, within } from './waiting.ts';

// What a release of plain objects does that one of a chart does not.

type PlainStep = DeployStep & { objects: ObjectTerms };

const RECREATE_ANNOTATION = 'projectsveltos.io/forceRecreate';
const RECREATION_TIME = 60_000;
/** How long a missing kind is not reported, since the chart with its CRD may still be on its way to an agent. */
const TIME_FOR_CHARTS = 10_000;
const POLLING = { hopeful: 1000, overdue: 10_000 };

export function isPlain<T extends Pick<DeployStep, 'objects'>>(step: T): step is T & { objects: ObjectTerms } {
  return step.objects !== undefined;
}

/**
 * Waits for the kinds, and throws if the revision may not begin. Nothing is written. Returns the identities of the
 * objects that do not exist.
 */
export async function checkObjects(
  step: PlainStep,
  { objects, earlier }: Record<'objects' | 'earlier', readonly AnyObject[]>,
  context: ReleaseContext,
): Promise<Set<string>> {
  await awaitKinds(step, objects, context);
  const { absent, conflict } = await new ObjectClaims(context, step).survey(objects);
  if (conflict && !step.objects.continueOnConflict) throw conflict;
  const wanted = new Set(objects.map(identityOf));
  const dropped = earlier.find((object) => !wanted.has(identityOf(object)));
  if (dropped) await new MovedObjects(context, { patient: false }).of(dropped);
  return absent;
}

/**
 * Waits for each kind to be served, and for its webhooks to answer. It does not wait for the chart that brings them to
 * be healthy, since the chart may need these very objects.
 */
async function awaitKinds(step: PlainStep, objects: readonly AnyObject[], context: ReleaseContext): Promise<void> {
  const { client, signal, neighbours } = context;
  const own = objects.flatMap(kindsDefinedBy);
  const foreign = objects.filter((object) => !own.some((kind) => isSameKind(kind, object)));
  const isComing = (): boolean =>
    neighbours.others().some(({ step: other, underWay }) => {
      return underWay && other.action === 'Deploy' && other.owner === step.owner && !other.objects;
    });
  const [began, patience] = [Date.now(), timeLeft(step.options)];
  let lastHope = began;

  for (const object of new Map(foreign.map((one) => [`${one.apiVersion} ${one.kind}`, one])).values()) {
    for (;;) {
      const kind = await concerning('read', object, client.discover(object.apiVersion, object.kind, { signal }));
      const probe =
        kind &&
        isCustom(object) &&
        Date.now() - began < patience &&
        client.create(kind, object, { dryRun: true, signal });
      // A webhook that refuses the object gives a 4xx, and the revision will say so.
      const unanswered =
        probe &&
        (await probe.then(
          () => false,
          (error: unknown) => isApiError(error, 500),
        ));
      if (kind && !unanswered) break;

      if (isComing()) lastHope = Date.now();
      const overdue = !kind && Date.now() - lastHope > Math.min(TIME_FOR_CHARTS, patience);
      const what = `the kind ${object.kind} of ${object.apiVersion}`;
      const message = `${titleOf(object)} needs ${what}, which the cluster does not serve. Deploy the chart or the CRD that brings it, or correct the object.`;
      context.report(
        overdue
          ? { failure: retry('KindMissing', clip(message, 1000)) }
          : { detail: `waiting for ${kind ? 'a webhook of ' : ''}${what}` },
      );
      await pause(overdue ? POLLING.overdue : POLLING.hopeful, signal);
      signal.throwIfAborted();
    }
  }
}

/** Takes over those of a deployed revision's objects that their owner has given up. Throws while any is in conflict. */
export async function settleObjects(step: PlainStep, record: ReleaseRecord, context: ReleaseContext): Promise<void> {
  const { records, neighbours } = context;
  const objects = await records.objectsOf(record);
  const claims = new ObjectClaims(context, step);
  const { absent, takable, conflict } = await claims.survey(objects);
  // After a conflict, a missing object may never have been this release's, so it is created here and not as drift.
  const due = [
    ...takable,
    ...objects.filter((object) => record.marks.has('yielded') && absent.has(identityOf(object))),
  ];
  if (due.length > 0) {
    context.checkHold();
    await context.beginChange();
    const how = {
      fieldManager: FIELD_MANAGER,
      inherits: isFormerDeployer,
      claim: (live: AnyObject) => claims.mayWrite(live),
    };
    for (const object of due) {
      await applyObject(context, withReleaseMarks(object, step), how).catch(async (error: unknown) => {
        const cause = refusalCauseOf(error, await storedSecretsOf(await records.open(record), record));
        throw retry('UpgradeFailed', `${cause}. Correct the object, or what the error names on the cluster.`);
      });
    }
    for (const key of claims.displaced) neighbours.wake(key);
  }
  if (record.marks.has('yielded') !== (conflict !== undefined))
    await records.mark(record.revision, { yielded: conflict !== undefined });
  if (conflict) throw conflict;
}

/**
 * Deletes an object whose update was refused as invalid, if recreation is enabled and a dry run accepts the new one.
 * Returns whether the old object is gone.
 */
export async function deleteForRecreation(
  object: AnyObject,
  error: unknown,
  terms: ObjectTerms,
  context: ReleaseContext,
): Promise<boolean> {
  const { client, signal } = context;
  const asked = terms.recreate ?? object.metadata.annotations?.[RECREATE_ANNOTATION] !== undefined;
  const invalid = error instanceof ObjectError && error.verb === 'update' && isApiError(error.cause, 422);
  const found =
    asked &&
    invalid &&
    !isCrd(object) &&
    !isNamespace(object) &&
    (await concerning('read', object, findLive(context, object)));
  if (!found) return false;
  // The server answers 409 only after validation and admission have passed, so a 409 means that the object is valid.
  const sound = await client.create(found.kind, object, { dryRun: true, signal }).then(
    () => true,
    (refusal: unknown) => isApiError(refusal, 409),
  );
  if (!sound) return false;
  const { metadata } = found.live;
  await concerning(
    'delete',
    object,
    client.delete(found.kind, metadata, { uid: metadata.uid, propagation: 'Background', signal }),
  );
  context.announce({
    type: 'Warning',
    reason: 'Recreated',
    message: `${titleOf(object)} was deleted, to be created anew with a field that cannot be changed.`,
  });
  const report = (what: string): void => context.report({ detail: `waiting for ${what}` });
  return (await within(RECREATION_TIME, context, (access) => awaitGone(access, found, report))) !== 'late';
}
