import { AGENT_LEASE, hubNamespaceOf, identityOf } from '@beachhead/agents';
import { CapiCluster, defineIndex, type Hub, type Kind, type KubeObject, Lease } from '@beachhead/core';
import { matchesSelector, sameJson, type StatusSync, SveltosCluster } from '@beachhead/core';
import { type Cluster, isGone, isSveltosCluster, outageIn, UNREACHABLE } from '@beachhead/profiles';

export interface SelectedCluster {
  cluster: Cluster;
  /** Undefined until the cluster's hub namespace is ready for an agent. */
  hubNamespace?: string;
  agent: 'none' | 'offline' | 'online';
}

export const SELECTION_INPUTS: readonly Kind[] = [SveltosCluster, CapiCluster, Lease];

const namespaceOf = ({ metadata }: KubeObject): string[] => [metadata.namespace ?? ''];
const sveltosClustersIn = defineIndex(SveltosCluster, namespaceOf);
const capiClustersIn = defineIndex(CapiCluster, namespaceOf);

/** The clusters that a StatusSync selects in its own namespace. Lease renewals do not requeue the caller. */
export function selectedClusters({ metadata: { namespace = '' }, spec }: StatusSync, hub: Hub): SelectedCluster[] {
  const registered = hub.find(sveltosClustersIn, namespace, { wakeOn });
  const names = new Set(registered.map(({ metadata }) => metadata.name));
  // A Cluster gets an agent by way of a SveltosCluster of its name.
  const others = hub.find(capiClustersIn, namespace, { wakeOn }).filter(({ metadata }) => !names.has(metadata.name));
  return [...registered, ...others]
    .filter((cluster) => !isGone(cluster) && matchesSelector(spec.clusterSelector ?? {}, cluster.metadata.labels))
    .map((cluster) => {
      const hubNamespace = hubNamespaceOf(identityOf(cluster));
      const lease = hub.get(Lease, { namespace: hubNamespace, name: AGENT_LEASE }, { wakeOn: joinedOrLeft });
      if (!lease) return { cluster, agent: 'none' };
      return { cluster, hubNamespace, agent: !isHeld(lease) ? 'none' : isOffline(cluster) ? 'offline' : 'online' };
    });
}

function wakeOn(before: Cluster, after: Cluster): boolean {
  const inputOf = (cluster: Cluster): unknown => [cluster.metadata.labels, isGone(cluster), isOffline(cluster)];
  return !sameJson(inputOf(before), inputOf(after));
}

function joinedOrLeft(before: Lease, after: Lease): boolean {
  return isHeld(before) !== isHeld(after);
}

function isHeld({ spec }: Lease): boolean {
  return Boolean(spec.holderIdentity);
}

// In pull mode the deployer derives an outage from the agent's Lease. In push mode an outage is the API server's.
function isOffline(cluster: Cluster): boolean {
  return isSveltosCluster(cluster) && cluster.spec?.pullMode === true && outageIn(cluster)?.reason === UNREACHABLE;
}
