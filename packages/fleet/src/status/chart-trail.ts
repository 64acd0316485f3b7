import {
  chartSourceKinds,
  findCondition,
  HelmChart,
  keyOf,
  stateOf,
  titleOf,
  type ChartSourceObject,
  type ObjectName,
} from '@beachhead/core';
import { chartOfTemplate, HMC, isOwnChart, SHARED_CHART_LABEL, spareNameOf, usesHelmChart } from '@beachhead/profiles';
import type { AnyTemplate, ServiceApi } from '@beachhead/profiles';
import type { Snapshot } from '../hub/snapshot.ts';
import { faultAt, notObservedFault, type Fault, type LinkName } from './fault.ts';

/** The objects from a service's template to its repository, as far as they can be followed. */
export interface ChartTrail {
  templateName: ObjectName;
  api: ServiceApi;
  template?: AnyTemplate;
  chartName?: ObjectName;
  chart?: HelmChart;
  repositoryName?: ObjectName;
  repository?: ChartSourceObject;
}

/** The link that each reason originates at. A failure keeps its reason as it propagates up. */
const ORIGINS = new Map<string | undefined, LinkName>([
  ['TemplateNotFound', 'template'],
  ['ChartNotFound', 'chart'],
  ['ChartPullError', 'chart'],
  ['InvalidChartReference', 'chart'],
  ['ValuesFilesError', 'chart'],
  ['DependencyBuildError', 'chart'],
  ['ChartPackageError', 'chart'],
  ['ArchiveOperationFailed', 'chart'],
  ['Suspended', 'chart'],
  ['RepositoryNotFound', 'repository'],
  ['SourceUnavailable', 'repository'],
  ['NoSourceArtifact', 'repository'],
  ['AuthenticationFailed', 'repository'],
  ['URLInvalid', 'repository'],
]);

export function linkOfReason(reason: string | undefined): LinkName | undefined {
  return ORIGINS.get(reason);
}

export function chartTrailOf(templateName: ObjectName, snapshot: Snapshot, api: ServiceApi = HMC): ChartTrail {
  const template = snapshot.get(api.template, templateName);
  const chartName = template && usesHelmChart(template) ? chartNameOf(template, snapshot) : undefined;
  const chart = chartName && snapshot.get(HelmChart, chartName);
  const repositoryName = chart && repositoryNameOf(chart);
  const repository = repositoryName && snapshot.get(chartSourceKinds[chart.spec.sourceRef.kind], repositoryName);
  return { api, templateName, template, chartName, chart, repositoryName, repository };
}

export function chartFaultOf(trail: ChartTrail, snapshot: Snapshot): Fault | undefined {
  const { api, templateName, template, chart } = trail;
  if (!template) {
    if (!snapshot.sees(api.template, templateName.namespace)) return undefined;
    const message = `ServiceTemplate ${keyOf(templateName)} does not exist. Create it in that namespace, or name another template.`;
    return faultAt('template', { reason: 'TemplateNotFound', message });
  }
  const { fresh, ready } = stateOf(api.template, template);
  if (!fresh) return notObservedFault('template', 'template-resolver', titleOf(template));

  const { valid, validationError } = template.status ?? {};
  const source = chart && sourceFaultOf(chart, trail.repository);
  // Under HMC's CRD a template has no conditions, and so no reason of its own.
  if (source && (!validationError || !ready || ready.reason === source.reason)) return source;
  if (valid) return undefined;
  // A source of files has no link of its own until a profile names it, so its fault is shown on the template.
  if (!usesHelmChart(template) && ready) return faultAt('template', ready);
  if (validationError)
    return faultAt(linkOfReason(ready?.reason) ?? 'template', { reason: ready?.reason, message: validationError });
  return chart || !ready
    ? notObservedFault('template', 'template-resolver', titleOf(chart ?? template))
    : faultAt('chart', ready);
}

/** A template that is not valid does not name its HelmChart, so this looks where the resolver would have put it. */
function chartNameOf(template: AnyTemplate, snapshot: Snapshot): ObjectName | undefined {
  const { namespace, name } = template.metadata;
  const { chartRef, chartSpec, chartName, chartVersion } = chartOfTemplate(template);
  const reference = chartRef ?? template.status?.chartRef;
  if (reference) return { namespace: reference.namespace ?? namespace, name: reference.name };
  const spare = snapshot.get(HelmChart, { namespace, name: spareNameOf(template) });
  if (spare && isOwnChart(spare, template)) return spare.metadata;
  if (chartSpec || snapshot.get(HelmChart, { namespace, name })) return { namespace, name };
  return snapshot
    .list(HelmChart)
    .find(
      ({ metadata, spec: asked }) =>
        metadata.labels?.[SHARED_CHART_LABEL] === 'true' &&
        asked.chart === chartName &&
        asked.version === (chartVersion || '*'),
    )?.metadata;
}

function repositoryNameOf({ metadata, spec }: HelmChart): ObjectName {
  return { namespace: metadata.namespace, name: spec.sourceRef.name };
}

function sourceFaultOf(chart: HelmChart, repository: ChartSourceObject | undefined): Fault | undefined {
  if (chart.spec.suspend) return undefined;
  const { fresh, ready } = stateOf(HelmChart, chart);
  if (!fresh || !ready) return notObservedFault('chart', 'source-fetcher', titleOf(chart));
  if (ready.status === 'True') return undefined;
  const ofRepository = repository && isRepositorysFailure(ready.reason, chart, repository);
  return faultAt(ofRepository ? 'repository' : (linkOfReason(ready.reason) ?? 'chart'), ready);
}

function isRepositorysFailure(reason: string, chart: HelmChart, repository: ChartSourceObject): boolean {
  const kind = chartSourceKinds[chart.spec.sourceRef.kind];
  if (reason === 'UnsupportedField') return Boolean(kind.refusedFields?.(repository).length);
  const isRegistry = 'type' in repository.spec && repository.spec.type === 'oci';
  if (!isRegistry) return stateOf(kind, repository).ready?.status === 'False';
  return findCondition(chart.status?.conditions, 'RepositoryFailed') !== undefined;
}
