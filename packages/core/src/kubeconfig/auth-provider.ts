// Imported one by one, since the library's index takes longer to import than everything else in this package.
import type { Authenticator } from '@kubernetes/client-node/dist/auth.js';
import { AzureAuth } from '@kubernetes/client-node/dist/azure_auth.js';
import { FileAuth } from '@kubernetes/client-node/dist/file_auth.js';
import { GoogleCloudPlatformAuth } from '@kubernetes/client-node/dist/gcp_auth.js';
import { OpenIDConnectAuth } from '@kubernetes/client-node/dist/oidc_auth.js';
import { KubeconfigError } from './connection.ts';
import { asName, type KubeconfigSection } from './document.ts';

/** The `auth-provider` entries that came before login plugins. A refreshed token is kept in `provider`. */
export async function providerHeadersOf(provider: KubeconfigSection): Promise<Record<string, string>> {
  const user = { name: 'target', authProvider: provider };
  const title = `the auth-provider "${asName(provider.name)}"`;
  const known: Authenticator[] = [
    new OpenIDConnectAuth(),
    new AzureAuth(),
    new GoogleCloudPlatformAuth(),
    new FileAuth(),
  ];
  const authenticator = known.find((one) => one.isAuthProvider(user));
  if (!authenticator) throw new KubeconfigError(`${title} is unknown. Use a login plugin, under user.exec`);
  const headers: Record<string, string> = {};
  // The library's errors may quote what a program printed.
  await authenticator.applyAuthentication(user, { headers }).catch(() => undefined);
  if (headers.Authorization) return { authorization: headers.Authorization.trim() };
  throw new KubeconfigError(`${title} has no valid token. Log in again, or run any kubectl command to refresh it`);
}
