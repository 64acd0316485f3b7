import { useMemo, useSyncExternalStore, type MouseEvent } from 'react';
import type { Place } from '../../protocol.ts';
import { searchOf } from './api.ts';

/** All that the page keeps in its URL. */
export type Address = Partial<Record<keyof Place | 'view' | 'tab' | 'q' | 'state' | 'addon' | 'namespace', string>>;

export const CLOSED: Address = { cluster: undefined, service: undefined, tab: undefined };

export function useAddress(): Address {
  const search = useSyncExternalStore(subscribe, () => location.search);
  return useMemo(() => Object.fromEntries(new URLSearchParams(search)), [search]);
}

/** With `replace`, no history entry is added, as for each letter typed into a search. */
export function go(change: Address, { replace = false } = {}): void {
  history[replace ? 'replaceState' : 'pushState'](null, '', hrefOf(change));
  dispatchEvent(new PopStateEvent('popstate'));
}

export function addressOf({ cluster, service, rollout }: Place): Address {
  return rollout ? { ...CLOSED, view: 'rollouts', rollout } : { ...CLOSED, cluster, service };
}

/** The properties of a link that stays in the page, and can still be opened in a new tab. */
export function linkTo(change: Address): { href: string; onClick(event: MouseEvent): void } {
  return {
    href: hrefOf(change),
    onClick(event) {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      go(change);
    },
  };
}

function hrefOf(change: Address): string {
  const search = searchOf({ ...Object.fromEntries(new URLSearchParams(location.search)), ...change });
  return search ? `/?${search}` : '/';
}

function subscribe(listener: () => void): () => void {
  addEventListener('popstate', listener);
  return () => removeEventListener('popstate', listener);
}
