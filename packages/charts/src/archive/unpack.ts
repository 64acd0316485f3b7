import { posix } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { extract } from 'tar-stream';
import { ChartError } from '../chart-error.ts';
import { gather, tooLarge, type Limits } from '../limits.ts';

/** Contents by path, with slashes. */
export type Files = Map<string, Buffer>;

/** Counts unpacked bytes against one limit, which a chart shares with the archives inside it. */
export type Budget = (bytes: number) => void;

/** Helm skips whatever in charts/ starts with a dot or an underscore. */
const SUBCHART_FOLDER = /^charts\/[^._/][^/]*\//;
export const SUBCHART_ARCHIVE: RegExp = /^charts\/[^._/][^/]*\.tgz$/;

export function budgetOf(limit: number, what = 'the unpacked chart'): Budget {
  let spent = 0;
  return (bytes) => {
    if ((spent += bytes) > limit) throw tooLarge(what, limit);
  };
}

/** The regular files of a chart archive, by their path below its top folder. Nothing touches the disk. */
export function unpack(
  archive: Uint8Array,
  spend: Budget,
  wanted: (path: string, size: number) => boolean = () => true,
): Promise<Files> {
  const keyOf = (name: string, size: number): string | undefined => {
    const path = pathInChart(name);
    return path !== undefined && wanted(path, size) ? path : undefined;
  };
  return readTarball(Readable.from([archive]), keyOf, spend);
}

/** The regular files of any gzipped tar, by their path from its root. One that lies outside that is left out. */
export function unpackTree(
  archive: Uint8Array,
  limit: number,
  wanted?: (path: string, mode: number) => boolean,
): Promise<Files> {
  const keyOf = (name: string, _size: number, mode: number): string | undefined => {
    const path = posix.join('.', name);
    return !/^\.\.?(\/|$)/.test(path) && wanted?.(path, mode) !== false ? path : undefined;
  };
  return readTarball(Readable.from([archive]), keyOf, budgetOf(limit, 'its unpacked content'));
}

/** The regular files of a gzipped tar to which `keyOf` gives a key. */
export async function readTarball(
  tarball: Readable,
  keyOf: (name: string, size: number, mode: number) => string | undefined,
  spend?: Budget,
): Promise<Files> {
  const files: Files = new Map();
  const entries = extract();
  const collect = async (): Promise<void> => {
    for await (const entry of entries) {
      const { type, name, size = 0, mode = 0 } = entry.header;
      const key = type === 'file' ? keyOf(name, size, mode) : undefined;
      if (key === undefined) entry.resume();
      else files.set(key, await gather(entry as AsyncIterable<Buffer>));
    }
  };
  async function* counted(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      spend?.(chunk.length);
      yield chunk;
    }
  }
  const tar = createGunzip();
  tarball.on('error', (error) => tar.destroy(error)).pipe(tar);
  const results = await Promise.allSettled([collect(), pipeline(counted(tar), entries)]);
  tarball.destroy();
  const errors = results.flatMap((result) => (result.status === 'rejected' ? [result.reason as unknown] : []));
  if (errors.length === 0) return files;
  throw (
    errors.find((error) => error instanceof ChartError) ??
    new ChartError('bad-archive', 'the archive is not a complete gzipped tar file', { cause: errors[0] })
  );
}

function pathInChart(name: string): string | undefined {
  // Helm on Windows has written archives with backslashes.
  const [, ...below] = name.split(/[/\\]/);
  const path = posix.normalize(below.join('/'));
  if (/^(\/|\.\.([/\\]|$)|[a-z]:[/\\])/i.test(name) || /^(\/|\.\.(\/|$)|[a-z]:\/)/i.test(path)) {
    throw new ChartError('bad-archive', `the archive holds ${JSON.stringify(name)}, which lies outside the chart`);
  }
  return path === '.' ? undefined : path;
}

export function checkDepth(depth: number, { nesting }: Limits): void {
  if (depth <= nesting) return;
  throw new ChartError('too-large', `the chart's subcharts are nested deeper than the limit of ${nesting}`);
}

/** Like `unpack`, but the limits also cover the subcharts, as Helm will unpack those too. */
export function unpackChecked(archive: Uint8Array, limits: Limits, wanted: (path: string) => boolean): Promise<Files> {
  const spend = budgetOf(limits.unpacked);
  const visit = async (bytes: Uint8Array, above: number, keep: typeof wanted): Promise<Files> => {
    const packed = new Map<string, number>();
    const files = await unpack(bytes, spend, (path) => {
      let [rest, depth] = [path, above];
      for (; SUBCHART_FOLDER.test(rest); rest = rest.replace(SUBCHART_FOLDER, '')) checkDepth(++depth, limits);
      if (SUBCHART_ARCHIVE.test(rest)) packed.set(path, depth + 1);
      return packed.has(path) || keep(path);
    });
    for (const [path, content] of files) {
      const depth = packed.get(path);
      if (depth === undefined) continue;
      checkDepth(depth, limits);
      await visit(content, depth, () => false);
    }
    return files;
  };
  return visit(archive, 0, wanted);
}
