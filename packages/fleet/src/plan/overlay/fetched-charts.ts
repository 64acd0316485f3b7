import { digestOf, readMetadata, type ChartMetadata } from '@beachhead/charts';
import {
  asFailure,
  chartSourceKinds,
  Failure,
  fluxSourceKindOf,
  HelmChart,
  HelmChartProxy,
  HelmRepository,
} from '@beachhead/core';
import { keyOf, readyArtifactOf, sameJson, stall, STATE_ANNOTATION, stateOf, timestamp } from '@beachhead/core';
import { withDefaults, type Condition, type DefinedKind, type Kind, type KubeObject } from '@beachhead/core';
import { attempt, defaultChartSpec, ownChart, proxySourcesFor, sharedChart } from '@beachhead/profiles';
import { apiOf, chartOfTemplate, filesOfTemplate, HMC, K0RDENT_REPOSITORY } from '@beachhead/profiles';
import { K0RDENT_SYSTEM_NAMESPACE, ownChartSpecOf, ownSourceNameOf, SERVICE_APIS } from '@beachhead/profiles';
import { statusOfSource, usesHelmChart, type AnyTemplate, type Defaults } from '@beachhead/profiles';
import type { ChartArchives } from './chart-archives.ts';
import type { HubOverlay } from './hub-overlay.ts';

/** The flags of the controllers that a plan depends on. */
export interface HubSettings {
  systemNamespace: string;
  defaultRepository: string;
  k0rdentNamespace?: string;
}

/** The reason of a failure that says only that the plan could not find out. */
export const UNDETERMINED = 'Undetermined';

/** Gives the overlay the HelmCharts and statuses that template-resolver and source-fetcher would write. */
export async function fetchCharts(hub: HubOverlay, archives: ChartArchives, settings: HubSettings): Promise<void> {
  for (const proxy of hub.list(HelmChartProxy)) layProxySources(hub, proxy);
  const templates = templatesIn(hub);
  for (const template of templates)
    if (!usesHelmChart(template)) laySource(hub, template, defaultsOf(template, settings));
  const uses = templates
    .filter(usesHelmChart)
    .map((template) => ({ template, chart: chartOf(hub, template, defaultsOf(template, settings)) }));
  const fetched = new Map<string, ChartMetadata | undefined>();
  for (const chart of hub.list(HelmChart).filter((one) => isStale(hub, one))) {
    fetched.set(keyOf(chart.metadata), await fetchChart(hub, archives, chart));
  }
  for (const { template, chart } of uses) {
    const key = chart instanceof Failure ? '' : keyOf(chart.metadata);
    const known = template.status?.chartRef;
    const moved = known !== undefined && keyOf({ namespace: template.metadata.namespace, ...known }) !== key;
    const kind = apiOf(template).template;
    const settled = stateOf(kind, template).fresh && !hub.differs(kind, template.metadata);
    if (settled && !moved && !fetched.has(key)) continue;
    const current = chart instanceof Failure ? chart : (hub.get(HelmChart, chart.metadata) ?? chart);
    layStatus(hub, template, statusOf(template, current, fetched.get(key)));
  }
}

/** The ServiceTemplates of both API groups. */
export function templatesIn(hub: HubOverlay): AnyTemplate[] {
  return SERVICE_APIS.flatMap(({ template }) => hub.list(template));
}

function defaultsOf(template: AnyTemplate, settings: HubSettings): Defaults {
  return apiOf(template) === HMC
    ? { repository: settings.defaultRepository, systemNamespace: settings.systemNamespace }
    : { repository: K0RDENT_REPOSITORY, systemNamespace: settings.k0rdentNamespace ?? K0RDENT_SYSTEM_NAMESPACE };
}

/** The state annotation would speak for the template in place of this status. */
function layStatus(hub: HubOverlay, template: AnyTemplate, status: AnyTemplate['status']): void {
  const { [STATE_ANNOTATION]: _, ...annotations } = template.metadata.annotations ?? {};
  hub.put(apiOf(template).template, { ...template, metadata: { ...template.metadata, annotations }, status });
}

/** Whether the source is in order shows when its objects are read. */
function laySource(hub: HubOverlay, template: AnyTemplate, defaults: Defaults): void {
  const files = attempt(() => filesOfTemplate(template, defaults));
  if (files instanceof Failure) {
    const status = { valid: false, validationError: files.message, conditions: [readyCondition(template, files)] };
    return layStatus(hub, template, status);
  }
  const { own, ref } = files;
  const kind = fluxSourceKindOf(own?.kind);
  const name = own && kind ? layOwn(hub, kind, own, template).metadata.name : ref.name;
  layStatus(hub, template, {
    ...statusOfSource(template, undefined, { ...ref, name }),
    conditions: [readyCondition(template)],
  });
}

/** As the resolver does, it leaves the name to the template of the other group that has it. */
function layOwn<T extends KubeObject & { spec: unknown }>(
  hub: HubOverlay,
  kind: DefinedKind<T>,
  source: T,
  template: AnyTemplate,
): T {
  const name = ownSourceNameOf(template, (one) => hub.get(kind, { ...source.metadata, name: one }));
  return lay(hub, kind, { ...source, metadata: { ...source.metadata, name } });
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

function chartOf(hub: HubOverlay, template: AnyTemplate, defaults: Defaults): HelmChart | Failure {
  const { namespace } = template.metadata;
  const { chartRef, chartName = '', chartVersion } = chartOfTemplate(template);
  if (chartRef) {
    const name = { name: chartRef.name, namespace: chartRef.namespace ?? namespace };
    return hub.get(HelmChart, name) ?? stall('ChartNotFound', `HelmChart ${keyOf(name)} does not exist. Create it.`);
  }
  const written = ownChartSpecOf(template, defaults);
  const spec = written ?? defaultChartSpec(chartName, chartVersion, defaults);
  const repository = hub.get(HelmRepository, { namespace, name: defaults.repository });
  const own = written ?? (namespace !== defaults.systemNamespace && repository);
  return own
    ? layOwn(hub, HelmChart, ownChart(template, spec, defaults), template)
    : lay(hub, HelmChart, sharedChart(spec, defaults));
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
  template: AnyTemplate,
  chart: HelmChart | Failure,
  fetched: ChartMetadata | undefined,
): AnyTemplate['status'] {
  const artifact = chart instanceof Failure ? chart : attempt(() => readyArtifactOf(chart));
  if (artifact instanceof Failure) {
    return { valid: false, validationError: artifact.message, conditions: [readyCondition(template, artifact)] };
  }
  const { name, namespace } = (chart as HelmChart).metadata;
  const annotated = fetched?.annotations[`${apiOf(template).group}/k8s-version-constraint`];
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
