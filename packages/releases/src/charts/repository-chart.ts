import {
  ChartError,
  isFullVersion,
  type ChartErrorCode,
  type Credentials,
  type RepositoryOptions,
} from '@beachhead/charts';
import { Failure, hashOf, messageOf, progressing, retry, wait, type ChartEntry } from '@beachhead/core';
import { chartInSourceOf, type OrderedChart } from '@beachhead/profiles';
import type { HubReader } from '../release-source.ts';
import type { ChartOrigin } from './archive-store.ts';
import { trustOf } from './chart-trust.ts';
import { loadSecret, type LoadedSecret, type SecretScope } from './entry-secrets.ts';
import { findChart } from './pull-chart.ts';
import { loadChartSource, sourceChart } from './source-chart.ts';
import { pullVerified, type Verifiers } from './verify-chart.ts';

/** Long enough for one pull to serve a fleet, short enough for a retry to see a tag that was pushed again. */
const PULL_LIFETIME = 60_000;
/** A release that keeps failing is retried every five minutes, and a pull for each would use up Docker Hub's quota. */
const EXACT_TAG_LIFETIME = 3600_000;

const CONFIG = 'registryCredentialsConfig';
const FIXES: Partial<Record<ChartErrorCode, string>> = {
  'server-is-http': `Set ${CONFIG}.plainHTTP: true for a registry, or start repositoryURL with http://.`,
  'server-is-https': `Remove ${CONFIG}.plainHTTP for a registry, or start repositoryURL with https://.`,
  'untrusted-certificate': `Name a Secret that holds the server's CA in ${CONFIG}.ca.`,
  'invalid-certificate': "Renew the server's certificate, or use the host name that it is for.",
  'bad-tls-settings': `Put a PEM certificate in the Secret that ${CONFIG}.ca names.`,
  unauthorized: `Name a Secret with a valid login in ${CONFIG}.credentials.`,
  'bad-credentials': `Correct the Secret that ${CONFIG}.credentials names.`,
  'chart-not-found': 'Correct chartName, or publish the chart.',
  'bad-chart-name': 'Correct chartName.',
  'version-not-found': 'Correct chartVersion, or publish that version.',
  'bad-range': 'Correct chartVersion.',
};

/** The chart of a request, with all that the hub's objects say about it, so that a change in those is a new request. */
export async function withHubInputs(
  hub: HubReader,
  entry: ChartEntry,
  chart: OrderedChart,
  scope: SecretScope,
): Promise<OrderedChart> {
  const place = chartInSourceOf(chart);
  if (place) return { ...chart, sourceDigest: (await loadChartSource(hub, place, scope.confinement)).artifact.digest };
  const trust = await trustOf(hub, entry, scope);
  return trust ? { ...chart, trustDigest: trust.digest } : chart;
}

/**
 * The chart of an entry that pins none, straight from the repository or the Flux source that it names. It gives no
 * archive that has not passed the entry's verification.
 */
export async function repositoryChart(
  hub: HubReader,
  entry: ChartEntry,
  chart: OrderedChart,
  scope: SecretScope,
  verifiers: Verifiers = {},
): Promise<ChartOrigin> {
  const place = chartInSourceOf(chart);
  if (place) return sourceChart(hub, place, chart, scope.confinement);
  const access = await accessOfEntry(hub, { ...entry, repositoryURL: chart.repositoryURL }, scope);
  const trust = await trustOf(hub, entry, scope);
  if (chart.trustDigest !== undefined && chart.trustDigest !== trust?.digest) {
    throw progressing('waiting for its new keys to be taken up');
  }
  const grant = hashOf([scope.confinement, access, chart, trust?.digest]);
  return {
    grant,
    lifetime:
      chart.repositoryURL.startsWith('oci:') && isFullVersion(chart.version) ? EXACT_TAG_LIFETIME : PULL_LIFETIME,
    fingerprint: grant,
    async fetch(signal) {
      try {
        return await pullVerified(await findChart(access, chart, signal), trust ?? {}, verifiers, signal);
      } catch (error) {
        if (error instanceof Failure) throw error;
        const fix = (error instanceof ChartError && FIXES[error.code]) || 'Check repositoryURL and the server.';
        throw retry('ChartUnavailable', `cannot pull ${chart.name} ${chart.version}: ${messageOf(error)}. ${fix}`);
      }
    },
  };
}

/** How to reach the repository that an entry names, with only those Secrets that its profile may use. */
export async function accessOfEntry(hub: HubReader, entry: ChartEntry, scope: SecretScope): Promise<RepositoryOptions> {
  const { registryCredentialsConfig: config = {}, options } = entry;
  const login = await loadSecret(hub, `${CONFIG}.credentials`, config.credentials, scope);
  const authority = await loadSecret(hub, `${CONFIG}.ca`, config.ca, scope);
  return {
    url: entry.repositoryURL,
    owner: scope.confinement,
    plainHttp: config.plainHTTP,
    insecureSkipVerify: config.insecureSkipTLSVerify,
    passCredentials: options?.passCredentialsAll,
    credentials: login && credentialsIn(login, config.key),
    ca: authority?.bytesIn('ca.crt').toString(),
  };
}

function credentialsIn(secret: LoadedSecret, key: string | undefined): Credentials {
  const { username, password, '.dockerconfigjson': standard, 'config.json': plain } = secret.data;
  if (key) return { dockerConfig: secret.bytesIn(key).toString() };
  if (username !== undefined && password !== undefined) return { username, password };
  const dockerConfig = standard ?? plain;
  if (dockerConfig) return { dockerConfig };
  throw wait('InvalidSecret', `${secret.title} holds no login. Add username and password, or .dockerconfigjson.`);
}
