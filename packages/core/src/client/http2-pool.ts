import { dialTls, type Route } from '@beachhead/network';
import { once } from 'node:events';
import type { ConnectionOptions } from 'node:tls';
import type { Call } from './call.ts';
import { Http2Connection } from './http2-connection.ts';
import { Reset, type OpenReply, type WireRequest } from './wire.ts';

/** A connection in the making, which lasts for as long as a call waits for it. */
interface Dial {
  done: Promise<void>;
  waiting: number;
  abandon: AbortController;
}

/** One HTTP/2 connection to a server, and more only while that one is full, silent or being closed. */
export class Http2Pool {
  /** False once the server has chosen HTTP/1.1. */
  offered: boolean;
  readonly #server: URL;
  readonly #route: Route;
  readonly #tls: ConnectionOptions;
  /** Oldest first. Requests go to the first that has room, so that the others empty. */
  readonly #connections = new Set<Http2Connection>();
  #dial?: Dial;
  #retired = false;

  constructor(server: URL, route: Route, tls: ConnectionOptions) {
    [this.#server, this.#route] = [server, route];
    this.#tls = { ...tls, ALPNProtocols: ['h2', 'http/1.1'] };
    this.offered = server.protocol === 'https:';
  }

  /** Undefined, with nothing sent, if the server turns out to have no HTTP/2. */
  async send(request: WireRequest): Promise<OpenReply | undefined> {
    while (this.offered) {
      const connection = this.#withRoom();
      if (connection) return connection.send(request);
      await this.#awaitConnection(request.call);
    }
    return undefined;
  }

  /** Called after a time-out, so that the next call does not wait on the same dial or on a dead connection. */
  doubt(): void {
    this.#dial = undefined;
    for (const connection of this.#connections) connection.doubt();
  }

  /** Lets the requests in progress finish, and then closes their connections. */
  retire(): void {
    this.#retired = true;
    for (const connection of this.#connections) this.#closeIfSpare(connection);
  }

  close(): void {
    this.#dial?.abandon.abort();
    for (const connection of this.#connections) connection.close();
    this.#connections.clear();
  }

  #withRoom(): Http2Connection | undefined {
    for (const connection of this.#connections) if (connection.hasRoom) return connection;
    return undefined;
  }

  async #awaitConnection(call: Call): Promise<void> {
    call.throwIfEnded();
    const dial = (this.#dial ??= this.#startDial());
    dial.waiting++;
    try {
      await call.during(dial.done);
    } catch (error) {
      if (--dial.waiting === 0) dial.abandon.abort();
      throw error;
    } finally {
      if (this.#dial === dial && (!call.ended || dial.waiting === 0)) this.#dial = undefined;
    }
  }

  #startDial(): Dial {
    const abandon = new AbortController();
    return { abandon, waiting: 0, done: this.#connect(abandon.signal) };
  }

  async #connect(abandoned: AbortSignal): Promise<void> {
    const socket = await dialTls(this.#server, this.#route, this.#tls);
    const abandon = (): void => void socket.destroy(new Reset('socket hang up'));
    abandoned.addEventListener('abort', abandon);
    try {
      if (abandoned.aborted) abandon();
      await once(socket, 'secureConnect');
      if (socket.alpnProtocol !== 'h2') {
        this.offered = false;
        return void socket.on('error', () => undefined).destroy();
      }
      const connection: Http2Connection = new Http2Connection(this.#server, socket, () =>
        this.#closeIfSpare(connection),
      );
      await connection.ready;
      // A server that turns every connection away at once must not be dialled in a loop.
      if (connection.isSpent) throw new Reset('socket hang up');
      this.#connections.add(connection);
      // The calls that waited for this connection may have found room on another.
      setImmediate(() => this.#closeIfSpare(connection));
    } finally {
      abandoned.removeEventListener('abort', abandon);
    }
  }

  #closeIfSpare(connection: Http2Connection): void {
    if (!connection.isIdle) return;
    const spare = this.#retired || connection.isSpent || (this.#withRoom() ?? connection) !== connection;
    if (spare && this.#connections.delete(connection)) connection.close();
  }
}
