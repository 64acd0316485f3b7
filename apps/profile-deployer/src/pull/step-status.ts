import { OBSERVATION_ID, releaseStatusIn, type PublishedStep } from '@beachhead/agents';
import { Failure, type OrderReport, type ReportedRelease } from '@beachhead/core';
import { ORDER_NOT_TAKEN, releaseKeyOf, sameGoal, type ReleaseStatus, type ReleaseStep } from '@beachhead/profiles';

export interface PublishedStepFacts {
  /** The step as it is now planned. */
  step: ReleaseStep;
  /** What the ReleaseOrder has for the same release. */
  published: PublishedStep | undefined;
  generation: number | undefined;
  report: OrderReport | undefined;
  /** Why the hub cannot publish the step. */
  unpublished: Failure | undefined;
}

/** The agent's report on a release counts only if it is for the step as it is now planned. */
export function stepStatusOf({ step, published, generation, report, unpublished }: PublishedStepFacts): ReleaseStatus {
  const answer = report?.releases?.find(({ release }) => release === releaseKeyOf(step));
  const answered = published && answer?.id === published.id && sameGoal(published, step);
  const status: ReleaseStatus = answered ? statusIn(answer, report) : { phase: 'Unchecked', seen: answer?.seen };
  if (status.phase === 'Done' || status.rolledBack) return status;

  const current = report?.observedGeneration === generation;
  const failure = unpublished ?? (current && report?.failure ? refusalOf(report.failure) : undefined);
  if (failure && !failure.progressing) return { phase: 'Failed', failure, seen: status.seen };
  if (failure && !answered) return { ...status, detail: failure.message };
  if (!failure && status.phase === 'Unchecked') return { ...status, detail: 'waiting for the agent' };
  if (status.phase !== 'Waiting') return status;

  // A reported hold has no reason, so use the hub's own: gates match on reasons, and cannot wait for a round trip.
  return { ...status, hold: step.hold ?? published?.hold ?? (current ? status.hold : undefined) };
}

/** The agent's status of a release that it only observes, or for which it still follows the earlier step `id`. */
export function observationIn(report: OrderReport | undefined, key: string, id = OBSERVATION_ID): ReleaseStatus {
  const answer = report?.releases?.find((one) => one.release === key && one.id === id);
  if (!answer?.seen) return { phase: 'Unchecked' };
  const { seen, health, sickness, relapses, unwatched, drift } = statusIn(answer, report);
  return { phase: 'Done', seen, health, sickness, relapses, unwatched, ...(drift && { drift }) };
}

function statusIn(answer: ReportedRelease, report: OrderReport | undefined): ReleaseStatus {
  return { ...releaseStatusIn(answer), ...(!report?.watchesHealth && { unwatched: true }) };
}

function refusalOf({ remedy, message }: NonNullable<OrderReport['failure']>): Failure {
  return new Failure(remedy, ORDER_NOT_TAKEN, `the agent cannot take the cluster's order: ${message}`);
}
