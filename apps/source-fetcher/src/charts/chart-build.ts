import { buildChart, identifyChart } from '@beachhead/charts';
import type { BuildError, BuildRequest, BuiltChart, Dependency } from '@beachhead/charts';
import {
  codeOf,
  Failure,
  isOverLimit,
  messageOf,
  offThread,
  retry,
  titleOf,
  type HelmChart,
  type Remedy,
} from '@beachhead/core';

export type DependencyDownload = NonNullable<BuildRequest['downloads']>[number];

const buildOffThread = offThread('build-chart', buildChart);
const identifyOffThread = offThread('identify-chart', identifyChart);

/** What a HelmChart's spec changes in its chart. `revision` is that of a GitRepository or Bucket. */
export function changesOf(
  { spec, metadata }: HelmChart,
  revision?: string,
): Pick<BuildRequest, 'ignoreMissingValuesFiles' | 'versionMetadata'> & { valuesFiles: string[] } {
  const listed = [...(spec.valuesFile ? [spec.valuesFile] : []), ...(spec.valuesFiles ?? [])];
  const valuesFiles = listed.length === 1 && /^(\.\/)?values\.yaml$/.test(listed.join()) ? [] : listed;
  const parts = [
    spec.reconcileStrategy === 'Revision' && revision?.split(':').at(-1)?.slice(0, 12),
    valuesFiles.length > 0 && metadata.generation,
  ];
  const versionMetadata = parts.filter(Boolean).join('.') || undefined;
  return { valuesFiles, versionMetadata, ignoreMissingValuesFiles: spec.ignoreMissingValuesFiles };
}

export function identifyBuild(chart: HelmChart, request: BuildRequest): ReturnType<typeof identifyChart> {
  return identifyOffThread(request).catch((error: unknown) => refuse(error, chart));
}

export async function build(
  chart: HelmChart,
  request: BuildRequest,
  download?: (needs: Dependency[]) => Promise<DependencyDownload[]>,
): Promise<BuiltChart> {
  const result = await buildOffThread(request).catch((error: unknown) => refuse(error, chart));
  if (!('needs' in result)) return result;
  if (!download) throw new Error('a packaged chart cannot need dependencies');
  const downloads = [...(request.downloads ?? []), ...(await download(result.needs))];
  return build(chart, { ...request, downloads }, download);
}

function refuse(error: unknown, chart: HelmChart): never {
  const { kind, name } = chart.spec.sourceRef;
  const source = `${kind} ${chart.metadata.namespace}/${name}`;
  if (isOverLimit(error)) {
    const fix = `Give the chart in ${source} fewer files, subcharts or .helmignore rules`;
    throw retry('ChartPackageError', `the chart cannot be built: ${messageOf(error)}. ${fix}.`);
  }
  const answers: Record<BuildError['code'], [Remedy, string]> = {
    InvalidChartReference: [
      'stall',
      `Set spec.chart of ${titleOf(chart)} to the path of a valid chart, from the root of ${source}`,
    ],
    ValuesFilesError: ['stall', `Correct spec.valuesFiles of ${titleOf(chart)}, or the files in ${source}`],
    DependencyBuildError: ['retry', `Correct the chart's dependencies in ${source}, and run helm dependency update`],
    ChartPackageError: ['retry', `Correct the chart in ${source}`],
    'too-large': [
      'retry',
      "Make the chart smaller, or raise source-fetcher's --helm-chart-max-size, --helm-chart-max-unpacked-size or " +
        '--helm-chart-max-nesting',
    ],
  };
  // An error loses its class between threads.
  const [code, answer] = Object.entries(answers).find(([known]) => known === codeOf(error)) ?? [];
  if (!code || !answer) throw error;
  const [remedy, fix] = answer;
  throw new Failure(remedy, code === 'too-large' ? 'ChartPackageError' : code, `${messageOf(error)}. ${fix}.`);
}
