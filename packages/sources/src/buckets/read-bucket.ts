import { createTransport } from '@beachhead/charts';
import { stall, titleOf, type Bucket, type Failure } from '@beachhead/core';
import { setMaxListeners } from 'node:events';
import { timeoutOf, type RemoteFiles, type SourceReader } from '../remote-files.ts';
import { sourceConnectionOf } from '../secrets/connection.ts';
import { secretIn, type NamedSecret } from '../secrets/named-secret.ts';
import { packTarball } from '../tarball/tarball.ts';
import { endpointUrl, isBucketName, isRegion } from './bucket-address.ts';
import { filesOf, selectObjects, type BucketLimits } from './bucket-contents.ts';
import { bucketFailure, BucketFault } from './bucket-fault.ts';
import { bucketRevisionOf } from './listing.ts';
import { S3Client, type S3Options } from './s3-client.ts';

export const defaultBucketLimits: Readonly<BucketLimits> = { size: 500 * 2 ** 20, objects: 100_000 };

/** Passes a bucket's objects to `use`, which must end within `spec.timeout`. Their keys and ETags make the revision. */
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
    const revision = bucketRevisionOf(objects);
    return use({ revision, save: (write) => write(packTarball(filesOf(client, objects)), revision).catch(fail) });
  }).catch(fail);
}

/** The signal is also aborted when the work ends, which cancels the downloads that a failure left running. */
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

/** How to reach a bucket. Keys come from its Secret alone, never from the fetcher's own environment. */
export async function bucketOptions(bucket: Bucket, reader: SourceReader): Promise<Omit<S3Options, 'signal'>> {
  const { bucketName, region, insecure = false } = bucket.spec;
  const invalid = (field: string, expected: string): Failure =>
    stall('URLInvalid', `spec.${field} of ${titleOf(bucket)} is not valid. Give ${expected}.`);
  const endpoint = endpointUrl(bucket.spec.endpoint, insecure);
  if (!endpoint) throw invalid('endpoint', 'a host such as minio.example.com:9000, with no scheme, login or path');
  if (!isBucketName(bucketName)) throw invalid('bucketName', 'the name alone, and any folder in spec.prefix');
  if (region && !isRegion(region)) throw invalid('region', 'a name such as eu-west-1');

  const login = await secretIn('secretRef', bucket, reader.hub);
  const transport = createTransport(await sourceConnectionOf(bucket, reader));
  return { endpoint, bucketName, region: region || undefined, keys: login && keysIn(login), transport };
}

function keysIn(secret: NamedSecret): S3Options['keys'] {
  const [accessKeyId, secretAccessKey] = [secret.data.accesskey?.trim(), secret.data.secretkey?.trim()];
  if (!accessKeyId || !secretAccessKey) throw secret.fault('lacks accesskey or secretkey', 'Give it both');
  // The error of an invalid header would quote it.
  if (/[^ -~]/.test(accessKeyId)) throw secret.fault('has an accesskey that cannot be sent', 'Use printable ASCII');
  return { accessKeyId, secretAccessKey };
}
