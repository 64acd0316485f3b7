import { Failure, type OrderReport, type ReportedEvent, type ReportedRelease } from '@beachhead/core';
import { releaseKeyOf, type ReleaseStatus } from '@beachhead/profiles';
import { boundReport } from './bound-report.ts';
import { parcelsOf, type PublishedOrder } from './published-order.ts';

/** Takes the place of a step's id, in the report of a release that is only observed. */
export const OBSERVATION_ID = 'observed';

/** The agent's state, from which its report is made. */
export interface AgentState {
  /** The generation of the order that the agent last accepted or refused. */
  observedGeneration?: number;
  /** Why the agent refused that order. */
  failure?: Failure;
  /** The order that the driver is carrying out, and that `statusOf` reports on. */
  taken?: PublishedOrder;
  statusOf(this: void, key: string): ReleaseStatus;
  reachability?: { reachable: true; version: string; identity?: string } | { reachable: false; failure: Failure };
  agentVersion: string;
  watchesHealth?: boolean;
  /** Set while the site holds updates: its reason, which may be empty. */
  hold?: string;
  /** The order is withdrawn, and no change or repair is left. */
  stopped?: boolean;
  /** Oldest first. Only the latest are sent. */
  events?: readonly ReportedEvent[];
}

/** The whole status of a ReleaseOrder. It has no timestamps, so an equal state gives an equal report. */
export function orderReportOf({ taken, statusOf, reachability, ...findings }: AgentState): OrderReport {
  const observed = taken?.context?.observed?.map((release) => ({ ...release, id: OBSERVATION_ID })) ?? [];
  const steps = taken ? [...taken.releases, ...taken.removals, ...observed] : [];
  return boundReport({
    ...findings,
    kubernetesVersion: reachability?.reachable ? reachability.version : undefined,
    clusterUid: reachability?.reachable ? reachability.identity : undefined,
    unreachable: reachability?.reachable === false ? reachability.failure : undefined,
    parcels: taken && [...new Set(parcelsOf(taken).map(({ digest }) => digest))],
    releases: steps.map((step) => reportedRelease(releaseKeyOf(step), step.id, statusOf(releaseKeyOf(step)))),
  });
}

function reportedRelease(release: string, id: string, status: ReleaseStatus): ReportedRelease {
  const { phase, hold, detail, failure, seen, rolledBack, sickness, relapses, drift } = status;
  const known = status.health ?? sickness ?? relapses;
  const health = known ? ({ state: status.health ?? 'Unknown', ...sickness, relapses } as const) : undefined;
  const obstacle = hold?.message ?? detail;
  return { release, id, state: phase, failure, obstacle, seen, returned: rolledBack, health, drift };
}

/**
 * A report has only a hold's message, so the reason is `Ordered`. The hub knows the reasons of the holds it ordered.
 */
export function releaseStatusIn(answer: ReportedRelease): ReleaseStatus {
  const { state, failure, obstacle, seen, returned, health, drift } = answer;
  const held = state === 'Waiting' && obstacle !== undefined;
  return {
    phase: state,
    ...(held ? { hold: { reason: 'Ordered', message: obstacle } } : { detail: obstacle }),
    failure: failure && failureIn(failure),
    seen,
    rolledBack: returned || undefined,
    ...healthIn(health),
    ...(drift && { drift }),
  };
}

function healthIn(health: ReportedRelease['health']): Partial<ReleaseStatus> {
  if (!health) return {};
  const { state, message, failed, relapses } = health;
  return {
    health: state === 'Unknown' ? undefined : state,
    sickness: message === undefined ? undefined : { message, failed: failed || undefined },
    relapses,
  };
}

function failureIn({ remedy, reason, message }: NonNullable<OrderReport['failure']>): Failure {
  return new Failure(remedy, reason, message);
}
