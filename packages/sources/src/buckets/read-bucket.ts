import type { Bucket } from '@beachhead/core';
import { setMaxListeners } from 'node:events';
import { timeoutOf, type RemoteFiles, type SourceReader } from '../remote-files.ts';
import { packTarball } from '../tarball/tarball.ts';
import { filesOf, selectObjects, type BucketLimits } from './bucket-contents.ts';
import { bucketFailure, BucketFault } from './bucket-fault.ts';
import { bucketOptions } from './bucket-options.ts';
import { revisionOf } from './listing.ts';
import { S3Client } from './s3-client.ts';

export const defaultBucketLimits: Readonly<BucketLimits> = { size: 500 * 2 ** 20, objects: 100_000 };

/** Offers a bucket's objects to `use`, which must end within `spec.timeout`. Their keys and ETags make the revision. */
export function readBucket<T>(
  bucket: Bucket,
  reader: SourceReader & { limits: BucketLimits },
  use: (files: RemoteFiles) => Promise<T>,
): Promise<T> {
  const { prefix, ignore } = bucket.spec;
  const fail = (error: unknown): never => {
    throw bucketFailure(error, bucket);
  };
  return within(timeoutOf(bucket.spec), reader.signal, async (signal) => {
    const client = new S3Client({ ...(await bucketOptions(bucket, reader)), signal });
    const objects = await selectObjects(client, { prefix, ignore, limits: reader.limits, signal });
    const revision = revisionOf(objects);
    return use({ revision, save: (write) => write(packTarball(filesOf(client, objects)), revision).catch(fail) });
  }).catch(fail);
}

/** The signal also ends with the work, which cancels the downloads that a failure left under way. */
async function within<T>(timeout: number, outer: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  outer.throwIfAborted();
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  const late = (): void =>
    controller.abort(new BucketFault('too-slow', `the bucket was not read within ${timeout / 1000}s`));
  const timer = setTimeout(late, Math.min(timeout, 2 ** 31 - 1));
  const cancel = (): void => controller.abort(outer.reason);
  outer.addEventListener('abort', cancel);
  try {
    return await work(controller.signal);
  } finally {
    clearTimeout(timer);
    outer.removeEventListener('abort', cancel);
    controller.abort();
  }
}
