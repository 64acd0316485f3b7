import { CapiCluster, isApiError, keyOf, nameOfKey, ReleaseHistory, SveltosCluster } from '@beachhead/core';
import type { HistoryEntry, KubeClient, KubeObject } from '@beachhead/core';
import { historyNameOf } from '@beachhead/profiles';
import type { Snapshot } from '../hub/snapshot.ts';
import type { FleetCluster } from '../status/clusters.ts';
import { inert } from '../text/inert.ts';

export interface HistoryQuery {
  client: KubeClient;
  snapshot: Snapshot;
  cluster: FleetCluster;
  /** A release's name, its `NAMESPACE/NAME`, or its template. One that has been removed has no template. */
  service?: string;
  signal: AbortSignal;
}

export interface HistoryItem extends HistoryEntry {
  /** The causes, for people. */
  why: string;
}

/** What `history` prints, in any format. */
export interface ClusterHistory {
  cluster: string;
  /** Newest first. */
  entries: HistoryItem[];
  /** Why entries may be missing. */
  warnings: string[];
}

const CAUSES: Record<HistoryEntry['causes'][number], string> = {
  Install: 'first install',
  Reinstall: 'it was missing from the cluster',
  TakeOver: 'taken over',
  ChartVersion: 'chart version changed',
  ChartContent: 'chart changed within its version',
  Values: 'values changed',
  Objects: 'objects changed',
  Patches: 'patches changed',
  Metadata: 'labels, annotations or image mirrors changed',
  Options: 'options changed',
  Inputs: 'values or another input changed',
  Retry: 'retry asked for',
  Recovery: 'the failure ended',
  Rollout: 'the rollout failed',
  Drift: 'changed on the cluster',
  OtherTool: 'upgraded by another tool',
  Removal: 'no longer asked for',
};

/** Reads the hub alone, so the cluster need not be reachable. */
export async function readHistory(query: HistoryQuery): Promise<ClusterHistory> {
  const { cluster, service } = query;
  const { entries, warning } = await storedEntriesOf(query);
  const releases = [
    ...new Set([...cluster.placements.map(({ service }) => keyOf(service)), ...entries.map(({ release }) => release)]),
  ];
  const ofTemplate = cluster.placements.flatMap((one) => (one.service.template === service ? keyOf(one.service) : []));
  const chosen = releases.filter(
    (key) => service === undefined || [key, nameOfKey(key).name].includes(service) || ofTemplate.includes(key),
  );
  if (service !== undefined && chosen.length === 0 && !warning) {
    const names = [...new Set(releases.map((key) => nameOfKey(key).name))].join(', ');
    const hint = names ? `It has, or has had: ${names}.` : 'It has none.';
    throw new Error(inert(`cluster ${keyOf(cluster)} has no service "${service}", and no history of one. ${hint}`));
  }
  const items = entries
    .filter(({ release }) => chosen.includes(release))
    .map((entry) => ({ ...entry, why: whyOf(entry) }));
  return inert({ cluster: keyOf(cluster), entries: items.reverse(), warnings: warning ? [warning] : [] });
}

export function whyOf({ causes, formerly, result }: HistoryEntry): string {
  const origin = formerly ?? 'a release that no declaration held';
  const phrases = causes.map((cause) => (cause === 'TakeOver' ? `taken over from ${origin}` : CAUSES[cause]));
  return phrases.join(', ') || (result === 'Deployed' ? 'not known' : 'see the result');
}

async function storedEntriesOf({
  client,
  snapshot,
  cluster,
  signal,
}: HistoryQuery): Promise<{ entries: HistoryEntry[]; warning?: string }> {
  const { namespace, name } = cluster;
  const kinds = [SveltosCluster, CapiCluster].filter(
    (kind) => !snapshot.sees(kind, namespace) || snapshot.get<KubeObject>(kind, cluster),
  );
  try {
    const stored = await Promise.all(
      kinds.map(({ kind }) => client.get(ReleaseHistory, { namespace, name: historyNameOf(kind, name) }, { signal })),
    );
    const entries = stored.flatMap((history) => history?.spec.entries ?? []);
    if (entries.length > 0 || (await client.locate(ReleaseHistory, { signal }))) {
      return { entries: entries.toSorted((a, b) => Date.parse(a.time) - Date.parse(b.time)) };
    }
    return {
      entries,
      warning: 'the hub keeps no history, as it lacks the CRD of ReleaseHistory. Run "beachhead install".',
    };
  } catch (error) {
    if (!isApiError(error, 403)) throw error;
    return {
      entries: [],
      warning: `you may not get releasehistories.beachhead.dev in namespace ${namespace}. Ask for access.`,
    };
  }
}
