import { CapiCluster, keyOf, progressing, refusalOf, SveltosCluster, titleOf, wait } from '@beachhead/core';
import type { ClusterProfile, ClusterSummary, Failure, KubeObject, ObjectName, ObjectReference } from '@beachhead/core';
import type { Lookup } from '../profile/profile-spec.ts';
import { outageIn } from '../summary/release-report.ts';
import { controlPlaneWaitOf, pauseOf } from './cluster-api.ts';
import { windowFaultOf } from './maintenance-window.ts';

/** The cluster that a ManagedCluster or ClusterDeployment is about. */
export interface TargetCluster {
  reference?: ObjectReference;
  version?: string;
  /** Why nothing can be deployed to it now. */
  failure?: Failure;
}

/** The reason for a pull-mode cluster that has no hub namespace yet. */
export const NO_AGENT_MANAGER = 'NoAgentManager';
/** The reason for a pull-mode cluster whose Lease no agent has ever held. */
export const AGENT_NOT_JOINED = 'AgentNotJoined';
/**
 * The reason for a release that needs a change while the site's operator holds updates. The cluster's Ready condition
 * has it too.
 */
export const HELD_BY_SITE = 'HeldBySite';
/** The reason for a release that the hub could not put in the cluster's order. */
export const ORDER_NOT_PUBLISHED = 'OrderNotPublished';
/** The reason for a release in an order that the agent refused or could not read. */
export const ORDER_NOT_TAKEN = 'OrderNotTaken';

/** Set to `"true"` on a cluster that will never answer again, or on a summary whose cluster or profile is missing. */
export const ABANDON_ANNOTATION = 'beachhead.dev/abandon';

/** The reason for a cluster that does not respond. It does not count as a failure of any release. */
export const UNREACHABLE = 'ClusterUnreachable';

/** The reason for a cluster whose shard has no deployer. */
export const SHARD_UNSERVED = 'ShardUnserved';

/** The reason for a cluster whose kubeconfig, or agent, now leads to another registered cluster. */
export const WRONG_CLUSTER = 'WrongCluster';

const CLUSTER_REASONS = [
  SHARD_UNSERVED,
  'ClusterAbandoned',
  'ClusterNotFound',
  'ClusterUnavailable',
  UNREACHABLE,
  'ClusterUnauthorized',
  'KubeconfigNotFound',
  'InvalidKubeconfig',
  WRONG_CLUSTER,
  NO_AGENT_MANAGER,
  AGENT_NOT_JOINED,
];

export type Cluster = SveltosCluster | CapiCluster;

/** Whether a reason is about the cluster as a whole, even though each of its releases reports it. */
export function isClusterReason(reason: string | undefined): boolean {
  return CLUSTER_REASONS.includes(reason ?? '');
}

/** The failure to report for an abandoned cluster: nothing is done there, and nothing waits for it. */
export function abandonmentOf(cluster: KubeObject): Failure | undefined {
  if (cluster.metadata.annotations?.[ABANDON_ANNOTATION] !== 'true') return undefined;
  const message = `${titleOf(cluster)} is abandoned. Remove its annotation ${ABANDON_ANNOTATION} to manage it again.`;
  return wait('ClusterAbandoned', message);
}

/**
 * A profile keeps its cluster reference, even while that cluster is missing or another kind of cluster takes the same
 * name: to the deployer, a changed reference means "uninstall".
 */
export function targetClusterOf(
  name: ObjectName,
  previous: ClusterProfile | undefined,
  lookup: Lookup,
  summaries: readonly ClusterSummary[] = [],
  declaredBy = 'ManagedCluster',
): TargetCluster {
  const held = previous?.spec.clusterRefs?.find((ref) => ref.name === name.name && ref.namespace === name.namespace);
  const [sveltos, capi] = [lookup(SveltosCluster, name), lookup(CapiCluster, name)];
  const referenceTo = ({ apiVersion, kind }: KubeObject): ObjectReference =>
    held?.kind === kind ? held : { apiVersion, kind, namespace: name.namespace, name: name.name };

  const preferred = held?.kind ?? (declaredBy === 'ClusterDeployment' ? CapiCluster : SveltosCluster).kind;
  if (capi && (!sveltos || preferred === capi.kind)) {
    return { reference: referenceTo(capi), failure: clusterFailureOf(capi, summaries) };
  }
  if (sveltos) {
    return { reference: referenceTo(sveltos), version: sveltos.status?.version, failure: clusterFailureOf(sveltos) };
  }
  const message =
    `there is no SveltosCluster or Cluster API Cluster ${keyOf(name)}. ` +
    `Register the cluster under the name and namespace of this ${declaredBy}.`;
  return { reference: held, failure: wait('ClusterNotFound', message) };
}

/** Why nothing can be deployed to a cluster now, judging by its own object and its summaries. */
export function clusterFailureOf(cluster: KubeObject, summaries: readonly ClusterSummary[] = []): Failure | undefined {
  return (
    abandonmentOf(cluster) ??
    (cluster.kind === SveltosCluster.kind
      ? sveltosFailureOf(cluster)
      : (paused(cluster) ?? controlPlaneWaitOf(cluster, summaries)))
  );
}

function sveltosFailureOf(cluster: SveltosCluster): Failure | undefined {
  const { ready, connectionStatus, failureMessage } = cluster.status ?? {};
  if (connectionStatus === 'Down' || (!ready && failureMessage)) {
    const cause = failureMessage ?? 'its API server does not answer. Check the cluster and its kubeconfig.';
    const reason = outageIn(cluster)?.reason;
    if (reason === UNREACHABLE || reason === SHARD_UNSERVED || reason === WRONG_CLUSTER)
      return wait(reason, `${titleOf(cluster)}: ${cause}`);
    return wait('ClusterUnavailable', `${titleOf(cluster)} is unavailable: ${cause}`);
  }
  return paused(cluster);
}

function paused(cluster: KubeObject): Failure | undefined {
  const pause = pauseOf(cluster);
  return pause && progressing(pause.message);
}

/** Whether a failure is one that any new cluster passes through on its way to Ready. */
export function isInterim(failure: Failure | undefined): boolean {
  return ['Progressing', NO_AGENT_MANAGER, AGENT_NOT_JOINED].includes(failure?.reason ?? '');
}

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

/** Why nothing on the cluster may change: an unsupported field, an invalid window or a pause. */
export function holdOfCluster(cluster: Cluster): Failure | undefined {
  return refusalOfCluster(cluster) ?? windowFaultOf(cluster) ?? pauseOf(cluster);
}
