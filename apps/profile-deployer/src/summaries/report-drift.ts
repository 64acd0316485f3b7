import type { ReleaseReport } from '@beachhead/profiles';
import type { HealthFacts } from './report-health.ts';

/** Gives a report the drift that is not repaired, as its warning. What was last said stands until someone has looked. */
export function withDrift(report: ReleaseReport, { step, status, before, cutOff }: HealthFacts): ReleaseReport {
  const earlier = before?.drift && { reason: before.drift, message: before.warning };
  const isKept = !cutOff && report.state !== 'Conflict' && step.action !== 'Remove';
  const drift = isKept && (status.phase === 'Unchecked' ? earlier : status.drift);
  if (drift) return { ...report, drift: drift.reason, warning: drift.message };
  if (!earlier) return report;
  return { ...report, drift: undefined, warning: report.warning === earlier.message ? undefined : report.warning };
}
