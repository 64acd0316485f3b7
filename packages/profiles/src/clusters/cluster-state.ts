import { refusalOf, SveltosCluster, titleOf, type CapiCluster, type Failure, type KubeObject } from '@beachhead/core';
import { pauseOf } from './cluster-api.ts';
import { windowFaultOf } from './maintenance-window.ts';
import { abandonmentOf } from './target-cluster.ts';

export type Cluster = SveltosCluster | CapiCluster;

export function isSveltosCluster(cluster: Cluster): cluster is SveltosCluster {
  return cluster.kind === SveltosCluster.kind;
}

/** A cluster that is being deleted, or is abandoned, counts as gone: its API server may never answer again. */
export function isGone(cluster: KubeObject): boolean {
  return Boolean(cluster.metadata.deletionTimestamp ?? abandonmentOf(cluster));
}

export function refusalOfCluster(cluster: Cluster): Failure | undefined {
  const fields = isSveltosCluster(cluster) ? (SveltosCluster.refusedFields?.(cluster) ?? []) : [];
  return fields.length > 0 ? refusalOf(fields.map((field) => `${field} of ${titleOf(cluster)}`)) : undefined;
}

/** Why nothing on the cluster may change, if that is so. */
export function holdOfCluster(cluster: Cluster): Failure | undefined {
  return refusalOfCluster(cluster) ?? windowFaultOf(cluster) ?? pauseOf(cluster);
}
