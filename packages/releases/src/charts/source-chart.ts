import { buildChart, CHART_LAYER_TYPES, ChartError, defaultLimits, readMetadata } from '@beachhead/charts';
import type { BuildRequest, Dependency } from '@beachhead/charts';
import { codeOf, fluxSourceKindOf, hashOf, isOverLimit, keyOf, messageOf } from '@beachhead/core';
import { OCIRepository, offThread, progressing, retry, stall, titleOf } from '@beachhead/core';
import type { Artifact, FluxSource, Kind } from '@beachhead/core';
import { mayUseChart, type ChartInSource, type OrderedChart } from '@beachhead/profiles';
import type { HubReader } from '../release-source.ts';
import type { ChartOrigin } from './archive-store.ts';
import { downloadSource, fluxArtifactOf } from './flux-source.ts';
import { pullChart } from './pull-chart.ts';

type Downloads = NonNullable<BuildRequest['downloads']>;

const CHART_LAYERS = [undefined, ...CHART_LAYER_TYPES];

const buildOffThread = offThread('build-source-chart', buildChart);

/** The source that an entry names, and its present archive. Throws while there is none. */
export async function loadChartSource(
  hub: HubReader,
  { kind, namespace, name }: ChartInSource,
  confinement: string | undefined,
): Promise<{ source: FluxSource; artifact: Artifact }> {
  const metadata = { namespace, name };
  const title = `${kind} ${keyOf(metadata)}`;
  const source = await hub.load(fluxSourceKindOf(kind) as Kind<FluxSource>, metadata).catch((error: unknown) => {
    throw retry('SourceUnavailable', `repositoryURL names ${title}, which cannot be read: ${messageOf(error)}`);
  });
  if (!mayUseChart(confinement, source ?? { metadata })) {
    throw stall(
      'ChartForbidden',
      `${title} does not exist, or is not shared with namespace ${confinement}. Use a source of that namespace.`,
    );
  }
  if (!source) throw stall('SourceNotFound', `repositoryURL names ${title}, which does not exist. Create it.`);
  return { source, artifact: fluxArtifactOf(source) };
}

/** The chart at a path of a Flux source. A folder gives the same bytes for as long as its files are the same. */
export async function sourceChart(
  hub: HubReader,
  place: ChartInSource,
  { sourceDigest }: OrderedChart,
  confinement: string | undefined,
): Promise<ChartOrigin> {
  const { source, artifact } = await loadChartSource(hub, place, confinement);
  if (sourceDigest !== undefined && sourceDigest !== artifact.digest) {
    throw progressing(`waiting for the new archive of ${titleOf(source)} to be taken up`);
  }
  const packaged = copiesChart(source);
  const grant = hashOf([confinement, place, artifact.digest, packaged]);
  return {
    grant,
    lifetime: Infinity,
    // A fetcher that has rebuilt its storage announces the same digest again.
    fingerprint: `${grant} ${source.metadata.resourceVersion}`,
    async fetch(signal) {
      const tarball = await downloadSource(source, artifact, signal);
      if (packaged && (await isChartAt(place.path, tarball))) return tarball;
      const build = async (downloads: Downloads): Promise<Buffer> => {
        const request = { from: { tarball, path: place.path }, downloads, limits: defaultLimits };
        const built = await buildOffThread(request).catch((error: unknown) => refuse(error, titleOf(source)));
        if (!('needs' in built)) return Buffer.from(built.archive);
        return build(await withDependencies(downloads, built.needs, confinement, signal));
      };
      return build([]);
    },
  };
}

function copiesChart(source: FluxSource): boolean {
  const selector = source.kind === OCIRepository.kind ? (source as OCIRepository).spec.layerSelector : undefined;
  return selector?.operation === 'copy' && CHART_LAYERS.includes(selector.mediaType);
}

/** A packaged chart has one top folder, named after the chart, so `path` may be either `.` or that name. */
async function isChartAt(path: string, archive: Buffer): Promise<boolean> {
  try {
    return ['.', (await readMetadata(archive)).name].includes(path);
  } catch (error) {
    if (error instanceof ChartError) return false;
    throw error;
  }
}

/** No login is sent, since it is the source's files that choose the hosts. */
async function withDependencies(
  known: Downloads,
  needs: readonly Dependency[],
  owner: string | undefined,
  signal: AbortSignal,
): Promise<Downloads> {
  const downloads = [...known];
  for (const dependency of needs) {
    const { repository: url, name, version } = dependency;
    const archive = await pullChart({ url, owner }, { repositoryURL: url, name, version }, signal).catch(
      (error: unknown) => {
        throw retry(
          'ChartUnavailable',
          `cannot pull the chart's dependency ${JSON.stringify(name)}: ${messageOf(error)}. Correct the dependency, ` +
            "or, if its repository needs a login, put it in the chart's charts/ folder.",
        );
      },
    );
    downloads.push({ ...dependency, archive });
    if (downloads.reduce((sum, one) => sum + one.archive.length, 0) > defaultLimits.unpacked) {
      throw stall('InvalidChart', "the chart's dependencies are too large. Give it fewer.");
    }
  }
  return downloads;
}

function refuse(error: unknown, source: string): never {
  const cause = `cannot build a chart from ${source}: ${messageOf(error)}`;
  if (isOverLimit(error)) throw retry('InvalidChart', `${cause}. Give the source fewer files.`);
  // An error loses its class between threads.
  const fixes: Record<string, string> = {
    InvalidChartReference: "End repositoryURL with the path of the chart's folder or archive",
    DependencyBuildError: "Correct the chart's dependencies, and run helm dependency update",
    ChartPackageError: 'Correct the chart',
    'too-large': 'Make the chart smaller',
  };
  const fix = fixes[codeOf(error) ?? ''];
  throw fix ? stall('InvalidChart', `${cause}. ${fix}.`) : error;
}
