import { boundReport, orderReportOf, type AgentState } from '@beachhead/agents';
import type { OrderReport } from '@beachhead/core';

/**
 * The report that follows `previous`. What this process has not found out yet stays as its predecessor told it, so
 * that a restart is no news.
 */
export function nextReport(previous: OrderReport | undefined, findings: AgentState): OrderReport {
  const before = boundReport(previous);
  const told = new Set(before.events?.map(({ id }) => id));
  const events = [...(before.events ?? []), ...(findings.events ?? []).filter(({ id }) => !told.has(id))];
  const report = orderReportOf({ ...findings, events });
  if (!findings.taken) return findings.stopped ? report : { ...report, releases: before.releases };

  const releases = report.releases?.map((now) => {
    if (now.state !== 'Unchecked') return now;
    return before.releases?.find(({ release, id }) => release === now.release && id === now.id) ?? now;
  });
  return boundReport({ ...report, releases });
}
