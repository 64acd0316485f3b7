import type { ReleaseReport, ReleaseStatus, Step } from '@beachhead/profiles';

type HealthFields = Pick<ReleaseReport, 'health' | 'sickness' | 'gravely' | 'relapses' | 'healthySince'>;

export interface HealthFacts {
  step: Step;
  status: ReleaseStatus;
  /** The release's previous report in the summary. */
  before: ReleaseReport | undefined;
  /** The cluster is unreachable or unusable. */
  cutOff: boolean;
  /** The current time, if a rollout may need to know since when the release has been healthy. */
  now: string | undefined;
}

const NONE: HealthFields = {
  health: undefined,
  sickness: undefined,
  gravely: undefined,
  relapses: undefined,
  healthySince: undefined,
};

/** Adds the observed health to a report. The previous report's health is kept until this process has checked. */
export function withHealth(report: ReleaseReport, { step, status, before, cutOff, now }: HealthFacts): ReleaseReport {
  if (report.state === 'Conflict' || step.action === 'Remove') return { ...report, ...NONE };
  if (cutOff) return { ...report, ...NONE, health: before?.health && 'Unknown' };
  const { chart } = step;
  const asked = Boolean(chart?.request?.options.wait ?? chart?.checks?.own ?? chart?.checks?.shared);
  const same = before?.state === 'Deployed' && before.request === report.request && before.revision === report.revision;
  const since = now && report.state === 'Deployed' && same ? before.healthySince : undefined;
  if (status.phase === 'Unchecked') {
    const { health, sickness, gravely, relapses } = before ?? {};
    return { ...report, health, sickness, gravely, relapses, healthySince: since };
  }

  const { sickness, relapses, unwatched } = status;
  const health = status.health ?? (asked && !unwatched && report.revision !== undefined ? 'Unknown' : undefined);
  const sound = report.state === 'Deployed' && (health ?? 'Healthy') === 'Healthy';
  const relapsed = (relapses ?? 0) > (before?.relapses ?? 0);
  const healthySince = sound ? ((relapsed ? undefined : since) ?? now) : undefined;
  return { ...report, health, sickness: sickness?.message, gravely: sickness?.failed, relapses, healthySince };
}

/** Adds unrepaired drift to a report, as its warning. The previous drift is kept until the release is checked. */
export function withDrift(report: ReleaseReport, { step, status, before, cutOff }: HealthFacts): ReleaseReport {
  const earlier = before?.drift && { reason: before.drift, message: before.warning };
  const isKept = !cutOff && report.state !== 'Conflict' && step.action !== 'Remove';
  const drift = isKept && (status.phase === 'Unchecked' ? earlier : status.drift);
  if (drift) return { ...report, drift: drift.reason, warning: drift.message };
  if (!earlier) return report;
  return { ...report, drift: undefined, warning: report.warning === earlier.message ? undefined : report.warning };
}
