import { ChartError, isFullVersion, type ChartErrorCode, type Credentials } from '@beachhead/charts';
import { hashOf, keyOf, messageOf, retry, Secret, secretData, wait } from '@beachhead/core';
import type { ChartEntry, SecretReference } from '@beachhead/core';
import { chartInSourceOf, type OrderedChart } from '@beachhead/profiles';
import type { HubReader } from '../values/hub-reader.ts';
import type { ChartOrigin } from './chart-sources.ts';
import { pullChart } from './pull-chart.ts';
import { loadChartSource, sourceChart } from './source-chart.ts';

/** Where a profile's Secret references lead. */
export interface SecretScope {
  clusterNamespace: string;
  confinement: string | undefined;
}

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
export async function withHubInputs(hub: HubReader, chart: OrderedChart, scope: SecretScope): Promise<OrderedChart> {
  const place = chartInSourceOf(chart);
  if (!place) return chart;
  return { ...chart, sourceDigest: (await loadChartSource(hub, place, scope.confinement)).artifact.digest };
}

/** The chart of an entry that pins none, straight from the repository or the Flux source that it names. */
export async function repositoryChart(
  hub: HubReader,
  { registryCredentialsConfig: config = {}, options }: ChartEntry,
  chart: OrderedChart,
  scope: SecretScope,
): Promise<ChartOrigin> {
  const place = chartInSourceOf(chart);
  if (place) return sourceChart(hub, place, chart, scope.confinement);
  const login = await loadSecret(hub, 'credentials', config.credentials, scope);
  const authority = await loadSecret(hub, 'ca', config.ca, scope);
  const access = {
    url: chart.repositoryURL,
    owner: scope.confinement,
    plainHttp: config.plainHTTP,
    insecureSkipVerify: config.insecureSkipTLSVerify,
    passCredentials: options?.passCredentialsAll,
    credentials: login && credentialsIn(login, config.key),
    ca: authority && valueIn(authority, 'ca.crt'),
  };
  const grant = hashOf([scope.confinement, access, chart]);
  return {
    grant,
    lifetime:
      chart.repositoryURL.startsWith('oci:') && isFullVersion(chart.version) ? EXACT_TAG_LIFETIME : PULL_LIFETIME,
    fingerprint: grant,
    async fetch(signal) {
      try {
        return await pullChart(access, chart, signal);
      } catch (error) {
        const fix = (error instanceof ChartError && FIXES[error.code]) || 'Check repositoryURL and the server.';
        throw retry('ChartUnavailable', `cannot pull ${chart.name} ${chart.version}: ${messageOf(error)}. ${fix}`);
      }
    },
  };
}

interface LoadedSecret {
  title: string;
  data: Record<string, string>;
}

async function loadSecret(
  hub: HubReader,
  field: string,
  reference: SecretReference | undefined,
  { confinement, clusterNamespace }: SecretScope,
): Promise<LoadedSecret | undefined> {
  if (!reference?.name) return undefined;
  const name = { namespace: confinement ?? (reference.namespace || clusterNamespace), name: reference.name };
  const title = `Secret ${keyOf(name)}`;
  const secret = await hub.load(Secret, name);
  if (secret) return { title, data: secretData(secret) };
  const confined = reference.namespace && reference.namespace !== name.namespace;
  const why = confined ? ', and this profile reads no other namespace' : '';
  throw wait('SecretNotFound', `${title} does not exist${why}. Create it, or correct ${CONFIG}.${field}.`);
}

function credentialsIn(secret: LoadedSecret, key: string | undefined): Credentials {
  const { username, password, '.dockerconfigjson': standard, 'config.json': plain } = secret.data;
  if (key) return { dockerConfig: valueIn(secret, key) };
  if (username !== undefined && password !== undefined) return { username, password };
  const dockerConfig = standard ?? plain;
  if (dockerConfig) return { dockerConfig };
  throw wait('InvalidSecret', `${secret.title} holds no login. Add username and password, or .dockerconfigjson.`);
}

function valueIn({ title, data }: LoadedSecret, key: string): string {
  const value = Object.hasOwn(data, key) ? data[key] : undefined;
  if (!value) throw wait('InvalidSecret', `${title} has no key "${key}". Add it.`);
  return value;
}
