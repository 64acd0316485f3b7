import { andMore, clip, Failure, LONGEST_MESSAGE, sameJson, wait } from '@beachhead/core';
import type { ClusterSummary, FeatureSummary, HelmReleaseSummary, Outcome } from '@beachhead/core';
import {
  AWAITING_ROLLOUT,
  DISABLED,
  entriesOf,
  featureOf,
  isInterim,
  isOverriddenByDesign,
  OVERRIDDEN,
  patchWarningsOf,
  releaseKeyOf,
  summaryDetails,
  UNREACHABLE,
  warningsOf,
} from '@beachhead/profiles';
import type {
  ProfilePlan,
  ReleaseReport,
  ReleaseStatus,
  Step,
  SummaryDetails,
  SummaryReports,
} from '@beachhead/profiles';
import type { Driver } from '../driver.ts';
import { withDrift, withHealth } from './report-health.ts';

/** What is known of a cluster's releases, beside the plan for them. */
export interface SummaryInputs {
  statusOf(key: string): ReleaseStatus;
  /** Why the cluster cannot be reached. */
  outage: Failure | undefined;
  /** The summary's previous reports, which are kept until the cluster has been checked again. */
  previous: SummaryReports;
  /** The current time, set only under a rollout policy. */
  now?: string;
}

export interface ReportedStep {
  step: Step;
  report?: ReleaseReport;
  failure?: Failure;
}

/** The steps of a plan, each with its report. Completed removals are left out. */
export function reportSteps({ steps }: ProfilePlan, findings: SummaryInputs): ReportedStep[] {
  const previous = new Map(findings.previous.releases.map((report) => [releaseKeyOf(report), report]));
  // Patch warnings are kept as they are until every release has been checked again, as after a restart.
  const isKnown = ({ action, ...step }: Step): boolean =>
    action !== 'Deploy' || findings.statusOf(releaseKeyOf(step)).seen !== undefined;
  const warnings = steps.every(isKnown) ? patchWarningsOf(steps, (key) => findings.statusOf(key)) : undefined;
  return steps.flatMap((step) => {
    const before = previous.get(releaseKeyOf(step));
    if (step.kept) return withTies(keptStep(step, before), false);
    const observed = step.action !== 'Leave' || step.record === 'Managing';
    const status: ReleaseStatus = observed ? findings.statusOf(releaseKeyOf(step)) : { phase: 'Unchecked' };
    const facts = { step, status, before, cutOff: findings.outage !== undefined, now: findings.now };
    const finished = ({ report, ...rest }: ReportedStep, deployed: boolean): ReportedStep =>
      withTies({ ...rest, report: report && withDrift(withHealth(report, facts), facts) }, deployed);
    if (step.action === 'Leave')
      return finished(leftStep(step, status.phase === 'Done' ? status.seen : undefined, before), false);
    const removedEarlier = step.chart && status.phase === 'Unchecked' && findings.previous.fresh && !before;
    if (step.action === 'Remove' && (status.phase === 'Done' || removedEarlier)) return [];
    const active = activeStep(step, status, findings.outage, before);
    const lastWarning = before?.request === active.report?.request ? before?.warning : undefined;
    const warning = status.phase === 'Done' && (warnings ? warnings.get(releaseKeyOf(step)) : lastWarning);
    if (active.report && warning) active.report.warning = warning;
    return finished(active, status.phase === 'Done');
  });
}

// Once a release is deployed, its record names the new owner, so `displaced` (the former owners) is dropped.
function withTies(reported: ReportedStep, deployed: boolean): ReportedStep {
  const { step, report } = reported;
  const ties = Object.entries({ ...step.ties, ...(deployed && { displaced: undefined }) }).filter(([, names]) => names);
  return { ...reported, report: report && { ...report, ties: ties.length > 0 ? Object.fromEntries(ties) : undefined } };
}

/** A disabled service's release never blocks Ready, whatever its state, and its uninstall options stay on record. */
function keptStep(step: Step, before: ReleaseReport | undefined): ReportedStep {
  return { step, report: before && { ...baseOf(step, before), state: 'Deployed', reason: DISABLED } };
}

function leftStep(step: Step, seen: ReleaseStatus['seen'], before: ReleaseReport | undefined): ReportedStep {
  const { failure, chart } = step;
  if (chart?.absent && !failure) {
    const base = baseOf(step, seen ?? before);
    const warning = `its optional ${chart.absent} does not exist, so its objects stay as they are. Remove its entry to remove them.`;
    return { step, report: step.record && base.revision ? { ...base, state: 'Deployed', warning } : undefined };
  }
  if (!failure) return { step, report: before };
  if (isConflict(failure)) return { step, failure, report: failed(baseOf(step), failure) };
  const base = baseOf(step, seen ?? before);
  if (failure.remedy === 'stall') return { step, failure, report: failed(base, failure) };
  if (before?.state === 'Deployed' && before.request === base.request && before.revision === base.revision) {
    return { step, report: before };
  }
  return { step, report: failed(base, failure, chart ? 'Progressing' : 'Removing') };
}

function activeStep(
  step: Step,
  status: ReleaseStatus,
  outage: Failure | undefined,
  before: ReleaseReport | undefined,
): ReportedStep {
  const base = baseOf(step, status.seen ?? before);
  const underWay = step.action === 'Remove' ? 'Removing' : 'Progressing';
  if (outage?.reason === UNREACHABLE) {
    const known = base.revision ? ` It then had revision ${base.revision} of this release.` : '';
    return { step, report: { ...failed(base, outage, 'Unreachable'), message: outage.message + known } };
  }
  const failure = outage ?? status.failure;
  if (failure?.progressing) return { step, report: failed(base, failure, underWay) };
  if (failure) return { step, failure, report: failed(base, failure) };
  if (status.phase === 'Done') return { step, report: { ...base, state: 'Deployed' } };
  const unchanged = status.phase === 'Unchecked' && before?.request === base.request ? before : undefined;
  if (unchanged?.state === 'Deployed' && step.returnTo === undefined) {
    return { step, report: { ...unchanged, uninstall: base.uninstall } };
  }
  const hold = status.phase === 'Working' ? undefined : step.hold;
  if (hold?.remedy === 'stall') return { step, failure: hold, report: failed(base, hold) };
  if (hold) return { step, report: failed(base, hold, underWay) };
  return { step, report: { ...base, state: underWay, message: status.hold?.message ?? status.detail } };
}

type Base = Omit<ReleaseReport, 'state'>;

function baseOf(step: Step, seen?: Pick<ReleaseReport, 'chartVersion' | 'revision'>): Base {
  const { releaseNamespace, releaseName, chart, uninstall } = step;
  return {
    releaseNamespace,
    releaseName,
    chartVersion: seen?.chartVersion,
    revision: seen?.revision,
    request: chart?.request?.digest,
    uninstall: sameJson(uninstall, {}) ? undefined : uninstall,
  };
}

function failed(base: Base, failure: Failure, state?: ReleaseReport['state']): ReleaseReport {
  const { reason, message } = failure;
  return { ...base, state: state ?? (isConflict(failure) ? 'Conflict' : 'Failed'), reason, message };
}

function isConflict({ reason }: Failure): boolean {
  return reason === 'Conflict' || reason === OVERRIDDEN;
}

/** Answers a rollout's health check: returns its timestamp once the releases' reports are known to be newer. */
export function confirmationOf(
  { confirm }: ProfilePlan,
  steps: readonly ReportedStep[],
  driver: Pick<Driver, 'statusOf' | 'isHeardSince'>,
): string | undefined {
  const deployed = steps.filter(({ report }) => report?.state === 'Deployed');
  const isAwaited = steps.some(({ report }) => report?.reason === AWAITING_ROLLOUT);
  if (!confirm || isAwaited) return undefined;
  const looked = deployed.every(({ step }) => driver.statusOf(releaseKeyOf(step)).phase === 'Done');
  return looked && (driver.isHeardSince?.(confirm) ?? true) ? confirm : undefined;
}

export function releaseSummariesOf(steps: readonly ReportedStep[]): HelmReleaseSummary[] {
  return steps.flatMap(({ step: { releaseName, releaseNamespace, record, chart }, report, failure }) => {
    if (!record) return [];
    const message = failure && clip(failure.message, LONGEST_MESSAGE);
    return {
      releaseName,
      releaseNamespace,
      status: record,
      chartName: chart?.request?.chart.name,
      chartVersion: report?.chartVersion,
      ...(message ? { [report?.state === 'Conflict' ? 'conflictMessage' : 'failureMessage']: message } : {}),
    };
  });
}

/** `overall` is what is wrong with the whole profile or cluster. It comes before any one release's failure. */
export function summaryOutcomeOf(
  { profile, wanted }: ProfilePlan,
  steps: readonly ReportedStep[],
  overall: Failure | undefined,
  notes: Omit<SummaryDetails, 'profile' | 'releases'>,
): Outcome<ClusterSummary> {
  const reports = steps.flatMap(({ report }) => report ?? []);
  const counted = steps.filter(({ report }) => !isOverriddenByDesign(profile, report?.reason));
  const paused = overall?.reason === 'Paused' ? overall : undefined;
  const underWay = overall?.progressing ? overall : undefined;
  const general = (paused ?? underWay) ? undefined : overall;
  const fault = general ?? releaseFailureOf(counted);
  const held = steps.find(({ step: { hold }, report }) => hold && !hold.progressing && report?.reason === hold.reason);
  const pending =
    held?.report ?? counted.flatMap(({ report }) => report ?? []).find(({ state }) => state !== 'Deployed');
  const waiting =
    underWay ??
    (pending &&
      wait(
        held?.report?.reason ?? 'Progressing',
        `release ${releaseKeyOf(pending)}: ${pending.message ?? pending.state.toLowerCase()}`,
      ));
  // The record does not say which feature a dropped release belonged to, so it counts for each.
  const features = [...new Set(entriesOf(profile).map(featureOf))];
  if (features.length === 0) features.push('Helm');
  const featureSummaryOf = (featureID: FeatureSummary['featureID']): FeatureSummary => {
    const own = counted.filter(({ step: { chart } }) => !chart || featureOf(chart) === featureID);
    const { remedy, reason, message } = general ?? releaseFailureOf(own) ?? {};
    if (remedy)
      return {
        featureID,
        status: remedy === 'stall' ? 'FailedNonRetriable' : 'Failed',
        failureReason: reason,
        failureMessage: message,
      };
    const unfinished = own.some((one) => one === held || (one.report && one.report.state !== 'Deployed'));
    return { featureID, status: !wanted ? 'Removing' : unfinished ? 'Provisioning' : 'Provisioned' };
  };
  const overridden = steps.length - counted.length;
  // Later passes read these back, so a status that has them is never interim, and is written at once.
  const hasRecords = notes.notes ?? reports.find(({ revision, ties, uninstall }) => revision ?? ties ?? uninstall);
  return {
    failure: fault ?? waiting,
    interim: isInterim(fault ?? waiting) && !hasRecords && !notes.prerequisite && !notes.awaitsControlPlane,
    ready: {
      reason: 'Deployed',
      message: `${reports.length - overridden} of ${reports.length} releases deployed${overridden > 0 ? `, ${overridden} overridden` : ''}${warningsOf(reports)}`,
    },
    details: { ...summaryDetails(profile, reports), ...notes },
    status: {
      featureSummaries: features.map(featureSummaryOf),
      helmReleaseSummaries: releaseSummariesOf(steps),
      failureMessage: fault?.message,
      reconciliationSuspended: paused && true,
      suspensionReason: paused?.message,
    },
  };
}

function releaseFailureOf(steps: readonly ReportedStep[]): Failure | undefined {
  const [first, ...others] = steps.flatMap(({ step, failure }) => (failure ? { step, failure } : []));
  if (!first) return undefined;
  const { remedy, reason, message } = first.failure;
  return new Failure(
    remedy,
    reason,
    clip(`release ${releaseKeyOf(first.step)}${andMore(others.length)}: ${message}`, LONGEST_MESSAGE),
  );
}
