import { createAgent, hostnameOf, portOf, type Route } from '@beachhead/network';
import http from 'node:http';
import https from 'node:https';
import { isReset, NotTaken, Reset, type OpenReply, type WireRequest } from './wire.ts';

/** Kept-alive connections to a server that has no HTTP/2: one for each request that is under way. */
export class Http1Pool {
  readonly #server: URL;
  readonly #agent: http.Agent;

  constructor(server: URL, route: Route, tls: https.AgentOptions) {
    this.#server = server;
    this.#agent = createAgent(route, { keepAlive: true, keepAliveMsecs: 15_000, maxFreeSockets: 16, ...tls });
  }

  send({ method, path, headers, body, call }: WireRequest): Promise<OpenReply> {
    const server = this.#server;
    const options = { host: hostnameOf(server), port: portOf(server), method, path, headers, agent: this.#agent };
    return new Promise((resolve, reject) => {
      call.throwIfEnded();
      let answered = false;
      const outgoing = (server.protocol === 'https:' ? https : http).request(options, (incoming) => {
        answered = true;
        resolve({
          status: incoming.statusCode ?? 0,
          headers: incoming.headers,
          body: incoming,
          fault: (error) => error ?? (incoming.readableEnded ? undefined : new Reset('aborted')),
          cancel: () => incoming.destroy(),
        });
      });
      outgoing.on('error', (error) => {
        // The server may close an idle connection just as we take it from the pool.
        if (answered || !outgoing.reusedSocket || !isReset(error)) return reject(error);
        this.doubt();
        reject(new NotTaken(error.message));
      });
      call.onEnd((reason) => {
        // A request that still waits for its tunnel would not report this.
        reject(reason);
        outgoing.destroy(reason);
      });
      outgoing.end(body);
    });
  }

  /** Closes the idle connections. When one connection has stopped answering, the others most likely have too. */
  doubt(): void {
    for (const socket of Object.values(this.#agent.freeSockets).flat()) socket?.destroy();
  }

  /** Lets the requests in progress finish, and then closes their connections. */
  retire(): void {
    this.doubt();
    this.#agent.maxFreeSockets = 0;
  }

  close(): void {
    this.#agent.destroy();
  }
}
