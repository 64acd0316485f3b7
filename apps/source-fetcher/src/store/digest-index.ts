import { createHash } from 'node:crypto';
import { constants, statSync, type BigIntStats } from 'node:fs';
import { open, type FileHandle } from 'node:fs/promises';
import { join, posix } from 'node:path';

export interface OpenFile {
  size: number;
  content: AsyncIterable<Buffer>;
  close(): unknown;
}

interface Entry {
  digest: string;
  /** The file's inode, size and ctime when it last had that digest. */
  stamp: string | undefined;
}

/** The digest of each file that this process wrote or checked. Nothing else is served, whatever lies on the disk. */
export class DigestIndex {
  readonly #root: string;
  readonly #folders = new Map<string, Map<string, Entry>>();

  constructor(root: string) {
    this.#root = root;
  }

  /** Records the digest of a file that was hashed while it was written. */
  enter(path: string, digest: string, stamp: string | undefined = this.#stampAt(path)): void {
    const folder = this.#folders.get(posix.dirname(path)) ?? new Map<string, Entry>();
    this.#folders.set(posix.dirname(path), folder.set(posix.basename(path), { digest, stamp }));
  }

  /** Hashes a file, and records it if it has this digest. */
  async admit(path: string, digest: string): Promise<boolean> {
    const file = await this.#open(path);
    if (!file) return false;
    try {
      const stats = await file.stat({ bigint: true });
      if (!stats.isFile()) return false;
      const hash = createHash('sha256');
      for await (const chunk of chunksOf(file)) hash.update(chunk);
      if (digest !== `sha256:${hash.digest('hex')}`) return false;
      this.enter(path, digest, stampOf(stats));
      return true;
    } catch {
      return false;
    } finally {
      await file.close();
    }
  }

  digestOf(path: string): string | undefined {
    return this.#entry(path)?.digest;
  }

  /** Whether the file had this digest, and shows no sign of a change since. It costs one `stat`. */
  vouches(path: string, digest: string): boolean {
    const entry = this.#entry(path);
    return entry?.digest === digest && entry.stamp !== undefined && entry.stamp === this.#stampAt(path);
  }

  async holds(path: string, digest: string): Promise<boolean> {
    return this.vouches(path, digest) || this.admit(path, digest);
  }

  /** Undefined unless the file is recorded and intact. If it changes while it is read, the content ends in an error. */
  async read(path: string): Promise<OpenFile | undefined> {
    const entry = this.#entry(path);
    const file = entry && (await this.holds(path, entry.digest)) && (await this.#open(path));
    if (!file) return undefined;
    const { size } = await file.stat();
    return { size, content: this.#checked(file, size, path, entry.digest), close: () => file.close() };
  }

  forget(folder: string, name?: string): void {
    if (name === undefined) this.#folders.delete(folder);
    else this.#folders.get(folder)?.delete(name);
  }

  /** The last chunk is held back until the digest is checked, so that a client never gets the whole of a wrong file. */
  async *#checked(file: FileHandle, size: number, path: string, digest: string): AsyncGenerator<Buffer> {
    const hash = createHash('sha256');
    let held: Buffer | undefined;
    for await (const chunk of chunksOf(file, Math.max(size - 1, 0))) {
      if (held) yield held;
      hash.update((held = chunk));
    }
    if (digest !== `sha256:${hash.digest('hex')}`) {
      const entry = this.#entry(path);
      if (entry) entry.stamp = undefined;
      throw new Error(`${path} was altered`);
    }
    if (held) yield held;
  }

  #entry(path: string): Entry | undefined {
    return this.#folders.get(posix.dirname(path))?.get(posix.basename(path));
  }

  #open(path: string): Promise<FileHandle | undefined> {
    // Opening a named pipe would otherwise wait for a writer.
    return open(join(this.#root, path), constants.O_RDONLY | constants.O_NONBLOCK).catch(() => undefined);
  }

  #stampAt(path: string): string | undefined {
    try {
      return stampOf(statSync(join(this.#root, path), { bigint: true }));
    } catch {
      return undefined;
    }
  }
}

function chunksOf(file: FileHandle, end?: number): AsyncIterable<Buffer> {
  return file.createReadStream({ autoClose: false, start: 0, end });
}

function stampOf({ ino, size, ctimeNs }: BigIntStats): string {
  return `${ino} ${size} ${ctimeNs}`;
}
