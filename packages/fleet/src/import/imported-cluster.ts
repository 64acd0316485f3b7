import { CapiCluster, ClusterSummary, HelmRepository, isApiError, keyOf, KubeClient } from '@beachhead/core';
import {
  ManagedCluster,
  messageOf,
  Namespace,
  ServiceTemplate,
  SveltosCluster,
  titleOf,
  type Kind,
} from '@beachhead/core';
import type { Access } from '@beachhead/objects';
import { clusterUidIn, isSveltosCluster, releaseKeyOf, type Cluster } from '@beachhead/profiles';
import { installedReleasesOn, kubeconfigOf, type HubReader, type InstalledRelease } from '@beachhead/releases';
import type { Snapshot } from '../hub/snapshot.ts';
import { clustersOf, type FleetCluster } from '../status/clusters.ts';
import { inert } from '../text/inert.ts';
import { nameSome } from '../text/phrases.ts';

/** Which cluster to import from, and which of its releases. */
export interface ClusterChoice {
  cluster: { namespace: string; name: string };
  /** Reads the cluster in place of the kubeconfig on the hub. A cluster in pull mode has none there. */
  clusterClient?: KubeClient;
  /** `NAME` or `NAMESPACE/NAME`. All when there are none. */
  releases?: readonly string[];
}

const REPLACEABLE: Kind[] = [ManagedCluster, ServiceTemplate, HelmRepository];

export function clusterToImport(
  snapshot: Snapshot,
  { cluster: name }: ClusterChoice,
): { cluster: FleetCluster; registered: Cluster } {
  const cluster = clustersOf(snapshot, name.namespace).find((one) => one.name === name.name);
  const registered = snapshot.get(SveltosCluster, name) ?? snapshot.get(CapiCluster, name);
  if (!cluster || !registered) {
    const fix = 'Name its namespace with -n, or register it with "beachhead cluster add" or "beachhead cluster join".';
    throw new Error(
      inert(`there is no SveltosCluster or Cluster API Cluster ${keyOf(name)} that you may list. ${fix}`),
    );
  }
  // The output would overwrite existing objects of these kinds, unless they can be read first.
  const unread = snapshot.listings.find(({ kind, gap }) => gap && REPLACEABLE.includes(kind));
  if (unread?.gap === 'missing')
    throw new Error(`the hub has no CRD for ${unread.kind.plural}. Run "beachhead install".`);
  if (unread)
    throw new Error(
      `you may not list ${unread.kind.plural} in namespace ${name.namespace}, which an import must not overwrite. Ask for access.`,
    );
  const existing = snapshot.get(ManagedCluster, name);
  if (existing?.metadata.deletionTimestamp)
    throw new Error(`${titleOf(existing)} is being deleted. Wait until it is gone.`);
  return { cluster, registered };
}

export async function clientFor(cluster: Cluster, hub: HubReader): Promise<KubeClient> {
  const fix = 'Give a kubeconfig of the cluster with --cluster-kubeconfig or --cluster-context.';
  if (isSveltosCluster(cluster) && cluster.spec?.pullMode) {
    throw new Error(`cluster ${keyOf(cluster.metadata)} is in pull mode, so the hub has no way to read it. ${fix}`);
  }
  const kubeconfig = await kubeconfigOf(hub, cluster, { allowUnsafe: false }).catch((error: unknown) => {
    throw new Error(inert(`${messageOf(error).replace(/\.$/, '')}. ${fix}`), { cause: error });
  });
  return KubeClient.fromKubeconfig(kubeconfig);
}

export async function releasesToImport(
  access: Access,
  { cluster, clusterClient, releases: names = [] }: ClusterChoice,
  snapshot: Snapshot,
): Promise<InstalledRelease[]> {
  const all = await installedReleasesOn(access).catch((error: unknown) => {
    const fix = isApiError(error, 403)
      ? 'Helm keeps them in Secrets, so use a kubeconfig that may list those in all namespaces'
      : 'If this machine reaches it in another way than the hub does, give a kubeconfig';
    const cause = `cannot read the releases of cluster ${keyOf(cluster)}: ${messageOf(error)}`;
    throw new Error(inert(`${cause}. ${fix}, with --cluster-kubeconfig.`), { cause: error });
  });
  if (clusterClient) await checkIdentity(access, cluster, snapshot);
  const answersTo = (release: InstalledRelease, name: string): boolean =>
    [release.releaseName, releaseKeyOf(release)].includes(name);
  const unknown = names.find((name) => !all.some((release) => answersTo(release, name)));
  if (unknown !== undefined) {
    const known = all.length > 0 ? `It has: ${nameSome(all.map(releaseKeyOf), 300)}.` : 'It has none.';
    throw new Error(inert(`cluster ${keyOf(cluster)} has no Helm release "${unknown}". ${known}`));
  }
  return all.filter((release) => names.length === 0 || names.some((name) => answersTo(release, name)));
}

/** Guards against importing another cluster's releases. The hub knows a cluster's UID once it has deployed to it. */
async function checkIdentity(
  { client, signal }: Access,
  cluster: ClusterChoice['cluster'],
  snapshot: Snapshot,
): Promise<void> {
  const summaries = snapshot.list(ClusterSummary).filter(({ spec }) => spec.clusterName === cluster.name);
  const known = [snapshot.get(SveltosCluster, cluster), ...summaries].flatMap(
    (one) => (one && clusterUidIn(one)) ?? [],
  );
  const actual =
    known.length > 0 ? (await client.get(Namespace, { name: 'kube-system' }, { signal }))?.metadata.uid : undefined;
  if (!actual || known.includes(actual)) return;
  throw new Error(
    `${client.server} is not cluster ${keyOf(cluster)}: its kube-system has another UID. Check --cluster-kubeconfig and --cluster-context.`,
  );
}
