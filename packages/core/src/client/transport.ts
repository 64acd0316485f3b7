import { environmentProxy, hostnameOf, parseProxy, trustIn } from '@beachhead/network';
import { type OutgoingHttpHeaders, validateHeaderName, validateHeaderValue } from 'node:http';
import { isIP } from 'node:net';
import { checkServerIdentity, type ConnectionOptions, createSecureContext } from 'node:tls';
import type { Connection, Endpoint } from '../kubeconfig/connection.ts';
import { Http1Pool } from './http1-pool.ts';
import { Http2Pool } from './http2-pool.ts';
import type { OpenReply, WireRequest } from './wire.ts';

const ENDPOINT_LIFETIME = 30_000;
/** What a connection, once open, cannot change. */
const ROUTE_FIELDS = ['server', 'ca', 'cert', 'key', 'insecure', 'serverName', 'proxyUrl'] as const;

interface Pools {
  http2: Http2Pool;
  http1: Http1Pool;
}

/** An endpoint, with all that its requests have in common. */
interface Target extends Pools {
  endpoint: Endpoint;
  /** The server's address, with no slash at its end. */
  base: string;
  headers: OutgoingHttpHeaders;
}

/** Sends requests to one API server: over one HTTP/2 connection, or else over kept-alive ones of HTTP/1.1. */
export class ApiTransport {
  readonly #connection: Connection;
  #renewal?: { target: Promise<Target>; settled?: Target; expires: number };
  #target?: Target;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  /** Resolves when the reply's headers are in. */
  async send({ method, path, headers, body, call }: WireRequest): Promise<OpenReply> {
    if (!this.#renewal || this.#renewal.expires < Date.now()) this.#renewal = this.#renew();
    const target = this.#renewal.settled ?? (await call.during(this.#renewal.target));
    const { pathname, search } = new URL(target.base + path);
    const request = { method, path: pathname + search, headers: { ...target.headers, ...headers }, body, call };
    return (await target.http2.send(request)) ?? target.http1.send(request);
  }

  forgetCredentials(): void {
    this.#renewal = undefined;
    this.#connection.forget?.();
  }

  /** Called when a call has timed out, perhaps on a connection that has gone silent. */
  doubt(): void {
    this.#target?.http2.doubt();
    this.#target?.http1.doubt();
  }

  close(): void {
    this.#target?.http2.close();
    this.#target?.http1.close();
  }

  #renew(): { target: Promise<Target>; expires: number } {
    const target = this.#connection.endpoint().then((endpoint) => (this.#target = this.#targetAt(endpoint)));
    const renewal = { target, expires: Date.now() + ENDPOINT_LIFETIME };
    target.then(
      (settled) => Object.assign(renewal, { settled }),
      () => (this.#renewal = undefined),
    );
    return renewal;
  }

  #targetAt(endpoint: Endpoint): Target {
    const shared = { endpoint, base: endpoint.server.replace(/(?<!\/)\/+$/, ''), headers: headersOf(endpoint) };
    const before = this.#target;
    if (before && ROUTE_FIELDS.every((field) => before.endpoint[field] === endpoint[field])) {
      return { ...before, ...shared };
    }
    const pools = poolsFor(endpoint);
    before?.http2.retire();
    before?.http1.retire();
    return { ...pools, ...shared };
  }
}

// Node checks headers for HTTP/1.1 only. Over HTTP/2 a line break in a token would look like a lost connection.
function headersOf({ headers, repeatedHeaders }: Endpoint): OutgoingHttpHeaders {
  const entries = Object.entries({ ...headers, ...repeatedHeaders });
  for (const [name, value] of entries) {
    validateHeaderName(name);
    validateHeaderValue(name, String(value));
  }
  return Object.fromEntries(entries.map(([name, value]) => [name.toLowerCase(), value]));
}

function poolsFor({ server, ca, cert, key, insecure, serverName, proxyUrl }: Endpoint): Pools {
  const url = new URL(server);
  const name = serverName ?? hostnameOf(url);
  const proxy = proxyUrl ? parseProxy(proxyUrl, 'proxy-url') : isOwnCluster(url) ? undefined : environmentProxy(url);
  const route = { protocol: url.protocol, proxy };
  const tls = {
    secureContext: createSecureContext({ ...trustIn(ca), cert, key }),
    rejectUnauthorized: !insecure,
    // An IP address may be the name to verify, but is never sent as one.
    servername: isIP(name) ? '' : name,
    checkServerIdentity: (_, certificate) => checkServerIdentity(name, certificate),
  } satisfies ConnectionOptions;
  return { http2: new Http2Pool(url, route, tls), http1: new Http1Pool(url, route, tls) };
}

/** No proxy can reach a Pod's own API server, so it need not be listed in NO_PROXY. */
function isOwnCluster(url: URL): boolean {
  const own = process.env.KUBERNETES_SERVICE_HOST;
  return Boolean(own) && (hostnameOf(url) === own || /^kubernetes\.default(\.svc(\..+)?)?$/.test(url.hostname));
}
