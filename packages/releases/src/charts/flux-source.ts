import { ChartError, defaultLimits, fetchArchive } from '@beachhead/charts';
import { Failure, messageOf, retry, stall, titleOf, usableArtifactOf, withDeadline } from '@beachhead/core';
import type { Artifact, FluxSource } from '@beachhead/core';
import { LRUCache } from 'lru-cache';

const LIMITS = { ...defaultLimits, archive: 50 * 2 ** 20 };
const DOWNLOAD_DEADLINE = 30_000;

/** One download serves the clusters that ask within moments of each other. */
const downloads = new LRUCache<string, Promise<Buffer>>({ max: 4, ttl: 10_000, ttlAutopurge: true });

/** Throws while a source has no archive for its present spec. */
export function fluxArtifactOf(source: FluxSource): Artifact {
  try {
    return usableArtifactOf(source);
  } catch (error) {
    if (!(error instanceof Failure) || error.progressing) throw error;
    throw stall('SourceNotReady', `${titleOf(source)} is not ready: ${error.message}`);
  }
}

export function tooLargeSource(source: FluxSource, cause: string): Failure {
  return stall('SourceTooLarge', `${titleOf(source)} cannot be used: ${cause}. Leave files out with its spec.ignore.`);
}

/** The archive of a source, checked against the digest in its status. */
export function downloadSource(source: FluxSource, artifact: Artifact, signal: AbortSignal): Promise<Buffer> {
  const title = titleOf(source);
  const id = `${title} ${artifact.digest}`;
  const download =
    downloads.get(id) ?? withDeadline(DOWNLOAD_DEADLINE, signal, (limit) => fetchArchive(artifact, limit, LIMITS));
  if (!downloads.has(id)) downloads.set(id, download);
  return download.catch((error: unknown) => {
    if (error instanceof ChartError && error.code === 'too-large') throw tooLargeSource(source, error.message);
    throw retry(
      'SourceUnavailable',
      `cannot download the archive of ${title}: ${messageOf(error)}. Check that source-fetcher runs, and that its --storage-adv-addr can be reached.`,
    );
  });
}
