import { HttpsProxyAgent } from 'https-proxy-agent';
import http from 'node:http';
import https from 'node:https';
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

/** Sends requests to one API server over kept-alive connections. */
export class Transport {
  readonly #connection: Connection;
  #endpoint?: { value: Promise<Endpoint>; expires: number };
  #pool?: { identity: string; agent: http.Agent };

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  /** Resolves when the reply's headers are in. */
  async send(request: WireRequest): Promise<http.IncomingMessage> {
    const endpoint = await this.#currentEndpoint();
    const { server, ca, cert, key, insecure, serverName } = endpoint;
    const url = new URL(server.replace(/(?<!\/)\/+$/, '') + request.path);
    const options: https.RequestOptions = {
      method: request.method,
      headers: { ...endpoint.headers, ...request.headers },
      signal: request.signal,
      agent: this.#agentFor(endpoint),
      ...{ ca, cert, key, rejectUnauthorized: !insecure, servername: serverName },
    };
    return new Promise((resolve, reject) => {
      let answered = false;
      const outgoing = (url.protocol === 'https:' ? https : http).request(url, options, (reply) => {
        answered = true;
        resolve(reply);
      });
      outgoing.on('error', (error) => {
        // The server may close an idle connection just as we take it from the pool.
        const stale = !answered && outgoing.reusedSocket && ['ECONNRESET', 'EPIPE'].includes(codeOf(error) ?? '');
        if (stale) resolve(this.send(request));
        else reject(error);
      });
      outgoing.end(request.body);
    });
  }

  forgetCredentials(): void {
    this.#endpoint = undefined;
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
      this.#endpoint.value.catch(() => this.forgetCredentials());
    }
    return this.#endpoint.value;
  }

  // An agent keeps connections with different certificates apart by itself.
  #agentFor({ server, proxyUrl }: Endpoint): http.Agent {
    const identity = `${server} ${proxyUrl}`;
    if (this.#pool?.identity !== identity) {
      const options = { keepAlive: true, keepAliveMsecs: 15_000, maxFreeSockets: 16 };
      const direct = server.startsWith('https:') ? https.Agent : http.Agent;
      this.#pool = { identity, agent: proxyUrl ? new HttpsProxyAgent(proxyUrl, options) : new direct(options) };
    }
    return this.#pool.agent;
  }
}
