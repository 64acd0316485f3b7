import { DefaultAzureCredential } from '@azure/identity';
import type { Grant } from './grant-cache.ts';

/** This audience is good for registries alone, where Resource Manager's would open the whole subscription. */
const SCOPE = 'https://containerregistry.azure.net/.default';

/** The user name that tells a registry that the password is one of its refresh tokens. */
const TOKEN_USER = '00000000-0000-0000-0000-000000000000';

/** A refresh token lasts three hours. */
const LIFETIME = 3 * 3600_000;

export async function logIn(registry: URL, signal: AbortSignal): Promise<Grant> {
  const identity = await new DefaultAzureCredential().getToken(SCOPE, { abortSignal: signal });
  const reply = await fetch(new URL('/oauth2/exchange', registry), {
    method: 'POST',
    body: new URLSearchParams({ grant_type: 'access_token', service: registry.host, access_token: identity.token }),
    // A redirect would take the body, and so the identity, along.
    redirect: 'manual',
    signal,
  });
  const document = (await reply.json().catch(() => undefined)) as { refresh_token?: unknown } | undefined;
  const password = document?.refresh_token;
  if (!reply.ok || typeof password !== 'string') {
    throw new Error(`${registry.host} gave no token in exchange for the identity (HTTP ${reply.status})`);
  }
  return { username: TOKEN_USER, password, expires: Math.min(identity.expiresOnTimestamp, Date.now() + LIFETIME) };
}
