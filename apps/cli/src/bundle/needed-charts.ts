import { readMetadata } from '@beachhead/charts';
import {
  chartLocationOf,
  ClusterProfile,
  fluxSourceKindOf,
  HelmChart,
  HelmRepository,
  keyOf,
  LocalChart,
  messageOf,
  OCIRepository,
  Profile,
  titleOf,
} from '@beachhead/core';
import {
  shownUrl,
  resolveTemplates,
  generateProfiles,
  templatesIn,
  type HubOverlay,
  type HubSettings,
} from '@beachhead/fleet';
import {
  chartOfTemplate,
  filesOfTemplate,
  intentOf,
  isChartTemplate,
  isClusterReason,
  releaseKeyOf,
  sourceTitleOf,
  usesHelmChart,
} from '@beachhead/profiles';
import type { AnyTemplate, ChartInSource, ChartIntent } from '@beachhead/profiles';
import { MIRROR_FOR } from '@beachhead/sources';
import type { DownloadedChart } from './chart-downloads.ts';
import { originOfLocalChart } from './chart-origin.ts';
import { chartInSource, entryChart } from './entry-chart.ts';
import type { DeclaredRelease, ReleaseVariants, ValueSets } from './release-variants.ts';
import { chartToBundle, NOT_BUNDLED, SourceCharts, type SourceChart } from './source-charts.ts';
import type { NeededSources } from './sources/needed-sources.ts';
import type { SourceAccess } from './sources/source-downloads.ts';

/** One use of a chart. There is no release for one that only a template or a HelmChart names. */
export interface NeededChart {
  chart: SourceChart;
  release?: DeclaredRelease;
  /** The HelmChart of chart-operator that installs it, in place of a release. */
  local?: LocalChart;
}

export interface Needs {
  charts: NeededChart[];
  /** The releases of plain objects, each with its rendered content on its clusters. */
  objects: { title: string; values: ValueSets }[];
  /** Charts that are installed only as a part of others. */
  dependencies: DownloadedChart[];
  /** Why the bundle would be incomplete. */
  problems: string[];
  warnings: string[];
}

interface Collector extends SourceAccess {
  variants: ReleaseVariants;
  sources: NeededSources;
  directory: string;
}

/** Takes the steps that the controllers would take, from templates to profiles, and downloads what they would. */
export async function neededCharts(
  collector: Collector,
  settings: HubSettings & { namespace: string },
): Promise<Needs> {
  const { hub, variants, sources, downloads, directory } = collector;
  const helmCharts = new SourceCharts(collector, sources, directory);
  await resolveTemplates(hub, helmCharts, { ...settings, partial: true });
  const needs: Needs = {
    charts: [],
    objects: [],
    dependencies: helmCharts.dependencies,
    problems: [...helmCharts.problems, ...(await declarationProblems(hub, settings))],
    warnings: [],
  };
  const noting = (title: string, work: Promise<unknown>): Promise<unknown> =>
    work.catch((error: unknown) => needs.problems.push(`${title}: ${messageOf(error)}`));

  async function addRelease(release: DeclaredRelease): Promise<void> {
    const { pin, request, failure, objects } = release.intent;
    const pinned = pin && helmCharts.pulled.get(keyOf(pin));
    if (pinned) return void needs.charts.push({ chart: pinned, release });
    if (failure) throw failure;
    if (objects) return void needs.objects.push({ title: release.title, values: await variants.valuesOf(release) });
    const chart =
      request &&
      (await entryChart(release, request.chart, { ...collector, warnings: needs.warnings }, settings.namespace));
    if (chart) needs.charts.push({ chart, release });
  }
  for (const profile of [...hub.list(ClusterProfile), ...hub.list(Profile)]) {
    const titleFor = (intent: ChartIntent): string =>
      `release ${releaseKeyOf(intent)} of ${sourceTitleOf(profile) ?? titleOf(profile)}`;
    const intents: ChartIntent[] = [];
    for (const intent of intentOf(profile).charts) {
      const add = async (): Promise<unknown> => intents.push(...(await variants.entriesOf(profile, intent)));
      await noting(titleFor(intent), add());
    }
    for (const intent of intents)
      await noting(titleFor(intent), addRelease({ title: titleFor(intent), profile, intent }));
  }
  for (const local of hub.list(LocalChart)) {
    const add = async (): Promise<void> => {
      const download = await downloads.getPath(originOfLocalChart(local, hub.get), chartLocationOf(local).version);
      needs.charts.push({ chart: chartToBundle(download), local });
    };
    await noting(titleOf(local), add());
  }
  const released = new Set(needs.charts.map(({ chart }) => chart));
  for (const chart of helmCharts.pulled.values()) if (!released.has(chart)) needs.charts.push({ chart });
  for (const template of templatesIn(hub))
    await noting(titleOf(template), addTemplateSource(template, needs, collector));
  await addUnreadSources(needs, collector);
  needs.problems.push(...sources.problems);
  needs.warnings.push(...sources.leftOut, ...unusedRepositories(hub, needs.dependencies));
  return needs;
}

/** A template's source is needed as soon as a service names the template. */
async function addTemplateSource(
  template: AnyTemplate,
  { charts, warnings }: Needs,
  collector: Collector,
): Promise<void> {
  const source = template.status?.sourceStatus;
  if (!source || !fluxSourceKindOf(source.kind)) return;
  if (!isChartTemplate(template)) return collector.sources.takeIfDeclared(source.kind, source);
  const place = { ...source, path: filesOfTemplate(template).ref.path ?? '.' } as ChartInSource;
  const found: string[] = [];
  const chart = await chartInSource(titleOf(template), place, { ...collector, warnings: found });
  if (!chart || charts.some((one) => one.chart.from === chart.from && one.chart.name === chart.name)) return;
  charts.push({ chart });
  warnings.push(...found);
}

/** Handles sources that nothing reads. An OCIRepository is bundled even so, like a HelmChart. Others get a warning. */
async function addUnreadSources({ charts, warnings }: Needs, { sources }: Collector): Promise<void> {
  for (const source of sources.unread()) {
    if (source.kind !== OCIRepository.kind) {
      warnings.push(`nothing in the files takes a chart or manifests from ${titleOf(source)}, so it is left out.`);
      continue;
    }
    const from = await sources.take(source.kind, source.metadata);
    const chart = from && (await readMetadata(from.archive).catch(() => undefined));
    if (chart) charts.push({ chart: { name: chart.name, version: chart.version, built: from.archive, from } });
  }
}

/** The title of the release or HelmChart that gives a chart its values, if there is one. */
export function userOf({ release, local }: NeededChart): string | undefined {
  return local ? titleOf(local) : release?.title;
}

async function declarationProblems(hub: HubOverlay, settings: HubSettings): Promise<string[]> {
  const dangling = templatesIn(hub)
    .filter(usesHelmChart)
    .flatMap((template) => {
      const { chartRef } = chartOfTemplate(template);
      const lacks = (object: string): string => `${titleOf(template)}: ${object} is not in the files. Add it with -f.`;
      if (template.status?.conditions?.[0]?.reason === 'RepositoryNotFound') {
        return lacks(`HelmRepository ${keyOf({ ...template.metadata, name: settings.defaultRepository })}`);
      }
      const name = chartRef && { name: chartRef.name, namespace: chartRef.namespace ?? template.metadata.namespace };
      return !name || hub.get(HelmChart, name) ? [] : lacks(`HelmChart ${keyOf(name)}`);
    });
  const unresolved = (await generateProfiles(hub, settings)).faults
    .filter(
      ({ failure: { reason } }) => ![NOT_BUNDLED, 'RepositoryNotFound'].includes(reason) && !isClusterReason(reason),
    )
    .map(({ object, failure: { reason, message } }) => {
      const hint = reason === 'TemplateNotFound' ? ' Only the files count, so add it with -f.' : '';
      return `${object}: ${message}${hint}`;
    });
  return [...dangling, ...unresolved];
}

function unusedRepositories(hub: HubOverlay, dependencies: readonly DownloadedChart[]): string[] {
  const used = hub.list(HelmChart).map(({ metadata, spec }) => keyOf({ ...metadata, name: spec.sourceRef.name }));
  return hub
    .list(HelmRepository)
    .filter(({ metadata }) => !used.includes(keyOf(metadata)) && !metadata.annotations?.[MIRROR_FOR])
    .filter(({ spec }) => !dependencies.some(({ origin }) => origin === shownUrl(spec.url)))
    .map((repository) => `no template or HelmChart in the files takes a chart from ${titleOf(repository)}.`);
}
