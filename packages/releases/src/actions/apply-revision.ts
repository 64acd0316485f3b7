import { isApiError, retry, stall, type AnyObject } from '@beachhead/core';
import { isInert } from '@beachhead/objects';
import { isOwnOperation, isUnfinished } from '../record/release-history.ts';
import { lastChangeOf, stageLabel, type Labels } from '../record/release-labels.ts';
import type { Revision } from '../record/revision.ts';
import { applyObjects, type AppliedRelease, type ApplyOperation } from './apply-objects.ts';
import { DEFAULT_TIMEOUT, Refusal, type ReleaseContext } from './context.ts';
import { hooksFor, runHooks } from './hooks.ts';
import { awaitWorkloads, timeLeft } from './waiting.ts';

/** How an install and an upgrade differ. */
export interface RevisionKind extends ApplyOperation {
  name: 'install' | 'upgrade';
  reason: 'InstallFailed' | 'UpgradeFailed';
  /** Completes "cannot … CHART VERSION". */
  verb: string;
  /** What `helm history` shows. */
  descriptions: Record<'pending' | 'deployed' | 'failed', string>;
  /** Called after the revision has been rendered and checked, and before its record is written. */
  beforeRecord(objects: readonly AnyObject[], context: ReleaseContext, chartVersion: string): Promise<void>;
  afterRecord?(context: ReleaseContext): Promise<void>;
  afterFailure?(context: ReleaseContext, absent: ApplyOperation['absent']): Promise<void>;
}

/** A revision's objects were applied but did not become healthy in time, so its post hooks have not run. */
export class UnhealthyRevision extends Refusal {}

const LARGEST_RECORD = 1024 * 1024;

/** Writes a revision's Helm record, before any of its objects are applied. */
export async function createRecord(revision: Revision, labels: Labels, { records }: ReleaseContext): Promise<void> {
  // Leaves room for the hooks' run times and the description, which are added later.
  if (revision.encode().length + 1024 > LARGEST_RECORD) {
    throw stall(
      'RecordTooLarge',
      `Helm's record of version ${revision.chartVersion} is larger than the 1 MiB that a Secret may hold. ` +
        (labels['beachhead.dev/objects']
          ? 'Split its objects between two sources.'
          : 'Leave large files out of the chart with .helmignore, shorten the values, or move its CRDs to a chart of their own.'),
    );
  }
  await records.create(revision, { ...labels, ...stageLabel(undefined, revision.number) }).catch((error: unknown) => {
    throw isApiError(error, 400, 403, 404, 422) ? new Refusal(`its record cannot be stored: ${error.message}`) : error;
  });
}

/**
 * Takes a pending revision from its recorded stage to just short of `deployed`: pre hooks, apply, prune and post hooks.
 * Each stage is safe to repeat.
 */
export async function applyRevision(
  release: AppliedRelease,
  revision: Revision,
  operation: ApplyOperation,
  context: ReleaseContext,
): Promise<void> {
  const [pre, post] = [`pre-${operation.name}`, `post-${operation.name}`] as const;
  const { records } = context;
  const stage = records.at(revision.number).stage?.name;
  const hasLastHooks = operation.hooks && hooksFor(revision, post).length > 0;

  if (stage !== 'health' && stage !== post) {
    // A hook may take long, and change what has been read.
    if (operation.hooks && hooksFor(revision, pre).length > 0) operation.seen?.clear();
    if (operation.hooks) await runHooks(release, revision, pre, context);
    await applyObjects(release, revision, operation, context).finally(() => operation.seen?.clear());
  }
  if (!hasLastHooks) return;
  if (release.options.wait && stage !== post) {
    const labels = stageLabel({ name: 'health', started: 0 }, revision.number);
    if (stage !== 'health') await records.amend(revision.number, { labels });
    const patience = timeLeft(
      release.options,
      stage === 'health' ? lastChangeOf(records.at(revision.number)) : undefined,
    );
    const objects = async (): Promise<AnyObject[]> =>
      (await revision.objects()).filter((object) => object.metadata.name !== '' && !isInert(object));
    const cause = await awaitWorkloads(release, { revision: revision.number, objects, patience }, context);
    // A rollback has to end, as there is nothing further to fall back on.
    if (cause && operation.name !== 'rollback') throw new UnhealthyRevision(cause);
  }
  await runHooks(release, revision, post, context);
}

/** Makes a revision the deployed one, in place of any other. */
export async function markDeployed(
  revision: Revision,
  { description, labels }: { description?: string; labels?: Labels },
  { records }: ReleaseContext,
): Promise<void> {
  for (const record of records.history.filter(({ status }) => status === 'deployed')) {
    await records.setStatus(record, { status: 'superseded' });
  }
  revision.info = { ...revision.info, status: 'deployed', description };
  await records.save(revision, { ...labels, ...stageLabel(undefined, revision.number) });
}

/** Throws while someone else's helm command may still be running. After the time-out it counts as abandoned. */
export function yieldToOthers({ timeout = DEFAULT_TIMEOUT }: { timeout?: number }, { records }: ReleaseContext): void {
  const { latest, history } = records;
  if (!latest || !isUnfinished(latest) || isOwnOperation(history) || Date.now() - lastChangeOf(latest) >= timeout)
    return;
  throw retry(
    'ReleaseBusy',
    `revision ${latest.revision} is ${latest.status}, and Beachhead did not start that. ` +
      `Let that helm command finish; after ${timeout / 1000}s it counts as abandoned.`,
  );
}

/** Marks the latest revision as failed if it never ended, since other work is about to take its place. */
export async function abandonUnfinished(options: { timeout?: number }, context: ReleaseContext): Promise<void> {
  const { latest } = context.records;
  if (!latest || !isUnfinished(latest)) return;
  yieldToOthers(options, context);
  const info = { status: 'failed', description: `Interrupted while ${latest.status}` };
  await context.records.setStatus(latest, info, stageLabel(undefined, latest.revision));
}
