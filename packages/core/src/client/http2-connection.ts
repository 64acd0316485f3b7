import { type ClientHttp2Session, type ClientHttp2Stream, connect, constants, type Settings } from 'node:http2';
import type { TLSSocket } from 'node:tls';
import { codeOf } from '../api/failure.ts';
import { answerTimer, timedOut } from './call.ts';
import { isReset, NotTaken, Reset, type OpenReply, type WireRequest } from './wire.ts';

const PING_TIMEOUT = 10_000;
/** Bytes that may be on their way to us. What a slow reader leaves counts against its own stream alone. */
const WINDOWS = { stream: 1 << 20, connection: 16 << 20 };
/** Megabytes. Node counts bodies that wait to be sent, and past its default of 10 it fails other streams. */
const SESSION_MEMORY = 4096;
/** A client's streams have odd numbers below 2³¹. */
const MOST_STREAMS = 2 ** 30 - 1;

const ignore = (): void => undefined;

/** One HTTP/2 connection, which requests and watches share. */
export class Http2Connection {
  /** Resolves when the server has said how many streams it allows. */
  readonly ready: Promise<void>;
  readonly #socket: TLSSocket;
  readonly #session: ClientHttp2Session;
  readonly #authority: string;
  readonly #onIdle: () => void;
  #allowed = 0;
  #open = 0;
  #begun = 0;
  #hasAnswered = false;
  /** From the server's GOAWAY: it has not read any later stream. */
  #lastTaken = Infinity;
  #ping?: NodeJS.Timeout;
  #closedByUs = false;

  /** `onIdle` is called when the last stream has ended, and when the connection has. */
  constructor(server: URL, socket: TLSSocket, onIdle: () => void) {
    [this.#socket, this.#authority, this.#onIdle] = [socket, server.host, onIdle];
    const session = (this.#session = connect(server, {
      createConnection: () => socket,
      maxSessionMemory: SESSION_MEMORY,
      settings: { enablePush: false, initialWindowSize: WINDOWS.stream },
    }));
    session.setLocalWindowSize(WINDOWS.connection);
    // Each call has a timer, which keeps the process alive for as long as it should be.
    socket.setKeepAlive(true, 15_000).unref();
    session.on('goaway', (_, lastTaken: number) => (this.#lastTaken = lastTaken));
    this.ready = new Promise((resolve, reject) => {
      session.on('remoteSettings', ({ maxConcurrentStreams = Infinity }: Settings) => {
        this.#allowed = Math.max(maxConcurrentStreams, 1);
        resolve();
      });
      session.on('error', (error: Error) => reject(inSocketTerms(error, 'socket hang up')));
      session.on('close', () => {
        reject(new Reset('socket hang up'));
        clearTimeout(this.#ping);
        onIdle();
      });
    });
  }

  get isIdle(): boolean {
    return this.#open === 0;
  }

  /** Whether it will take no request again. */
  get isSpent(): boolean {
    return this.#session.closed || this.#isLost || this.#begun >= MOST_STREAMS;
  }

  /** Past the server's limit a request would wait for a stream to end, which watches do not. */
  get hasRoom(): boolean {
    return this.#open < this.#allowed && !this.#ping && !this.isSpent;
  }

  send({ method, path, headers, body, call }: WireRequest): Promise<OpenReply> {
    return new Promise((resolve, reject) => {
      call.throwIfEnded();
      const kept = this.#hasAnswered;
      const target = { ':method': method, ':path': path, ':authority': this.#authority };
      const stream = this.#session.request({ ...target, ...headers }, { endStream: !body });
      this.#open++;
      this.#begun++;
      let answered = false;
      let whole = false;
      const cancel = (): void => {
        stream.close(constants.NGHTTP2_CANCEL);
        stream.destroy();
      };
      stream.on('response', (head) => {
        this.#hasAnswered = answered = true;
        // A server that refuses a request may answer without reading all of it, and the rest would wait for ever.
        if (!stream.writableFinished) stream.on('end', () => setImmediate(cancel));
        const fault = (error?: Error): Error | undefined => (whole ? undefined : inSocketTerms(error, 'aborted'));
        resolve({ status: head[':status'] ?? 0, headers: head, body: stream, fault, cancel });
      });
      stream.on('end', () => {
        // Node also ends the body of a stream that was cancelled, or whose connection was closed.
        whole = !stream.rstCode && !this.#session.destroyed;
        if (!answered) stream.destroy();
      });
      stream.on('error', ignore);
      stream.on('close', () => {
        if (!answered) reject(this.#faultBeforeReply(stream, kept));
        if (--this.#open === 0) this.#onIdle();
        // Node keeps every stream until a full collection, and its listeners would keep both bodies.
        stream.removeAllListeners('response').removeAllListeners('data').removeAllListeners('end');
        stream.removeAllListeners('close').removeAllListeners('error').on('error', ignore);
      });
      call.onEnd((reason) => {
        reject(reason);
        cancel();
      });
      if (body) stream.end(body);
    });
  }

  /** Takes no request until the server has answered a PING. If it does not, every stream ends. */
  doubt(): void {
    if (this.#ping || this.isSpent) return;
    this.#ping = answerTimer(PING_TIMEOUT, () => this.#socket.destroy(timedOut(PING_TIMEOUT))).unref();
    this.#session.ping((error) => {
      if (error) return;
      clearTimeout(this.#ping);
      this.#ping = undefined;
    });
  }

  close(): void {
    this.#closedByUs = true;
    this.#session.destroy();
    // The session would wait for a server that may be gone.
    setImmediate(() => this.#socket.destroy());
  }

  get #isLost(): boolean {
    return this.#session.destroyed || this.#socket.destroyed;
  }

  #faultBeforeReply({ id = Infinity, rstCode, errored }: ClientHttp2Stream, kept: boolean): Error {
    if (rstCode === constants.NGHTTP2_REFUSED_STREAM || id > this.#lastTaken) {
      return new NotTaken('it takes no more requests on this connection');
    }
    const fault = inSocketTerms(errored, 'socket hang up');
    // A load balancer silently drops an idle connection, and resets it at its next use.
    const forgotten = kept && this.#isLost && !this.#closedByUs && this.#lastTaken === Infinity && isReset(fault);
    return forgotten ? new NotTaken(fault.message) : fault;
  }
}

/** Turns an HTTP/2 error into a socket error, since callers detect a dead server by socket codes in either protocol. */
function inSocketTerms(error: Error | null | undefined, message: string): Error {
  return error && !/^ERR_(HTTP2|STREAM|SOCKET)_/.test(codeOf(error) ?? '')
    ? error
    : new Reset(message, { cause: error });
}
