import type { KeyPair } from '@beachhead/certificates';
import { type Connection, KubeClient, type Metrics, retry, Secret, secretData } from '@beachhead/core';
import { usualRoots } from '@beachhead/network';
import type { HubRoute } from './credentials/credentials.ts';

export type HubLogin = KeyPair | { token: string };

/** Makes a client for the hub. Its caller closes it. */
export type Dial = (route: HubRoute, login?: HubLogin) => KubeClient;

interface DialerOptions {
  /** For the agent's own cluster. */
  client: KubeClient;
  namespace: string;
  flags: { hubProxy?: string; hubProxySecret?: string };
  metrics: Metrics;
  leading(this: void): boolean;
}

export function dialer(options: DialerOptions): Dial {
  const { client, metrics, leading } = options;
  return ({ server, ca, serverName, publicRoots }, login) => {
    const connection: Connection = {
      server,
      endpoint: async () => ({
        server,
        serverName,
        ca: ca && publicRoots ? [ca, ...usualRoots()].join('\n') : ca,
        proxyUrl: await proxyUrlOf(options),
        ...(login && 'cert' in login && { cert: login.cert, key: login.key }),
        headers: { ...(login && 'token' in login && { authorization: `Bearer ${login.token}` }) },
      }),
    };
    const { host } = new URL(server);
    return new KubeClient(connection, {
      fieldManager: client.fieldManager,
      onReply: (method, status) => metrics.countRequest(host, method, status),
      beforeWrite() {
        if (!leading()) throw new Error('this replica does not hold the Lease');
      },
    });
  };
}

async function proxyUrlOf({ client, namespace, flags }: DialerOptions): Promise<string | undefined> {
  const { hubProxy, hubProxySecret: name } = flags;
  if (!hubProxy || !name) return hubProxy;
  const secret = await client.get(Secret, { namespace, name });
  const { username, password = '' } = secret ? secretData(secret) : {};
  if (!username) {
    throw retry('ProxyLoginMissing', `Secret ${namespace}/${name} must hold the proxy's "username" and "password".`);
  }
  const login = { username: encodeURIComponent(username), password: encodeURIComponent(password) };
  return Object.assign(new URL(hubProxy), login).href;
}
