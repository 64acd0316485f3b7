import { digestOf, readMetadata, type ChartMetadata } from '@beachhead/charts';
import {
  asFailure,
  Bucket,
  chartSourceKinds,
  Failure,
  GitRepository,
  HelmChart,
  HelmChartProxy,
  HelmRepository,
} from '@beachhead/core';
import { keyOf, readyArtifactOf, sameJson, ServiceTemplate, stall, stateOf, timestamp } from '@beachhead/core';
import { withDefaults, type Condition, type DefinedKind, type Kind, type KubeObject } from '@beachhead/core';
import { attempt, defaultChartSpec, ownChart, proxySourcesFor, sharedChart } from '@beachhead/profiles';
import { isChartTemplate, sourceOfTemplate, statusOfSource } from '@beachhead/profiles';
import type { ChartArchives } from './chart-archives.ts';
import type { HubOverlay } from './hub-overlay.ts';

/** The flags of the controllers that a plan depends on. */
export interface HubSettings {
  systemNamespace: string;
  defaultRepository: string;
}

/** The reason of a failure that says only that the plan could not find out. */
export const UNDETERMINED = 'Undetermined';

/** Gives the overlay the HelmCharts and statuses that template-resolver and source-fetcher would write. */
export async function fetchCharts(hub: HubOverlay, archives: ChartArchives, settings: HubSettings): Promise<void> {
  for (const proxy of hub.list(HelmChartProxy)) layProxySources(hub, proxy);
  for (const template of hub.list(ServiceTemplate)) if (!isChartTemplate(template)) laySource(hub, template);
  const uses = hub
    .list(ServiceTemplate)
    .filter(isChartTemplate)
    .map((template) => ({ template, chart: chartOf(hub, template, settings) }));
  const fetched = new Map<string, ChartMetadata | undefined>();
  for (const chart of hub.list(HelmChart).filter((one) => isStale(hub, one))) {
    fetched.set(keyOf(chart.metadata), await fetchChart(hub, archives, chart));
  }
  for (const { template, chart } of uses) {
    const key = chart instanceof Failure ? '' : keyOf(chart.metadata);
    const known = template.status?.chartRef;
    const moved = known !== undefined && keyOf({ namespace: template.metadata.namespace, ...known }) !== key;
    const settled = stateOf(ServiceTemplate, template).fresh && !hub.differs(ServiceTemplate, template.metadata);
    if (settled && !moved && !fetched.has(key)) continue;
    const current = chart instanceof Failure ? chart : (hub.get(HelmChart, chart.metadata) ?? chart);
    hub.put(ServiceTemplate, { ...template, status: statusOf(template, current, fetched.get(key)) });
  }
}

/** Whether the source is in order shows when its objects are read. */
function laySource(hub: HubOverlay, template: ServiceTemplate): void {
  const source = attempt(() => sourceOfTemplate(template));
  if (source instanceof Failure) {
    const status = { valid: false, validationError: source.message, conditions: [readyCondition(template, source)] };
    return void hub.put(ServiceTemplate, { ...template, status });
  }
  const { own } = source;
  if (own) lay(hub, (own.kind === Bucket.kind ? Bucket : GitRepository) as DefinedKind<Bucket | GitRepository>, own);
  hub.put(ServiceTemplate, {
    ...template,
    status: { ...statusOfSource(template), conditions: [readyCondition(template)] },
  });
}

function layProxySources(hub: HubOverlay, proxy: HelmChartProxy): void {
  const sources = attempt(() => proxySourcesFor(proxy));
  if (sources instanceof Failure || proxy.metadata.deletionTimestamp) return;
  lay(hub, HelmRepository, sources.repository);
  lay(hub, HelmChart, sources.chart);
}

function lay<T extends KubeObject & { spec: unknown }>(hub: HubOverlay, kind: DefinedKind<T>, object: T): T {
  const [stored, wanted] = [hub.get(kind, object.metadata), withDefaults(kind, object)];
  return stored && sameJson(stored.spec, wanted.spec) ? stored : hub.put(kind, wanted);
}

function chartOf(hub: HubOverlay, template: ServiceTemplate, settings: HubSettings): HelmChart | Failure {
  const { namespace } = template.metadata;
  const { chartRef, chartSpec, chartName = '', chartVersion } = template.spec.helm;
  if (chartRef) {
    const name = { name: chartRef.name, namespace: chartRef.namespace ?? namespace };
    return hub.get(HelmChart, name) ?? stall('ChartNotFound', `HelmChart ${keyOf(name)} does not exist. Create it.`);
  }
  const defaults = { repository: settings.defaultRepository, systemNamespace: settings.systemNamespace };
  const spec = chartSpec ?? defaultChartSpec(chartName, chartVersion, defaults);
  const repository = hub.get(HelmRepository, { namespace, name: defaults.repository });
  const own = chartSpec ?? (namespace !== defaults.systemNamespace && repository);
  return lay(hub, HelmChart, own ? ownChart(template, spec) : sharedChart(spec, defaults));
}

function isStale(hub: HubOverlay, chart: HelmChart): boolean {
  const { metadata, spec } = chart;
  if (spec.suspend) return false;
  const source = { namespace: metadata.namespace, name: spec.sourceRef.name };
  const artifact = attempt(() => readyArtifactOf(chart));
  const unfetched = artifact instanceof Failure && artifact.progressing;
  return (
    unfetched || hub.differs(HelmChart, metadata) || hub.differs(chartSourceKinds[spec.sourceRef.kind] as Kind, source)
  );
}

async function fetchChart(
  hub: HubOverlay,
  archives: ChartArchives,
  chart: HelmChart,
): Promise<ChartMetadata | undefined> {
  try {
    const archive = await archives.pull(chart);
    const metadata = await readMetadata(archive);
    const artifact = {
      digest: digestOf(archive),
      revision: metadata.version,
      url: '',
      path: '',
      lastUpdateTime: timestamp(),
    };
    hub.put(HelmChart, { ...chart, status: { artifact, conditions: [readyCondition(chart)] } });
    return metadata;
  } catch (error) {
    const { remedy, reason, message } = asFailure(error);
    const failure = stall(remedy === 'stall' ? reason : UNDETERMINED, message);
    hub.put(HelmChart, { ...chart, status: { conditions: [readyCondition(chart, failure)] } });
    return undefined;
  }
}

function statusOf(
  template: ServiceTemplate,
  chart: HelmChart | Failure,
  fetched: ChartMetadata | undefined,
): ServiceTemplate['status'] {
  const artifact = chart instanceof Failure ? chart : attempt(() => readyArtifactOf(chart));
  if (artifact instanceof Failure) {
    return { valid: false, validationError: artifact.message, conditions: [readyCondition(template, artifact)] };
  }
  const { name, namespace } = (chart as HelmChart).metadata;
  const annotated = fetched?.annotations['hmc.mirantis.com/k8s-version-constraint'];
  return {
    valid: true,
    chartRef: { kind: 'HelmChart', name, namespace },
    chartVersion: artifact.revision,
    k8sConstraint: template.spec.k8sConstraint || annotated,
    conditions: [readyCondition(template)],
  };
}

function readyCondition({ metadata }: KubeObject, failure?: Failure): Condition {
  const { reason = 'Succeeded', message = '' } = failure ?? {};
  const status = failure ? 'False' : 'True';
  return {
    type: 'Ready',
    status,
    reason,
    message,
    observedGeneration: metadata.generation,
    lastTransitionTime: timestamp(),
  };
}
