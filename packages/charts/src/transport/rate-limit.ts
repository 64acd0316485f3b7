import { LRUCache } from 'lru-cache';
import type { IncomingHttpHeaders } from 'node:http';
import { ChartError } from '../chart-error.ts';

const longestPause = 15 * 60_000;

/**
 * When each server may be asked again. It is kept per owner, so that one tenant cannot pause a server for the others.
 */
const pauses = new LRUCache<string, number>({ max: 4096 });

/** The milliseconds that a Retry-After header asks for, whether it gives seconds or a date. */
export function retryAfter({ 'retry-after': text = '', date = '' }: IncomingHttpHeaders): number | undefined {
  // Measured by the server's own clock, which may differ from ours.
  const asked = /^\d+$/.test(text) ? Number(text) * 1000 : Date.parse(text) - (Date.parse(date) || Date.now());
  return Number.isNaN(asked) ? undefined : Math.min(Math.max(asked, 0), longestPause);
}

export function pauseRequests(owner: string, url: URL, milliseconds: number): void {
  pauses.set(`${owner} ${url.origin}`, Date.now() + milliseconds);
}

/** Milliseconds until the server may be asked again. */
export function pauseLeft(owner: string, url: URL): number {
  return Math.max((pauses.get(`${owner} ${url.origin}`) ?? 0) - Date.now(), 0);
}

/** The time is absolute, so that the message, and so an object's status, stays the same while the pause lasts. */
export function rateLimited(owner: string, url: URL): ChartError {
  const end = pauses.get(`${owner} ${url.origin}`) ?? 0;
  const until = end > Date.now() ? `, and is left alone until ${new Date(end).toISOString().slice(0, 19)}Z` : '';
  return new ChartError('rate-limited', `${url.host} gets too many requests (HTTP 429)${until}`);
}
