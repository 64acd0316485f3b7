import { hashOf, retry } from '@beachhead/core';
import { timestamp } from '@beachhead/core';
import type { DeployStep, ReleaseStep, RollbackStep } from '@beachhead/profiles';
import { ownerOf } from '../record/release-history.ts';
import { claimLabels, HEIR_LABEL, type Labels, type ReleaseRecord } from '../record/release-labels.ts';
import type { ReleaseContext } from './context.ts';

/** Milliseconds that this hub waits before taking back a release from another hub. The wait doubles with each round. */
const TAKEOVER_BACKOFF = { first: 300_000, longest: 6 * 3_600_000 };

/**
 * Labels the record with its heir: the new owner that the release is handed to. The old owner may be deleted before the
 * new one has made a revision, and without the label neither could then remove the release. A release that was merely
 * left behind gets no heir, so it survives the deletion of a profile that never deployed it.
 */
export async function noteHandover(step: DeployStep, { records }: ReleaseContext): Promise<void> {
  const { owner, rivals, displaced = [] } = step;
  const { latest, history } = records;
  const holder = ownerOf(history);
  if (!latest || holder === undefined || rivals.includes(holder)) return;
  const handedOver = latest.heir === owner || displaced.some((former) => former === holder || former === latest.heir);
  const heir = holder !== owner && handedOver ? owner : undefined;
  if (heir !== latest.heir) await records.amend(latest.revision, { labels: { [HEIR_LABEL]: heir ?? null } });
}

/**
 * The tier to store in a release's record. It is kept when the competing profile disappears, since the hub may be in
 * the middle of a restore.
 */
export function tierToNote(step: DeployStep | RollbackStep, record: ReleaseRecord | undefined): number | undefined {
  return (step.contested ?? (record?.owner === step.owner && record.tier !== undefined)) ? step.tier : undefined;
}

/** The labels of a revision's `RevisionClaim`, by which other hubs and profiles decide who keeps the release. */
export function labelsOfClaim(step: DeployStep | RollbackStep, context: ReleaseContext): Labels {
  const { latest } = context.records;
  const rounds = latest && isTakenByAnotherHub(step, context) ? (latest.rounds ?? 0) + 1 : undefined;
  return claimLabels({ ...context.origin, tier: tierToNote(step, latest), retry: retryIdOf(step), rounds });
}

/** Short enough for a label, whatever the user wrote. */
function retryIdOf(step: ReleaseStep): string | undefined {
  return step.retry === undefined ? undefined : hashOf(step.retry).slice(0, 16);
}

/** Whether someone has asked for another try since a revision was made. */
export function isRetried(step: ReleaseStep, record: ReleaseRecord | undefined): boolean {
  return step.retry !== undefined && retryIdOf(step) !== record?.retry;
}

/** Throws if the release was won by a profile that the hub does not have now, and that has not handed it over. */
export function deferToWinner(step: ReleaseStep, { records: { latest, history } }: ReleaseContext): void {
  const holder = ownerOf(history);
  if (!holder || latest?.tier === undefined || latest.status === 'uninstalled' || latest.tier > (step.tier ?? 0))
    return;
  const entitled = step.action === 'Remove' ? step.owners !== 'any' : [holder, latest.heir].includes(step.owner);
  if (entitled) return;
  throw retry(
    'Conflict',
    `profile ${holder.replace(/-[0-9a-f]{16}$/, '')} has won it on the cluster, and is missing from the hub, as during ` +
      'a restore. It is left as it is until that is back. To take it over, give this one a higher priority than that had.',
  );
}

/** Throws a conflict during the backoff that follows another hub's replacing a revision that this hub made. */
export function deferToOtherHub(step: DeployStep, context: ReleaseContext): void {
  const { latest } = context.records;
  if (!latest || !isTakenByAnotherHub(step, context) || isRetried(step, ownRecordIn(step, context))) return;
  const backoff = Math.min(TAKEOVER_BACKOFF.first * 2 ** (latest.rounds ?? 0), TAKEOVER_BACKOFF.longest);
  const end = Date.parse(latest.secret.creationTimestamp ?? '') + backoff;
  if (end <= Date.now()) return;
  const [, namespace, name] = latest.registration?.split('_') ?? [];
  throw retry(
    'Conflict',
    `another hub (its kube-system has the UID ${latest.hub?.split('_')[0]}) declares it differently, for its cluster ` +
      `${namespace}/${name}. This hub takes it back at ${timestamp(new Date(end))}. Remove it from one of the two.`,
  );
}

/**
 * Whether another hub has replaced a revision that this hub made. A release that this hub has never deployed does not
 * count: taking that over is how a cluster moves to a new hub.
 */
export function isTakenByAnotherHub(step: ReleaseStep, context: ReleaseContext): boolean {
  const [{ latest }, { hub }] = [context.records, context.origin];
  const foreign = hub !== undefined && latest?.stamp && latest.hub !== undefined && latest.hub !== hub;
  return Boolean(foreign && ownRecordIn(step, context));
}

function ownRecordIn(
  step: ReleaseStep,
  { records, earlierHistory, origin }: ReleaseContext,
): ReleaseRecord | undefined {
  const request = step.action === 'Remove' ? undefined : step.digest;
  return [...records.history, ...earlierHistory].find(
    ({ stamp, hub }) => stamp && (hub === undefined ? stamp.request === request : hub === origin.hub),
  );
}
