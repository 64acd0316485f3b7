import {
  HelmChart,
  HelmRepository,
  keyOf,
  stall,
  titleOf,
  wait,
  type Hub,
  type KubeObject,
  type Pass,
  type ServiceTemplate,
} from '@beachhead/core';
import {
  mayUseChart,
  defaultChartSpec,
  isOwnChart,
  isSharedChart,
  ownChart,
  sharedChart,
  type Defaults,
} from '@beachhead/profiles';
import { claim } from './own-sources.ts';

type ChartRef = NonNullable<ServiceTemplate['spec']['helm']['chartRef']>;

/** Finds or makes the HelmChart that a template stands for. */
export async function resolveChart(template: ServiceTemplate, defaults: Defaults, pass: Pass): Promise<HelmChart> {
  const { chartName, chartVersion, chartSpec, chartRef } = template.spec.helm;
  if (chartRef) return referredChart(template, chartRef, defaults, pass.hub);
  if (chartSpec) return claim(HelmChart, ownChart(template, chartSpec), isOwnChart, pass);
  if (!chartName) throw stall('InvalidSpec', `${titleOf(template)} names no chart. Set spec.helm.chartName.`);

  const spec = defaultChartSpec(chartName, chartVersion, defaults);
  if (hasOwnRepository(template, defaults, pass.hub))
    return claim(HelmChart, ownChart(template, spec), isOwnChart, pass);
  if (hasRepository(defaults.systemNamespace, defaults, pass.hub)) {
    return claim(HelmChart, sharedChart(spec, defaults), isSharedChart, pass);
  }
  const namespaces = [...new Set([template.metadata.namespace, defaults.systemNamespace])].join(' or ');
  throw wait(
    'RepositoryNotFound',
    `there is no HelmRepository "${defaults.repository}" in namespace ${namespaces} to look for chart "${chartName}" ` +
      `in. Create it, or name another repository with spec.helm.chartSpec on ${titleOf(template)}.`,
  );
}

/** Whether the template's namespace has a default repository that is not the shared one. */
export function hasOwnRepository({ metadata: { namespace } }: KubeObject, defaults: Defaults, hub: Hub): boolean {
  return namespace !== defaults.systemNamespace && hasRepository(namespace, defaults, hub);
}

function hasRepository(namespace: string | undefined, { repository }: Defaults, hub: Hub): boolean {
  return hub.get(HelmRepository, { namespace, name: repository }, { wakeOn: () => false }) !== undefined;
}

function referredChart(template: ServiceTemplate, ref: ChartRef, defaults: Defaults, hub: Hub): HelmChart {
  const field = `spec.helm.chartRef of ${titleOf(template)}`;
  if (ref.kind !== 'HelmChart') {
    throw stall('UnsupportedField', `${field} has kind ${ref.kind}, which is not implemented. Refer to a HelmChart.`);
  }
  const own = template.metadata.namespace;
  const name = { name: ref.name, namespace: ref.namespace ?? own };
  const chart = [own, defaults.systemNamespace].includes(name.namespace) ? hub.get(HelmChart, name) : undefined;
  if (chart && mayUseChart(own, chart)) return chart;
  if (name.namespace === own) {
    throw wait('ChartNotFound', `HelmChart ${keyOf(name)} does not exist. Create it, or correct ${field}.`);
  }
  // The same words whether or not the chart exists, so that they tell nothing about another namespace.
  throw wait(
    'CrossNamespaceReference',
    `${field} names HelmChart ${keyOf(name)}, which is neither in namespace ${own} nor a shared chart of the system ` +
      `namespace. Create the HelmChart in namespace ${own}, or use spec.helm.chartName.`,
  );
}
