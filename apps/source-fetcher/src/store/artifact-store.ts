import { timestamp, type Artifact, type Condition, type KubeObject } from '@beachhead/core';
import { createHash, randomUUID } from 'node:crypto';
import { lstat, mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { DigestIndex } from './digest-index.ts';

interface StoreOptions {
  root: string;
  /** Where others reach the archive server, as `HOST[:PORT]`. */
  advertisedAddress: string;
  retention: Retention;
}

/** A complete file that is not served yet. */
interface Draft {
  file: string;
  digest: string;
}

type Content = AsyncIterable<Buffer> | Iterable<Buffer>;

/** What all of Flux's source kinds have in common. */
export interface Source extends KubeObject {
  spec: { interval?: string; suspend?: boolean };
  status?: { conditions?: Condition[]; artifact?: Artifact; url?: string; lastHandledReconcileAt?: string };
}

/** How long a replaced file stays, for a consumer that has not seen the new status yet. */
export interface Retention {
  /** Milliseconds since the file was written. */
  ttl: number;
  /** The most files for one source, the current one included. */
  records: number;
}

/** One folder for each source. A name that starts with a dot is work in progress, and is never served. */
export class ArtifactStore {
  readonly digests: DigestIndex;
  readonly #options: StoreOptions;

  constructor(options: StoreOptions) {
    this.#options = options;
    this.digests = new DigestIndex(options.root);
  }

  /** Hashes while it writes, lets `accept` check and name the draft, and renames it into place. */
  async put(
    source: KubeObject,
    content: Content,
    accept: (draft: Draft) => Promise<{ name: string; revision: string }> | { name: string; revision: string },
  ): Promise<Artifact> {
    await mkdir(this.#locate(source), { recursive: true });
    const file = this.#locate(source, `.${randomUUID()}`);
    const hash = createHash('sha256');
    let size = 0;
    async function* measured(): AsyncGenerator<Buffer> {
      for await (const chunk of content) {
        hash.update(chunk);
        size += chunk.length;
        yield chunk;
      }
    }
    try {
      await writeFile(file, measured());
      const digest = `sha256:${hash.digest('hex')}`;
      const { name, revision } = await accept({ file, digest });
      await rename(file, this.#locate(source, name));
      this.digests.enter(`${folderOf(source)}/${name}`, digest);
      return { ...this.#address(source, name), revision, digest, size, lastUpdateTime: timestamp() };
    } finally {
      await rm(file, { force: true });
    }
  }

  /** The artifact with the current advertised address, unless its file is gone or altered. The file is hashed again. */
  async verify(source: KubeObject, artifact: Artifact | undefined): Promise<Artifact | undefined> {
    if (!artifact || !(await this.digests.admit(storagePathOf(source, artifact), artifact.digest))) return undefined;
    return { ...artifact, ...this.#address(source, fileNameOf(artifact)) };
  }

  /** Always in the source's own folder, whatever path a status claims. */
  fileOf(source: KubeObject, artifact: Artifact): string {
    return this.#locate(source, fileNameOf(artifact));
  }

  urlOf(source: KubeObject, name: string): string {
    return this.#address(source, name).url;
  }

  /** Drops earlier files, and the drafts that a killed process left. No write for this source may be under way. */
  async prune(source: KubeObject, current: Artifact | undefined): Promise<void> {
    const names = await readdir(this.#locate(source)).catch(() => []);
    const others = names.filter((name) => !current || name !== fileNameOf(current));
    const debris = others.filter((name) => name.startsWith('.'));
    const earlier = await Promise.all(
      others
        .filter((name) => !debris.includes(name))
        .map(async (name) => ({ name, age: Date.now() - (await lstat(this.#locate(source, name))).mtimeMs })),
    );
    for (const name of [...debris, ...expiredFiles(earlier, this.#options.retention)]) {
      this.digests.forget(folderOf(source), name);
      await rm(this.#locate(source, name), { recursive: true, force: true });
    }
  }

  async remove(source: KubeObject): Promise<void> {
    this.digests.forget(folderOf(source));
    await rm(this.#locate(source), { recursive: true, force: true });
  }

  #locate(source: KubeObject, name = ''): string {
    return join(this.#options.root, folderOf(source), name);
  }

  #address(source: KubeObject, name: string): { path: string; url: string } {
    const path = `${folderOf(source)}/${name}`;
    return { path, url: `http://${this.#options.advertisedAddress}/${path}` };
  }
}

export function folderOf({ kind, metadata }: KubeObject): string {
  return `${kind.toLowerCase()}/${metadata.namespace}/${metadata.name}`;
}

export function storagePathOf(source: KubeObject, artifact: Artifact): string {
  return `${folderOf(source)}/${fileNameOf(artifact)}`;
}

export function fileNameOf(artifact: Artifact): string {
  return posix.basename(artifact.path);
}

/** Which of a source's earlier files to delete. */
export function expiredFiles(earlier: readonly { name: string; age: number }[], { ttl, records }: Retention): string[] {
  return earlier
    .toSorted((a, b) => a.age - b.age)
    .filter(({ age }, rank) => age > ttl || rank >= records - 1)
    .map(({ name }) => name);
}
