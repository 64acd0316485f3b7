import { metadataIn, readMetadata, yamlIn } from '../archive/chart.ts';
import { packChart } from '../archive/pack.ts';
import { budgetOf, unpack, type Budget, type Files } from '../archive/unpack.ts';
import { tooLarge, type Limits } from '../limits.ts';
import { mergeValues, type Values } from '../values/values.ts';
import { parseVersion } from '../versions/version.ts';
import { BuildError, during } from './build-error.ts';
import { addDependencies } from './dependencies.ts';
import type { Dependency } from './requirements.ts';
import { pathInSource, SourceTree } from './source-tree.ts';
import { setFields, yamlFile } from './yaml-file.ts';

/** Plain data, like the results, so that a worker thread can do the building. */
export interface BuildRequest {
  /**
   * A packaged chart, or the path of a chart's folder or archive within a gzipped tar: a file on disk, or its bytes.
   */
  from: { archive: Uint8Array } | { tarball: string | Uint8Array; path: string };
  /** Merged in order, in place of values.yaml. They start at the root of the tarball, or else of the chart. */
  valuesFiles?: readonly string[];
  ignoreMissingValuesFiles?: boolean;
  /** Replaces what follows the `+` of the version. */
  versionMetadata?: string;
  /** The remote dependencies that an earlier attempt returned as `needs`, with their archives. */
  downloads?: readonly (Dependency & { archive: Uint8Array })[];
  limits: Limits;
}

export interface BuiltChart {
  name: string;
  version: string;
  archive: Uint8Array;
  /** False if the archive is the given one, byte for byte. */
  packaged: boolean;
  /** The values files that were found and merged. */
  valuesFiles: string[];
}

/** The version that a chart gets when it is built. */
export function versionWith(version: string, metadata: string | undefined): string {
  const parsed = metadata ? parseVersion(version) : undefined;
  if (!parsed) return version;
  const prerelease = parsed.prerelease.length > 0 ? `-${parsed.prerelease.join('.')}` : '';
  return `${parsed.numbers.join('.')}${prerelease}+${metadata}`;
}

/** The name and version that `buildChart` would give, without values or dependencies being looked at. */
export async function identifyChart(request: BuildRequest): Promise<Pick<BuiltChart, 'name' | 'version'>> {
  const { name, version } = await load(request, budgetOf(request.limits.unpacked));
  return { name, version };
}

/**
 * Equal requests give equal bytes. It uses no network: if it `needs` remote dependencies, call it again with those
 * downloads. It can take seconds, so call it off the event loop.
 */
export async function buildChart(request: BuildRequest): Promise<BuiltChart | { needs: Dependency[] }> {
  const { limits, versionMetadata, valuesFiles = [], downloads = [] } = request;
  const spend = budgetOf(limits.unpacked);
  const { name, version, files, original, tree, path } = await load(request, spend);
  if (original && !versionMetadata && valuesFiles.length === 0) {
    await check(original, limits);
    return { name, version, archive: original, packaged: false, valuesFiles: [] };
  }

  const merged = valuesFiles.length > 0 ? await replaceValues(files, tree, request) : [];
  if (versionMetadata) setFields(files, 'Chart.yaml', { version });
  const needs = new Map<string, Dependency>();
  const downloaded = (wanted: Dependency): Uint8Array | undefined => {
    const found = downloads.find((download) => keyOf(download) === keyOf(wanted));
    if (!found) needs.set(keyOf(wanted), wanted);
    return found?.archive;
  };
  if (tree && !original) {
    const supplies = { tree, limits, spend, downloaded };
    await during('DependencyBuildError', `chart "${name}"`, () => addDependencies(files, [path], supplies));
  }
  if (needs.size > 0) return { needs: [...needs.values()] };

  const archive = await packChart(name, files);
  await check(archive, limits);
  return { name, version, archive, packaged: true, valuesFiles: merged };
}

interface LoadedChart extends Pick<BuiltChart, 'name' | 'version'> {
  files: Files;
  /** Its bytes, if it was packaged already. */
  original?: Uint8Array;
  tree?: SourceTree;
  path: string;
}

function load({ from, versionMetadata }: BuildRequest, spend: Budget): Promise<LoadedChart> {
  const loaded = async (found: Uint8Array | Files, path: string, tree?: SourceTree): Promise<LoadedChart> => {
    const [files, original] = found instanceof Map ? [found] : [await unpack(found, spend), found];
    const { name, version } = metadataIn(files);
    return { name, version: versionWith(version, versionMetadata), files, original, tree, path };
  };
  if ('archive' in from) return during('ChartPackageError', 'the download', () => loaded(from.archive, '.'));
  return during('InvalidChartReference', `chart ${JSON.stringify(from.path)}`, async () => {
    const [tree, path] = [new SourceTree(from.tarball, spend), pathInSource(from.path)];
    return loaded(await tree.chart(path), path, tree);
  });
}

async function replaceValues(chart: Files, tree: SourceTree | undefined, request: BuildRequest): Promise<string[]> {
  if (!chart.has('values.yaml')) throw new BuildError('ValuesFilesError', 'the chart has no values.yaml to replace');
  const layers: [file: string, values: Values][] = [];
  for (const file of request.valuesFiles ?? []) {
    await during('ValuesFilesError', `values file ${JSON.stringify(file)}`, async () => {
      const path = pathInSource(file);
      const values = yamlIn(tree ? await tree.files([path]) : chart, path);
      if (values) layers.push([file, values]);
      else if (!request.ignoreMissingValuesFiles) {
        throw new BuildError(
          'ValuesFilesError',
          `there is none at that path from the ${tree ? 'source' : 'chart'}'s root`,
        );
      }
    });
  }
  chart.set('values.yaml', yamlFile(mergeValues(...layers.map(([, values]) => values))));
  return layers.map(([file]) => file);
}

function check(archive: Uint8Array, limits: Limits): Promise<void> {
  return during('ChartPackageError', 'the chart cannot be stored', async () => {
    if (archive.length > limits.archive) throw tooLarge('its archive', limits.archive);
    await readMetadata(archive, limits);
  });
}

function keyOf({ repository, name, version }: Dependency): string {
  return JSON.stringify([repository, name, version]);
}
