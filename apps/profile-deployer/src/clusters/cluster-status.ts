import { ClusterSummary, Failure, retry, stateOf, SveltosCluster, timestamp, titleOf, wait } from '@beachhead/core';
import type { Hub, Outcome } from '@beachhead/core';
import {
  isSveltosCluster,
  outageIn,
  SHARD_UNSERVED,
  WRONG_CLUSTER,
  type Cluster,
  type Outage,
  type WindowState,
} from '@beachhead/profiles';
import type { Reachability } from '@beachhead/releases';
import type { ClusterAvailability, Identity } from '../driver.ts';
import { withAgentStatus } from '../pull/agent-status.ts';
import { isOfCluster } from '../summaries/summary-object.ts';
import type { DrivenCluster } from './cluster-drivers.ts';

interface ClusterStatusInputs {
  /** Why the cluster cannot even be probed. */
  unusable: Failure | undefined;
  identity: Identity;
  /** Set if the cluster that answers is not the one that was registered. */
  failure?: Failure;
  window: WindowState | undefined;
}

/** Writes a cluster's reachability to its SveltosCluster, and returns it for the summaries. */
export async function reportCluster(
  hub: Hub,
  cluster: Cluster,
  driven: DrivenCluster,
  summaries: readonly ClusterSummary[],
  { unusable, identity, failure: stranger, window }: ClusterStatusInputs,
): Promise<ClusterAvailability> {
  if (unusable?.progressing) return { failure: unusable, awaitsControlPlane: true, identity };
  const reachability: Reachability | undefined = stranger
    ? { reachable: false, failure: stranger, failures: Infinity }
    : driven.driver.reachability;
  const outage = outageOf(cluster, summaries, { reachability, lastSeen: driven.lastSeen });
  if (isSveltosCluster(cluster)) {
    let outcome = clusterOutcomeOf(cluster, unusable, reachability, outage);
    if (outcome && driven.mode === 'Pull') outcome = withAgentStatus(outcome, cluster, driven.driver);
    const details = outage || identity.clusterUid ? { outage, ...identity } : undefined;
    const [nextUnpause, nextPause] = window ? [window.opens, window.closes].map((at) => timestamp(new Date(at))) : [];
    const status = { ...outcome?.status, nextUnpause, nextPause };
    if (outcome) await hub.report(SveltosCluster, cluster, { ...outcome, status, details });
  }
  const cause = unusable ?? (outage && failureOfOutage(outage));
  const failure = cause && new Failure(cause.remedy, cause.reason, `${titleOf(cluster)}: ${cause.message}`);
  return { failure, outage, identity };
}

/** Undefined until the cluster has been probed. */
function clusterOutcomeOf(
  { spec, status }: SveltosCluster,
  unusable: Failure | undefined,
  reachability: Reachability | undefined,
  outage: Outage | undefined,
): Outcome<SveltosCluster> | undefined {
  if (unusable) {
    return {
      failure: unusable,
      status: { ready: false, connectionStatus: 'Down', failureMessage: unusable.message },
    };
  }
  if (!reachability) return undefined;
  if (reachability.reachable) {
    const { version } = reachability;
    return {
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
    status: { ready: false, connectionStatus, connectionFailures, failureMessage: failure.message },
  };
}

const UNASKED = [SHARD_UNSERVED, WRONG_CLUSTER];

/** What this process has observed of a cluster. */
export interface ClusterObservation {
  reachability: Reachability | undefined;
  lastSeen: string | undefined;
}

/**
 * A cluster's outage, if it has one. It is stored on the hub to survive a restart, in the summaries too, since the
 * deployer does not write Cluster API Clusters.
 */
export function outageOf(
  cluster: Cluster,
  summaries: readonly ClusterSummary[],
  { reachability, lastSeen }: ClusterObservation,
): Outage | undefined {
  if (reachability?.reachable) return undefined;
  const own = summaries.filter((summary) => isOfCluster(summary, cluster));
  const registered = isSveltosCluster(cluster) ? [cluster] : [];
  const [recorded] = [...registered, ...own].flatMap((object) => outageIn(object) ?? []);
  if (!reachability) return recorded;
  const { reason, message } = reachability.failure;
  // The cluster was not probed and may well be up, so there is no `lastSeen`.
  if (UNASKED.includes(reason)) return { reason, message };

  // If the cluster went down while no deployer ran, it was last seen when something last became Ready on it.
  const successes = [
    ...registered.map((one) => stateOf(SveltosCluster, one).ready),
    ...own.map((summary) => stateOf(ClusterSummary, summary).ready),
  ].flatMap((ready) => (ready?.status === 'True' && ready.lastTransitionTime) || []);
  return { reason, message, lastSeen: lastSeen ?? (recorded ? recorded.lastSeen : successes.sort().at(-1)) };
}

function failureOfOutage({ reason, message, lastSeen }: Outage): Failure {
  if (UNASKED.includes(reason)) return wait(reason, message);
  return retry(
    reason,
    `${message} ${lastSeen ? `It was last seen at ${lastSeen}.` : 'It is not known to have ever answered.'}`,
  );
}
