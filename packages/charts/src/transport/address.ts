import { STATUS_CODES, type IncomingHttpHeaders } from 'node:http';
import { ChartError, type ChartErrorCode } from '../chart-error.ts';

export interface Reply {
  /** The address that answered, after any redirects. */
  readonly url: URL;
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  /** Whether the request that got this answer carried credentials. */
  readonly authorized: boolean;
  /** The body of any answer but a 200, if it is short. Never quote it, as it may echo credentials. */
  readonly errorBody: string;
  /** The body of a 200, which must be read. */
  chunks(limit: number): AsyncIterable<Buffer>;
  bytes(limit: number): Promise<Buffer>;
}

/** The error never repeats the text, which may hold a password. */
export function parseUrl(text: string, schemes: readonly string[], base?: URL): URL {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  if (url?.host && schemes.includes(url.protocol)) return url;
  const starts = schemes.map((scheme) => `${scheme}//`).join(' or ');
  throw new ChartError('bad-url', `the URL must start with ${starts}, followed by a valid host`);
}

/** An address that is fit for a message: user info and queries hold passwords and signatures. */
export function shown(url: URL): string {
  return `${url.protocol}//${url.host}${url.pathname}`;
}

/**
 * Where a server points to next, in a redirect, a link or a challenge. From HTTPS to plain HTTP only with `plainHttp`.
 */
export function nextHop(reference: string, from: URL, plainHttp = false): URL {
  const next = URL.canParse(reference, from.href) ? new URL(reference, from) : undefined;
  if (next?.protocol !== 'http:' && next?.protocol !== 'https:') {
    throw new ChartError('bad-response', `${shown(from)} points to an address that is not HTTP or HTTPS`);
  }
  if (from.protocol === 'https:' && next.protocol === 'http:' && !plainHttp) {
    throw new ChartError('insecure-redirect', `${shown(from)} points to ${next.origin}, which is plain HTTP`);
  }
  return next;
}

/** The error for a reply that is not a 200. `missing` is what a 404 means to the caller. */
export function refusal({ url, status, authorized }: Reply, missing: ChartErrorCode): ChartError {
  if (status === 401 || status === 403) {
    const cause = authorized ? 'refused the credentials' : 'wants credentials, but none were sent';
    return new ChartError('unauthorized', `${url.host} ${cause} (HTTP ${status})`);
  }
  const answer = `${status} ${STATUS_CODES[status] ?? ''}`.trim();
  return new ChartError(status === 404 ? missing : 'bad-response', `${shown(url)} answered HTTP ${answer}`);
}
