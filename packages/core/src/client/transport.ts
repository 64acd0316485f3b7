import { createAgent, environmentProxy, hostnameOf, parseProxy, trustIn } from '@beachhead/network';
import http from 'node:http';
import https from 'node:https';
import { isIP } from 'node:net';
import { checkServerIdentity, createSecureContext } from 'node:tls';
import { unlessAborted } from '../queue/deadline.ts';
import { codeOf } from '../runtime/failure.ts';
import type { Connection, Endpoint } from './connection.ts';

export interface WireRequest {
  method: string;
  path: string;
  headers: Record<string, string>;
  body?: string;
  signal: AbortSignal;
}

const ENDPOINT_LIFETIME = 30_000;
/** What a connection, once open, cannot change. */
const ROUTE_FIELDS = ['server', 'ca', 'cert', 'key', 'insecure', 'serverName', 'proxyUrl'] as const;

/** Sends requests to one API server over kept-alive connections. */
export class Transport {
  readonly #connection: Connection;
  #endpoint?: { value: Promise<Endpoint>; expires: number };
  #pool?: { endpoint: Endpoint; agent: http.Agent };

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  /** Resolves when the reply's headers are in. */
  send(request: WireRequest): Promise<http.IncomingMessage> {
    const reply = this.#currentEndpoint().then((endpoint) => this.#sendTo(endpoint, request));
    // Neither a login plugin nor a request that still waits for its tunnel would report the abort.
    return unlessAborted(reply, request.signal);
  }

  forgetCredentials(): void {
    this.#endpoint = undefined;
    this.#connection.forget?.();
  }

  /** When one connection has gone silent, its idle neighbours have most likely gone the same way. */
  dropIdleConnections(): void {
    for (const socket of Object.values(this.#pool?.agent.freeSockets ?? {}).flat()) socket?.destroy();
  }

  close(): void {
    this.#pool?.agent.destroy();
  }

  #currentEndpoint(): Promise<Endpoint> {
    if (!this.#endpoint || this.#endpoint.expires < Date.now()) {
      this.#endpoint = { value: this.#connection.endpoint(), expires: Date.now() + ENDPOINT_LIFETIME };
      this.#endpoint.value.catch(() => (this.#endpoint = undefined));
    }
    return this.#endpoint.value;
  }

  #sendTo(endpoint: Endpoint, request: WireRequest): Promise<http.IncomingMessage> {
    request.signal.throwIfAborted();
    const url = new URL(endpoint.server.replace(/(?<!\/)\/+$/, '') + request.path);
    const options: https.RequestOptions = {
      method: request.method,
      headers: { ...endpoint.headers, ...endpoint.repeatedHeaders, ...request.headers },
      signal: request.signal,
      agent: this.#agentFor(endpoint),
    };
    return new Promise((resolve, reject) => {
      let answered = false;
      const outgoing = (url.protocol === 'https:' ? https : http).request(url, options, (reply) => {
        answered = true;
        resolve(reply);
      });
      outgoing.on('error', (error) => {
        // The server may close an idle connection just as we take it from the pool.
        if (!answered && outgoing.reusedSocket && isReset(error)) resolve(this.send(request));
        else reject(error);
      });
      // With a string, Node would encode the headers as it does the body.
      outgoing.end(request.body && Buffer.from(request.body));
    });
  }

  #agentFor(endpoint: Endpoint): http.Agent {
    if (this.#pool && ROUTE_FIELDS.every((field) => this.#pool?.endpoint[field] === endpoint[field])) {
      return this.#pool.agent;
    }
    // The watches of the old pool run to their end, and leave no connection behind.
    this.dropIdleConnections();
    if (this.#pool) this.#pool.agent.maxFreeSockets = 0;
    this.#pool = { endpoint, agent: agentFor(endpoint) };
    return this.#pool.agent;
  }
}

export function isReset(error: unknown): boolean {
  return ['ECONNRESET', 'EPIPE'].includes(codeOf(error) ?? '');
}

function agentFor({ server, ca, cert, key, insecure, serverName, proxyUrl }: Endpoint): http.Agent {
  const url = new URL(server);
  const name = serverName ?? hostnameOf(url);
  const proxy = proxyUrl ? parseProxy(proxyUrl, 'proxy-url') : isOwnCluster(url) ? undefined : environmentProxy(url);
  return createAgent(
    { protocol: url.protocol, proxy },
    {
      ...{ keepAlive: true, keepAliveMsecs: 15_000, maxFreeSockets: 16 },
      secureContext: createSecureContext({ ...trustIn(ca), cert, key }),
      rejectUnauthorized: !insecure,
      // An IP address may be the name to verify, but is never sent as one.
      servername: isIP(name) ? '' : name,
      checkServerIdentity: (_, certificate) => checkServerIdentity(name, certificate),
    },
  );
}

/** No proxy can reach a Pod's own API server, so it need not be listed in NO_PROXY. */
function isOwnCluster(url: URL): boolean {
  const own = process.env.KUBERNETES_SERVICE_HOST;
  return Boolean(own) && (hostnameOf(url) === own || /^kubernetes\.default(\.svc(\..+)?)?$/.test(url.hostname));
}
