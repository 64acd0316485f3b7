import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { pack } from 'tar-stream';

export interface TarballFile {
  /** From the root, with slashes. It must pass `staysInRoot`. */
  path: string;
  size: number;
  executable?: boolean;
  /** Called once, when the file's turn comes. It must give exactly `size` bytes. */
  content(): AsyncIterable<Buffer> | Iterable<Buffer>;
}

const BLANK = { uid: 0, gid: 0, mtime: new Date(0) };

/** False for a path that is absolute, or has an empty, `.` or `..` part. */
export function staysInRoot(path: string): boolean {
  return !path.includes('\0') && path.split('/').every((part) => part !== '' && part !== '.' && part !== '..');
}

/** The order of the files in a tarball: that of their paths' bytes. */
export function byPath(a: { path: string }, b: { path: string }): number {
  return Buffer.compare(Buffer.from(a.path), Buffer.from(b.path));
}

export function sizeOf(files: readonly TarballFile[]): number {
  return files.reduce((sum, { size }) => sum + size, 0);
}

/** A gzipped tar with Flux's modes, and no links, owners or times, so that the same files give the same bytes. */
export async function* packTarball(files: readonly TarballFile[]): AsyncGenerator<Buffer> {
  const [tar, gzip] = [pack(), createGzip()];
  const write = async (): Promise<void> => {
    const folders = new Set<string>();
    for (const file of files.toSorted(byPath)) {
      if (!staysInRoot(file.path)) throw new Error(`the path ${JSON.stringify(file.path)} leaves the archive's root`);
      for (const name of foldersOf(file.path).filter((folder) => !folders.has(folder))) {
        folders.add(name);
        tar.entry({ ...BLANK, name: `${name}/`, type: 'directory', mode: 0o750 });
      }
      const entry = tar.entry({ ...BLANK, name: file.path, size: file.size, mode: file.executable ? 0o700 : 0o600 });
      await pipeline(Readable.from(file.content()), entry);
    }
    tar.finalize();
  };
  // A file that fails breaks the tar stream too, but only the file's error gives the cause.
  tar.on('error', () => undefined).pipe(gzip);
  write().catch((error: Error) => gzip.destroy(error));
  try {
    yield* gzip as AsyncIterable<Buffer>;
  } finally {
    tar.destroy();
  }
}

function foldersOf(path: string): string[] {
  const parts = path.split('/');
  return parts.slice(1).map((_, depth) => parts.slice(0, depth + 1).join('/'));
}
