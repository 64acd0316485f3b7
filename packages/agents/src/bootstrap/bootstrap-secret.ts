import { type Secret, secretData, stall, titleOf } from '@beachhead/core';
import { type ClusterIdentity, formatIdentity, parseIdentity } from '../identity.ts';

/** The Secret that the join manifest creates in the agent's namespace. */
export const BOOTSTRAP_SECRET = 'beachhead-agent-bootstrap';

/** The Secret, in the agent's namespace, in which the agent keeps its hub kubeconfig. */
export const HUB_SECRET = 'beachhead-agent-hub';

/** Where a cluster finds the hub's API server, and how it verifies it. */
export interface HubAddress {
  server: string;
  /** PEM. Without it, the public roots are trusted. */
  ca?: string;
  /** The name to look for in the server's certificate, if it is not the host of `server`. */
  serverName?: string;
}

/** All that an agent needs to ask for its first certificate. */
export interface Bootstrap {
  hub: HubAddress;
  cluster: ClusterIdentity;
  token: string;
  /** When the token runs out. */
  expires?: string;
}

export function bootstrapSecret({ hub, cluster, token, expires }: Bootstrap, namespace: string): Secret {
  // Every key is always written, so that no value of an earlier manifest survives, however this one is applied.
  const values = {
    server: hub.server,
    'ca.crt': hub.ca ?? '',
    'server-name': hub.serverName ?? '',
    cluster: formatIdentity(cluster),
    token,
    expires: expires ?? '',
  };
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: BOOTSTRAP_SECRET, namespace },
    data: Object.fromEntries(Object.entries(values).map(([key, text]) => [key, Buffer.from(text).toString('base64')])),
  };
}

/** Stalls on a malformed Secret. The message quotes none of it. */
export function readBootstrap(secret: Secret): Bootstrap {
  const data = secretData(secret);
  const text = (key: string): string | undefined => data[key]?.trim() || undefined;
  const refuse = (key: string, wanted: string): never => {
    const fix = 'Run "beachhead cluster join" on the hub again, and apply what it prints.';
    throw stall('BootstrapInvalid', `${titleOf(secret)}: the key "${key}" must hold ${wanted}. ${fix}`);
  };
  const server = text('server') ?? '';
  if (!isHubUrl(server)) refuse('server', 'a URL such as https://hub:6443');
  const ca = text('ca.crt') && data['ca.crt'];
  if (ca && !ca.includes('-----BEGIN CERTIFICATE-----')) refuse('ca.crt', 'certificates as PEM');
  const token = text('token') ?? '';
  if (!/^[\x21-\x7e]+$/.test(token)) refuse('token', 'a token');
  const cluster = parseIdentity(text('cluster')) ?? refuse('cluster', 'NAMESPACE/NAME/UID');
  return { hub: { server, ca, serverName: text('server-name') }, cluster, token, expires: text('expires') };
}

/** Credentials are sent to this address, so it must be HTTPS, with no login, query or fragment. */
export function isHubUrl(text: string): boolean {
  if (!text.startsWith('https://') || !URL.canParse(text)) return false;
  const { username, password, search, hash } = new URL(text);
  return !username && !password && !search && !hash;
}
