import { findCondition, isRecord, keyOf, LocalChart, stateOf, titleOf } from '@beachhead/core';
import type { LocalChartDetails } from '@beachhead/core';
import type { Snapshot } from '../hub/snapshot.ts';
import { shownUrl } from '../text/inert.ts';
import { notActedOn } from './placement.ts';

/** The state of one of chart-operator's HelmCharts. */
export interface ChartReport {
  namespace: string;
  name: string;
  /** `spec.chart.path`, without a password or a query. */
  source: string;
  /** What was last applied in full, which may be older than the spec. */
  chart?: string;
  version?: string;
  objects?: number;
  skippedHooks?: number;
  /** The chart's `lookup` calls whose results were withheld from it. */
  hiddenLookups?: string[];
  state: 'Ready' | 'Pending' | 'Removing' | 'Failed';
  /** Whether it has a failure that only an edit can end. */
  stalled: boolean;
  reason?: string;
  message?: string;
}

export const NOT_OBSERVED = 'NotObserved';

/** By namespace and name. */
export function localChartsOf(snapshot: Snapshot): LocalChart[] {
  return snapshot.list(LocalChart).toSorted((a, b) => keyOf(a.metadata).localeCompare(keyOf(b.metadata), 'en'));
}

export function chartReportOf(chart: LocalChart): ChartReport {
  const { namespace = '', name } = chart.metadata;
  return {
    namespace,
    name,
    source: shownUrl(chart.spec?.chart.path ?? ''),
    ...installedBy(chart),
    ...chartStateOf(chart),
  };
}

function chartStateOf(chart: LocalChart): Pick<ChartReport, 'state' | 'stalled' | 'reason' | 'message'> {
  const { fresh, ready, conditions } = stateOf(LocalChart, chart);
  const busy = chart.metadata.deletionTimestamp ? 'Removing' : 'Pending';
  // A deletion does not change the spec, so the last Ready condition still looks fresh.
  if (!fresh || !ready || (busy === 'Removing' && ready.status === 'True')) {
    return { state: busy, stalled: false, reason: NOT_OBSERVED, message: notActedOn('chart-operator', titleOf(chart)) };
  }
  if (ready.status === 'True') return { state: 'Ready', stalled: false };
  const [reason, message] = [textIn(ready.reason), textIn(ready.message)];
  if (reason === 'Progressing') return { state: busy, stalled: false, reason, message };
  return { state: 'Failed', stalled: findCondition(conditions, 'Stalled')?.status === 'True', reason, message };
}

// No schema checks the annotation, and whoever may edit the HelmChart may write it.
function installedBy(chart: LocalChart): Partial<ChartReport> {
  const { details } = stateOf(LocalChart, chart);
  const installed: LocalChartDetails = { ...chart.status, ...(isRecord(details) && details) };
  return {
    chart: textIn(installed.chart?.name),
    version: textIn(installed.chart?.version),
    objects: countIn(installed.objects),
    skippedHooks: countIn(installed.skippedHookCount),
    hiddenLookups: Array.isArray(installed.hiddenLookups)
      ? installed.hiddenLookups.flatMap((one) => textIn(one) ?? [])
      : undefined,
  };
}

function textIn(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

function countIn(value: unknown): number | undefined {
  return typeof value === 'number' ? value : undefined;
}
