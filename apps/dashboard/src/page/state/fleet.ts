import { useSyncExternalStore } from 'react';
import type { HubState, Overview, Row, Update } from '../../protocol.ts';
import { call, Refused } from './api.ts';

export interface Fleet {
  /** The state of the page's connection to the dashboard server. */
  server: 'Answering' | 'Gone' | 'WrongToken';
  version: number;
  hub?: HubState;
  overview?: Overview;
  /** A row that has not changed stays the same object, and so is not drawn again. */
  rows: readonly Row[];
}

const AFTER_ERROR = 1000;
const WHILE_HIDDEN = 10_000;

let fleet: Fleet = { server: 'Answering', version: 0, rows: [] };
const listeners = new Set<() => void>();

export function useFleet(): Fleet {
  return useSyncExternalStore(subscribe, () => fleet);
}

/** Long-polls the server, but only while the tab is visible: all tabs share a browser's six connections to it. */
export async function followFleet(): Promise<never> {
  for (;;) {
    const resumed = fleet.server === 'Answering';
    const query = { since: resumed ? String(fleet.version) : '0', wait: resumed && !document.hidden ? '1' : undefined };
    try {
      publish(updated(await call<Update>('fleet', query)));
      if (document.hidden) await untilSeen(WHILE_HIDDEN);
    } catch (error) {
      // A refusal clears the rows: another server may have taken the port, and they must not show without a token.
      publish(error instanceof Refused ? { server: 'WrongToken', version: 0, rows: [] } : { ...fleet, server: 'Gone' });
      await untilSeen(AFTER_ERROR);
    }
  }
}

function updated({ version, hub, overview, keys, rows }: Update): Fleet {
  const known = new Map([...fleet.rows, ...rows].map((row) => [row.key, row]));
  const order = keys ?? fleet.rows.map(({ key }) => key);
  return {
    server: 'Answering',
    version,
    hub,
    overview: overview === undefined ? fleet.overview : (overview ?? undefined),
    rows: keys || rows.length > 0 ? order.flatMap((key) => known.get(key) ?? []) : fleet.rows,
  };
}

function untilSeen(longest: number): Promise<void> {
  return new Promise((resolve) => {
    const done = (): void => {
      clearTimeout(timer);
      document.removeEventListener('visibilitychange', done);
      resolve();
    };
    const timer = setTimeout(done, longest);
    document.addEventListener('visibilitychange', done);
  });
}

function publish(next: Fleet): void {
  fleet = next;
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}
