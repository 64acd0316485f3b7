import { keyOf, retry, Secret, stall, type KubeClient } from '@beachhead/core';
import { createHash } from 'node:crypto';

/**
 * A reference to a chart archive, values or extras of an order. The bytes are stored in chunks, in immutable Secrets of
 * the cluster's hub namespace.
 */
export interface Parcel {
  digest: string;
  size: number;
}

/** On every Secret of a parcel. */
export const PARCEL_LABEL = 'beachhead.dev/parcel';

/** In base64, and with its metadata, a Secret of this many bytes stays under 512 KiB. */
export const CHUNK_SIZE: number = 360 * 1024;
const LARGEST_PARCEL = 128 * 1024 * 1024;
const KEY = 'chunk';

export function parcelOf(bytes: Buffer): Parcel {
  return { digest: `sha256:${createHash('sha256').update(bytes).digest('hex')}`, size: bytes.length };
}

export function isParcel({ digest, size }: Parcel): boolean {
  return /^sha256:[0-9a-f]{64}$/.test(digest) && Number.isInteger(size) && size >= 0 && size <= LARGEST_PARCEL;
}

/** The common prefix of the names of a parcel's Secrets, up to their last dash. */
export function stemOf(digest: string): string {
  return `parcel-${digest.slice('sha256:'.length)}`;
}

export function chunkNamesOf({ digest, size }: Parcel): string[] {
  return Array.from({ length: Math.ceil(size / CHUNK_SIZE) }, (_, index) => `${stemOf(digest)}-${index}`);
}

/** The Secrets that hold `bytes`. Each is encoded only when it is asked for. */
export function* chunksOf(bytes: Buffer, namespace: string, parcel: Parcel = parcelOf(bytes)): Generator<Secret> {
  if (!isParcel(parcel)) {
    throw stall('ParcelTooLarge', `${bytes.length} bytes cannot be sent to an agent. Keep a chart under 128 MiB.`);
  }
  for (const [index, name] of chunkNamesOf(parcel).entries()) {
    yield {
      apiVersion: Secret.apiVersion,
      kind: Secret.kind,
      metadata: { namespace, name, labels: { [PARCEL_LABEL]: 'true' } },
      type: PARCEL_LABEL,
      immutable: true,
      data: { [KEY]: bytes.toString('base64', index * CHUNK_SIZE, (index + 1) * CHUNK_SIZE) },
    };
  }
}

/** The bytes of a parcel, from its Secrets in the order of `chunkNamesOf`. Throws if one is missing or damaged. */
export function joinChunks(parcel: Parcel, namespace: string, chunks: readonly (Secret | undefined)[]): Buffer {
  const parts = chunkNamesOf(parcel).map((name, index) => {
    const chunk = chunks[index];
    if (chunk) return Buffer.from(chunk.data?.[KEY] ?? '', 'base64');
    const fix = 'Check that profile-deployer runs, which puts it back.';
    throw retry('ParcelMissing', `Secret ${keyOf({ namespace, name })} is missing on the hub. ${fix}`);
  });
  const bytes = Buffer.concat(parts);
  if (parcelOf(bytes).digest === parcel.digest) return bytes;
  throw retry(
    'ParcelDamaged',
    `the hub's Secrets ${namespace}/${stemOf(parcel.digest)}-* do not match their digest. ` +
      'Delete them, and profile-deployer puts them back.',
  );
}

export async function readParcel(
  hub: KubeClient,
  namespace: string,
  parcel: Parcel,
  signal?: AbortSignal,
): Promise<Buffer> {
  const chunks: (Secret | undefined)[] = [];
  for (const name of chunkNamesOf(parcel)) {
    chunks.push(await hub.get(Secret, { namespace, name }, { signal }));
    if (!chunks.at(-1)) break;
  }
  return joinChunks(parcel, namespace, chunks);
}
