import { digestOf, readMetadata } from '@beachhead/charts';
import { unlessAborted, withDeadline } from '@beachhead/core';
import { randomUUID } from 'node:crypto';
import { renameSync, rmSync, statSync } from 'node:fs';
import { readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { ChartArchive } from '../release-source.ts';

/** A way to get an archive. */
export interface ArchiveDownload {
  /**
   * Names all that entitles the caller to the archive, such as the HelmChart or the credentials. Archives are found
   * by this and never by digest alone, so knowing a digest gives nobody another tenant's chart.
   */
  grant: string;
  /** Milliseconds for which the same grant is sure to mean the same bytes. */
  lifetime: number;
  fetch(signal: AbortSignal): Promise<Buffer>;
}

interface Entry {
  chart: Promise<ChartArchive>;
  path?: string;
  expires: number;
}

const DOWNLOAD_DEADLINE = 120_000;
/** A helm process may be queueing with the path of a file that was since replaced. */
const FILE_GRACE = 600_000;

/** Where to download a release's archive, according to the hub's current objects. */
export interface ChartOrigin extends ArchiveDownload {
  /** Changes whenever a download that failed might now work. */
  fingerprint: string;
}

/** Chart archives on disk, by digest. One download serves every cluster, for as long as any of them names it. */
export class ArchiveStore {
  readonly #directory: string;
  readonly #signal: AbortSignal | undefined;
  readonly #entries = new Map<string, Entry>();
  readonly #wanted = new Map<string, readonly string[]>();

  /** `signal` ends every download. */
  constructor(directory: string, signal?: AbortSignal) {
    this.#directory = directory;
    this.#signal = signal;
  }

  /** The signal ends this caller's wait, and not the download, which others may share. */
  async open(download: ArchiveDownload, signal: AbortSignal): Promise<ChartArchive> {
    const known = this.#entries.get(download.grant);
    const { chart } = known && known.expires > Date.now() ? known : this.#start(download);
    return unlessAborted(chart, signal);
  }

  /** Sets the grants that one cluster uses, whose archives `sweep` keeps. */
  keep(cluster: string, grants: readonly string[]): void {
    if (grants.length > 0) this.#wanted.set(cluster, grants);
    else this.#wanted.delete(cluster);
  }

  /** Deletes the archives that no cluster uses. */
  async sweep(): Promise<void> {
    const wanted = new Set([...this.#wanted.values()].flat());
    for (const grant of this.#entries.keys()) if (!wanted.has(grant)) this.#entries.delete(grant);
    for (const name of await readdir(this.#directory)) {
      const path = join(this.#directory, name);
      // Synchronous, like a download's rename, so that no new file takes the path between the check and the deletion.
      const file = statSync(path, { throwIfNoEntry: false });
      const old = file && Date.now() - file.mtimeMs > FILE_GRACE;
      if (old && ![...this.#entries.values()].some((entry) => entry.path === path)) rmSync(path, { force: true });
    }
  }

  #start(download: ArchiveDownload): Entry {
    const entry: Entry = { chart: this.#download(download), expires: Infinity };
    this.#entries.set(download.grant, entry);
    entry.chart.then(
      ({ path }) => Object.assign(entry, { path, expires: Date.now() + download.lifetime }),
      () => (entry.expires = 0),
    );
    return entry;
  }

  async #download(download: ArchiveDownload): Promise<ChartArchive> {
    const archive = await withDeadline(DOWNLOAD_DEADLINE, this.#signal, (signal) => download.fetch(signal));
    const { version } = await readMetadata(archive);
    const digest = digestOf(archive);
    const path = join(this.#directory, `${digest.replace(':', '-')}.tgz`);
    const partial = join(this.#directory, randomUUID());
    try {
      await writeFile(partial, archive, { mode: 0o600 });
      renameSync(partial, path);
    } finally {
      await rm(partial, { force: true });
    }
    return { path, digest, version };
  }
}
