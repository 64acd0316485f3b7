import { open, type FileHandle } from 'node:fs/promises';
import { gather } from '../limits.ts';
import { errnoOf } from '../transport/network-fault.ts';
import type { Referrer } from './artifact.ts';
import { checkLayout, type BundleBlob, type BundleContents } from './check-layout.ts';
import { BundleError } from './layout.ts';
import { scanTar, type Extent } from './scan-tar.ts';

/** One chart name or one source, as a registry would hold it. */
export interface BundleRepository {
  /** The manifest of each tag. */
  readonly tags: ReadonlyMap<string, BundleBlob>;
  /** By digest. */
  readonly manifests: ReadonlyMap<string, BundleBlob>;
  /** Configs and layers, by digest. */
  readonly blobs: ReadonlyMap<string, BundleBlob>;
  /** By their own digest, each with that of the manifest which it refers to. */
  readonly referrers: ReadonlyMap<string, { subject: string; referrer: Referrer }>;
}

/**
 * An open bundle. It keeps its file open, so it goes on reading the verified bytes even if another file takes the path.
 */
export interface Bundle extends BundleContents {
  readonly path: string;
  readonly size: number;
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

/** Reads the file once and checks every digest, so a bundle that opens is intact. Otherwise it throws a BundleError. */
export async function openBundle(path: string, onProgress?: (done: number, total: number) => void): Promise<Bundle> {
  let file: FileHandle | undefined;
  try {
    file = await open(path);
    return await bundleIn(file, path, onProgress);
  } catch (error) {
    await file?.close();
    if (!(error as NodeJS.ErrnoException).syscall) throw error;
    throw new BundleError(`cannot read ${path}: ${CAUSES[errnoOf(error)] ?? errnoOf(error)}.`);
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
  const contents = await checkLayout(path, await scanTar(stream({ offset: 0, size }, onProgress), size), read);
  return { path, size, ...contents, repositories: repositoriesOf(contents), stream, read, close: () => file.close() };
}

function repositoriesOf({ charts, sources }: BundleContents): Map<string, BundleRepository> {
  const empty = () => ({
    tags: new Map<string, BundleBlob>(),
    manifests: new Map<string, BundleBlob>(),
    blobs: new Map<string, BundleBlob>(),
    referrers: new Map<string, { subject: string; referrer: Referrer }>(),
  });
  const repositories = new Map<string, ReturnType<typeof empty>>();
  for (const signed of [...charts, ...sources]) {
    const repository = repositories.get(signed.name) ?? empty();
    repositories.set(signed.name, repository);
    for (const { tag, manifest, listed, blobs } of [signed, ...signed.signatures]) {
      if (tag) repository.tags.set(tag, manifest);
      for (const one of [manifest, ...listed]) repository.manifests.set(one.digest, one);
      for (const blob of blobs) repository.blobs.set(blob.digest, blob);
    }
    for (const { subject, referrer } of signed.signatures) {
      if (referrer) repository.referrers.set(referrer.digest, { subject, referrer });
    }
  }
  return repositories;
}
