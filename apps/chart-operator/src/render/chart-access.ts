import type { Credentials, PathAccess } from '@beachhead/charts';
import { chartLocationOf, keyOf, loginFaultOf, retry, Secret, secretData, stall } from '@beachhead/core';
import type { KubeClient, LocalChart } from '@beachhead/core';
import type { Viewer } from './render.ts';

export interface Reader {
  client: KubeClient;
  viewer: Viewer;
  signal: AbortSignal;
}

interface NamedSecret {
  /** How a message names it, with the field that refers to it. */
  title: string;
  data: Partial<Record<string, string>>;
}

const LOGIN_FAULTS = {
  secretRef: 'spec.chart has both secretRef and a username or password. Remove one of them.',
  password: 'spec.chart.password is set without spec.chart.username. Set both.',
};

/** How to reach a HelmChart's chart: its login and TLS settings, with the Secrets that it names read. */
export async function chartAccessOf(chart: LocalChart, reader: Reader): Promise<PathAccess> {
  const { username, password, secretRef, certSecretRef, plainHTTP, version } = chartLocationOf(chart);
  const { namespace } = chart.metadata;
  const fault = loginFaultOf(chart);
  if (fault) throw stall('InvalidChartSource', LOGIN_FAULTS[fault]);
  const login = secretRef && (await readSecret('secretRef', { namespace, name: secretRef.name }, reader));
  const tls = certSecretRef && (await readSecret('certSecretRef', { namespace, name: certSecretRef.name }, reader));
  return {
    owner: namespace,
    version,
    plainHttp: plainHTTP,
    credentials: login ? credentialsIn(login) : username ? { username, password: password ?? '' } : undefined,
    ...(tls && tlsIn(tls)),
  };
}

async function readSecret(
  field: string,
  name: { namespace?: string; name: string },
  { client, viewer, signal }: Reader,
): Promise<NamedSecret> {
  const title = `Secret ${keyOf(name)}, which spec.chart.${field} names,`;
  // The Secret's content is sent to a server that the requester chooses, which amounts to reading it.
  const access = { verb: 'get', group: '', resource: 'secrets', ...name };
  if ('may' in viewer && !(await viewer.may(access))) {
    const fix = 'Name a Secret that this user may get, or grant that right.';
    throw stall('SecretForbidden', `${title} may not be read by ${viewer.username ?? 'the requester'}. ${fix}`);
  }
  const secret = await client.get(Secret, name, { signal });
  if (!secret) throw retry('SecretNotFound', `${title} does not exist. Create it, or correct the name.`);
  return { title, data: secretData(secret) };
}

function credentialsIn({ title, data }: NamedSecret): Credentials {
  const { username, password, '.dockerconfigjson': dockerConfig = data['config.json'] } = data;
  if (username !== undefined && password !== undefined) return { username, password };
  if (dockerConfig) return { dockerConfig };
  throw retry('InvalidSecret', `${title} holds no login. Add username and password, or .dockerconfigjson.`);
}

function tlsIn({ title, data }: NamedSecret): Pick<PathAccess, 'ca' | 'clientCertificate'> {
  const { 'ca.crt': ca, 'tls.crt': cert, 'tls.key': key } = data;
  if (cert && key) return { ca, clientCertificate: { cert, key } };
  if (ca && !cert && !key) return { ca };
  throw retry('InvalidSecret', `${title} is incomplete. Give it ca.crt, or both tls.crt and tls.key.`);
}
