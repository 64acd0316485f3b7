import { ChartError } from '../chart-error.ts';
import { nextHop, refusal, shown, type Reply } from '../transport/address.ts';
import { basicAuthorization, isToken, type Login } from '../transport/credentials.ts';
import type { Request, Transport } from '../transport/transport.ts';
import { largestDocument, parseDocument } from './manifest.ts';

interface User {
  login: Login | undefined;
  /** There is no login because the Docker config has entries for other paths only. */
  unlisted: boolean;
  /** The actions that a token must allow. Defaults to `pull`. */
  actions?: string;
}

export interface Challenge {
  /** In lower case, such as `basic` or `bearer`. */
  readonly scheme: string;
  readonly parameters: Map<string, string>;
}

/** Requests to one registry as one user, logging in whenever the registry asks. */
export class RegistrySession {
  readonly #transport: Transport;
  readonly #origin: string;
  readonly #login: Login | undefined;
  readonly #unlisted: boolean;
  readonly #actions: string;
  /** The Authorization header that last worked, by repository path, which is the scope of a token. */
  readonly #granted = new Map<string, string>();
  /** A password that worked for one path is sent for the others too, which saves each of them a challenge. */
  #basic: string | undefined;

  constructor(transport: Transport, origin: string, { login, unlisted, actions = 'pull' }: User) {
    this.#unlisted = unlisted;
    this.#actions = actions;
    this.#transport = transport;
    this.#origin = origin;
    this.#login = login;
  }

  /** Throws if access is refused, and returns any other reply as it is. */
  async get(path: string, url: URL, request: Request): Promise<Reply> {
    const attempt = (header: string | undefined): Promise<Reply> =>
      this.#transport.get(url, { ...request, authorization: onlyAt(this.#origin, header) });

    const remembered = this.#granted.get(path) ?? this.#basic;
    let reply = await attempt(remembered);
    if (remembered && isRefused(reply)) {
      this.#granted.delete(path);
      this.#basic = undefined;
      // Some registries answer an expired token with a 403, which has no challenge.
      if (reply.status === 403) reply = await attempt(undefined);
    }
    // The host behind a redirect must not be able to ask for the password.
    if (reply.status === 401 && reply.url.origin === this.#origin) {
      const header = await this.#answer(reply, path, request.signal);
      if (header) reply = await attempt(header);
      if (header && !isRefused(reply)) this.#remember(path, header);
    }
    if (isRefused(reply)) throw this.#denial(reply, path);
    return reply;
  }

  #remember(path: string, header: string): void {
    if (header.startsWith('Basic ')) this.#basic = header;
    else this.#granted.set(path, header);
  }

  async #answer(reply: Reply, path: string, signal: AbortSignal): Promise<string | undefined> {
    if (this.#login?.registryToken) return `Bearer ${this.#login.registryToken}`;
    const bearer = parseChallenges(reply.headers['www-authenticate'] ?? '').find(({ scheme }) => scheme === 'bearer');
    if (bearer) return `Bearer ${await this.#token(bearer, reply.url, path, signal)}`;
    return this.#login && basicAuthorization(this.#login);
  }

  async #token({ parameters }: Challenge, from: URL, path: string, signal: AbortSignal): Promise<string> {
    const [realm, service] = [parameters.get('realm'), parameters.get('service')];
    if (!realm) throw new ChartError('bad-response', `${from.host} wants a token, but does not say where to get one`);
    const url = nextHop(realm, from);
    const own = `repository:${path}:${this.#actions}`;
    const asked = (parameters.get('scope') ?? own).split(' ');
    // Some registries refuse a token for reading a repository that does not exist yet, but give one for writing it.
    const scopes = this.#actions === 'pull' ? asked : [...new Set([...asked, own])];
    const reply = await this.#askForToken(url, service, scopes, signal);
    // OAuth refuses a refresh token with a 400.
    if (reply.status === 400 && this.#login?.identityToken) throw this.#denial(reply, path);
    if (isRefused(reply)) throw this.#denial(reply, path);
    if (reply.status !== 200) throw refusal(reply, 'bad-response');
    const document = parseDocument(await reply.bytes(largestDocument), url);
    const token = document.token || document.access_token;
    if (isToken(token)) return token;
    throw new ChartError('bad-response', `${shown(url)} answered without a token`);
  }

  #askForToken(url: URL, service: string | undefined, scopes: string[], signal: AbortSignal): Promise<Reply> {
    const login = this.#login;
    if (login?.identityToken) {
      const grant = { grant_type: 'refresh_token', refresh_token: login.identityToken, client_id: 'beachhead' };
      const form = new URLSearchParams({ ...grant, service: service ?? '', scope: scopes.join(' ') });
      return this.#transport.get(url, { signal, compressed: true, form });
    }
    if (service) url.searchParams.set('service', service);
    for (const scope of scopes) url.searchParams.append('scope', scope);
    const authorization = onlyAt(url.origin, login && basicAuthorization(login));
    return this.#transport.get(url, { signal, compressed: true, authorization });
  }

  #denial({ url, status }: Reply, path: string): ChartError {
    if (this.#unlisted) {
      const cause = `wants credentials for "${path}" (HTTP ${status}), but the Docker config has entries only for other paths`;
      return new ChartError('bad-credentials', `${url.host} ${cause}`);
    }
    const otherwise = this.#actions === 'pull' ? ', or has no such chart' : '';
    const cause = this.#login ? `refused the credentials for "${path}"` : `wants credentials for "${path}"${otherwise}`;
    return new ChartError('unauthorized', `${url.host} ${cause} (HTTP ${status})`);
  }
}

function isRefused({ status }: Reply): boolean {
  return status === 401 || status === 403;
}

function onlyAt(origin: string, header: string | undefined): (url: URL) => string | undefined {
  return (url) => (url.origin === origin ? header : undefined);
}

/** Reads a WWW-Authenticate header, which may offer several schemes. */
export function parseChallenges(header: string): Challenge[] {
  const challenges: Challenge[] = [];
  for (const [, word = '', quoted, bare] of header.matchAll(/([\w-]+)(?:\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?/g)) {
    const value = quoted?.replace(/\\(.)/g, '$1') ?? bare;
    if (value === undefined) challenges.push({ scheme: word.toLowerCase(), parameters: new Map() });
    else challenges.at(-1)?.parameters.set(word.toLowerCase(), value);
  }
  return challenges;
}
