import {
  CapiCluster,
  ClusterSummary,
  isApiError,
  keyOf,
  type Kind,
  type KubeClient,
  type KubeObject,
  type ListOptions,
  stateOf,
  SveltosCluster,
} from '@beachhead/core';
import { abandonmentOf, AGENT_NOT_JOINED, HELD_BY_SITE, NO_AGENT_MANAGER } from '@beachhead/profiles';
import { outageIn, pauseOf, UNREACHABLE, type Outage } from '@beachhead/profiles';
import { connectToHub, type HubOptions } from '../hub-options.ts';
import { type OutputOptions, print } from '../output.ts';
import { table } from '../terminal.ts';

interface ListClustersOptions extends HubOptions, OutputOptions {
  selector?: string;
}

interface Row {
  cluster: KubeObject;
  state: string;
  lastSeen?: string;
  version?: string;
}

const STATES_BY_OUTAGE = new Map<string | undefined, string>([
  [UNREACHABLE, 'Unreachable'],
  [NO_AGENT_MANAGER, 'NoManager'],
  [AGENT_NOT_JOINED, 'NotJoined'],
]);

export async function listClusters(options: ListClustersOptions): Promise<void> {
  const { client, scope } = await connectToHub(options);
  const query = { namespace: scope, labelSelector: options.selector };
  const [registered, provisioned] = await Promise.all([
    listServed(client, SveltosCluster, query),
    listServed(client, CapiCluster, query),
  ]);
  const outages = provisioned.length > 0 ? await capiOutages(client, scope) : new Map<string, Outage>();
  const rows = [
    ...registered.map((cluster) => rowOf(cluster, connectionOf(cluster), outageIn(cluster), cluster.status?.version)),
    ...provisioned.map((cluster) =>
      rowOf(cluster, cluster.status?.phase ?? 'Unknown', outages.get(keyOf(cluster.metadata))),
    ),
  ].sort((one, other) => keyOf(one.cluster.metadata).localeCompare(keyOf(other.cluster.metadata)));

  print(options, { apiVersion: 'v1', kind: 'List', items: rows.map(({ cluster }) => cluster) }, () => {
    if (rows.length === 0) {
      console.error(scope ? `No clusters found in the namespace ${scope}.` : 'No clusters found.');
      return [];
    }
    const anyLost = rows.some(({ lastSeen }) => lastSeen);
    const cells = rows.map(({ cluster, state, version, lastSeen }) => {
      const { kind, metadata } = cluster;
      const labels = Object.entries(metadata.labels ?? {}).map((pair) => pair.join('='));
      return [
        metadata.namespace ?? '',
        metadata.name,
        kind,
        modeOf(cluster),
        state,
        ...(anyLost ? [lastSeen ?? '-'] : []),
        version ?? '<unknown>',
        labels.join(',') || '<none>',
      ];
    });
    const header = [
      'NAMESPACE',
      'NAME',
      'KIND',
      'MODE',
      'STATUS',
      ...(anyLost ? ['LAST-SEEN'] : []),
      'VERSION',
      'LABELS',
    ];
    return table([header, ...cells].map((row) => row.slice(scope ? 1 : 0)));
  });
}

/** Empty where the hub lacks the CRD. */
export async function listServed<T extends KubeObject>(
  client: KubeClient,
  kind: Kind<T>,
  query: ListOptions,
): Promise<T[]> {
  const served = await client.locate(kind);
  return served ? client.list(served, query) : [];
}

function rowOf(cluster: KubeObject, ownState: string, outage: Outage | undefined, version?: string): Row {
  const state = abandonmentOf(cluster) ? 'Abandoned' : (STATES_BY_OUTAGE.get(outage?.reason) ?? ownState);
  return { cluster, state, lastSeen: outage?.lastSeen, version };
}

/** The deployer writes nothing on a Cluster API Cluster, so its outage is recorded only in its summaries. */
async function capiOutages(client: KubeClient, namespace: string | undefined): Promise<Map<string, Outage>> {
  const labelSelector = 'projectsveltos.io/cluster-type=Capi';
  const summaries = await listServed(client, ClusterSummary, { namespace, labelSelector }).catch((error: unknown) => {
    if (isApiError(error, 403)) return [];
    throw error;
  });
  return new Map(
    summaries.flatMap((summary) => {
      const outage = outageIn(summary);
      return outage ? [[keyOf({ ...summary.metadata, name: summary.spec.clusterName }), outage] as const] : [];
    }),
  );
}

function modeOf(cluster: KubeObject): string {
  return cluster.kind === SveltosCluster.kind && (cluster as SveltosCluster).spec?.pullMode ? 'pull' : 'push';
}

function connectionOf(cluster: SveltosCluster): string {
  const { status } = cluster;
  if (pauseOf(cluster)) return 'Paused';
  if (stateOf(SveltosCluster, cluster).ready?.reason === HELD_BY_SITE) return 'Held';
  if (status?.ready === undefined) return 'Unknown';
  return status.ready ? 'Ready' : 'NotReady';
}
