import {
  hashOf,
  HelmChart,
  ownerReferenceTo,
  type HelmChartSpec,
  type KubeObject,
  type ObjectMeta,
  type ObjectName,
  type ServiceTemplate,
} from '@beachhead/core';
import { SHARED_CHART_LABEL } from '../../profile-annotations.ts';

/** Where `chartName` is looked up. */
export interface Defaults {
  repository: string;
  systemNamespace: string;
}

const MANAGED_BY = 'app.kubernetes.io/managed-by';
const MANAGER = 'beachhead-template-resolver';

/** The HelmChart spec that `chartName` and `chartVersion` are short for. */
export function defaultChartSpec(chart: string, version: string | undefined, { repository }: Defaults): HelmChartSpec {
  return { chart, version: version || '*', interval: '10m', sourceRef: { kind: 'HelmRepository', name: repository } };
}

/** A HelmChart that has the template's name, and goes when the template does. */
export function ownChart(template: ServiceTemplate, spec: HelmChartSpec): HelmChart {
  return { apiVersion: HelmChart.apiVersion, kind: HelmChart.kind, metadata: ownedBy(template), spec };
}

/** The metadata of a source that a template makes for itself. */
export function ownedBy(template: ServiceTemplate): ObjectMeta {
  const { name, namespace } = template.metadata;
  return { name, namespace, labels: { [MANAGED_BY]: MANAGER }, ownerReferences: [ownerReferenceTo(template)] };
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
 * Ownership goes by name, not UID, so that it outlives a re-created template. Backup tools restore a chart without
 * its owner, and then its label tells.
 */
export function isOwnChart({ metadata }: KubeObject): boolean {
  const owner = metadata.ownerReferences?.find(({ controller }) => controller);
  if (owner) return owner.kind === 'ServiceTemplate' && owner.name === metadata.name;
  return metadata.labels?.[MANAGED_BY] === MANAGER && metadata.labels[SHARED_CHART_LABEL] !== 'true';
}

/** False for a chart that someone else made and shares by hand. */
export function isSharedChart(chart: HelmChart): boolean {
  const { labels = {} } = chart.metadata;
  return labels[MANAGED_BY] === MANAGER && labels[SHARED_CHART_LABEL] === 'true' && !isOwnChart(chart);
}

/** The shared chart that a template uses, unless its own namespace has a default repository. */
export function sharedChartNameOf({ spec, metadata }: ServiceTemplate, defaults: Defaults): ObjectName | undefined {
  const { chartName, chartVersion, chartRef } = spec.helm;
  if (chartRef) return { name: chartRef.name, namespace: chartRef.namespace ?? metadata.namespace };
  return chartName ? sharedChart(defaultChartSpec(chartName, chartVersion, defaults), defaults).metadata : undefined;
}
