import { ChartError, type ChartErrorCode } from '@beachhead/charts';
import { Failure, keyOf, titleOf, type Fact, type HelmRepository } from '@beachhead/core';

/** Which download went wrong: the repository's own index, or a chart from it. */
export type DownloadTarget = 'index' | 'chart';

/** Only a new spec can fix these. Other errors may be fixed at the server, which no watch sees, so they are retried. */
const STALLS: readonly ChartErrorCode[] = ['bad-url', 'bad-chart-name', 'bad-range'];

/** Errors whose messages do not name the repository that they come from. */
const NAMELESS: readonly ChartErrorCode[] = ['bad-index', 'bad-archive'];

/** Causes that would hit any chart of the repository. */
const OF_THE_REPOSITORY: readonly ChartErrorCode[] = [
  'server-is-http',
  'server-is-https',
  'insecure-redirect',
  'invalid-certificate',
  'client-certificate-refused',
  'unreachable',
  'proxy-failed',
  'rate-limited',
  'bad-response',
];

/** Adds RepositoryFailed, as a registry has no status and Flux's ChartPullError also covers a missing chart. */
export function repositoryFactsOf({ reason, message, cause }: Failure): Fact[] {
  const atFault = reason === 'ChartPullError' && cause instanceof ChartError && OF_THE_REPOSITORY.includes(cause.code);
  return atFault ? [{ type: 'RepositoryFailed', status: 'True', reason, message }] : [];
}

/** Adds the fix to a ChartError's cause. Any other error is returned as it is. */
export function repositoryFailure(error: unknown, repository: HelmRepository, download: DownloadTarget): unknown {
  if (!(error instanceof ChartError)) return error;
  const { code } = error;
  const cause = NAMELESS.includes(code) ? `${subjectOf(repository, download)}: ${error.message}` : error.message;
  return new Failure(
    STALLS.includes(code) ? 'stall' : 'retry',
    reasonFor(code, repository, download),
    `${cause}. ${fixFor(code, repository, download)}.`,
    { cause: error },
  );
}

function subjectOf(repository: HelmRepository, download: DownloadTarget): string {
  return download === 'index' ? titleOf(repository) : `the download from ${titleOf(repository)} cannot be used`;
}

function reasonFor(code: ChartErrorCode, { spec }: HelmRepository, download: DownloadTarget): string {
  if (code === 'bad-url') return 'URLInvalid';
  if (code === 'bad-credentials' || code === 'bad-tls-settings') return 'AuthenticationFailed';
  if (download === 'index') return code === 'bad-index' ? 'IndexationFailed' : 'Failed';
  if (code === 'unauthorized' || code === 'untrusted-certificate') return 'AuthenticationFailed';
  if (code === 'bad-chart-name' || code === 'bad-range') return 'InvalidChartReference';
  const missing = code === 'chart-not-found' || code === 'version-not-found';
  return missing && spec.type !== 'oci' ? 'InvalidChartReference' : 'ChartPullError';
}

function fixFor(code: ChartErrorCode, repository: HelmRepository, download: DownloadTarget): string {
  const { spec, metadata } = repository;
  const title = titleOf(repository);
  const secret = (reference?: { name: string }): string | undefined =>
    reference && `Secret ${keyOf({ namespace: metadata.namespace, name: reference.name })}`;
  const [login, certificates] = [secret(spec.secretRef), secret(spec.certSecretRef)];
  const isRegistry = spec.type === 'oci';

  switch (code) {
    case 'server-is-http':
      if (isRegistry) return `Set spec.insecure: true on ${title}`;
      return spec.url.startsWith('https:') && download === 'index'
        ? `Start spec.url of ${title} with http://`
        : `Correct the URL in the index, or for an oci:// one set spec.insecure: true on ${title}`;
    case 'server-is-https':
      if (isRegistry) return `Remove spec.insecure from ${title}`;
      return download === 'index'
        ? `Start spec.url of ${title} with https://`
        : `Correct the URL in the index, or for an oci:// one remove spec.insecure from ${title}`;
    case 'insecure-redirect':
      return `Have the server behind ${title} point to HTTPS addresses${isRegistry ? '' : ', or set its spec.insecure: true'}`;
    case 'untrusted-certificate':
      return certificates
        ? `Put that authority's certificate under ca.crt in ${certificates}, the spec.certSecretRef of ${title}`
        : `Put that authority's certificate under ca.crt in a Secret, and name it in spec.certSecretRef of ${title}`;
    case 'invalid-certificate':
      return `Renew the server's certificate, or use a host that it names in spec.url of ${title}`;
    case 'client-certificate-refused':
      return `Put one under tls.crt and tls.key in ${certificates ?? 'a Secret'}, as the spec.certSecretRef of ${title}`;
    case 'unauthorized': {
      if (!login) return `Put a username and password in a Secret, and name it in spec.secretRef of ${title}`;
      const elsewhere = !isRegistry && download === 'chart' && !spec.passCredentials;
      const hint = elsewhere ? ', or set spec.passCredentials: true if its charts are on another host' : '';
      return `Correct the username and password in ${login}, the spec.secretRef of ${title}${hint}`;
    }
    case 'bad-credentials':
      return `Correct ${login}, the spec.secretRef of ${title}`;
    case 'bad-tls-settings':
      return `Correct ${certificates ?? login}, which ${title} names`;
    case 'bad-url':
      if (spec.url.startsWith('oci:') === isRegistry) return `Correct spec.url of ${title}`;
      return isRegistry ? `Correct spec.url of ${title}, or remove spec.type` : `Set spec.type: oci on ${title}`;
    case 'unreachable':
    case 'bad-response':
      return `Check that the server is up, and that spec.url of ${title} is right`;
    case 'proxy-failed':
      return "Correct source-fetcher's HTTPS_PROXY or HTTP_PROXY, or add the host to its NO_PROXY";
    case 'rate-limited':
      return `It is tried again by itself; if this recurs, lengthen spec.interval or log in with spec.secretRef of ${title}`;
    case 'index-not-found':
    case 'bad-index':
      return `Point spec.url of ${title} at the folder that holds a valid index.yaml`;
    case 'chart-not-found':
      return `Correct the chart's name, or publish the chart in ${title}`;
    case 'version-not-found':
      return `Ask for another version, or publish this one in ${title}`;
    case 'bad-chart-name':
      return "Correct the chart's name";
    case 'bad-range':
      return 'Give a version such as 1.2.3, or a range such as ^1.2.0';
    case 'too-large':
      return download === 'index'
        ? "Raise source-fetcher's --helm-index-max-size"
        : "Make the chart smaller, or raise source-fetcher's --helm-chart-max-size or --helm-chart-max-unpacked-size";
    case 'bad-trust-policy':
    case 'no-trusted-root':
    case 'not-verified':
      return 'Correct spec.verify';
    case 'archive-not-found':
    case 'bad-archive':
    case 'bad-values':
    case 'digest-mismatch':
      return `Package the chart with helm, and publish it again in ${title}`;
  }
}
