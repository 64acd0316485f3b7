import { parseDuration, type Hub } from '@beachhead/core';

const DEFAULT_TIMEOUT = 60_000;

/** Who reads a source: source-fetcher, or the CLI while it makes a bundle. */
export interface SourceReader {
  /** Loads the source's Secrets. */
  hub: Pick<Hub, 'load'>;
  signal: AbortSignal;
  /** Certificates to trust, besides those that the source names. */
  ca?: string;
}

/** What a source's spec selects on its server now. Nothing is downloaded until `save` is called. */
export interface RemoteFiles {
  revision: string;
  /** `write` gets a gzipped tar and its revision, which is a later one if a reference has just moved. */
  save<T>(write: (content: AsyncIterable<Buffer> | Iterable<Buffer>, revision: string) => Promise<T>): Promise<T>;
}

/** How long one read of a source may take, in milliseconds. */
export function timeoutOf({ timeout }: { timeout?: string }): number {
  return parseDuration(timeout ?? '') || DEFAULT_TIMEOUT;
}
