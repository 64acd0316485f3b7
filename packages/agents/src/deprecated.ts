import type { Failure, OrderReport, ReportedRelease } from '@beachhead/core';
import type { ReleaseStatus } from '@beachhead/profiles';
import { orderReportOf, releaseStatusIn, type AgentState } from './orders/report.ts';

/** `ReleaseStatus`, with the field names of a report. */
export interface StepStatus extends Pick<ReportedRelease, 'state' | 'obstacle' | 'seen'> {
  failure?: Failure;
  returned?: true;
}

/** `AgentState`, with statuses that have the field names of a report. */
export interface AgentFindings extends Omit<AgentState, 'statusOf'> {
  statusOf(this: void, key: string): StepStatus;
}

/** Use `orderReportOf`. */
export function reportOf(findings: AgentFindings): OrderReport {
  const statusOf = (key: string): ReleaseStatus => {
    const { state, obstacle, failure, seen, returned } = findings.statusOf(key);
    return { phase: state, detail: obstacle, failure, seen, rolledBack: returned };
  };
  return orderReportOf({ ...findings, statusOf });
}

/** Use `releaseStatusIn`. */
export function statusIn(reported: ReportedRelease): StepStatus {
  const { phase, failure, seen, rolledBack } = releaseStatusIn(reported);
  return { state: phase, failure, obstacle: reported.obstacle, seen, returned: rolledBack };
}
