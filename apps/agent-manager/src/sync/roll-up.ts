import { fitObjects } from '@beachhead/agents';
import { type Outcome, progressing, type StatusSync, type SyncedCluster, wait } from '@beachhead/core';
import type { ClusterSyncStatus } from './cluster-sync-status.ts';
import { SYNC_LABEL } from './report-for.ts';

const MOST_CLUSTERS = 100;
const OBJECT_BYTES = 96 * 1024;

/** What a StatusSync says of its clusters. Its size does not grow with the fleet. */
export function syncStatusOf({ metadata }: StatusSync, statuses: readonly ClusterSyncStatus[]): Outcome<StatusSync> {
  const ordered = statuses.toSorted((a, b) => urgencyOf(b) - urgencyOf(a) || (a.name < b.name ? -1 : 1));
  const clusters = withObjects(ordered.slice(0, MOST_CLUSTERS));
  const reporting = statuses.filter(({ state }) => state === 'Reporting').length;
  const gaps = [
    [statuses.length - clusters.length, 'clusters'] as const,
    [
      sum(statuses.map(({ listed }) => listed)) - sum(clusters.map(({ objects }) => objects?.length)),
      'objects',
    ] as const,
  ].flatMap(([count, noun]) => (count > 0 ? [`${count} of the ${noun}`] : []));
  const command = `kubectl get statusreports -A -l ${SYNC_LABEL}=${metadata.uid} -o yaml`;
  const status = {
    selectedClusters: statuses.length,
    reportingClusters: reporting,
    matched: sum(statuses.map(({ matched }) => matched)),
    clusters,
    omitted: gaps.length > 0 ? `${gaps.join(' and ')} did not fit here. Every report is in: ${command}` : undefined,
  };

  const [worst] = ordered;
  if (!worst) return { status, ready: { reason: 'NoClusters', message: 'no cluster of this namespace is selected' } };
  const tally = `${reporting}/${statuses.length} clusters report`;
  if (worst.state === 'Reporting') return { status, ready: { message: tally } };
  if (worst.state === 'Pending') return { status, failure: progressing(`${tally}; waiting for ${worst.name}`) };
  return { status, failure: wait(worst.state, `${tally}; ${worst.name}: ${worst.message}`) };
}

function urgencyOf({ state }: ClusterSyncStatus): number {
  return state === 'Reporting' ? 0 : state === 'Pending' ? 1 : 2;
}

/** Each cluster gets an equal share of the byte budget. What one does not use goes to those with more objects. */
function withObjects(statuses: readonly ClusterSyncStatus[]): SyncedCluster[] {
  const shown = new Map<ClusterSyncStatus, SyncedCluster['objects']>();
  let room = OBJECT_BYTES;
  for (const reported of statuses.toSorted((a, b) => a.listed - b.listed)) {
    const { objects, bytes } = fitObjects(reported.objects(), room / (statuses.length - shown.size));
    shown.set(reported, objects);
    room -= bytes;
  }
  return statuses.map((reported) => {
    const { name, state, message, report, matched } = reported;
    return { name, state, message, report, matched, objects: matched === undefined ? undefined : shown.get(reported) };
  });
}

function sum(counts: readonly (number | undefined)[]): number {
  return counts.reduce<number>((total, count = 0) => total + count, 0);
}
