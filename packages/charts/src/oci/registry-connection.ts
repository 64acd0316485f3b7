import { parseUrl, refusal, type Reply } from '../transport/address.ts';
import { isDockerHub, loginsAt } from '../transport/credentials.ts';
import { transportFor, type RepositoryOptions } from '../transport/repository-options.ts';
import type { Request } from '../transport/transport.ts';
import { checkChartName } from './chart-name.ts';
import { manifestTypes, readOciManifest, type PulledManifest } from './manifest.ts';
import { RegistrySession } from './registry-session.ts';

/** One path of a registry, below which each chart is a repository. */
export interface RegistryConnection {
  base: URL;
  /** A GET, unless the request says otherwise, with the login for the chart `name`. Throws if access is refused. */
  send: (name: string, url: URL, request: Request) => Promise<Reply>;
  pathOf: (name: string) => string;
  endpoint: (name: string, rest: string) => URL;
  /** Undefined if there is no such tag or digest. */
  manifestOf: (name: string, reference: string, signal: AbortSignal) => Promise<PulledManifest | undefined>;
}

export function connectToRegistry(options: RepositoryOptions, actions?: 'pull,push'): RegistryConnection {
  const base = parseUrl(options.url, ['oci:']);
  const host = isDockerHub(base.host) ? 'registry-1.docker.io' : base.host;
  const { origin } = parseUrl(`${options.plainHttp ? 'http' : 'https'}://${host}`, ['https:', 'http:']);
  const [transport, loginAt] = [transportFor(options), loginsAt(base, options.credentials)];
  // One session for each login, so that one login's tokens are never sent for another login's paths.
  const sessions = new Map<string | undefined, RegistrySession>();

  const pathOf = (name: string): string => {
    checkChartName(name);
    return [...base.pathname.split('/').filter(Boolean), name].join('/');
  };
  const endpoint = (name: string, rest: string): URL => new URL(`${origin}/v2/${pathOf(name)}/${rest}`);

  function send(name: string, url: URL, request: Request): Promise<Reply> {
    const login = loginAt(pathOf(name));
    const key = login && JSON.stringify(login);
    const unlisted = !login && options.credentials !== undefined;
    const session = sessions.get(key) ?? new RegistrySession(transport, origin, { login, unlisted, actions });
    sessions.set(key, session);
    return session.get(pathOf(name), url, request);
  }

  async function manifestOf(name: string, reference: string, signal: AbortSignal): Promise<PulledManifest | undefined> {
    const request = { signal, accept: manifestTypes, compressed: true };
    const reply = await send(name, endpoint(name, `manifests/${reference}`), request);
    if (reply.status === 404) return undefined;
    if (reply.status !== 200) throw refusal(reply, 'version-not-found');
    return readOciManifest(reply, reference);
  }
  return { base, send, pathOf, endpoint, manifestOf };
}
