import { digestOf, readMetadata } from '@beachhead/charts';
import {
  asFailure,
  chartSourceKinds,
  Failure,
  HelmChart,
  HelmChartProxy,
  keyOf,
  readyArtifactOf,
  refusalOf,
} from '@beachhead/core';
import { stall, STATE_ANNOTATION, stateOf, timestamp, usableArtifactOf } from '@beachhead/core';
import type { Artifact, Condition, FluxSource, Kind, KubeObject } from '@beachhead/core';
import {
  apiOf,
  attempt,
  chainFailureOf,
  checkTemplate,
  HMC,
  invalidBecause,
  isHeldByCaaph,
  keepProxySources,
} from '@beachhead/profiles';
import {
  provideTemplates,
  resolveChart,
  SERVICE_APIS,
  statusOfSource,
  templateGroupsOf,
  usesHelmChart,
} from '@beachhead/profiles';
import type { AnyTemplate, ChartFacts, TemplateGroup } from '@beachhead/profiles';
import type { ControllerSettings } from '../../hub/controller-settings.ts';
import type { ChartArchives } from './chart-archives.ts';
import type { HubOverlay } from './hub-overlay.ts';

/** The settings of template-resolver and profile-generator. */
export interface HubSettings
  extends
    Pick<ControllerSettings, 'systemNamespace' | 'k0rdentNamespace' | 'defaultRepository'>,
    Partial<Pick<ControllerSettings, 'helmChartProxies'>> {
  /** The overlay holds only some of the hub, so a source of files that it lacks may well exist. */
  partial?: boolean;
}

/** The reason of a failure that says only that the plan could not find out. */
export const UNDETERMINED = 'Undetermined';

/** Failure reasons that show that the archive has been read. */
const ARCHIVE_REASONS = ['LibraryChart', 'InvalidChart'];

interface Resolution {
  hub: HubOverlay;
  archives: ChartArchives;
  settings: HubSettings;
  /** The keys of the HelmCharts that have been fetched here. */
  fetched: Set<string>;
}

/** Gives the overlay the HelmCharts, copies and statuses that template-resolver and source-fetcher would write. */
export async function resolveTemplates(hub: HubOverlay, archives: ChartArchives, settings: HubSettings): Promise<void> {
  const resolution = { hub, archives, settings, fetched: new Set<string>() };
  // Failures here and in chains are ignored: they recur, and are reported, where the result is needed.
  for (const proxy of settings.helmChartProxies === false ? [] : hub.list(HelmChartProxy)) {
    if (!proxy.metadata.deletionTimestamp && !isHeldByCaaph(proxy))
      await keepProxySources(proxy, hub.pass.hub).catch(asFailure);
  }
  for (const group of templateGroupsOf(settings)) {
    const { api = HMC } = group;
    await checkAll(await oursOf(api.template, group, hub), group, resolution);
    const checked = new Set(hub.list(api.template));
    for (const chain of await oursOf(api.chain, group, hub)) {
      if (!chain.metadata.deletionTimestamp && !chainFailureOf(chain))
        await provideTemplates(chain, group, hub.pass).catch(asFailure);
    }
    await checkAll(
      hub.list(api.template).filter((copy) => !checked.has(copy)),
      group,
      resolution,
    );
  }
}

/** The ServiceTemplates of both API groups. */
export function templatesIn(hub: HubOverlay): AnyTemplate[] {
  return SERVICE_APIS.flatMap(({ template }) => hub.list(template));
}

async function oursOf<T extends KubeObject>(kind: Kind<T>, group: TemplateGroup, hub: HubOverlay): Promise<T[]> {
  const ours: T[] = [];
  for (const object of hub.list(kind)) if (!(await group.managedElsewhere?.(object, hub.pass))) ours.push(object);
  return ours;
}

/** Mimics the hub, where a first pass creates a template's HelmChart and a later one finds it fetched. */
async function checkAll(
  templates: readonly AnyTemplate[],
  group: TemplateGroup,
  resolution: Resolution,
): Promise<void> {
  const { hub, archives, fetched } = resolution;
  for (const template of templates.filter(usesHelmChart))
    await resolveChart(template, group, hub.pass).catch(asFailure);
  for (const chart of hub.list(HelmChart)) {
    if (fetched.has(keyOf(chart.metadata)) || !isStale(hub, chart)) continue;
    fetched.add(keyOf(chart.metadata));
    await fetchChart(hub, archives, chart);
  }
  for (const template of templates) await check(template, group, resolution);
}

async function check(
  template: AnyTemplate,
  group: TemplateGroup,
  { hub, archives, settings, fetched }: Resolution,
): Promise<void> {
  const kind = apiOf(template).template;
  const { fresh, ready } = stateOf(kind, template);
  let standsAsItIs = false;
  const factsOf = async (chart: HelmChart, artifact: Artifact): Promise<ChartFacts> => {
    const { valid, chartRef, chartVersion } = template.status ?? {};
    const key = keyOf(chart.metadata);
    const hasRead = valid
      ? chartRef &&
        keyOf({ namespace: template.metadata.namespace, ...chartRef }) === key &&
        chartVersion === artifact.revision
      : ARCHIVE_REASONS.includes(ready?.reason ?? '');
    standsAsItIs = Boolean(fresh && hasRead && !hub.differs(kind, template.metadata) && !fetched.has(key));
    // An archive that this machine cannot fetch is assumed to be valid. Its releases then have no diff.
    const archive = standsAsItIs ? undefined : await archives.stored(chart, artifact.digest).catch(() => undefined);
    const blank = { apiVersion: 'v2', name: chart.spec.chart, version: artifact.revision, annotations: {} };
    return { metadata: archive ? await readMetadata(archive) : { ...blank, type: 'application' } };
  };

  const checking = async (): ReturnType<typeof checkTemplate> => {
    const refused = kind.refusedFields?.(template) ?? [];
    if (refused.length > 0) throw refusalOf(refused);
    return checkTemplate(template, group, hub.pass, { factsOf, artifactOf: artifactOnceFetched });
  };
  const { status, failure } = await checking().catch((error: unknown) => {
    const failure = asFailure(error);
    const lacksSource =
      !usesHelmChart(template) && ['SourceNotFound', 'CrossNamespaceReference'].includes(failure.reason);
    return settings.partial && lacksSource
      ? { status: statusOfSource(template), failure: undefined }
      : invalidBecause(failure);
  });
  if (standsAsItIs) return;
  // The state annotation is dropped, since it would take precedence over this status.
  const { [STATE_ANNOTATION]: _, ...annotations } = template.metadata.annotations ?? {};
  const conditions = [readyCondition(template, failure)];
  hub.put(kind, { ...template, metadata: { ...template.metadata, annotations }, status: { ...status, conditions } });
}

/** Undefined for a source that has not been fetched yet. Any problem with it shows when its objects are read. */
function artifactOnceFetched(source: FluxSource): Artifact | undefined {
  const artifact = attempt(() => usableArtifactOf(source));
  if (!(artifact instanceof Failure)) return artifact;
  if (!artifact.progressing && artifact.reason !== 'Suspended') throw artifact;
  return undefined;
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

async function fetchChart(hub: HubOverlay, archives: ChartArchives, chart: HelmChart): Promise<void> {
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
  } catch (error) {
    const { remedy, reason, message } = asFailure(error);
    const failure = stall(remedy !== 'retry' ? reason : UNDETERMINED, message);
    hub.put(HelmChart, { ...chart, status: { conditions: [readyCondition(chart, failure)] } });
  }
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
