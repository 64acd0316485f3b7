import { createTransport } from '@beachhead/charts';
import { stall, titleOf, type Bucket, type Failure } from '@beachhead/core';
import type { SourceReader } from '../remote-files.ts';
import { connectionOf } from '../secrets/connection.ts';
import { secretIn, type NamedSecret } from '../secrets/named-secret.ts';
import { endpointUrl, isBucketName, isRegion } from './bucket-address.ts';
import type { S3Options } from './s3-client.ts';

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
  const transport = createTransport(await connectionOf(bucket, reader));
  return { endpoint, bucketName, region: region || undefined, keys: login && keysIn(login), transport };
}

function keysIn(secret: NamedSecret): S3Options['keys'] {
  const [accessKeyId, secretAccessKey] = [secret.data.accesskey?.trim(), secret.data.secretkey?.trim()];
  if (!accessKeyId || !secretAccessKey) throw secret.fault('lacks accesskey or secretkey', 'Give it both');
  // The error of an invalid header would quote it.
  if (/[^ -~]/.test(accessKeyId)) throw secret.fault('has an accesskey that cannot be sent', 'Use printable ASCII');
  return { accessKeyId, secretAccessKey };
}
