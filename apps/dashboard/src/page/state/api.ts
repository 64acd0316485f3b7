import { useEffect, useRef, useState } from 'react';

type Query = Record<string, string | undefined>;

const TOKEN = 'beachhead-token';

/** The server has refused a request. Any other error means that it did not answer. */
export class Refused extends Error {}

/** Moves the token from the address to this origin's storage, so that a link or a screenshot does not give it away. */
export function takeToken(): void {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (token === null) return;
  localStorage.setItem(TOKEN, token);
  history.replaceState(null, '', location.pathname + location.search);
}
addEventListener('hashchange', takeToken);

/** With a `body`, it posts. */
export async function call<T>(
  route: string,
  query: Query,
  { body, signal }: { body?: object; signal?: AbortSignal } = {},
): Promise<T> {
  const response = await fetch(`/api/${route}?${searchOf(query)}`, {
    method: body ? 'POST' : 'GET',
    headers: { authorization: `Bearer ${encodeURIComponent(localStorage.getItem(TOKEN) ?? 'none')}` },
    body: body && JSON.stringify(body),
    signal,
  });
  if (response.ok) return (await response.json()) as T;
  const { error = response.statusText } = (await response.json().catch(() => ({}))) as { error?: string };
  throw new Refused(error);
}

export function searchOf(query: Query): string {
  return new URLSearchParams(
    Object.entries(query).flatMap(([name, value]) => (value ? [[name, value]] : [])),
  ).toString();
}

export function messageOf(error: unknown): string {
  return error instanceof Refused ? error.message : '"beachhead dashboard" does not answer.';
}

export interface Reading<T> {
  data?: T;
  error?: string;
}

/**
 * Fetches a route, and again whenever `edition` changes. A request in flight is not aborted by that, or on a busy fleet
 * none would ever finish.
 */
export function useReading<T>(route: string, query: Query, edition: unknown): Reading<T> {
  const address = `${route}?${searchOf(query)}`;
  const [reading, setReading] = useState<Reading<T> & { address?: string }>({});
  const again = useRef<() => void>(undefined);
  useEffect(() => {
    const left = new AbortController();
    let [busy, wanted] = [false, false];
    async function read(): Promise<void> {
      wanted = true;
      if (busy) return;
      for (busy = true; wanted && !left.signal.aborted;) {
        wanted = false;
        const next = await call<T>(route, query, { signal: left.signal }).then(
          (data) => ({ data }),
          (error: unknown) => ({ error: messageOf(error) }),
        );
        if (!left.signal.aborted) setReading({ address, ...next });
      }
      busy = false;
    }
    again.current = () => void read();
    return () => left.abort();
  }, [address]);
  useEffect(() => again.current?.(), [address, edition]);
  return reading.address === address ? reading : {};
}
