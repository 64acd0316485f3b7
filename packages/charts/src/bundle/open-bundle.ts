import { open, type FileHandle } from 'node:fs/promises';
import { gather } from '../limits.ts';
import { codeOf } from '../transport/network-fault.ts';
import { BundleError } from './bundle-error.ts';
import type { ObjectImages } from './bundle-index.ts';
import { checkLayout, type BundleBlob, type BundledChart } from './check-layout.ts';
import { scanTar, type Extent } from './scan-tar.ts';

/** One chart name, as a registry would hold it. */
export interface BundleRepository {
  /** The manifest of each tag. */
  readonly tags: ReadonlyMap<string, BundleBlob>;
  /** By digest. */
  readonly manifests: ReadonlyMap<string, BundleBlob>;
  /** Configs and archives, by digest. */
  readonly blobs: ReadonlyMap<string, BundleBlob>;
}

/** It keeps the file open, so it goes on reading the bytes that were verified when another file takes the path. */
export interface Bundle {
  readonly path: string;
  readonly size: number;
  readonly charts: readonly BundledChart[];
  readonly objects?: ObjectImages;
  readonly repositories: ReadonlyMap<string, BundleRepository>;
  /** A blob or a manifest, or any part of one. Many reads may go on at once. */
  stream(extent: Extent): AsyncIterable<Buffer>;
  read(extent: Extent): Promise<Buffer>;
  close(): Promise<void>;
}

const CHUNK = 256 * 1024;
const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file',
  EACCES: 'permission is denied',
  EIO: 'the disk gave an error',
};

/** Reads the file once and checks every digest, so a bundle that opens is sound. Else it throws a BundleError. */
export async function openBundle(path: string, onProgress?: (done: number, total: number) => void): Promise<Bundle> {
  let file: FileHandle | undefined;
  try {
    file = await open(path);
    return await bundleIn(file, path, onProgress);
  } catch (error) {
    await file?.close();
    if (!(error as NodeJS.ErrnoException).syscall) throw error;
    throw new BundleError(`cannot read ${path}: ${CAUSES[codeOf(error)] ?? codeOf(error)}.`);
  }
}

async function bundleIn(
  file: FileHandle,
  path: string,
  onProgress?: (done: number, total: number) => void,
): Promise<Bundle> {
  const stats = await file.stat();
  const { size } = stats;
  if (!stats.isFile()) throw new BundleError(`${path} is not a file. Name the bundle's tar file.`);

  // Not createReadStream: destroying one closes the descriptor under all the others.
  async function* stream({ offset, size: length }: Extent, report?: typeof onProgress): AsyncGenerator<Buffer> {
    for (let done = 0; done < length;) {
      const chunk = Buffer.allocUnsafe(Math.min(CHUNK, length - done));
      const { bytesRead } = await file.read(chunk, 0, chunk.length, offset + done);
      if (bytesRead === 0) throw new BundleError(`${path} became shorter while it was read. Let the copy finish.`);
      done += bytesRead;
      report?.(done, length);
      yield chunk.subarray(0, bytesRead);
    }
  }
  const read = (extent: Extent): Promise<Buffer> => gather(stream(extent));

  if ((await read({ offset: 0, size: Math.min(size, 2) })).toString('hex') === '1f8b') {
    throw new BundleError(
      `${path} is compressed, as a chart is, but a bundle is a plain tar file. If it is one, run gunzip.`,
    );
  }
  const { charts, objects } = await checkLayout(
    path,
    await scanTar(stream({ offset: 0, size }, onProgress), size),
    read,
  );
  return { path, size, charts, objects, repositories: repositoriesOf(charts), stream, read, close: () => file.close() };
}

function repositoriesOf(charts: readonly BundledChart[]): Map<string, BundleRepository> {
  const repositories = new Map<string, Record<keyof BundleRepository, Map<string, BundleBlob>>>();
  for (const { name, tag, manifest, config, archive } of charts) {
    const repository = repositories.get(name) ?? { tags: new Map(), manifests: new Map(), blobs: new Map() };
    repository.tags.set(tag, manifest);
    repository.manifests.set(manifest.digest, manifest);
    for (const blob of [config, archive]) repository.blobs.set(blob.digest, blob);
    repositories.set(name, repository);
  }
  return repositories;
}
