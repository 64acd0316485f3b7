import type { HistoryEntry, ReleaseHistory } from '@beachhead/core';
import type { ReleaseObservation } from './observations.ts';

type Cause = HistoryEntry['causes'][number];

/** A release's state at its last history entry. */
export type LastKnown = ReleaseHistory['spec']['releases'][number] & {
  /** The release has since been seen not to be deployed. This is not stored. */
  missing?: true;
};

export type NewEntry = Omit<HistoryEntry, 'time'>;

export interface Transition {
  known: LastKnown | undefined;
  entry?: NewEntry;
}

const INPUTS: Cause[] = ['ChartVersion', 'ChartContent', 'Values', 'Objects', 'Patches', 'Metadata', 'Options'];
const ROLLED_BACK = 'RolledBack';
const MOST_FAILURES = 4;

/**
 * Compares a release with its last known state. It works from states, not events, so the same observation never gives a
 * second entry, and a change made while no deployer ran still gives one.
 */
export function nextEntryOf(last: LastKnown | undefined, now: ReleaseObservation): Transition {
  const known = withStartingPoint(last, now);
  const { action, status, failure } = now;
  if (action === 'Abandon') return known?.declaredBy ? ended(known, now, 'Left') : { known };
  if (action === 'Remove' && status.phase === 'Done') {
    if (hasStayed(now)) return known?.declaredBy ? ended(known, now, 'Left') : { known };
    return known?.revision || known?.failures ? ended(known, now, 'Removed') : { known };
  }
  const base = known ?? { release: now.release };
  if (status.rolledBack) return rolledBack(base, now);
  if (failure) return failed(base, now, failure);
  if (action === 'Deploy' && status.phase === 'Done' && status.seen?.revision) return deployed(base, now);
  return { known };
}

/** Whether a removal left the release installed, as it does when another owner or another hub has taken it. */
function hasStayed({ status: { seen }, owner, listed }: ReleaseObservation): boolean {
  if (!seen?.revision || listed) return false;
  // An agent that reports no registration may be an old version, which keeps reporting the uninstalled revision.
  return seen.owner !== owner || seen.registration !== undefined;
}

/** The state before the first entry: from the summary for this profile's releases, else from the cluster's record. */
function withStartingPoint(known: LastKnown | undefined, now: ReleaseObservation): LastKnown | undefined {
  const { release, declaredBy, owner, before, status } = now;
  const { seen } = status;
  if (!known && before?.revision && before.state !== 'Progressing') {
    const { chartVersion: version, revision, request, state, reason } = before;
    const failures = state === 'Failed' && reason ? [reason] : undefined;
    return { release, declaredBy, version, revision, request, retry: now.retry, failures };
  }
  if (!seen) return known;
  if (!seen.revision) return known?.revision ? { ...known, missing: true } : (known ?? { release });
  const isOwn = seen.owner === owner;
  // A reinstall or a take-over can begin and end between two passes.
  if (known?.revision) {
    const isAnother = known.record !== undefined && seen.record !== undefined && known.record !== seen.record;
    return isAnother && seen.revision <= known.revision ? { ...known, missing: true } : known;
  }
  if (isOwn && seen.former) {
    const { chartVersion: version, revision } = seen.former;
    return { ...known, release, declaredBy: undefined, version, revision };
  }
  if (isOwn && (known || seen.request === now.request?.digest)) return known;
  const { chartVersion: version, revision, request } = seen;
  return { ...known, release, declaredBy: isOwn ? declaredBy : undefined, version, revision, request };
}

function deployed(known: LastKnown, now: ReleaseObservation): Transition {
  const { seen } = now.status;
  const after = { ...lastKnownAfter(known, now), declaredBy: now.declaredBy, failures: undefined };
  const reinstalled = known.missing && known.revision !== undefined && (seen?.revision ?? 0) <= known.revision;
  const revised = seen?.revision !== known.revision || reinstalled;
  if (!revised && known.declaredBy === now.declaredBy && !known.failures) return { known: after };

  const asked = causesOf(known, now);
  let causes = asked;
  if (reinstalled) causes = ['Reinstall'];
  else if (known.revision && !seen?.request) causes = ['OtherTool'];
  else if (asked.length === 0 && known.failures) causes = ['Recovery'];
  // With the same chart and values, a new revision can only have undone someone else's change to the release.
  else if (asked.length === 0 && known.request === now.request?.digest) causes = ['Drift'];
  return { known: after, entry: { ...changeOf(known, after, now, causes), result: 'Deployed' } };
}

function failed(
  known: LastKnown,
  now: ReleaseObservation,
  { reason, message }: { reason: string; message: string },
): Transition {
  const { request, status } = now;
  const isSameRequest = !request || request.digest === known.request;
  const earlier = (isSameRequest && known.failures) || [];
  if (earlier.length > 0 && now.retry !== undefined && now.retry !== known.retry) {
    // The old failure stays until a retry succeeds, so a retry that fails again cannot be detected. Record its start.
    const entry = changeOf(known, known, now, ['Retry']);
    return { known: { ...known, retry: now.retry }, entry: { ...entry, to: undefined, result: 'Retrying' } };
  }
  const { revision = known.revision, request: running } = status.seen ?? {};
  const undoneAgain = reason === ROLLED_BACK && revision !== known.revision && running !== request?.digest;
  if (!undoneAgain && (earlier.includes(reason) || earlier.length >= MOST_FAILURES)) return { known };

  const after = { ...lastKnownAfter(known, now), failures: [...new Set([...earlier, reason])] };
  // A rollback's revision does not name its chart version, which is the one from before the attempt.
  if (reason === ROLLED_BACK && after.revision && earlier.every((one) => one === reason))
    after.version ??= known.version;
  const causes =
    now.action === 'Remove'
      ? ['Removal' as const]
      : undoneAgain && isSameRequest
        ? ['Retry' as const]
        : causesOf(known, now);
  const result = reason === ROLLED_BACK ? ROLLED_BACK : 'Failed';
  return {
    known: after,
    entry: { ...changeOf(known, after, now, causes), attempted: request?.version, result, reason, message },
  };
}

function rolledBack(known: LastKnown, now: ReleaseObservation): Transition {
  if (now.status.seen?.revision === known.revision) return { known };
  const after = { ...lastKnownAfter(known, now), failures: [ROLLED_BACK] };
  const entry = changeOf(known, after, now, ['Rollout']);
  return { known: after, entry: { ...entry, attempted: now.request?.version, result: ROLLED_BACK } };
}

function ended(known: LastKnown, now: ReleaseObservation, result: 'Removed' | 'Left'): Transition {
  const after = result === 'Left' ? { ...known, declaredBy: undefined, failures: undefined } : { release: now.release };
  return { known: after, entry: { ...changeOf(known, after, now, ['Removal']), result } };
}

function lastKnownAfter(
  known: LastKnown,
  { request, retry, status: { seen }, owner, declaredBy }: ReleaseObservation,
): LastKnown {
  return {
    ...known,
    ...(seen && { version: seen.chartVersion, revision: seen.revision, record: seen.record, missing: undefined }),
    ...(seen?.owner === owner && { declaredBy }),
    ...(request && { request: request.digest, inputs: request.inputs }),
    retry,
  };
}

/** The causes of a change: what is requested now and was not at the last entry. */
function causesOf(known: LastKnown, { request, retry, declaredBy, status: { seen } }: ReleaseObservation): Cause[] {
  if (!request) return [];
  const retried: Cause[] = known.failures && retry !== undefined && retry !== known.retry ? ['Retry'] : [];
  const taken: Cause[] = known.revision && known.declaredBy !== declaredBy ? ['TakeOver'] : [];
  const { inputs } = known;
  const isNew = request.digest !== known.request;
  const changed = INPUTS.filter((cause) => isNew && inputs && inputs[cause] !== request.inputs[cause]);
  if (!known.revision) return ['Install', ...changed.filter((cause) => cause !== 'ChartContent'), ...retried];

  // A version range, or a chart in Git, can resolve to a new version with no edit.
  const isChart = request.inputs.ChartVersion !== undefined;
  const version = seen?.request === request.digest ? seen.chartVersion : inputs ? undefined : request.version;
  if (isChart && isNew && version && version !== known.version) changed.unshift('ChartVersion');
  const causes = [...new Set(changed)].filter((cause) => cause !== 'ChartContent' || !changed.includes('ChartVersion'));
  const unnamed: Cause[] = isNew && causes.length + taken.length === 0 ? ['Inputs'] : [];
  return [...taken, ...causes, ...unnamed, ...retried];
}

function changeOf(
  before: LastKnown,
  after: LastKnown,
  now: ReleaseObservation,
  causes: Cause[],
): Omit<NewEntry, 'result'> {
  const deployedAt = ({ version, revision }: LastKnown): NewEntry['from'] =>
    revision ? { version, revision } : undefined;
  return {
    release: now.release,
    declaredBy: now.declaredBy,
    from: deployedAt(before),
    to: deployedAt(after),
    causes,
    formerly: causes.includes('TakeOver') ? before.declaredBy : undefined,
  };
}
