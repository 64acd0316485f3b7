import { titleOf, type AnyObject } from '@beachhead/core';
import {
  applyObject,
  awaitCompletion,
  awaitGone,
  concerning,
  findLive,
  isPassing,
  ObjectError,
  parseManifest,
  placed,
  podFailureOf,
  pruneObjects,
  runsToCompletion,
} from '@beachhead/objects';
import type { Found } from '@beachhead/objects';
import type { ReleaseName } from '@beachhead/profiles';
import { stageLabel } from '../record/release-labels.ts';
import { FIELD_MANAGER } from '../record/release-records.ts';
import type { Hook, Revision } from '../record/revision.ts';
import { DEFAULT_TIMEOUT, Refusal, type ReleaseContext } from './context.ts';
import { carriesOthers, Claims, rivalOf } from './ownership.ts';
import { timeLeft, within } from './waiting.ts';

export type HookEvent = `${'pre' | 'post'}-${'install' | 'upgrade' | 'rollback' | 'delete'}` | 'test';

type DeletePolicy = 'before-hook-creation' | 'hook-succeeded' | 'hook-failed';

interface HookRun extends ReleaseName {
  options: { timeout?: number; force?: true };
}

/** An event's hooks in the order in which they run: by weight, then by name, then by kind as helm has sorted them. */
export function hooksFor(revision: Pick<Revision, 'hooks'>, event: HookEvent): Hook[] {
  const byName = ({ name: a = '' }: Hook, { name: b = '' }: Hook): number => Number(a > b) - Number(a < b);
  return revision.hooks
    .filter(({ events }) => events?.includes(event))
    .sort((a, b) => (a.weight ?? 0) - (b.weight ?? 0) || byName(a, b));
}

/**
 * Runs the hooks of one event, or the rest of them if the record says that some have been started. Throws a Refusal or
 * an ObjectError if one fails. The caller then stores the revision, and clears its stage.
 */
export async function runHooks(
  release: HookRun,
  revision: Revision,
  event: HookEvent,
  context: ReleaseContext,
): Promise<void> {
  const hooks = hooksFor(revision, event);
  if (hooks.length === 0) return;
  const { records } = context;
  const { stage } = records.at(revision.number);
  const started = stage?.name === event ? stage.started : 0;
  const reach = (count: number): Promise<void> =>
    records.save(revision, stageLabel({ name: event, started: count }, revision.number));
  const runner = new HookRunner(release, event, context);

  for (const [index, hook] of hooks.entries()) {
    if (index + 1 < started) continue;
    await runner.run(hook, index + 1 === started ? 'resume' : () => reach(index + 1)).catch(async (error: unknown) => {
      if (!(error instanceof Refusal || error instanceof ObjectError) || isPassing(error)) throw error;
      if (hook.last_run?.phase === 'Running') end(hook, 'Failed');
      if (!(error instanceof HookFailed)) throw error;
      // The hook's own failure is the one to report.
      await runner.delete([hook], 'hook-failed').catch(() => undefined);
      await runner.delete(hooks.slice(0, index), 'hook-succeeded').catch(() => undefined);
      throw error;
    });
  }
  // Once a Job is deleted, only the record can tell that it has run.
  if (started <= hooks.length) await reach(hooks.length + 1);
  await runner.delete(hooks.toReversed(), 'hook-succeeded');
}

/** A hook was created, and then failed or took too long. */
class HookFailed extends Refusal {}

class HookRunner {
  readonly #release: HookRun;
  readonly #event: HookEvent;
  readonly #context: ReleaseContext;

  constructor(release: HookRun, event: HookEvent, context: ReleaseContext) {
    this.#release = release;
    this.#event = event;
    this.#context = context;
  }

  /**
   * A hook's Job or Pod is noted in the Helm record after the previous run's is gone, and before it is created. So one
   * that exists after a restart belongs to this run, and is waited for instead of being run again.
   */
  async run(hook: Hook, putOnRecord: 'resume' | (() => Promise<void>)): Promise<void> {
    const objects = await this.#objectsOf(hook);
    if (putOnRecord !== 'resume') {
      if (!hook.delete_policies?.length) hook.delete_policies = ['before-hook-creation'];
      // A Job or a Pod that is left from an earlier run cannot be changed, and would not run again.
      await this.#clear(
        hook.delete_policies.includes('before-hook-creation') ? objects : objects.filter(runsToCompletion),
      );
      hook.last_run = { started_at: new Date().toISOString(), phase: 'Running' };
      if (objects.some(runsToCompletion)) await putOnRecord();
    }
    const running: Found[] = [];
    for (const object of objects) {
      const resumable = putOnRecord === 'resume' && object.metadata.name !== '';
      const found = resumable ? await concerning('read', object, findLive(this.#context, object)) : undefined;
      running.push(found ?? (await this.#create(object)));
    }
    for (const found of running.filter(({ live }) => runsToCompletion(live))) await this.#await(hook, found);
    end(hook, 'Succeeded');
  }

  async delete(hooks: readonly Hook[], policy: DeletePolicy): Promise<void> {
    for (const hook of hooks.filter(({ delete_policies: policies }) => policies?.includes(policy))) {
      await this.#delete(await this.#objectsOf(hook));
    }
  }

  async #objectsOf({ manifest = '' }: Hook): Promise<AnyObject[]> {
    const { client, signal } = this.#context;
    const objects = await placed(this.#context, await parseManifest(manifest), this.#release.releaseNamespace);
    if (!this.#event.endsWith('-delete')) return objects;
    // Skips delete hooks whose kind is not served. An uninstall cannot be given a corrected chart, so it would fail for
    // ever.
    const served = await Promise.all(
      objects.map(({ apiVersion, kind }) => client.discover(apiVersion, kind, { signal })),
    );
    return objects.filter((_, index) => served[index]);
  }

  #create(object: AnyObject): Promise<Found> {
    const claims = new Claims(this.#context, this.#release);
    const claim = async (live: AnyObject): Promise<true> => {
      if (await claims.mayWrite(live)) return true;
      throw new Refusal(`its ${this.#event} hook ${titleOf(live)} exists and belongs to another release`);
    };
    const replace = this.#release.options.force && !this.#event.endsWith('-delete');
    return applyObject(this.#context, object, { fieldManager: FIELD_MANAGER, claim, replace, absent: true });
  }

  async #await(hook: Hook, found: Found): Promise<void> {
    const { options } = this.#release;
    const context = this.#context;
    const title = `${this.#event} hook ${titleOf(found.live)}`;
    context.report({ detail: `waiting for its ${title}` });
    const patience = timeLeft(options, Date.parse(hook.last_run?.started_at ?? ''));
    const outcome = await within(patience, context, (access) =>
      concerning('read', found.live, awaitCompletion(access, found)),
    );
    if (outcome === undefined) return;
    const trouble = await podFailureOf(context.client, found.live, context.signal);
    const late = `its ${title} did not end within ${(options.timeout ?? DEFAULT_TIMEOUT) / 1000}s`;
    const cause = outcome === 'late' ? late : `its ${this.#event} hook ${outcome}`;
    throw new HookFailed(trouble ? `${cause}; ${trouble}` : cause);
  }

  async #clear(objects: readonly AnyObject[]): Promise<void> {
    const context = this.#context;
    for (const found of await this.#delete(objects)) {
      let awaited = titleOf(found.live);
      const onWait = (what: string): void =>
        context.report({ detail: `waiting for the earlier hook ${(awaited = what)}` });
      const outcome = await within(timeLeft(this.#release.options), context, (access) =>
        awaitGone(access, found, onWait),
      );
      if (outcome === 'late') throw new Refusal(`it has waited too long for the earlier hook ${awaited}`);
    }
  }

  /** Returns those that are not gone yet. */
  async #delete(objects: readonly AnyObject[]): Promise<Found[]> {
    const named = objects.filter(({ metadata }) => metadata.name !== '');
    const { lingering, error } = await pruneObjects(this.#context, named, {
      mayDelete: async ({ live }) => !rivalOf(live, this.#release) && !(await carriesOthers(this.#context, live)),
    });
    if (error) throw error;
    return lingering.map(({ found }) => found);
  }
}

function end(hook: Hook, phase: 'Succeeded' | 'Failed'): void {
  hook.last_run = { ...hook.last_run, completed_at: new Date().toISOString(), phase };
}
