import {
  hashOf,
  HelmChart,
  ownerReferenceTo,
  type HelmChartSpec,
  type KubeObject,
  type ObjectMeta,
  type ObjectName,
  type K0rdentServiceTemplate,
  type ServiceTemplate,
} from '@beachhead/core';
import { SHARED_CHART_LABEL } from '../profile/profile-annotations.ts';
import { apiOf, HMC, K0RDENT, K0RDENT_MANAGED_LABEL, type AnyTemplate } from './service-apis.ts';

/** Where `chartName` is looked up. */
export interface Defaults {
  repository: string;
  systemNamespace: string;
}

const MANAGED_BY = 'app.kubernetes.io/managed-by';
const MANAGER = 'beachhead-template-resolver';

/** Every way in which a template of either group may give its chart. */
export type TemplateChart = Pick<ServiceTemplate['spec']['helm'], 'chartName' | 'chartVersion'> & NonNullable<K0rdentServiceTemplate['spec']['helm']>;

export function chartOfTemplate({ spec }: AnyTemplate): TemplateChart {
  return spec.helm ?? {};
}

/** Whether a template may look for a shared chart in a namespace. k0rdent's may in any. */
export function mayHoldChartsFor(template: AnyTemplate, namespace: string | undefined, systemNamespace: string): boolean {
  return apiOf(template) === K0RDENT || [template.metadata.namespace, systemNamespace].includes(namespace);
}

/** The HelmChart spec that `chartName` and `chartVersion` are short for. */
export function defaultChartSpec(chart: string, version: string | undefined, { repository }: Defaults): HelmChartSpec {
  return { chart, version: version || '*', interval: '10m', sourceRef: { kind: 'HelmRepository', name: repository } };
}

/** A template's `chartSpec`, with what k0rdent's may leave out. */
export function ownChartSpecOf(template: AnyTemplate, defaults: Defaults): HelmChartSpec | undefined {
  const { chartSpec } = chartOfTemplate(template);
  if (!chartSpec) return undefined;
  const { interval, sourceRef } = defaultChartSpec(chartSpec.chart, chartSpec.version, defaults);
  return { interval, sourceRef, ...chartSpec };
}

/** A HelmChart that has the template's name, and goes when the template does. */
export function ownChart(template: AnyTemplate, spec: HelmChartSpec, defaults?: Defaults): HelmChart {
  return { apiVersion: HelmChart.apiVersion, kind: HelmChart.kind, metadata: ownedBy(template, defaults), spec };
}

/** The metadata of a source that a template makes for itself. As in k0rdent, all may use the system namespace's. */
export function ownedBy(template: AnyTemplate, defaults?: Defaults): ObjectMeta {
  const { name, namespace } = template.metadata;
  const shared = namespace === defaults?.systemNamespace && { [SHARED_CHART_LABEL]: 'true' };
  const labels = { [MANAGED_BY]: MANAGER, ...(apiOf(template) === K0RDENT && { [K0RDENT_MANAGED_LABEL]: 'true', ...shared }) };
  return { name, namespace, labels, ownerReferences: [ownerReferenceTo(template)] };
}

/** The name of a template's source if the other API group's template of the same name made its source first. */
export function spareNameOf(template: AnyTemplate): string {
  return `${template.metadata.name.slice(0, 245)}-${apiOf(template).name}`;
}

/** The name for a source that a template makes. `find` looks among the sources of that kind in its namespace. */
export function ownSourceNameOf(template: AnyTemplate, find: (name: string) => KubeObject | undefined): string {
  const { name } = template.metadata;
  const [first, spare] = [name, spareNameOf(template)].map(find);
  const isNamesakes = first && !isOwnChart(first, template) && makerOf(first)?.name === name;
  return isNamesakes || (spare && isOwnChart(spare, template)) ? spareNameOf(template) : name;
}

/** The template that made a source, by its owner reference or else by its labels. That template may no longer exist. */
function makerOf({ metadata }: KubeObject): { name: string; group: string } | undefined {
  // k0rdent's controller does not mark the template as the controlling owner.
  const owner = metadata.ownerReferences?.find((one) => one.controller ?? apiOf(one) === K0RDENT);
  if (owner) return owner.kind === 'ServiceTemplate' ? { name: owner.name, group: apiOf(owner).group } : undefined;
  const { labels = {}, name } = metadata;
  if (labels[MANAGED_BY] !== MANAGER) return undefined;
  if (labels[K0RDENT_MANAGED_LABEL] === 'true') return { name, group: K0RDENT.group };
  return labels[SHARED_CHART_LABEL] === 'true' ? undefined : { name, group: HMC.group };
}

/** The one HelmChart of the system namespace for all the templates that ask for this chart and version. */
export function sharedChart(spec: HelmChartSpec, { systemNamespace }: Defaults): HelmChart {
  const words =
    `${spec.chart} ${spec.version}`
      .toLowerCase()
      .slice(0, 46)
      .match(/[a-z0-9]+/g) ?? [];
  const name = [...words, hashOf([spec.sourceRef.name, spec.chart, spec.version]).slice(0, 16)].join('-');
  const metadata = {
    name,
    namespace: systemNamespace,
    labels: { [MANAGED_BY]: MANAGER, [SHARED_CHART_LABEL]: 'true' },
  };
  return { apiVersion: HelmChart.apiVersion, kind: HelmChart.kind, metadata, spec };
}

/**
 * Ownership goes by name, not UID, so that it outlives a re-created template. Backup tools restore a chart without its
 * owner reference, and then its labels decide.
 */
export function isOwnChart(source: KubeObject, template?: AnyTemplate): boolean {
  const maker = makerOf(source);
  if (!template) return maker !== undefined && maker.name === source.metadata.name;
  const restoredSpare = !source.metadata.ownerReferences?.length && maker?.name === spareNameOf(template);
  return maker?.group === apiOf(template).group && (maker.name === template.metadata.name || restoredSpare);
}

/** False for a chart that someone else made and shares by hand. */
export function isSharedChart(chart: HelmChart): boolean {
  const { labels = {} } = chart.metadata;
  return labels[MANAGED_BY] === MANAGER && labels[SHARED_CHART_LABEL] === 'true' && !makerOf(chart);
}

/** The shared chart that a template uses, unless its own namespace has a default repository. */
export function sharedChartNameOf(template: AnyTemplate, defaults: Defaults): ObjectName | undefined {
  const { chartName, chartVersion, chartRef } = chartOfTemplate(template);
  if (chartRef) return { name: chartRef.name, namespace: chartRef.namespace ?? template.metadata.namespace };
  return chartName ? sharedChart(defaultChartSpec(chartName, chartVersion, defaults), defaults).metadata : undefined;
}
