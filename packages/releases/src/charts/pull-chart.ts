import { ChartError, entriesOf, openIndexRepository, openRepository } from '@beachhead/charts';
import type { RepositoryOptions } from '@beachhead/charts';
import { messageOf, offThread } from '@beachhead/core';
import type { OrderedChart } from '@beachhead/profiles';
import { buffer } from 'node:stream/consumers';
import type { FoundChart } from './verify-chart.ts';

const searchIndex = offThread('search-index', entriesOf);

export async function pullChart(access: RepositoryOptions, chart: OrderedChart, signal: AbortSignal): Promise<Buffer> {
  const found = await findChart(access, chart, signal);
  return found.repository.pull(found.chart, signal);
}

export async function findChart(
  access: RepositoryOptions,
  { name, version }: OrderedChart,
  signal: AbortSignal,
): Promise<FoundChart> {
  if (access.url.startsWith('oci:')) {
    const registry = openRepository(access);
    return { repository: registry, chart: await registry.resolve(name, version, signal) };
  }
  const repository = openIndexRepository(access);
  const entries = await searchIndex(await buffer(repository.downloadIndex(signal)), name).catch((error: unknown) => {
    throw error instanceof ChartError ? error : new ChartError('bad-index', messageOf(error));
  });
  return { repository, chart: repository.choose(name, version, entries) };
}
