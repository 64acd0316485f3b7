import { BundleError } from '@beachhead/charts';
import { messageOf, type Logger } from '@beachhead/core';
import { codeOf } from '@beachhead/core';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { type Catalog, catalogOf } from './catalog.ts';
import { BundleCopy } from './snapshot.ts';

/** The state of one bundle file, or of a source that cannot be read. */
export interface BundleState {
  path: string;
  prefix: string;
  /** The last good contents. */
  snapshot?: BundleCopy;
  /** Why the file's current contents are not served. */
  problem?: string;
  /** The `FoundFile.stamp` of the contents that were last verified or refused. */
  stamp?: string;
}

/** A bundle or a folder of them, and the path below which its charts are served. */
export interface BundleSource {
  location: string;
  prefix: string;
}

export interface FoundFile {
  path: string;
  /** Changes whenever the contents may have. */
  stamp: string;
}

/** The bundles that are being served. */
export class Library {
  readonly #sources: readonly BundleSource[];
  readonly #storage: string;
  readonly #log: Logger;
  #holdings = new Map<BundleSource, BundleState[]>();
  #catalog: Catalog = new Map();

  constructor(sources: readonly BundleSource[], storage: string, log: Logger) {
    this.#sources = sources;
    this.#storage = storage;
    this.#log = log;
  }

  get catalog(): Catalog {
    return this.#catalog;
  }

  get holdings(): BundleState[] {
    return [...this.#holdings.values()].flat();
  }

  /** Not ready while all bundles are refused, so this replica never replaces one that still serves a good bundle. */
  get ready(): boolean {
    return this.#holdings.size > 0 && (this.#catalog.size > 0 || this.holdings.every(({ problem }) => !problem));
  }

  /** Picks up new, replaced and removed bundles, and swaps the catalog atomically. Calls must not overlap. */
  async scan(): Promise<void> {
    const before = this.#served();
    const holdings = new Map<BundleSource, BundleState[]>();
    for (const source of this.#sources) holdings.set(source, await this.#scanSource(source));
    this.#holdings = holdings;

    const after = this.#served();
    const kept = new Set(after.map(({ snapshot }) => snapshot));
    const dropped = before.filter(({ snapshot }) => !kept.has(snapshot));
    if (dropped.length === 0 && after.length === before.length) return;
    const { catalog, conflicts } = catalogOf(after);
    this.#catalog = catalog;
    this.#log.info('Serving bundles', { bundles: [...kept].map(({ path }) => path), repositories: catalog.size });
    for (const conflict of conflicts) this.#log.warn('Two bundles disagree about a tag', { ...conflict });
    await Promise.all(dropped.map(({ snapshot }) => snapshot.release()));
  }

  #served(): { prefix: string; snapshot: BundleCopy }[] {
    return this.holdings.flatMap(({ prefix, snapshot }) => (snapshot ? [{ prefix, snapshot }] : []));
  }

  async #scanSource(source: BundleSource): Promise<BundleState[]> {
    const known = this.#holdings.get(source) ?? [];
    const holdingAt = (path: string): BundleState =>
      known.find((holding) => holding.path === path) ?? { path, prefix: source.prefix };
    let files: FoundFile[];
    try {
      files = await bundleFilesOf(source);
    } catch (error) {
      const within = known.filter(({ path }) => path !== source.location);
      return [...within, this.#refuse(holdingAt(source.location), error)];
    }
    const holdings: BundleState[] = [];
    for (const { path, stamp } of files) holdings.push(await this.#update(holdingAt(path), stamp));
    return holdings;
  }

  async #update(holding: BundleState, stamp: string): Promise<BundleState> {
    if (holding.stamp === stamp) return holding;
    try {
      return { ...holding, stamp, problem: undefined, snapshot: await BundleCopy.take(holding.path, this.#storage) };
    } catch (error) {
      // A damaged file is not tried again until it changes. Other errors, such as a full disk, are retried.
      return this.#refuse(holding, error, error instanceof BundleError ? stamp : undefined);
    }
  }

  #refuse(holding: BundleState, error: unknown, stamp?: string): BundleState {
    const problem = messageOf(error);
    if (problem !== holding.problem) {
      this.#log.error('Bundle refused', { bundle: holding.path, error: problem, lastGoodKept: !!holding.snapshot });
    }
    return { ...holding, problem, stamp };
  }
}

/** The bundle files of a source, sorted by name. Throws if it cannot be read, which does not mean that it is empty. */
export async function bundleFilesOf({ location }: BundleSource): Promise<FoundFile[]> {
  try {
    if (!(await stat(location)).isDirectory()) return [{ path: location, stamp: await stampOf(location) }];
    const names = (await readdir(location)).filter((name) => /^[^.].*\.tar$/.test(name)).sort();
    const paths = names.map((name) => join(location, name));
    // One broken link must not hide the other files. Opening it gives the cause.
    return await Promise.all(paths.map(async (path) => ({ path, stamp: await stampOf(path).catch(messageOf) })));
  } catch (cause) {
    throw new Error(`cannot read ${location} (${codeOf(cause)}). Mount it, or correct --bundles.`, { cause });
  }
}

async function stampOf(path: string): Promise<string> {
  const { ino, size, mtimeNs, ctimeNs } = await stat(path, { bigint: true });
  return [ino, size, mtimeNs, ctimeNs].join();
}
