import { ChartError } from '../chart-error.ts';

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

/** Where a server points to next, in a redirect, a link or a challenge. Only by consent from HTTPS to plain HTTP. */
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
