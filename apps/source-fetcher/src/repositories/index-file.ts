import { ChartError, contentsOf, digestOf, parseIndex, parseSection } from '@beachhead/charts';
import type { IndexContents, IndexEntry, IndexSection } from '@beachhead/charts';
import { codeOf, isOverLimit, messageOf, offThread } from '@beachhead/core';
import { createReadStream } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { buffer } from 'node:stream/consumers';

interface Revision {
  digest: string;
  /** Undefined if the file was gone or altered. */
  contents: Promise<IndexContents | undefined>;
  /** The whole index, parsed only once a section has failed to parse on its own. */
  whole?: Promise<Map<string, IndexEntry[]> | undefined>;
  expiry: NodeJS.Timeout;
}

const UNUSED_FOR = 3600_000;

/** By folder. Each repository has its own, so no namespace can reach what another downloaded. */
const revisions = new Map<string, Revision>();

// The worker reads the file itself, so that an index never has to be in the main thread's memory.

const scanDraft = offThread('scan-index-draft', async (file: string) => {
  const index = await readFile(file);
  return { contents: contentsOf(index), digest: digestOf(index) };
});

const scan = offThread('scan-index', (file: string, digest: string) => ifIntact(readFile(file), digest, contentsOf));

const parse = offThread('parse-index', (file: string, digest: string) => ifIntact(readFile(file), digest, parseIndex));

const readSection = offThread('read-index-section', (file: string, section: IndexSection) => {
  const bytes = buffer(createReadStream(file, { start: section.start, end: section.end - 1 }));
  return ifIntact(bytes, section.digest, (intact) => ({ entries: parseSection(intact, section) }));
});

/** Throws unless a download is an index, and caches where each chart's entries are in the file. */
export async function checkIndexFile(file: string): Promise<void> {
  const { digest, contents } = await scanDraft(file).catch(rethrow);
  remember(dirname(file), digest, Promise.resolve(contents));
}

/** Undefined if the file is gone or altered. */
export async function entriesInIndexFile(
  file: string,
  digest: string,
  chart: string,
): Promise<IndexEntry[] | undefined> {
  const folder = dirname(file);
  const known = revisions.get(folder);
  const revision = known?.digest === digest ? known : remember(folder, digest, scan(file, digest));
  revision.expiry.refresh();
  const forget = (): void => {
    if (revisions.get(folder) === revision) forgetRevision(folder);
  };
  try {
    const entries = await entriesIn(revision, file, chart);
    if (!entries) forget();
    return entries;
  } catch (error) {
    // A malformed revision stays malformed, so that failure is worth keeping.
    if (codeOf(error) !== 'bad-index') forget();
    return rethrow(error);
  }
}

async function entriesIn(revision: Revision, file: string, chart: string): Promise<IndexEntry[] | undefined> {
  const contents = await revision.contents;
  if (!contents) return undefined;
  const found = contents.get(chart) ?? [];
  if (Array.isArray(found)) return found;
  const section = await readSection(file, found);
  if (!section || section.entries) return section?.entries;
  const whole = await (revision.whole ??= parse(file, revision.digest));
  return whole && (whole.get(chart) ?? []);
}

function remember(folder: string, digest: string, contents: Revision['contents']): Revision {
  forgetRevision(folder);
  const revision = { digest, contents, expiry: setTimeout(forgetRevision, UNUSED_FOR, folder).unref() };
  revisions.set(folder, revision);
  return revision;
}

function forgetRevision(folder: string): void {
  clearTimeout(revisions.get(folder)?.expiry);
  revisions.delete(folder);
}

async function ifIntact<T>(read: Promise<Buffer>, digest: string, use: (bytes: Buffer) => T): Promise<T | undefined> {
  const bytes = await read.catch(() => undefined);
  return bytes && digestOf(bytes) === digest ? use(bytes) : undefined;
}

/** An error loses its class between threads. */
function rethrow(error: unknown): never {
  if (isOverLimit(error)) throw new ChartError('bad-index', `its index.yaml cannot be read: ${messageOf(error)}`);
  throw codeOf(error) === 'bad-index' ? new ChartError('bad-index', messageOf(error)) : error;
}
