import {
  ClusterSummary,
  defineIndex,
  isApiError,
  Namespace,
  stateOf,
  SveltosCluster,
  titleOf,
  wait,
} from '@beachhead/core';
import type { Failure, Hub, KubeClient } from '@beachhead/core';
import { hashOf } from '@beachhead/core';
import {
  clusterKeyOf,
  clusterNameOf,
  clusterOfSummary,
  clusterUidIn,
  detailsIn,
  isGone,
  isSveltosCluster,
  kindOfCluster,
  WRONG_CLUSTER,
  type Cluster,
} from '@beachhead/profiles';
import type { Identity } from '../driver.ts';
import { isOfCluster } from '../summaries/summary-object.ts';

/** A user sets this annotation on a cluster's object, to confirm the UID of the `kube-system` that it should reach. */
const CONFIRMATION = 'beachhead.dev/kube-system-uid';

type IdentityRecord = ClusterSummary | SveltosCluster;

const CLUSTERS_BY_UID = defineIndex(SveltosCluster, (cluster) => uidsIn(cluster));
// The deployer does not write Cluster API Clusters, so their UID is recorded in their summaries.
const SUMMARIES_BY_UID = defineIndex(ClusterSummary, (one) => (one.spec?.clusterType === 'Capi' ? uidsIn(one) : []));

/**
 * Works out which cluster a registration reaches. If that changes to an unknown cluster, it has been rebuilt. If it
 * changes to another registration's cluster, the kubeconfig is most likely wrong, and the old identity is kept.
 */
export function identify(
  hub: Hub,
  cluster: Cluster,
  summaries: readonly ClusterSummary[],
  found: string | undefined,
): { identity: Identity; failure?: Failure } {
  const records: IdentityRecord[] = isSveltosCluster(cluster)
    ? [cluster]
    : summaries.filter((one) => isOfCluster(one, cluster));
  const identity = records.map(identityIn).find(({ clusterUid }) => clusterUid) ?? {};
  if (found === undefined || found === identity.clusterUid) return { identity };

  const confirmed = !identity.clusterUid || cluster.metadata.annotations?.[CONFIRMATION] === found;
  const other = confirmed ? undefined : otherRegistrationOf(hub, cluster, found, identity);
  if (!other) return { identity: { clusterUid: found, formerUid: identity.clusterUid } };
  const way = isSveltosCluster(cluster) && cluster.spec?.pullMode ? 'agent now runs in' : 'kubeconfig now leads to';
  const named = other.metadata.namespace === cluster.metadata.namespace ? titleOf(other) : 'another namespace';
  const message =
    `its ${way} the cluster of ${named}, and not the one that it had, so nothing is done there. ` +
    `Correct that, or if it is meant, annotate ${titleOf(cluster)} with ${CONFIRMATION}=${found}.`;
  return { identity, failure: wait(WRONG_CLUSTER, message) };
}

function otherRegistrationOf(hub: Hub, cluster: Cluster, uid: string, own: Identity): Cluster | undefined {
  const others = [...hub.find(CLUSTERS_BY_UID, uid), ...hub.find(SUMMARIES_BY_UID, uid)].flatMap(
    (record: IdentityRecord) => {
      const name =
        record.kind === ClusterSummary.kind ? clusterOfSummary(record as ClusterSummary) : clusterNameOf(record);
      const other = hub.get(kindOfCluster(name), name);
      const isOther = other && !isGone(other) && clusterKeyOf(name) !== clusterKeyOf(clusterNameOf(cluster));
      return isOther ? { other, ...identityIn(record) } : [];
    },
  );
  // Ignores registrations that had the same cluster before, since a rebuild moves all of them to the new UID.
  return others.find(({ formerUid }) => formerUid !== own.clusterUid)?.other;
}

function uidsIn(record: IdentityRecord): string[] {
  const uid = clusterUidIn(record);
  return uid ? [uid] : [];
}

function identityIn(record: IdentityRecord): Identity {
  const details: unknown =
    record.kind === ClusterSummary.kind ? detailsIn(record as ClusterSummary) : stateOf(SveltosCluster, record).details;
  const { formerUid } = (details ?? {}) as Record<string, unknown>;
  return { clusterUid: clusterUidIn(record), formerUid: typeof formerUid === 'string' ? formerUid : undefined };
}

/**
 * Returns a getter for the ID that identifies this hub in a release's record. Deployers that watch different namespaces
 * cannot see each other's profiles, and so count as different hubs. Without the right to read `kube-system`, there is
 * no ID.
 */
export function hubIdentity(client: KubeClient, watchNamespace: string | undefined): () => Promise<string | undefined> {
  let known: Promise<string | undefined> | undefined;
  const read = async (): Promise<string | undefined> => {
    try {
      const uid = (await client.get(Namespace, { name: 'kube-system' }))?.metadata.uid;
      return uid && watchNamespace ? `${uid}_${hashOf(watchNamespace).slice(0, 8)}` : uid;
    } catch (error) {
      if (isApiError(error, 403)) return undefined;
      known = undefined;
      throw error;
    }
  };
  return () => (known ??= read());
}
