import type { ProxyChoice } from '@beachhead/network';
import type { IncomingMessage, OutgoingHttpHeaders } from 'node:http';
import type { IncomingHttpHeaders } from 'node:http';
import { pipeline } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { createGunzip } from 'node:zlib';
import { ChartError } from '../chart-error.ts';
import { gather, limited } from '../limits.ts';
import { nextHop, shown, type Reply } from './address.ts';
import type { PoolSettings } from './agents.ts';
import { basicAuthorization, loginIn } from './credentials.ts';
import { errnoOf, networkFault, refuseIfHttps } from './network-fault.ts';
import { pauseLeft, pauseRequests, rateLimited, retryAfter } from './rate-limit.ts';
import { send, type Hop } from './send.ts';

export interface TransportOptions extends PoolSettings {
  /** Milliseconds for one download, with its redirects and its body. Defaults to a minute. */
  timeout?: number;
  /** Such as `environmentProxy`. Without it connections are direct, as those within the cluster must be. */
  proxy?: ProxyChoice;
  /** Let an HTTPS server point to plain HTTP. */
  plainHttp?: boolean;
}

export interface Request {
  signal: AbortSignal;
  accept?: string;
  /** Lets the server compress. Not for archives, which some servers label as compressed in transit. */
  compressed?: boolean;
  /** The Authorization header for one hop, asked anew after each redirect. Else the URL's user info is sent. */
  authorization?(url: URL): string | undefined;
  /** More headers for one hop, in lower case. */
  headers?(url: URL): OutgoingHttpHeaders;
  /** A form to POST. It may hold a secret, so a redirect to another origin is not followed. */
  form?: URLSearchParams;
  /** Defaults to GET, or to POST with a `form`. */
  method?: 'HEAD' | 'POST' | 'PUT';
  body?: Buffer;
}

export interface Transport {
  get(url: URL, request: Request): Promise<Reply>;
}

const redirects = new Set([301, 302, 303, 307, 308]);
const mostRedirects = 10;
/** A rate limit is waited out only this long and this often, since the caller's worker is blocked meanwhile. */
const rateLimitRetries = { milliseconds: 2000, attempts: 2 };

/** The User-Agent of requests to an address that a user chose, such as a repository's, and to wherever that leads. */
export const REPOSITORY_AGENT = 'beachhead-repositories';
/** The User-Agent of downloads from an address that source-fetcher wrote in a status. */
export const ARTIFACT_AGENT = 'beachhead';

export function createTransport({ timeout = 60_000, proxy, plainHttp, ...pool }: TransportOptions): Transport {
  const { owner = '' } = pool;

  async function sendPolitely(hop: Hop): Promise<IncomingMessage> {
    for (let attempt = 0; attempt < rateLimitRetries.attempts; attempt++) {
      const left = pauseLeft(owner, hop.url);
      if (left > Math.min(rateLimitRetries.milliseconds, timeout / 2)) break;
      if (left > 0) await sleep(left, undefined, { signal: hop.signal });
      const response = await send(hop, pool);
      if (response.statusCode !== 429) return response;
      await drain(response);
      const asked = retryAfter(response.headers);
      if (asked === undefined) break;
      pauseRequests(owner, hop.url, asked);
    }
    throw rateLimited(owner, hop.url);
  }

  return {
    async get(first, request) {
      request.signal.throwIfAborted();
      const deadline = startDeadline(timeout, request.signal);
      let url = first;
      const explain = (error: unknown): unknown => {
        if (request.signal.aborted) return request.signal.reason;
        if (error instanceof ChartError) return error;
        if (errnoOf(error).startsWith('Z_')) return new ChartError('bad-response', `${shown(url)} sent broken gzip`);
        if (!deadline.signal.aborted) return networkFault(error, url);
        return new ChartError('unreachable', `${url.host} did not finish answering within ${timeout / 1000}s`);
      };

      try {
        for (let count = 0; count <= mostRedirects; count++) {
          const { form, method = form ? 'POST' : 'GET', body = form?.toString() } = request;
          const message = { method, headers: headersOf(request, url), body };
          const hop = { url, proxy: proxy?.(url), ...message, signal: deadline.signal };
          const response = await sendPolitely(hop);
          const { statusCode: status = 0, headers } = response;
          const errorBody = status === 200 ? '' : await drain(response);
          if (status === 400 && !hop.proxy) await refuseIfHttps(url, deadline.signal);
          const next = redirects.has(status) && headers.location && nextHop(headers.location, url, plainHttp);
          if (next && (!request.form || next.origin === url.origin)) {
            url = next;
            continue;
          }
          if (status !== 200) deadline.end();

          async function* chunks(limit: number): AsyncGenerator<Buffer> {
            const zipped = request.compressed && /^(x-)?gzip$/i.test(headers['content-encoding'] ?? '');
            try {
              yield* limited(zipped ? pipeline(response, createGunzip(), () => {}) : response, limit, shown(first));
            } catch (error) {
              throw explain(error);
            } finally {
              deadline.end();
            }
          }
          const authorized = hop.headers.authorization !== undefined;
          return { url, status, headers, authorized, errorBody, chunks, bytes: (limit) => gather(chunks(limit)) };
        }
        throw new ChartError('bad-response', `${shown(first)} redirects more than ${mostRedirects} times`);
      } catch (error) {
        deadline.end();
        throw explain(error);
      }
    },
  };
}

/** Not AbortSignal.any: on Node 20 it loses a timeout signal to the garbage collector. */
function startDeadline(timeout: number, outer: AbortSignal): { signal: AbortSignal; end(): void } {
  const controller = new AbortController();
  const end = (): void => {
    clearTimeout(timer);
    outer.removeEventListener('abort', abort);
  };
  const abort = (): void => {
    end();
    controller.abort();
  };
  const timer = setTimeout(abort, Math.min(timeout, 2 ** 31 - 1)).unref();
  outer.addEventListener('abort', abort);
  return { signal: controller.signal, end };
}

function headersOf(request: Request, url: URL): OutgoingHttpHeaders {
  const login = loginIn(url);
  const authorization = request.authorization?.(url) ?? (login && basicAuthorization(login));
  return {
    'user-agent': REPOSITORY_AGENT,
    accept: request.accept ?? '*/*',
    ...(request.compressed && { 'accept-encoding': 'gzip' }),
    ...(request.form && { 'content-type': 'application/x-www-form-urlencoded' }),
    ...(authorization !== undefined && { authorization }),
    ...request.headers?.(url),
  };
}

const longestDrained = 64 * 1024;

/** Reading a short body to its end keeps the connection for the next request. */
async function drain(response: IncomingMessage): Promise<string> {
  return gather(limited(response, longestDrained, 'the answer')).then(String, () => {
    response.destroy();
    return '';
  });
}

/** Whether one of the apps sent a request to an address that a user chose. The user cannot change this header. */
export function isRepositoryRequest(headers: IncomingHttpHeaders): boolean {
  return headers['user-agent'] === REPOSITORY_AGENT;
}
