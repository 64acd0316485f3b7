import { RELEASE_PHASES } from '@beachhead/core';
import type { ProfilePlan } from './plan/profile-steps.ts';
import { BEGINNING, gateRollout, type RolloutFacts } from './rollout/rollout-gate.ts';
import type { OrderedRelease, Removal } from './steps/release-order.ts';
import { deployStepOf, goalOfStep, removeStepOf, type ReleaseStatus } from './steps/release-step.ts';

/** `goalOfStep`, for a step in its stored form. */
export function goalOf(step: Omit<OrderedRelease, 'values'> | Removal): string {
  return goalOfStep('owner' in step ? deployStepOf({ ...step, values: {} }) : removeStepOf(step));
}

interface PaceFacts extends Omit<RolloutFacts, 'statusOf'> {
  statusOf(key: string): { state: string; obstacle?: string; seen?: { revision?: number }; returned?: true };
}

/** `gateRollout`, for statuses that give a hold as a sentence. */
export function pacePlan(plan: ProfilePlan, facts: PaceFacts): { plan: ProfilePlan; again: boolean } {
  const statusOf = (key: string): ReleaseStatus => {
    const { state, obstacle, seen, returned } = facts.statusOf(key);
    const hold = obstacle === BEGINNING.message ? ({ reason: 'Admission', message: obstacle } as const) : undefined;
    return { phase: RELEASE_PHASES.find((phase) => phase === state) ?? 'Unchecked', hold, seen, rolledBack: returned };
  };
  return gateRollout(plan, { ...facts, statusOf });
}

export {
  REMOVALS_ANNOTATION as DOCKET_ANNOTATION,
  type PendingRemoval as DocketEntry,
  pendingRemovalsOf as docketOf,
  pendingRemovalsText as docketText,
} from './removals/pending-removals.ts';
export {
  REMOVAL_BUDGET as REMOVAL_LEDGER,
  removalBudgetIn as ledgerIn,
  removalBudgetText as ledgerText,
} from './removals/removal-budget.ts';
export { rolloutStatusOf as standingOf } from './rollout/rollout-status.ts';
export type { ServiceRollUp as Standing } from './generate/status/roll-up.ts';
export { rollUpServices as standingsOf } from './generate/status/roll-up.ts';
export { servicesFailureOf as failureOf } from './generate/status/roll-up.ts';
export type { ClusterRollUp as ClusterStanding } from './generate/status/fleet-roll-up.ts';
export { rollUpClusters as clusterStandingsOf } from './generate/status/fleet-roll-up.ts';
export type { ClusterOrder as ReleaseOrder } from './steps/release-order.ts';
export { recordedReleasesOf as recordOf } from './summary/release-report.ts';
export { releasesInStatusOf as recordedIn } from './summary/release-report.ts';
export type { RolloutCluster as Member } from './rollout/wave.ts';
