import { readFile } from 'node:fs/promises';
import { codeOf } from '../api/failure.ts';
import { KubeconfigError, type Connection, type Endpoint } from './connection.ts';
import { asName, asText, asTexts, sectionOf, type Context, type KubeconfigSection } from './document.ts';
import { LoginPlugin } from './login-plugin.ts';

type Credentials = Pick<Endpoint, 'cert' | 'key' | 'headers'>;

/** Reaches the server that kubectl would, as the same user. Files are read anew each time, as tokens are replaced. */
export function connectionOf({ cluster, user, namespace }: Context): Connection {
  const server = String(cluster.server);
  const plugin = user.exec ? new LoginPlugin(sectionOf(user.exec), cluster) : undefined;
  return {
    server,
    namespace,
    forget: () => plugin?.forget(),
    async endpoint() {
      const route = {
        server,
        ca: await pemIn(cluster, 'certificate-authority'),
        insecure: cluster['insecure-skip-tls-verify'] === true,
        serverName: asText(cluster['tls-server-name']),
        proxyUrl: asText(cluster['proxy-url']),
      };
      // No credentials travel in the clear.
      const credentials = server.startsWith('https:') ? await credentialsOf(user, route, plugin) : { headers: {} };
      return { ...route, ...credentials, repeatedHeaders: impersonationOf(user) };
    },
  };
}

/** A login plugin runs only for a user who has no other credentials. */
async function credentialsOf(
  user: KubeconfigSection,
  route: Omit<Endpoint, 'headers'>,
  plugin?: LoginPlugin,
): Promise<Credentials> {
  const [cert, key] = await Promise.all([pemIn(user, 'client-certificate'), pemIn(user, 'client-key')]);
  const token = await tokenOf(user);
  if (token) return { cert, key, headers: { authorization: `Bearer ${token}` } };
  if (user.username) {
    const login = Buffer.from(`${asName(user.username)}:${asName(user.password)}`).toString('base64');
    return { cert, key, headers: { authorization: `Basic ${login}` } };
  }
  if (user['auth-provider']) {
    const { providerHeadersOf } = await import('./auth-provider.ts');
    return { cert, key, headers: await providerHeadersOf(sectionOf(user['auth-provider'])) };
  }
  if (cert || !plugin) return { cert, key, headers: {} };
  const { token: granted, ...pair } = await plugin.login(route);
  return { ...pair, headers: granted ? { authorization: `Bearer ${granted}` } : {} };
}

/** The file comes first, and an inline token stands in while it cannot be read. */
async function tokenOf(user: KubeconfigSection): Promise<string | undefined> {
  const inline = asText(user.token);
  const stored = await fileIn(user, 'tokenFile').catch((error: unknown) => {
    if (!inline) throw error;
  });
  return stored?.trim() || inline?.trim();
}

function impersonationOf(user: KubeconfigSection): Record<string, string[]> {
  const extras = Object.entries(sectionOf(user['as-user-extra']));
  const headers: [string, string[]][] = [
    ['user', user.as ? [asName(user.as)] : []],
    ['uid', user['as-uid'] ? [asName(user['as-uid'])] : []],
    ['group', asTexts(user['as-groups'])],
    ...extras.map(([key, values]): [string, string[]] => [`extra-${escaped(key)}`, asTexts(values)]),
  ];
  // Node sends each character of a header as one byte, and the server reads UTF-8.
  const bytesOf = (text: string): string => Buffer.from(text).toString('latin1');
  return Object.fromEntries(
    headers.filter(([, values]) => values.length).map(([name, values]) => [`impersonate-${name}`, values.map(bytesOf)]),
  );
}

function escaped(key: string): string {
  return encodeURIComponent(key).replaceAll('(', '%28').replaceAll(')', '%29');
}

/** From `FIELD-data`, else from the file that `FIELD` names. */
async function pemIn(section: KubeconfigSection, field: string): Promise<string | undefined> {
  const data = asText(section[`${field}-data`]);
  return asText(data ? Buffer.from(data, 'base64').toString() : await fileIn(section, field));
}

async function fileIn(section: KubeconfigSection, field: string): Promise<string | undefined> {
  const file = asText(section[field]);
  if (!file) return undefined;
  return readFile(file, 'utf8').catch((error: unknown) => {
    throw new KubeconfigError(`cannot read ${file} (${codeOf(error)}). Check ${field} in the kubeconfig`);
  });
}
