import { ClusterProfile, ClusterSummary, findCondition, stateOf, wait, type Failure } from '@beachhead/core';
import type { SummaryReports } from '../../summary/release-report.ts';
import { isHeld } from './roll-up.ts';

/** A failure that the deployer reports for a profile as a whole, rather than for one of its releases. */
export function profileFailureOf(
  profile: ClusterProfile,
  summary: ClusterSummary | undefined,
  reports: SummaryReports,
): Failure | undefined {
  if (summary && reports.fresh) {
    // The summary then repeats what one release says, which is not about the others.
    if (reports.releases.some((report) => ['Failed', 'Conflict'].includes(report.state) || isHeld(report)))
      return undefined;
    return summaryFailureOf(summary);
  }
  const { fresh, conditions } = stateOf(ClusterProfile, profile);
  const stalled = findCondition(conditions, 'Stalled');
  return fresh && stalled?.status === 'True' ? wait(stalled.reason, stalled.message) : undefined;
}

/** What a summary says is wrong, whether our deployer wrote it or Sveltos did. */
export function summaryFailureOf(summary: ClusterSummary): Failure | undefined {
  const { ready } = stateOf(ClusterSummary, summary);
  if (ready) return ready.status === 'False' ? wait(ready.reason, ready.message) : undefined;
  const { failureMessage, featureSummaries } = summary.status ?? {};
  const message = failureMessage ?? featureSummaries?.find((feature) => feature.failureMessage)?.failureMessage;
  return message ? wait('Failed', message) : undefined;
}
