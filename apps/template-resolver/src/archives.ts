import { ChartError, fetchArchive, readDefaults } from '@beachhead/charts';
import {
  codeOf,
  isOverLimit,
  messageOf,
  offThread,
  retry,
  stall,
  titleOf,
  withDeadline,
  type Artifact,
  type Failure,
  type HelmChart,
} from '@beachhead/core';
import { chartFactsOf, type ChartFacts } from '@beachhead/profiles';
import { LRUCache } from 'lru-cache';

const REMEMBERED = 64;
const DOWNLOAD_DEADLINE = 30_000;
/** MiB. It holds the largest values.yaml that may be parsed, and fits the Deployment beside a second thread. */
const HEAP = 224;

const readFacts = offThread('read-chart', async (archive: Uint8Array) => chartFactsOf(await readDefaults(archive)), {
  heap: HEAP,
});

/** Reads the archives of HelmCharts, and caches the most recent results, since many templates may share a chart. */
export class Archives {
  readonly #recent = new LRUCache<string, ChartFacts>({ max: REMEMBERED });

  async open(chart: HelmChart, artifact: Artifact, signal: AbortSignal): Promise<ChartFacts> {
    const key = `${chart.metadata.uid} ${artifact.digest}`;
    const facts = this.#recent.get(key) ?? (await read(chart, artifact, signal));
    this.#recent.set(key, facts);
    return facts;
  }
}

async function read(chart: HelmChart, artifact: Artifact, signal: AbortSignal): Promise<ChartFacts> {
  try {
    const archive = await withDeadline(DOWNLOAD_DEADLINE, signal, (limited) => fetchArchive(artifact, limited));
    return await readFacts(archive).catch((error: unknown) => {
      // Mapped only here, since a download timeout has the same code and should be retried.
      throw isOverLimit(error) ? new ChartError('too-large', `to read it, ${messageOf(error)}`) : error;
    });
  } catch (error) {
    throw explain(error, chart);
  }
}

function explain(error: unknown, chart: HelmChart): Failure {
  const message = messageOf(error);
  const archive = `the archive of ${titleOf(chart)}`;
  return ['bad-archive', 'too-large'].includes(codeOf(error) ?? '')
    ? stall(
        'InvalidChart',
        `${archive} cannot be used: ${message}. Publish a corrected chart, or choose another version.`,
      )
    : retry(
        'ArchiveUnavailable',
        `cannot download ${archive}: ${message}. Check that source-fetcher is running, and that template-resolver ` +
          'can reach its --storage-adv-addr.',
      );
}
