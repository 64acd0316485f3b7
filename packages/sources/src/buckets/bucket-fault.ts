import { ChartError, type ChartErrorCode } from '@beachhead/charts';
import { retry, titleOf, type Bucket } from '@beachhead/core';
import { connectionFixFor, secretPlaceOf } from '../secrets/connection.ts';

type BucketFaultCode =
  | 'no-bucket'
  | 'wrong-region'
  | 'changed'
  | 'unreadable'
  | 'bad-key'
  | 'too-many-objects'
  | 'too-many-bytes'
  | 'too-many-rules'
  | 'too-slow';

/** Like a ChartError, a cause without its fix, for what only a bucket can get wrong. */
export class BucketFault extends Error {
  readonly code: BucketFaultCode;

  constructor(code: BucketFaultCode, message: string) {
    super(message);
    this.code = code;
  }
}

/** Adds the fix to a cause. Any other error is returned as it is. */
export function bucketFailure(error: unknown, bucket: Bucket): unknown {
  if (!(error instanceof BucketFault || error instanceof ChartError)) return error;
  const reason = error.code === 'bad-tls-settings' ? 'AuthenticationFailed' : 'BucketOperationFailed';
  return retry(reason, `${error.message}. ${fixFor(error.code, bucket)}.`, { cause: error });
}

function fixFor(code: BucketFaultCode | ChartErrorCode, bucket: Bucket): string {
  const { spec } = bucket;
  const title = titleOf(bucket);

  switch (code) {
    case 'no-bucket':
      return `Correct spec.bucketName of ${title}, or create the bucket`;
    case 'wrong-region':
      return `Correct spec.region of ${title}, or remove it`;
    case 'changed':
      return 'The bucket will be listed again';
    case 'unreadable':
      return `Allow ${title} to read that key, even if there is no such object`;
    case 'bad-key':
      return `Rename the object, or leave it out with spec.ignore or spec.prefix of ${title}`;
    case 'too-many-objects':
      return `Narrow spec.prefix of ${title}, or raise source-fetcher's --bucket-max-objects`;
    case 'too-many-bytes':
      return `Leave some out with spec.ignore or spec.prefix of ${title}, or raise source-fetcher's --bucket-max-size`;
    case 'too-many-rules':
      return `Shorten spec.ignore of ${title}`;
    case 'too-slow':
      return `Check that the server is up, or raise spec.timeout of ${title}`;
    case 'too-large':
      return 'Keep .sourceignore short, and the pages of the listing at 1,000 objects';
    case 'unauthorized':
      return `Put an accesskey and secretkey that may list and read the bucket in ${secretPlaceOf(bucket, 'secretRef')}`;
    case 'invalid-certificate':
      return `Renew the server's certificate, or use a host that it names in spec.endpoint of ${title}`;
    case 'proxy-failed':
      return spec.proxySecretRef
        ? `Check the proxy, and ${secretPlaceOf(bucket, 'proxySecretRef')}`
        : "Check the proxy in source-fetcher's environment";
    case 'rate-limited':
      return `Raise spec.interval of ${title}`;
    default:
      return (
        connectionFixFor(code, bucket) ??
        `Check that the server is up, and that spec.endpoint of ${title} leads to its S3 API`
      );
  }
}
