import {
  chartLocationOf,
  ClusterProfile,
  HelmChart,
  HelmRepository,
  keyOf,
  LocalChart,
  messageOf,
  Profile,
  ServiceTemplate,
  titleOf,
} from '@beachhead/core';
import type { ObjectName, SecretReference } from '@beachhead/core';
import { confinementOf, intentOf, isClusterReason, releaseKeyOf, sourceTitleOf } from '@beachhead/profiles';
import type { AnyProfile, ChartIntent } from '@beachhead/profiles';
import { fetchCharts, type HubSettings } from '../plan/overlay/fetched-charts.ts';
import { generateProfiles } from '../plan/overlay/generated-profiles.ts';
import type { HubOverlay } from '../plan/overlay/hub-overlay.ts';
import type { ChartDownloads } from './chart-downloads.ts';
import { originOfEntry, originOfLocalChart } from './chart-origin.ts';
import type { ReleaseVariants } from './release-variants.ts';
import { NOT_BUNDLED, SourceCharts, type SourceChart } from './source-charts.ts';

export interface DeclaredRelease {
  /** Names the release and the object that declares it. */
  title: string;
  profile: AnyProfile;
  intent: ChartIntent;
}

/** One use of a chart. There is no release for one that only a template or a HelmChart names. */
export interface NeededChart {
  chart: SourceChart;
  release?: DeclaredRelease;
  /** The HelmChart of chart-operator that installs it, in place of a release. */
  local?: LocalChart;
}

export interface Needs {
  charts: NeededChart[];
  /** The releases of plain objects. Their sources travel with the manifests, and not in a bundle. */
  objects: DeclaredRelease[];
  /** Why a bundle of these charts would not be enough. */
  problems: string[];
  unpackaged: string[];
  /** The HelmRepositories that nothing takes a chart from. */
  unused: string[];
}

interface Collector {
  hub: HubOverlay;
  variants: ReleaseVariants;
  downloads: ChartDownloads;
  directory: string;
  signal: AbortSignal;
}

/** Takes the steps that the controllers would take, from templates to profiles, and downloads what they would. */
export async function neededCharts(
  collector: Collector,
  settings: HubSettings & { namespace: string },
): Promise<Needs> {
  const { hub, variants, downloads, directory, signal } = collector;
  const sources = new SourceCharts(hub, downloads, directory, signal);
  await fetchCharts(hub, sources, settings);
  const problems = [...sources.problems, ...declarationProblems(hub, settings)];

  const charts: NeededChart[] = [];
  const objects: DeclaredRelease[] = [];
  for (const profile of [...hub.list(ClusterProfile), ...hub.list(Profile)]) {
    const nameOf = ({ name = '', namespace }: SecretReference): ObjectName => ({
      name,
      namespace: confinementOf(profile) ?? (namespace || settings.namespace),
    });
    const titleFor = (intent: ChartIntent): string =>
      `release ${releaseKeyOf(intent)} of ${sourceTitleOf(profile) ?? titleOf(profile)}`;
    const intents: ChartIntent[] = [];
    for (const intent of intentOf(profile).charts) {
      await variants.entriesOf(profile, intent).then(
        (found) => intents.push(...found),
        (error: unknown) => problems.push(`${titleFor(intent)}: ${messageOf(error)}`),
      );
    }
    for (const intent of intents) {
      const { entry, pin, request, failure } = intent;
      const title = titleFor(intent);
      const release = { title, profile, intent };
      const pinned = pin && sources.pulled.get(keyOf(pin));
      if (pinned) charts.push({ chart: pinned, release });
      else if (failure) problems.push(`${title}: ${failure.message}`);
      else if (intent.objects) objects.push(release);
      else if (request) {
        const { name, version } = request.chart;
        await downloads.get(originOfEntry(entry, nameOf, hub.get), name, version || '*').then(
          (download) => charts.push({ chart: { ...download, built: download.archive }, release }),
          (error: unknown) => problems.push(`${title}: ${messageOf(error)}`),
        );
      }
    }
  }
  for (const local of hub.list(LocalChart)) {
    await downloads.getPath(originOfLocalChart(local, hub.get), chartLocationOf(local).version).then(
      (download) => charts.push({ chart: { ...download, built: download.archive }, local }),
      (error: unknown) => problems.push(`${titleOf(local)}: ${messageOf(error)}`),
    );
  }
  const released = new Set(charts.map(({ chart }) => chart));
  for (const chart of sources.pulled.values()) if (!released.has(chart)) charts.push({ chart });
  return { charts, objects, problems, unpackaged: sources.unpackaged, unused: unusedRepositories(hub) };
}

/** What gives a chart its values, if anything does. */
export function userOf({ release, local }: NeededChart): string | undefined {
  return local ? titleOf(local) : release?.title;
}

function declarationProblems(hub: HubOverlay, { systemNamespace }: HubSettings): string[] {
  const dangling = hub.list(ServiceTemplate).flatMap((template) => {
    const { chartRef } = template.spec.helm;
    const name = chartRef && { name: chartRef.name, namespace: chartRef.namespace ?? template.metadata.namespace };
    if (!name || hub.get(HelmChart, name)) return [];
    return `${titleOf(template)}: HelmChart ${keyOf(name)} is not in the files. Add it with -f.`;
  });
  const unresolved = generateProfiles(hub, systemNamespace)
    .filter(({ failure: { reason } }) => reason !== NOT_BUNDLED && !isClusterReason(reason))
    .map(({ object, failure: { reason, message } }) => {
      const hint = reason === 'TemplateNotFound' ? ' Only the files count, so add it with -f.' : '';
      return `${object}: ${message}${hint}`;
    });
  return [...dangling, ...unresolved];
}

function unusedRepositories(hub: HubOverlay): string[] {
  const used = hub.list(HelmChart).map(({ metadata, spec }) => keyOf({ ...metadata, name: spec.sourceRef.name }));
  return hub
    .list(HelmRepository)
    .filter(({ metadata }) => !used.includes(keyOf(metadata)))
    .map(titleOf);
}
