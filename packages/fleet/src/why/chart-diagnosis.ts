import { findCondition, LocalChart, stateOf, titleOf } from '@beachhead/core';
import { chartReportOf, NOT_OBSERVED, type ChartReport } from '../status/chart-report.ts';
import type { ChartStage, Fault } from '../status/fault.ts';
import { inert } from '../text/inert.ts';
import { counted, nameSome } from '../text/phrases.ts';
import type { Link, ServiceDiagnosis } from './diagnosis.ts';

type ChartLink = 'declaration' | ChartStage;

const REASONS: Record<ChartLink, string[]> = {
  declaration: [NOT_OBSERVED, 'InvalidChartSource', 'InvalidName'],
  fetch: ['FetchFailed', 'InvalidChart', 'SecretNotFound', 'InvalidSecret'],
  render: [
    'RenderFailed',
    'InvalidValues',
    'InvalidObject',
    'KindMissing',
    'RenderTooLarge',
    'SigningKeyInvalid',
    'StoreBusy',
  ],
  admission: ['NotAdmitted', 'SecretForbidden', 'LookupForbidden'],
  apply: ['ObjectOwned', 'ApplyFailed', 'PruneFailed'],
  health: ['Unhealthy'],
};

/** Follows one of chart-operator's HelmCharts from its spec to the health of its objects. */
export function diagnoseChart(chart: LocalChart): ServiceDiagnosis {
  const report = chartReportOf(chart);
  const fault = faultOf(chart, report);
  const stops = stopsOf(chart, report, fault?.link);
  const at = fault ? stops.findIndex(({ link }) => link === fault.link) : Infinity;
  const links = stops.map((stop, index): Link => {
    if (fault && index === at) return { ...stop, state: fault.state };
    // The webhook fetches and renders, so without its approval neither has happened.
    return { ...stop, state: index > at || (index > 0 && fault?.link === 'admission') ? 'held' : 'ok' };
  });
  return inert({ name: report.name, namespace: report.namespace, links, fault });
}

function faultOf(chart: LocalChart, report: ChartReport): Fault | undefined {
  const { state, reason = 'Failed', message = 'no cause was given' } = report;
  if (state === 'Ready') return undefined;
  const named = (Object.keys(REASONS) as ChartLink[]).find((link) => REASONS[link].includes(reason));
  return {
    link: named ?? linkReachedBy(chart, report),
    state: state === 'Failed' ? 'broken' : 'waiting',
    reason,
    message,
  };
}

/**
 * The link for a reason that any stage may give. A wait before the objects are applied is shown at the earliest, fetch.
 */
function linkReachedBy(chart: LocalChart, { state }: ChartReport): ChartLink {
  if (state !== 'Pending') return 'apply';
  return findCondition(stateOf(LocalChart, chart).conditions, 'Applied')?.status === 'True' ? 'health' : 'fetch';
}

function stopsOf(chart: LocalChart, report: ChartReport, broken: Fault['link'] | undefined): Omit<Link, 'state'>[] {
  const { source, chart: name, version, objects, skippedHooks, hiddenLookups } = report;
  const installed = name && `${name} ${version}`;
  // What is installed is from an earlier spec, unless the current one has been applied.
  const current = broken === undefined || broken === 'health';
  const rendered = [
    installed,
    skippedHooks && `${counted(skippedHooks, 'hook')} left out`,
    hiddenLookups?.length && `lookup was not shown ${nameSome(hiddenLookups, 100)}`,
  ].filter(Boolean);
  const applied = objects === undefined ? undefined : counted(objects, 'object');
  return [
    { link: 'declaration', object: titleOf(chart), detail: chart.metadata.deletionTimestamp && 'being deleted' },
    { link: 'fetch', object: 'Fetch', detail: source },
    { link: 'render', object: 'Render', detail: current && installed ? rendered.join(', ') : undefined },
    // A HelmChart does not say whether there is a webhook, except when that holds it up.
    ...(broken === 'admission' ? [{ link: broken, object: 'Admission' }] : []),
    { link: 'apply', object: 'Apply', detail: current ? applied : installed && `last applied ${installed}` },
    { link: 'health', object: 'Health' },
  ];
}
