import { ChartError, openIndexRepository, openRepository, type Dependency } from '@beachhead/charts';
import { defineIndex, Failure, HelmRepository, retry, type HelmChart, type Pass } from '@beachhead/core';
import { checkSupported, mirrorFor } from '@beachhead/sources';
import { rm } from 'node:fs/promises';
import { entriesInIndexFile } from '../repositories/index-file.ts';
import { repositoryFailure } from '../sources/repository-failure.ts';
import type { DependencyDownload } from './chart-build.ts';
import type { ChartServices } from './pulled-charts.ts';

const repositoriesByUrl = defineIndex(HelmRepository, ({ metadata, spec }) => [
  addressOf(metadata.namespace, spec.url),
]);

function addressOf(namespace: string | undefined, url: string): string {
  return `${namespace} ${(URL.canParse(url) ? new URL(url).href : url).replace(/\/$/, '')}`;
}

/** Downloads a chart's dependencies through its own namespace's mirrors and HelmRepositories, or else anonymously. */
export async function downloadDependencies(
  chart: HelmChart,
  needs: readonly Dependency[],
  works: ChartServices & Pass,
): Promise<DependencyDownload[]> {
  const downloads: DependencyDownload[] = [];
  let size = 0;
  for (const dependency of needs) {
    const archive = await pull(chart, dependency, works).catch((error: unknown) => {
      if (!(error instanceof Failure) || error.progressing) throw error;
      throw retry('DependencyBuildError', `dependency ${JSON.stringify(dependency.name)}: ${error.message}`);
    });
    if ((size += archive.length) > works.limits.unpacked) {
      throw retry(
        'DependencyBuildError',
        "the chart's dependencies are too large. Raise source-fetcher's --helm-chart-max-unpacked-size.",
      );
    }
    downloads.push({ ...dependency, archive });
  }
  return downloads;
}

async function pull(chart: HelmChart, dependency: Dependency, works: ChartServices & Pass): Promise<Buffer> {
  const { namespace } = chart.metadata;
  const [declared] = works.hub
    .find(repositoriesByUrl, addressOf(namespace, dependency.repository))
    .filter(({ metadata }) => !metadata.deletionTimestamp)
    .sort((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1));
  const repository = mirrorFor(chart, dependency.repository, works.hub) ?? declared;
  try {
    if (!repository) return await pullAnonymously(chart, dependency, works);
    checkSupported(repository, 'HelmRepository');
    const wanted = { chart: dependency.name, version: dependency.version };
    const { remote, chosen } = await works.finder.find(wanted, repository, works);
    return await remote.pull(chosen, works.signal);
  } catch (error) {
    if (repository) throw repositoryFailure(error, repository, 'chart');
    if (!(error instanceof ChartError)) throw error;
    throw retry(
      'DependencyBuildError',
      `${error.message}. Correct the dependency, or, if its repository needs credentials, a CA or plain HTTP, ` +
        `create a HelmRepository with that URL in namespace ${namespace}.`,
    );
  }
}

async function pullAnonymously(
  chart: HelmChart,
  { name, version, repository: url }: Dependency,
  { store, limits, signal }: ChartServices & Pass,
): Promise<Buffer> {
  if (url.startsWith('oci:')) {
    const registry = openRepository({ url, limits });
    return registry.pull(await registry.resolve(name, version, signal), signal);
  }
  const remote = openIndexRepository({ url, limits });
  // Stored on disk, for a worker thread to search. The leading dot keeps it from being served.
  const index = await store.put(chart, remote.downloadIndex(signal), () => ({ name: '.index', revision: '' }));
  const file = store.fileOf(chart, index);
  const entries = await entriesInIndexFile(file, index.digest, name).finally(() => rm(file, { force: true }));
  return remote.pull(remote.choose(name, version, entries ?? []), signal);
}
