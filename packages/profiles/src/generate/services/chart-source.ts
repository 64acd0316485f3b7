import {
  HelmChart,
  HelmRepository,
  keyOf,
  progressing,
  readyArtifactOf,
  stateOf,
  titleOf,
  wait,
} from '@beachhead/core';
import type { Artifact } from '@beachhead/core';
import { mayUseChart } from '../../profile/profile-annotations.ts';
import type { Lookup } from '../../profile/profile-spec.ts';
import { apiOf, HMC, type AnyTemplate, type ServiceApi } from '../../templates/service-apis.ts';
import { mayHoldChartsFor } from '../../templates/template-chart.ts';

/** What services may reach: their own namespace, and the shared charts of the system namespace. */
export interface Reach {
  namespace: string;
  systemNamespace: string;
  lookup: Lookup;
  /** Set if the entry will be copied into the namespaces of other tenants' clusters. */
  fleetWide?: boolean;
  /** The API group of the templates. Defaults to HMC. */
  api?: ServiceApi;
}

/** Where the chart of a template comes from, and its exact archive. */
export interface ChartSource {
  chart: HelmChart;
  artifact: Artifact;
  /** None for a chart from a GitRepository or Bucket, which an entry names without reading it. */
  repository?: HelmRepository;
  template: AnyTemplate;
}

export function templateNamed(name: string, { namespace, lookup, api = HMC }: Reach): AnyTemplate {
  const template = lookup(api.template, { namespace, name });
  if (template) return template;
  throw wait(
    'TemplateNotFound',
    `ServiceTemplate ${keyOf({ namespace, name })} does not exist. Create it in that namespace, or name another template.`,
  );
}

/** Follows ServiceTemplate, HelmChart and HelmRepository, and throws the failure of the first that is not ready. */
export function chartSourceOf(template: AnyTemplate, { namespace, systemNamespace, lookup }: Reach): ChartSource {
  const chartRef = resolvedIn(template, 'chartRef');
  const chartName = { name: chartRef.name, namespace: chartRef.namespace ?? template.metadata.namespace };
  const chart = mayHoldChartsFor(template, chartName.namespace, systemNamespace)
    ? lookup(HelmChart, chartName)
    : undefined;
  if (!chart || !mayUseChart(namespace, chart)) {
    throw wait(
      'ChartNotFound',
      `${titleOf(template)} resolves to HelmChart ${keyOf(chartName)}, which does not exist or is not shared with ` +
        `namespace ${namespace}. Check that template-resolver is running, with the same --system-namespace.`,
    );
  }
  const artifact = readyArtifactOf(chart);
  const checked = template.status?.chartVersion;
  if (checked && checked !== artifact.revision) {
    throw progressing(`waiting for ${titleOf(template)} to be checked at version ${artifact.revision}`);
  }
  return { chart, artifact, repository: repositoryOf(chart, lookup), template };
}

type Status = NonNullable<AnyTemplate['status']>;

/** What a template resolves to. Throws unless it is valid. */
export function resolvedIn<K extends 'chartRef' | 'sourceStatus'>(
  template: AnyTemplate,
  part: K,
): NonNullable<Status[K]> {
  const status: Status = template.status ?? {};
  const { fresh, ready } = stateOf(apiOf(template).template, template);
  if (fresh && status.valid && status[part]) return status[part];
  if (fresh && status.validationError) {
    throw wait(ready?.reason ?? 'TemplateInvalid', status.validationError);
  }
  throw progressing(fresh && ready ? ready.message : `waiting for template-resolver to check ${titleOf(template)}`);
}

function repositoryOf(chart: HelmChart, lookup: Lookup): HelmRepository | undefined {
  const { kind, name } = chart.spec.sourceRef;
  if (kind !== 'HelmRepository') return undefined;
  const repositoryName = { namespace: chart.metadata.namespace, name };
  const repository = lookup(HelmRepository, repositoryName);
  if (repository) return repository;
  throw wait('RepositoryNotFound', `HelmRepository ${keyOf(repositoryName)} does not exist. Create it.`);
}
