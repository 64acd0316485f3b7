import { HelmChart, HelmRepository, keyOf, stall, titleOf, wait } from '@beachhead/core';
import type { KubeObject, ObjectName } from '@beachhead/core';
import { mayUseChart, SHARED_CHART_LABEL } from '../../profile/profile-annotations.ts';
import { apiOf, HMC, type AnyTemplate } from '../../templates/service-apis.ts';
import { chartOfTemplate, defaultChartSpec, isSharedChart, mayHoldChartsFor, ownChart, ownChartSpecOf, sharedChart, type Defaults } from '../../templates/template-chart.ts';
import type { ReadingHub, WritingPass } from '../writing-pass.ts';
import { claim, claimOwn } from './own-sources.ts';

/** Finds or makes the HelmChart that a template stands for. */
export async function resolveChart(template: AnyTemplate, defaults: Defaults, pass: WritingPass): Promise<HelmChart> {
  const { chartName, chartVersion, chartRef } = chartOfTemplate(template);
  if (chartRef) return referredChart(template, chartRef, defaults, pass.hub);
  const written = ownChartSpecOf(template, defaults);
  if (written) return claimOwn(HelmChart, ownChart(template, written, defaults), template, pass);
  if (!chartName) {
    const field = apiOf(template) === HMC ? 'chartName' : 'chartSpec';
    throw stall('InvalidSpec', `${titleOf(template)} names no chart. Set spec.helm.${field}.`);
  }

  const spec = defaultChartSpec(chartName, chartVersion, defaults);
  if (hasOwnRepository(template, defaults, pass.hub))
    return claimOwn(HelmChart, ownChart(template, spec), template, pass);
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
export function hasOwnRepository({ metadata: { namespace } }: KubeObject, defaults: Defaults, hub: ReadingHub): boolean {
  return namespace !== defaults.systemNamespace && hasRepository(namespace, defaults, hub);
}

function hasRepository(namespace: string | undefined, { repository }: Defaults, hub: ReadingHub): boolean {
  return hub.get(HelmRepository, { namespace, name: repository }, { wakeOn: () => false }) !== undefined;
}

function referredChart(template: AnyTemplate, ref: ObjectName, defaults: Defaults, hub: ReadingHub): HelmChart {
  const field = `spec.helm.chartRef of ${titleOf(template)}`;
  const own = template.metadata.namespace;
  const name = { name: ref.name, namespace: ref.namespace ?? own };
  const reachable = mayHoldChartsFor(template, name.namespace, defaults.systemNamespace);
  const chart = reachable ? hub.get(HelmChart, name) : undefined;
  if (chart && mayUseChart(own, chart)) return chart;
  if (name.namespace === own) {
    throw wait('ChartNotFound', `HelmChart ${keyOf(name)} does not exist. Create it, or correct ${field}.`);
  }
  // The message is the same whether or not the chart exists, so that it reveals nothing about another namespace.
  const [shared, otherwise] =
    apiOf(template) === HMC
      ? ['a shared chart of the system namespace', 'use spec.helm.chartName']
      : ['a shared chart', `have it labelled ${SHARED_CHART_LABEL}=true`];
  throw wait(
    'CrossNamespaceReference',
    `${field} names HelmChart ${keyOf(name)}, which is neither in namespace ${own} nor ${shared}. ` +
      `Create the HelmChart in namespace ${own}, or ${otherwise}.`,
  );
}
