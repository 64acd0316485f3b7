import { andMore, isRecord, keyOf, wait, type ClusterSummary, type Failure } from '@beachhead/core';
import { isUnnamed } from '../plan/ownership.ts';
import type { ProfilePlan, Step } from '../plan/profile-steps.ts';
import { jsonIn, releaseKeyOf, type ReleaseName } from '../profile/profile-annotations.ts';
import { specOf } from '../profile/profile-spec.ts';
import { releaseReportsOf } from '../summary/release-report.ts';

/** The deployer writes it, on a ClusterSummary. */
export const REMOVALS_ANNOTATION = 'beachhead.dev/removals';
/** A person writes it, on the same ClusterSummary: the tickets of held removals, with commas between them. */
export const APPROVAL_ANNOTATION = 'beachhead.dev/approved-removals';

/** The removal guard's record of a release that is to be removed, and whose chart entry may be gone. */
export interface PendingRemoval {
  chart: string;
  /**
   * The guard's decision: `held` waits for approval, and `cleared` may go ahead. Unset until the release is found on
   * the cluster with its removal ordered.
   */
  verdict?: 'held' | 'cleared';
  /** The ID of this one hold. An approval names it, and so cannot apply to any other. */
  ticket?: string;
  /** Set if it is held because an edit of the selector dropped all the profile's clusters, whatever the limit. */
  selector?: true;
}

/** By release key. */
type PendingRemovals = ReadonlyMap<string, PendingRemoval>;

export function pendingRemovalsOf({ metadata }: ClusterSummary): PendingRemovals {
  return new Map(
    Object.entries(jsonObjectIn(metadata.annotations?.[REMOVALS_ANNOTATION])).filter(
      (pair): pair is [string, PendingRemoval] => isEntry(pair[1]),
    ),
  );
}

/** Equal removals give equal text. Without any, there is no annotation. */
export function pendingRemovalsText(pending: PendingRemovals): string | undefined {
  const entries = [...pending]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([key, { chart, verdict, ticket, selector }]) => [key, { chart, verdict, ticket, selector }]);
  return entries.length > 0 ? JSON.stringify(Object.fromEntries(entries)) : undefined;
}

export function approvedTicketsOf({ metadata }: ClusterSummary): string[] {
  return metadata.annotations?.[APPROVAL_ANNOTATION]?.split(',').filter(Boolean) ?? [];
}

/** The chart that a release is on record with. Its repository is left out: a mirror's copy is the same add-on. */
export function chartOnRecord(summary: ClusterSummary, release: ReleaseName): string | undefined {
  const key = releaseKeyOf(release);
  const isIt = (other: ReleaseName): boolean => releaseKeyOf(other) === key;
  return bareChartName(
    summary.status?.helmReleaseSummaries?.find(isIt)?.chartName ??
      pendingRemovalsOf(summary).get(key)?.chart ??
      summary.spec.clusterProfileSpec?.helmCharts?.find(isIt)?.chartName,
  );
}

export function bareChartName(name: string | undefined): string | undefined {
  return name?.split('/').at(-1) || undefined;
}

/** Anyone who can edit the object can edit this text, so malformed JSON counts as empty. */
export function jsonObjectIn(json: string | undefined): Record<string, unknown> {
  const value = jsonIn(json ?? '{}');
  return isRecord(value) ? value : {};
}

function isEntry(value: unknown): boolean {
  if (!isRecord(value) || typeof value.chart !== 'string') return false;
  return value.verdict === 'held' ? typeof value.ticket === 'string' : (value.verdict ?? 'cleared') === 'cleared';
}

/** The chart name that a removal is counted under, or the release's name if the chart is unknown. */
export function chartOfStep(step: Step, summary: ClusterSummary | undefined): string {
  return (summary && chartOnRecord(summary, step)) ?? bareChartName(step.chart?.entry.chartName) ?? step.releaseName;
}

/** Whether the profile no longer wants a release, though its removal may have to wait for the other entries. */
function isUnwanted(plan: ProfilePlan, step: Step): boolean {
  return (
    step.action === 'Remove' ||
    (!plan.failure && !plan.steps.some(isUnnamed) && !step.chart && step.failure !== undefined)
  );
}

/** The charts that a plan will take off its cluster, as far as the hub can tell. */
export function chartsLeaving(plan: ProfilePlan, summary: ClusterSummary | undefined): string[] {
  if (specOf(plan.profile).syncMode === 'DryRun') return [];
  const { fresh, releases } = releaseReportsOf(plan.profile, summary);
  // An Uninstall entry stays in its profile, but has no report once the release is known to be absent.
  const isAbsent = (step: Step): boolean =>
    step.chart !== undefined && fresh && !releases.some((report) => releaseKeyOf(report) === releaseKeyOf(step));
  return plan.steps
    .filter((step) => isUnwanted(plan, step) && step.record !== 'Conflict' && !isAbsent(step))
    .map((step) => chartOfStep(step, summary));
}

export const REMOVAL_HELD = 'RemovalHeld';

/** A removal that waits for a person. */
export interface HeldRemoval {
  /** `NAMESPACE/NAME`. */
  release: string;
  chart: string;
  ticket: string;
  selector?: true;
}

export function heldRemovalsIn(summary: ClusterSummary): HeldRemoval[] {
  const approved = approvedTicketsOf(summary);
  return [...pendingRemovalsOf(summary)].flatMap(([release, { chart, verdict, ticket = '', selector }]) =>
    verdict === 'held' && !approved.includes(ticket) ? { release, chart, ticket, ...(selector && { selector }) } : [],
  );
}

/** `deleted` says that the profile is being deleted, which no edit can undo. */
export function removalHoldOf(chart: string, deleted: boolean, selector?: true): Failure {
  // The name goes into a command that someone will paste into a shell.
  const word = /^\w[\w.-]*$/.test(chart) ? `${chart} ` : '';
  const wayBack = deleted ? `run "beachhead keep ${word}-A"` : 'undo the change';
  const cause = selector
    ? 'an edit has left clusterSelector with none of its clusters'
    : `chart ${chart} would leave more clusters than --max-removals allows`;
  return wait(
    REMOVAL_HELD,
    `the removal is held, since ${cause}. ` +
      `To go ahead, run "beachhead approve ${word}-A". To keep it running, ${wayBack}.`,
  );
}

/** What a profile, or the object that it was generated from, says while any of its summaries holds a removal. */
export function heldRemovalFailureOf(summaries: readonly ClusterSummary[], deleted = false): Failure | undefined {
  const [first, ...others] = summaries
    .flatMap((summary) => {
      const [held] = heldRemovalsIn(summary);
      const cluster = keyOf({ namespace: summary.metadata.namespace, name: summary.spec.clusterName });
      return held ? { ...held, cluster } : [];
    })
    .sort((a, b) => (a.cluster < b.cluster ? -1 : 1));
  if (!first) return undefined;
  const { message } = removalHoldOf(first.chart, deleted, first.selector);
  return wait(REMOVAL_HELD, `cluster ${first.cluster}${andMore(others.length)}: release ${first.release}: ${message}`);
}
