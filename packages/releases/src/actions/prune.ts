import type { AnyObject } from '@beachhead/core';
import { awaitGone, identityOf, isCustom, isNamespace, pruneObjects, type Found } from '@beachhead/objects';
import type { ReleaseName, ReleaseRequest } from '@beachhead/profiles';
import { appliedIn, deployedIn, surplusOf } from '../record/release-history.ts';
import type { ReleaseRecord } from '../record/release-labels.ts';
import type { ReleaseContext } from './context.ts';
import { MovedObjects } from './neighbours.ts';
import { belongsToRelease, carriesOthers, outlivesRelease } from './ownership.ts';
import { timeLeft, within } from './waiting.ts';

interface Deletion {
  propagation?: 'Foreground' | 'Orphan';
  /** Narrows which of the release's own objects are deleted. */
  only?(this: void, live: AnyObject): boolean;
  /**
   * Waits for an object that is still terminating, and returns whether it is gone. Without this, none is waited for.
   */
  await?(this: void, found: Found): Promise<boolean>;
}

/**
 * Deletes those of the objects that are still the release's, are not to be kept and have not moved to another release.
 * Custom objects go first, while their controllers still run, and the rest in the reverse of the order in which they
 * were applied.
 */
export async function deleteObjects(
  release: ReleaseName,
  objects: readonly AnyObject[],
  context: ReleaseContext,
  { propagation, only, await: awaitOne }: Deletion = {},
): Promise<void> {
  const distinct = [...new Map(objects.toReversed().map((object) => [identityOf(object), object])).values()];
  const heirs = new MovedObjects(context, { patient: true });
  const mayDelete = async ({ live }: Found): Promise<boolean> => {
    if (!belongsToRelease(live, release) || only?.(live) === false) return false;
    const heir = await heirs.of(live);
    if (heir) context.neighbours.wake(heir);
    return !heir && !outlivesRelease(live) && !(await carriesOthers(context, live));
  };
  for (const group of [distinct.filter(isCustom), distinct.filter((object) => !isCustom(object))]) {
    const { lingering, error } = await pruneObjects(context, group, { mayDelete, propagation });
    if (error) throw error;
    // A Namespace is deleted only when it is empty.
    for (const { found } of lingering) if (!isNamespace(found.live) && !(await awaitOne?.(found))) break;
  }
}

/** Deletes the objects that earlier revisions have and the new one lacks. `applied` are the UIDs of the new one's. */
export async function pruneDropped(
  release: Pick<ReleaseRequest, 'releaseName' | 'releaseNamespace' | 'options'>,
  dropped: readonly AnyObject[],
  applied: ReadonlySet<string | undefined>,
  context: ReleaseContext,
): Promise<void> {
  const onWait = (what: string): void => context.report({ detail: `waiting for ${what}` });
  // The controller that must finalize a custom object may be among the rest.
  const mayTakeController = dropped.some(({ apiVersion }) => apiVersion.startsWith('apps/'));
  await deleteObjects(release, dropped, context, {
    // A kind may have moved to another group, where the same object goes by another identity.
    only: (live) => !applied.has(live.metadata.uid),
    await: async (found) =>
      mayTakeController &&
      isCustom(found.live) &&
      (await within(timeLeft(release.options), context, (access) => awaitGone(access, found, onWait))) !== 'late',
  });
}

/** Deletes the objects that one revision has and some others lack. */
export async function deleteLeftovers(
  release: ReleaseName,
  { from, others }: { from: ReleaseRecord; others: (ReleaseRecord | undefined)[] },
  context: ReleaseContext,
  only?: Deletion['only'],
): Promise<void> {
  const { records } = context;
  const wanted = new Set((await records.objectsOf(...others)).map(identityOf));
  const leftovers = (await records.objectsOf(from)).filter((object) => !wanted.has(identityOf(object)));
  await deleteObjects(release, leftovers, context, { only });
}

/**
 * Deletes the surplus records. Objects that only a failed revision lists are deleted first, as no other record names
 * them.
 */
export async function pruneHistory(
  release: Pick<ReleaseRequest, 'releaseName' | 'releaseNamespace' | 'options'>,
  context: ReleaseContext,
): Promise<void> {
  const { records } = context;
  const { history } = records;
  const kept = context.keptRevisions();
  const surplus = surplusOf(history, release.options.maxHistory).filter(({ revision }) => !kept.includes(revision));
  for (const from of appliedIn(history).filter((record) => surplus.includes(record))) {
    await deleteLeftovers(release, { from, others: [history[0], deployedIn(history)] }, context);
  }
  await records.delete(surplus);
}
