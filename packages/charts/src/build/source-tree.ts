import { createReadStream } from 'node:fs';
import { posix } from 'node:path';
import { Readable } from 'node:stream';
import { readTarball, type Budget, type Files } from '../archive/unpack.ts';
import { ChartError } from '../chart-error.ts';
import { helmignore } from './helmignore.ts';

const TAR_HEADER = 512;

/** The path from the source's root, which is `.`. A leading slash means that root too. */
export function pathInSource(...parts: string[]): string {
  const path = posix.join('.', ...parts).replace(/\/$/, '');
  if (/^\.\.(\/|$)/.test(path)) throw new ChartError('chart-not-found', 'its path leads out of the source');
  return path;
}

/**
 * The tarball of a Git repository or a bucket. It may be far larger than a chart, so only what is asked for is held.
 */
export class SourceTree {
  readonly #tarball: string | Uint8Array;
  readonly #spend: Budget;

  constructor(tarball: string | Uint8Array, spend: Budget) {
    this.#tarball = tarball;
    this.#spend = spend;
  }

  files(paths: readonly string[]): Promise<Files> {
    return this.#read((name) => (paths.includes(name) ? name : undefined));
  }

  /** A packaged chart's bytes, or the files of a chart's folder that its .helmignore lets through. */
  async chart(path: string): Promise<Buffer | Files> {
    const prefix = path === '.' ? '' : `${path}/`;
    const found = await this.files([path, `${prefix}Chart.yaml`, `${prefix}.helmignore`]);
    const archive = found.get(path);
    if (archive) return archive;
    if (!found.has(`${prefix}Chart.yaml`)) {
      throw new ChartError('chart-not-found', `the source has no ${prefix}Chart.yaml, and no archive at that path`);
    }
    const ignored = helmignore(found.get(`${prefix}.helmignore`)?.toString() ?? '');
    const files = await this.#read((name) => {
      const inChart = name.slice(prefix.length);
      return name.startsWith(prefix) && !ignored(inChart) ? inChart : undefined;
    });
    if (files.has('Chart.yaml')) return files;
    throw new ChartError('bad-archive', 'its .helmignore leaves out Chart.yaml');
  }

  #read(keyOf: (name: string) => string | undefined): Promise<Files> {
    const stream = typeof this.#tarball === 'string' ? createReadStream(this.#tarball) : Readable.from([this.#tarball]);
    return readTarball(stream, (name, size) => {
      const key = keyOf(name);
      if (key !== undefined) this.#spend(TAR_HEADER + size);
      return key;
    });
  }
}
