import { ChartError } from '../chart-error.ts';
import { isMap } from '../values/values.ts';

export interface Login {
  username: string;
  password: string;
  /** A refresh token that `docker login` kept in place of the password. */
  identityToken?: string;
  /** A bearer token that the registry takes as it is. */
  registryToken?: string;
}

/** A user name and password, or the text of a Docker config file, as in a `kubernetes.io/dockerconfigjson` Secret. */
export type Credentials = Login | { dockerConfig: string };

const dockerHub = new Set(['docker.io', 'index.docker.io', 'registry-1.docker.io']);

/** The login for a repository: from the credentials, else from the URL's user info. */
export function loginFor(url: URL, credentials: Credentials | undefined): Login | undefined {
  return loginsAt(url, credentials)(url.pathname);
}

/**
 * The login for each path of the URL's host. Only a Docker config tells paths apart. One that does not know the host
 * at all is a mistake; a path that it has no entry for may be public, and gets no login.
 */
export function loginsAt(url: URL, credentials: Credentials | undefined): (path: string) => Login | undefined {
  if (!credentials || !('dockerConfig' in credentials)) {
    const login = credentials ?? loginIn(url);
    return () => login;
  }
  const auths = authsIn(credentials.dockerConfig);
  const keys = Object.keys(auths).filter((key) => scopeOf(key, url).host === canonicalHost(url.host));
  if (keys.length === 0) throw new ChartError('bad-credentials', `the Docker config has no entry for ${url.host}`);
  return (path) => {
    const key = closestDockerKey(Object.assign(new URL(url), { pathname: path }), keys);
    return key === undefined ? undefined : loginInEntry(auths[key], url.host);
  };
}

/** Of a Docker config's keys, the one with the URL's host and the longest run of its leading path segments. */
export function closestDockerKey(url: URL, keys: readonly string[]): string | undefined {
  // A tag or digest is no part of a repository's path.
  const wanted = segmentsOf(url.protocol === 'oci:' ? url.pathname.replace(/[:@].*/, '') : url.pathname);
  return keys
    .map((key) => ({ key, ...scopeOf(key, url) }))
    .filter(({ host, path }) => host === canonicalHost(url.host) && path.every((part, at) => part === wanted[at]))
    .sort((a, b) => b.path.length - a.path.length)[0]?.key;
}

export function loginIn(url: URL): Login | undefined {
  if (!url.username && !url.password) return undefined;
  try {
    return { username: decodeURIComponent(url.username), password: decodeURIComponent(url.password) };
  } catch {
    throw new ChartError('bad-url', 'the user name or password in the URL has a "%" that is not written as "%25"');
  }
}

export function basicAuthorization({ username, password }: Login): string {
  return `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;
}

export function isDockerHub(host: string): boolean {
  return dockerHub.has(host);
}

/** Whether the value can stand in a header. */
export function isToken(value: unknown): value is string {
  return typeof value === 'string' && /^[!-~]+$/.test(value);
}

function loginInEntry(found: unknown, host: string): Login {
  const entry = isMap(found) ? found : {};
  const pair = typeof entry.auth === 'string' ? Buffer.from(entry.auth, 'base64').toString() : '';
  const [, username = entry.username, password = entry.password] = /^([^:]*):(.*)$/s.exec(pair) ?? [];
  const { identitytoken: identityToken, registrytoken: registryToken } = entry;
  if (isToken(registryToken)) return { username: '', password: '', registryToken };
  if (isToken(identityToken)) return { username: '', password: '', identityToken };
  if (typeof username === 'string' && typeof password === 'string') return { username, password };
  throw new ChartError('bad-credentials', `the Docker config's entry for ${host} has no user name and password`);
}

function authsIn(config: string): Record<string, unknown> {
  let parsed: unknown;
  try {
    parsed = JSON.parse(config);
  } catch {
    // The parser's message would quote the text.
    throw new ChartError('bad-credentials', 'the Docker config is not valid JSON');
  }
  return isMap(parsed) && isMap(parsed.auths) ? parsed.auths : {};
}

/** A key is `HOST[/PATH]`, or a URL of the registry's API, whose version is no part of the path. */
function scopeOf(key: string, target: URL): { host: string; path: string[] } {
  const address = key.replace(/^[a-z]+:\/\//i, '');
  const [host = '', ...path] = segmentsOf(address);
  const isApiUrl = path.length === 1 || (address !== key && target.protocol === 'oci:');
  return { host: canonicalHost(host), path: isApiUrl && /^v[12]$/.test(path[0] ?? '') ? path.slice(1) : path };
}

function canonicalHost(host: string): string {
  const name = host.toLowerCase().replace(/:443$/, '');
  return isDockerHub(name) ? 'docker.io' : name;
}

function segmentsOf(path: string): string[] {
  return path.split('/').filter(Boolean);
}
