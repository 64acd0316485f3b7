import { ChartError, type ChartErrorCode } from '@beachhead/charts';
import { codeOf, messageOf, retry, titleOf, type OCIRepository } from '@beachhead/core';
import { connectionFixFor, secretPlaceOf } from '../secrets/connection.ts';

const PULL_FAILED = 'OCIArtifactPullFailed';
const OF_THE_LOGIN: readonly ChartErrorCode[] = ['unauthorized', 'bad-credentials', 'bad-tls-settings'];

/**
 * Adds the fix to the cause of a ChartError, or of `spec.timeout` running out. Any other error is returned as it is.
 */
export function ociFailure(error: unknown, source: OCIRepository): unknown {
  if (error instanceof ChartError) {
    const reason = OF_THE_LOGIN.includes(error.code) ? 'AuthenticationFailed' : PULL_FAILED;
    return retry(reason, `${error.message}. ${fixFor(error.code, source)}.`, { cause: error });
  }
  if (codeOf(error) !== 'ETIMEDOUT') return error;
  const fix = 'Check that the registry is up, or raise spec.timeout';
  return retry(PULL_FAILED, `the pull of ${titleOf(source)} ${messageOf(error)}. ${fix}.`, { cause: error });
}

function fixFor(code: ChartErrorCode, source: OCIRepository): string {
  const { spec } = source;
  const title = titleOf(source);

  switch (code) {
    case 'insecure-redirect':
      return `Have the registry behind ${title} point to HTTPS addresses`;
    case 'invalid-certificate':
      return `Renew the registry's certificate, or use a host that it names in spec.url of ${title}`;
    case 'unauthorized':
    case 'bad-credentials':
      return spec.serviceAccountName && !spec.secretRef
        ? `Give ServiceAccount ${spec.serviceAccountName}, which ${title} names, a pull Secret with a valid login`
        : `Put a Docker config with a valid login in ${secretPlaceOf(source, 'secretRef')}`;
    case 'proxy-failed':
      return spec.proxySecretRef
        ? `Correct ${secretPlaceOf(source, 'proxySecretRef')}`
        : "Correct source-fetcher's HTTPS_PROXY or HTTP_PROXY, or add the host to its NO_PROXY";
    case 'rate-limited':
      return `It is tried again by itself; if this recurs, lengthen spec.interval or log in with spec.secretRef of ${title}`;
    case 'version-not-found':
      return `Push it, or correct spec.url or spec.ref of ${title}`;
    case 'too-large':
      return "Make the artifact smaller, or raise source-fetcher's --oci-max-size";
    case 'archive-not-found':
    case 'digest-mismatch':
      return `Push the artifact of ${title} again`;
    default:
      return connectionFixFor(code, source) ?? `Check that the registry is up, and that spec.url of ${title} is right`;
  }
}
