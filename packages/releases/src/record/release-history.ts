import { marksOf, stampOf, type Origin, type ReleaseRecord } from './release-labels.ts';

/** A release's records, newest first. */
export type History = readonly ReleaseRecord[];

const DEFAULT_HISTORY = 2;

export function isUnfinished({ status }: ReleaseRecord): boolean {
  return status.startsWith('pending-') || status === 'uninstalling';
}

/** The last revision that was applied in full. Later ones may have failed. */
export function deployedIn(history: History): ReleaseRecord | undefined {
  return history.find(({ status }) => status === 'deployed');
}

/** The revision that Beachhead is replacing or has last replaced, if that has another owner or none. */
export function takenOverIn(history: History): ReleaseRecord | undefined {
  const [latest] = history;
  if (!latest?.stamp || latest.origin !== 'upgrade') return undefined;
  const former = history.slice(1).find(({ status }) => status === 'deployed' || status === 'superseded');
  return former?.owner === latest.owner ? undefined : former;
}

/** What a rollback returns to. */
export function fallbackIn(history: History): ReleaseRecord | undefined {
  return history.find(({ marks }) => marks.has('accepted'));
}

/** Beachhead's last revision, if `atomic` rejected it. A rollback has no stamp, so the result is the same after one. */
export function rejectedIn(history: History): ReleaseRecord | undefined {
  const last = history.find(({ stamp }) => stamp);
  return last?.marks.has('rejected') ? last : undefined;
}

/** Whether a rejected revision has yet to be rolled back or uninstalled. */
export function awaitsUndo(history: History): boolean {
  const rejected = rejectedIn(history);
  if (!rejected || history[0]?.status === 'uninstalled') return false;
  return (deployedIn(history)?.revision ?? 0) <= rejected.revision;
}

/** Whether it was Beachhead that began the latest record's unfinished operation. */
export function isOwnOperation(history: History): boolean {
  const [latest] = history;
  if (latest?.status === 'uninstalling') return latest.marks.has('removing');
  if (latest?.status === 'pending-rollback') return latest.rollbackOf !== undefined || awaitsUndo(history);
  return latest?.stamp !== undefined;
}

/** A rollback copies the labels of its target, which may be another owner's. */
export function ownerOf(history: History): string | undefined {
  return (rejectedIn(history) ?? history[0])?.owner;
}

/** The revision that the cluster should match, if Beachhead made it and nothing has been tried since. */
export function settledIn(history: History): ReleaseRecord | undefined {
  const [latest] = history;
  if (latest?.status !== 'deployed' || awaitsUndo(history)) return undefined;
  return latest.stamp || rejectedIn(history) ? latest : undefined;
}

/** How the next revision comes about. Anything but an `upgrade` runs the install hooks. */
export function nextOriginOf(history: History): Origin {
  const [latest] = history;
  if (!latest || latest.status === 'uninstalled') return 'install';
  if (deployedIn(history) || latest.status === 'superseded' || latest.marks.has('accepted')) return 'upgrade';
  if (!latest.stamp) return history.some(({ status }) => status === 'superseded') ? 'upgrade' : 'adoption';
  return latest.origin === 'install' || latest.origin === 'adoption' ? latest.origin : 'upgrade';
}

/** The records beyond the newest `maxHistory`, but for those that recovery depends on. Zero means no limit. */
export function surplusOf(history: History, maxHistory: number = DEFAULT_HISTORY): ReleaseRecord[] {
  const adopted = history.find(({ marks }) => marks.has('adopted'));
  const needed = [deployedIn(history), fallbackIn(history), rejectedIn(history), adopted];
  return maxHistory > 0 ? history.slice(maxHistory).filter((record) => !needed.includes(record)) : [];
}

/** Beachhead's own install or upgrade, if it was cut short, or its objects took too long to become healthy. */
export function resumableIn([latest]: History): ReleaseRecord | undefined {
  if (!latest?.stamp || latest.marks.has('rejected')) return undefined;
  const overdue = latest.status === 'failed' && latest.stage?.name === 'health';
  return overdue || latest.status === 'pending-install' || latest.status === 'pending-upgrade' ? latest : undefined;
}

/** The revisions whose objects may be on the cluster: the last that was applied in full, and all tried since. */
export function appliedIn(history: History): ReleaseRecord[] {
  const applied: ReleaseRecord[] = [];
  for (const record of history) {
    const complete = record.status === 'deployed' || record.status === 'superseded';
    // A rollback copies its target's origin, but has no stamp.
    const reinstalled = applied.at(-1)?.stamp && applied.at(-1)?.origin === 'install';
    if (record.status === 'uninstalled' || (complete && reinstalled)) break;
    applied.push(record);
    // A rollback that fails supersedes the revision before it, however that one had ended.
    if (complete && !deployedIn(history.slice(applied.length))) break;
  }
  return applied;
}

/**
 * Whether the release is at a revision, or has been rolled back to it. A rollback copies the labels of its target,
 * which name that revision.
 */
export function hasReturned(history: History, revision: number): boolean {
  const [latest] = history;
  if (latest?.status !== 'deployed') return false;
  if (latest.revision === revision || latest.rollbackOf === revision) return true;
  const input = history.find((record) => record.revision === revision)?.stamp?.input;
  if (latest.stamp) return latest.stamp.input === input;
  const labels = latest.secret.labels ?? {};
  return stampOf(labels, revision) !== undefined || marksOf(labels, revision).has('accepted');
}
