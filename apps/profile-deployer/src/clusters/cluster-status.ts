import { ClusterSummary, Failure, retry, stateOf, SveltosCluster, titleOf, wait } from '@beachhead/core';
import type { Hub, Outcome } from '@beachhead/core';
import { isSveltosCluster, outageIn, SHARD_UNSERVED, type Cluster, type Outage } from '@beachhead/profiles';
import type { Reachability } from '@beachhead/releases';
import { withAgentStatus } from '../pull/agent-status.ts';
import { CLUSTER_UID_ANNOTATION } from '../summaries/summary-object.ts';
import type { DrivenCluster } from './cluster-drivers.ts';

/** Why a cluster cannot be used, if it cannot, for its summaries to repeat. */
export interface Connection {
  failure?: Failure;
  outage?: Outage;
  awaitsControlPlane?: true;
}

/** Writes how a cluster answers on its SveltosCluster. `unusable` is what keeps it from being probed at all. */
export async function reportCluster(
  hub: Hub,
  cluster: Cluster,
  driven: DrivenCluster,
  summaries: readonly ClusterSummary[],
  unusable: Failure | undefined,
): Promise<Connection> {
  if (unusable?.progressing) return { failure: unusable, awaitsControlPlane: true };
  const { reachability } = driven.driver;
  const outage = outageOf(cluster, summaries, { reachability, lastSeen: driven.lastSeen });
  if (isSveltosCluster(cluster)) {
    let outcome = clusterOutcomeOf(cluster, unusable, reachability, outage);
    if (outcome && driven.mode === 'Pull') outcome = withAgentStatus(outcome, cluster, driven.driver);
    if (outcome) await hub.report(SveltosCluster, cluster, outcome);
  }
  const cause = unusable ?? (outage && failureOfOutage(outage));
  const failure = cause && new Failure(cause.remedy, cause.reason, `${titleOf(cluster)}: ${cause.message}`);
  return { failure, outage };
}

/** Undefined until there is something to say. */
function clusterOutcomeOf(
  { spec, status }: SveltosCluster,
  unusable: Failure | undefined,
  reachability: Reachability | undefined,
  outage: Outage | undefined,
): Outcome<SveltosCluster> | undefined {
  const details = outage && { outage };
  if (unusable) {
    return {
      failure: unusable,
      details,
      status: { ready: false, connectionStatus: 'Down', failureMessage: unusable.message },
    };
  }
  if (!reachability) return undefined;
  if (reachability.reachable) {
    const { version } = reachability;
    return {
      details,
      ready: { reason: 'Reachable', message: `Kubernetes ${version}` },
      status: {
        ready: true,
        version,
        connectionStatus: 'Healthy',
        connectionFailures: 0,
        failureMessage: undefined,
        agentLastReportTime: undefined,
      },
    };
  }
  // The count stops at the threshold and survives a restart, so that a dead cluster causes no more writes.
  const threshold = spec?.consecutiveFailureThreshold ?? 3;
  const connectionFailures = Math.min(Math.max(reachability.failures, status?.connectionFailures ?? 0), threshold);
  const failure = outage ? failureOfOutage(outage) : reachability.failure;
  const connectionStatus = connectionFailures >= threshold ? 'Down' : status?.connectionStatus;
  return {
    failure,
    details,
    status: { ready: false, connectionStatus, connectionFailures, failureMessage: failure.message },
  };
}

/** What this process has learnt of a cluster. */
export interface Observation {
  reachability: Reachability | undefined;
  lastSeen: string | undefined;
}

/**
 * A cluster's outage, if it has one. The hub remembers it across a restart, in the summaries too, since a Cluster API
 * Cluster is not ours to write.
 */
export function outageOf(
  cluster: Cluster,
  summaries: readonly ClusterSummary[],
  { reachability, lastSeen }: Observation,
): Outage | undefined {
  if (reachability?.reachable) return undefined;
  const own = summaries.filter(
    ({ metadata }) => metadata.annotations?.[CLUSTER_UID_ANNOTATION] === cluster.metadata.uid,
  );
  const registered = isSveltosCluster(cluster) ? [cluster] : [];
  const [recorded] = [...registered, ...own].flatMap((object) => outageIn(object) ?? []);
  if (!reachability) return recorded;
  const { reason, message } = reachability.failure;
  // Nobody has asked the cluster, which may well be up.
  if (reason === SHARD_UNSERVED) return { reason, message };

  // A cluster that went down while no deployer ran was up at least when something last became Ready on it.
  const successes = [
    ...registered.map((one) => stateOf(SveltosCluster, one).ready),
    ...own.map((summary) => stateOf(ClusterSummary, summary).ready),
  ].flatMap((ready) => (ready?.status === 'True' && ready.lastTransitionTime) || []);
  return { reason, message, lastSeen: lastSeen ?? (recorded ? recorded.lastSeen : successes.sort().at(-1)) };
}

function failureOfOutage({ reason, message, lastSeen }: Outage): Failure {
  if (reason === SHARD_UNSERVED) return wait(reason, message);
  return retry(reason, `${message} ${lastSeen ? `It was last seen at ${lastSeen}.` : 'No answer of it is on record.'}`);
}
