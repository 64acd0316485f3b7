import { isApiError, type KubeClient, pause } from '@beachhead/core';
import { BOOTSTRAP_ACCOUNT, type ClusterIdentity, hubNamespaceOf } from '../identity.ts';
import type { Bootstrap, HubAddress } from './bootstrap-secret.ts';

/** In milliseconds. An API server issues no token for less. */
export const SHORTEST_TOKEN_TTL = 600_000;

export interface MintOptions {
  cluster: ClusterIdentity;
  hub: HubAddress;
  /** Milliseconds for which the token is valid, by default an hour. The hub may grant less. */
  ttl?: number;
  signal?: AbortSignal;
}

/** Asks the hub for a token of the cluster's bootstrap account, which exists once the cluster's Lease does. */
export async function mintBootstrap(client: KubeClient, options: MintOptions): Promise<Bootstrap> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await requestToken(client, options);
    } catch (error) {
      // agent-manager revokes a used token by re-creating the account, so a 404 may be brief.
      if (!isApiError(error, 404) || attempt === 5) throw error;
      await pause(200 * attempt, options.signal);
    }
  }
}

async function requestToken(client: KubeClient, options: MintOptions): Promise<Bootstrap> {
  const { cluster, hub, ttl = 3_600_000, signal } = options;
  const { status } = await client.request<{ status: { token: string; expirationTimestamp: string } }>({
    method: 'POST',
    path: `/api/v1/namespaces/${hubNamespaceOf(cluster)}/serviceaccounts/${BOOTSTRAP_ACCOUNT}/token`,
    body: {
      apiVersion: 'authentication.k8s.io/v1',
      kind: 'TokenRequest',
      spec: { expirationSeconds: Math.ceil(ttl / 1000) },
    },
    signal,
  });
  return { hub, cluster, token: status.token, expires: status.expirationTimestamp };
}
