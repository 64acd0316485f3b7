import type { Connection } from '../kubeconfig/connection.ts';
import { backoffDelay } from '../queue/backoff.ts';
import { exactJson, parseExactJson } from '../values/json.ts';
import { ApiError, apiErrorFrom, ConnectionError, isApiError } from './api-error.ts';
import { Call } from './call.ts';
import { ApiTransport } from './transport.ts';
import { bytesOf, isReset, NotTaken, textChunksOf, type OpenReply } from './wire.ts';

export interface CallOptions {
  signal?: AbortSignal;
  /** Milliseconds that the call may take; for a watch, that it may stay silent. */
  timeout?: number;
  /** The reply has a bigint for each integer that a number would round. */
  exact?: boolean;
}

export interface ApiRequest extends CallOptions {
  method?: string;
  path: string;
  query?: Record<string, string | number | boolean | undefined>;
  body?: unknown;
  contentType?: string;
  accept?: string;
}

export interface ClientOptions {
  /** The field manager of every write, and the user agent [beachhead]. */
  fieldManager?: string;
  /** Milliseconds that a call may take [30 s]. */
  timeout?: number;
  /** Called before each write is sent. It throws to forbid it. */
  beforeWrite?(): void;
  /** Called for each reply; with status 0 when there was none. */
  onReply?(method: string, status: number): void;
  /** Called for each write that succeeds, with the size of its reply or its body, whichever is larger. */
  onWritten?(bytes: number): void;
}

/** A document, and the ETag with which to ask whether it has changed. */
export interface Tagged<T> {
  body: T;
  etag?: string;
}

const NOT_MODIFIED = 304;
/** As many as client-go makes. */
const MOST_RETRIES = 10;
const RESETS = { first: 50, longest: 1000 };

/** Turns requests into JSON replies or typed errors, within a deadline. */
export class Requester {
  readonly #server: string;
  readonly #transport: ApiTransport;
  readonly #options: ClientOptions;

  constructor(connection: Connection, options: ClientOptions) {
    this.#server = connection.server;
    this.#transport = new ApiTransport(connection);
    this.#options = options;
  }

  json<T>(request: ApiRequest): Promise<T> {
    return this.#exchange(request, undefined, (bytes) => parse<T>(request, bytes));
  }

  revalidate<T>(request: ApiRequest, etag?: string): Promise<Tagged<T> | undefined> {
    return this.#exchange(request, etag, (bytes, { status, headers }) =>
      status === NOT_MODIFIED ? undefined : { body: parse<T>(request, bytes), etag: headers.etag },
    );
  }

  /** Yields one JSON value per line. The deadline starts again with every chunk. */
  async *lines<T>(request: ApiRequest): AsyncGenerator<T> {
    const call = new Call('watch', this.#timeoutOf(request), request.signal);
    try {
      let partial = '';
      for await (const chunk of textChunksOf(await this.#open(request, call))) {
        call.extend();
        const lines = chunk.split('\n');
        lines[0] = partial + lines[0];
        partial = lines.pop() ?? '';
        for (const line of lines) if (line) yield JSON.parse(line) as T;
      }
    } catch (error) {
      throw this.#typed(error, request, call);
    } finally {
      call.release();
    }
  }

  close(): void {
    this.#transport.close();
  }

  async #exchange<T>(
    request: ApiRequest,
    etag: string | undefined,
    read: (bytes: Buffer, reply: OpenReply) => T,
  ): Promise<T> {
    const call = new Call('request', this.#timeoutOf(request), request.signal);
    try {
      const body = request.body === undefined ? undefined : Buffer.from(exactJson(request.body));
      const reply = await this.#open(request, call, body, etag);
      const bytes = await bytesOf(reply);
      if ((request.method ?? 'GET') !== 'GET') this.#options.onWritten?.(Math.max(bytes.length, body?.length ?? 0));
      return read(bytes, reply);
    } catch (error) {
      throw this.#typed(error, request, call);
    } finally {
      call.release();
    }
  }

  async #open(request: ApiRequest, call: Call, body?: Buffer, etag?: string): Promise<OpenReply> {
    const { method = 'GET', accept = 'application/json', contentType = 'application/json' } = request;
    const headers = {
      accept,
      'user-agent': this.#options.fieldManager ?? 'beachhead',
      ...(etag ? { 'if-none-match': etag } : {}),
      ...(body ? { 'content-type': contentType, 'content-length': String(body.length) } : {}),
    };
    const path = request.path + queryText(request.query);
    const until = performance.now() + this.#timeoutOf(request);
    let renewed = false;
    for (let retries = 0; ; retries++) {
      if (method !== 'GET') this.#options.beforeWrite?.();
      let failure: unknown;
      let delay: number | undefined;
      try {
        const reply = await this.#transport.send({ method, path, headers, body, call });
        const { status } = reply;
        this.#options.onReply?.(method, status);
        if ((status >= 200 && status < 300) || (etag && status === NOT_MODIFIED)) return reply;
        failure = apiErrorFrom(status, (await bytesOf(reply)).toString());
        delay = delayAskedBy(status, reply.headers['retry-after']);
      } catch (error) {
        call.throwIfEnded();
        failure = error;
        // Only a read is sure to have changed nothing. A watch's informer has a backoff of its own.
        const harmless = method === 'GET' && !request.query?.watch && isReset(error);
        if (error instanceof NotTaken && retries === 0) continue;
        if (error instanceof NotTaken || harmless) delay = backoffDelay(RESETS, retries + 1);
      }
      if (isApiError(failure, 401) && !renewed) {
        renewed = true;
        this.#transport.forgetCredentials();
        continue;
      }
      // A wait past the deadline would only put a time-out in place of the true cause.
      if (delay === undefined || retries >= MOST_RETRIES || performance.now() + delay >= until) throw failure;
      await call.pause(delay);
    }
  }

  #timeoutOf({ timeout }: ApiRequest): number {
    return timeout ?? this.#options.timeout ?? 30_000;
  }

  #typed(error: unknown, request: ApiRequest, call: Call): unknown {
    if (request.signal?.aborted) return request.signal.reason;
    if (error instanceof ApiError) return error;
    this.#options.onReply?.(request.method ?? 'GET', 0);
    if (call.ended) this.#transport.doubt();
    // A JSON error quotes the text, which may be part of a Secret.
    const cause = (error as Error).name === 'SyntaxError' ? new Error('its reply is not JSON') : error;
    return new ConnectionError(this.#server, call.ended?.reason ?? cause);
  }
}

function parse<T>({ exact }: ApiRequest, bytes: Buffer): T {
  return (exact ? parseExactJson(bytes.toString()) : JSON.parse(bytes.toString())) as T;
}

function queryText(query: ApiRequest['query'] = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== '');
  return given.length
    ? `?${new URLSearchParams(given.map(([name, value]): [string, string] => [name, String(value)])).toString()}`
    : '';
}

/** Milliseconds after which to ask again, if the server invites that. A proxy's 429 may name no time. */
function delayAskedBy(status: number, retryAfter = ''): number | undefined {
  const seconds = /^\d+$/.test(retryAfter) ? Math.min(Number(retryAfter), 10) : undefined;
  if (status === 429) return (seconds ?? 1) * 1000;
  return status >= 500 && seconds !== undefined ? seconds * 1000 : undefined;
}
