import { retry, wait } from '@beachhead/core';
import type { Failure, Lease, ObjectName, OrderReport, Outcome, SveltosCluster } from '@beachhead/core';
import { AGENT_NOT_JOINED, HELD_BY_SITE, isInterim, NO_AGENT_MANAGER, UNREACHABLE } from '@beachhead/profiles';
import type { Reachability } from '@beachhead/releases';
import type { Driver } from '../driver.ts';
import { LeaseTimer, type LeaseState } from '../lease-timer.ts';
import type { WithWriteTime } from './agent-watch.ts';

export type AgentLease = LeaseTimer<WithWriteTime<Lease>>;

/** What the state of its Lease says of an agent. */
export const PRESENCE: Readonly<Record<LeaseState, 'Unmanaged' | 'NotJoined' | 'Alive' | 'CutOff'>> = {
  Missing: 'Unmanaged',
  Released: 'NotJoined',
  Held: 'Alive',
  Lapsed: 'CutOff',
};

const USUAL_SECONDS = 120;
const MOST_SECONDS = 3600;
/** The API server's timestamps are in whole seconds. */
const ROUNDING = 1000;

/** Times an agent's Lease. The first renewal counts from when the hub stored it, never from the site's `renewTime`. */
export function timeAgentLease(
  first: WithWriteTime<Lease> | undefined,
  read: () => Promise<WithWriteTime<Lease> | undefined>,
  onChange: () => void,
): AgentLease {
  const age = Date.now() - Date.parse(first?.heardAt ?? '') - ROUNDING;
  return new LeaseTimer(first, {
    age: age > 0 ? age : 0,
    renewalOf: ({ metadata, spec }) => (spec.holderIdentity ? `${metadata.uid} ${spec.renewTime}` : undefined),
    durationOf: (lease) =>
      lease?.spec.holderIdentity
        ? Math.min(lease.spec.leaseDurationSeconds || USUAL_SECONDS, MOST_SECONDS) * 1000
        : Infinity,
    read,
    onChange,
  });
}

export interface AgentFacts {
  cluster: ObjectName;
  lease: AgentLease;
  report: OrderReport | undefined;
  /** Why the agent has no order to report on. */
  unpublished: Failure | undefined;
}

/** A lapsed Lease stands for many missed renewals, so the cluster is Down at once. */
export function agentReachabilityOf({ cluster, lease, report, unpublished }: AgentFacts): Reachability | undefined {
  const [presence, lastSeen] = [PRESENCE[lease.state], lease.lease?.heardAt];
  const down = (failure: Failure, seen?: string): Reachability => ({
    reachable: false,
    failure,
    failures: Infinity,
    lastSeen: seen,
  });
  if (unpublished) return down(unpublished);
  if (presence === 'Unmanaged') {
    return down(wait(NO_AGENT_MANAGER, 'it is in pull mode, but has no hub namespace. Check that agent-manager runs.'));
  }
  if (presence === 'NotJoined') {
    const command = `beachhead cluster join ${cluster.name} --namespace ${cluster.namespace}`;
    return down(wait(AGENT_NOT_JOINED, `no agent has joined. Apply to the cluster what "${command}" prints.`));
  }
  if (presence === 'CutOff') {
    const fix = "Check that it runs, and that it can reach the hub's API server.";
    return down(retry(UNREACHABLE, `its agent is cut off from the hub. ${fix}`), lastSeen);
  }
  if (report?.unreachable) {
    return down(retry(UNREACHABLE, `its agent cannot use the cluster's API server: ${report.unreachable.message}`));
  }
  if (!report?.kubernetesVersion || !lastSeen) return undefined;
  return {
    reachable: true,
    version: report.kubernetesVersion,
    lastSeen,
    ...(report.clusterUid && { identity: report.clusterUid }),
  };
}

/** Each write of a SveltosCluster requeues other controllers, so `agentLastReportTime` is only kept this precise. */
const PRECISION = 300_000;

/** Adds what is known of a cluster's agent to the outcome that any cluster has. */
export function withAgentStatus(
  outcome: Outcome<SveltosCluster>,
  { status: stored }: SveltosCluster,
  {
    reachability,
    siteHold,
    reportedAt,
  }: Pick<Driver, 'reachability' | 'siteHold'> & { reportedAt: string | undefined },
): Outcome<SveltosCluster> {
  const known = stored?.agentLastReportTime;
  const steady = reachability?.reachable && stored?.ready && known;
  const moved = Date.parse(reportedAt ?? '') - Date.parse(known ?? '') > PRECISION;
  const agentLastReportTime = steady ? (moved ? reportedAt : known) : (reachability?.lastSeen ?? known);
  const held = outcome.ready && siteHold !== undefined;
  return {
    ...outcome,
    interim: isInterim(outcome.failure),
    ready: held
      ? { reason: HELD_BY_SITE, message: `${outcome.ready?.message}; ${describeSiteHold(siteHold)}` }
      : outcome.ready,
    status: { ...outcome.status, agentLastReportTime },
  };
}

export function describeSiteHold(reason: string): string {
  return `the site holds updates (${reason}). Its operator ends that by deleting ConfigMap beachhead-hold there.`;
}
