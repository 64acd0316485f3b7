import { closestDockerKey, isDockerHub, loginFor, type Credentials, type RepositoryOptions } from '@beachhead/charts';
import { codeOf, isRecord } from '@beachhead/core';
import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { parse } from 'yaml';

export type RepositoryLogin = Pick<RepositoryOptions, 'credentials' | 'ca' | 'clientCertificate' | 'passCredentials'>;

/** Long, because a credential helper may ask the user to unlock a keychain. */
const TIMEOUT = 120_000;

/** The logins stored by `helm repo add`, `helm registry login` and `docker login`. An unusable login is a warning. */
export class UserLogins {
  readonly #warn: (message: string) => void;
  readonly #env: NodeJS.ProcessEnv;
  /** Cached by credential helper and server, since each call may make the user unlock a keychain. */
  readonly #answers = new Map<string, Promise<Credentials | undefined>>();
  readonly #files = new Map<string, Promise<Record<string, unknown>>>();

  constructor(warn: (message: string) => void, env: NodeJS.ProcessEnv = process.env) {
    this.#warn = warn;
    this.#env = env;
  }

  /** For a registry, the address ends in the chart's name, since a login may be for that chart alone. */
  async accessTo(address: string): Promise<RepositoryLogin> {
    if (!URL.canParse(address)) return {};
    const url = new URL(address);
    if (url.protocol !== 'oci:') return this.#repositoryEntry(url);
    const { HELM_REGISTRY_CONFIG, DOCKER_CONFIG, HOME = homedir() } = this.#env;
    const credentials =
      (await this.#registryLogin(HELM_REGISTRY_CONFIG || this.#helmPath('registry/config.json'), url)) ??
      (await this.#registryLogin(join(DOCKER_CONFIG || join(HOME, '.docker'), 'config.json'), url));
    return { credentials };
  }

  /** One Docker config with the login of each of these charts below a registry's path, if any has one. */
  async credentialsBelow(address: string, names: readonly string[]): Promise<Credentials | undefined> {
    if (!URL.canParse(address)) return undefined;
    const { host, pathname } = new URL(address);
    const auths: Record<string, object> = {};
    for (const name of names) {
      const path = `${host}${pathname.replace(/\/+$/, '')}/${name}`;
      const { credentials: login } = await this.accessTo(`oci://${path}`);
      if (!login || 'dockerConfig' in login) continue;
      const { username, password, identityToken: identitytoken, registryToken: registrytoken } = login;
      auths[`https://${path.replace('/', '/v2/')}`] = { username, password, identitytoken, registrytoken };
    }
    return Object.keys(auths).length > 0 ? { dockerConfig: JSON.stringify({ auths }) } : undefined;
  }

  #helmPath(file: string): string {
    const { HELM_CONFIG_HOME, XDG_CONFIG_HOME, APPDATA = '', HOME = homedir() } = this.#env;
    const usual = { darwin: join(HOME, 'Library/Preferences'), win32: APPDATA }[process.platform as string];
    return join(HELM_CONFIG_HOME || join(XDG_CONFIG_HOME || usual || join(HOME, '.config'), 'helm'), file);
  }

  async #repositoryEntry(url: URL): Promise<RepositoryLogin> {
    const path = this.#env.HELM_REPOSITORY_CONFIG || this.#helmPath('repositories.yaml');
    const { repositories } = await this.#settingsIn(path);
    const placeOf = ({ origin, pathname }: URL): string => origin + pathname.replace(/\/+$/, '');
    const entry = (Array.isArray(repositories) ? repositories : [])
      .filter(isRecord)
      .find(
        (one) => typeof one.url === 'string' && URL.canParse(one.url) && placeOf(new URL(one.url)) === placeOf(url),
      );
    const text = (key: string): string => (typeof entry?.[key] === 'string' ? entry[key] : '');
    const [ca, cert, key] = await Promise.all(
      ['caFile', 'certFile', 'keyFile'].map(async (field) => (text(field) ? this.#read(text(field), true) : undefined)),
    );
    return {
      credentials:
        text('username') || text('password') ? { username: text('username'), password: text('password') } : undefined,
      passCredentials: entry?.pass_credentials_all === true,
      ca,
      clientCertificate: cert && key ? { cert, key } : undefined,
    };
  }

  async #registryLogin(path: string, url: URL): Promise<Credentials | undefined> {
    const { credHelpers, credsStore, auths } = await this.#settingsIn(path);
    const server = isDockerHub(url.host) ? 'https://index.docker.io/v1/' : url.host;
    const helper = (isRecord(credHelpers) && credHelpers[server]) || credsStore;
    const ask = (about: string): Promise<Credentials | undefined> | undefined =>
      typeof helper === 'string' && helper ? this.#ask(helper, about) : undefined;
    const written = writtenLogin(url, auths);
    const key = closestDockerKey(url, isRecord(auths) ? Object.keys(auths) : []);
    const forPath = key !== undefined && !closestDockerKey(new URL(`oci://${url.host}`), [key]);
    return (forPath ? (written ?? (await ask(key))) : undefined) ?? (await ask(server)) ?? written;
  }

  #ask(helper: string, server: string): Promise<Credentials | undefined> {
    const answer = this.#answers.get(`${helper} ${server}`) ?? askHelper(helper, server, this.#env, this.#warn);
    this.#answers.set(`${helper} ${server}`, answer);
    return answer;
  }

  #settingsIn(path: string): Promise<Record<string, unknown>> {
    const settings = this.#files.get(path) ?? this.#parse(path);
    this.#files.set(path, settings);
    return settings;
  }

  async #parse(path: string): Promise<Record<string, unknown>> {
    const text = (await this.#read(path)) ?? '';
    try {
      const settings: unknown = path.endsWith('.json') && text ? JSON.parse(text) : parse(text, { logLevel: 'error' });
      return isRecord(settings) ? settings : {};
    } catch {
      // The parser's message would quote a password.
      this.#warn(`${path} cannot be parsed, so its logins are not used.`);
      return {};
    }
  }

  #read(path: string, needed = false): Promise<string | undefined> {
    return readFile(path, 'utf8').catch((error: unknown) => {
      if (needed || codeOf(error) !== 'ENOENT')
        this.#warn(`${path} cannot be read (${codeOf(error)}), so it is not used.`);
      return undefined;
    });
  }
}

function writtenLogin(url: URL, auths: unknown): Credentials | undefined {
  try {
    return loginFor(url, { dockerConfig: JSON.stringify({ auths }) });
  } catch {
    // The file has no login for this host, or leaves it to a helper.
    return undefined;
  }
}

/** Docker's protocol: the server goes to `docker-credential-NAME get` on standard input, and JSON comes back. */
export async function askHelper(
  name: string,
  server: string,
  env: NodeJS.ProcessEnv,
  warn: (message: string) => void,
): Promise<Credentials | undefined> {
  const program = `docker-credential-${name}`;
  const fail = (cause: string): undefined => void warn(`${program} ${cause}, so it gave no login for ${server}.`);
  if (!/^[\w.-]+$/.test(name)) return fail('is not the name of a program');
  try {
    const running = promisify(execFile)(program, ['get'], { env, timeout: TIMEOUT });
    running.child.stdin?.on('error', () => undefined).end(server);
    const { Username: username, Secret: password } = JSON.parse((await running).stdout) as Record<string, unknown>;
    if (typeof username !== 'string' || typeof password !== 'string' || !password) return undefined;
    return username === '<token>' ? { username: '', password: '', identityToken: password } : { username, password };
  } catch (error) {
    // The output is never quoted, as it may be the secret. The protocol signals a missing login only by these words.
    if (/credentials not found/i.test((error as { stdout?: string }).stdout ?? '')) return undefined;
    return fail(codeOf(error) === 'ENOENT' ? 'is not in PATH' : 'failed');
  }
}

export async function readCaFile(path: string | undefined): Promise<string | undefined> {
  if (path === undefined) return undefined;
  const text = await readFile(path, 'utf8').catch((error: unknown) => {
    throw new Error(`cannot read ${path} (${codeOf(error)}). Correct --ca-file.`, { cause: error });
  });
  if (text.includes('-----BEGIN CERTIFICATE-----')) return text;
  throw new Error(`${path} holds no PEM certificate. Correct --ca-file.`);
}
