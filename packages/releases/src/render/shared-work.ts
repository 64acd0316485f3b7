import { exactJson, hashOf, unlessAborted, withDeadline } from '@beachhead/core';
import { LRUCache } from 'lru-cache';
import type { HelmPool } from '../helm/helm-pool.ts';

/** Who asks for a piece of work. */
export interface Sharer {
  pool: HelmPool;
  readonly signal: AbortSignal;
  /** The hub's namespace whose clusters share results with this one. Without one, nothing is shared. */
  sharedIn?: string;
}

type Results = LRUCache<string, Promise<unknown>>;

/** In characters of JSON. */
const MOST_KEPT = 24 * 2 ** 20;
const LEAST_SIZE = 1024;
const LIFETIME = 600_000;
/** How long to wait for another cluster's work, which may be queued behind that cluster's other releases. */
const PATIENCE = 15_000;
const MOST_WAITS = 2;

/** By pool, since another pool may have another helm. */
const caches = new WeakMap<HelmPool, Results>();

/**
 * Does `work` once for all who ask with the same `input`, which must hold everything that the result depends on. Nobody
 * may change the result. An error is never shared: whoever waited for work that failed does it anew.
 */
export async function sharedWork<T>(sharer: Sharer, input: unknown, work: () => Promise<T>): Promise<T> {
  if (sharer.sharedIn === undefined) return work();
  const [results, key] = [resultsOf(sharer), keyOf(sharer, input)];
  for (let waits = 0, begun; waits < MOST_WAITS && (begun = results.get(key)); waits++) {
    const waiting = begun as Promise<T>;
    try {
      return await withDeadline(PATIENCE, sharer.signal, (limit) => unlessAborted(waiting, limit));
    } catch {
      sharer.signal.throwIfAborted();
    }
  }
  const running = work();
  results.set(key, running, { size: LEAST_SIZE });
  try {
    const result = await running;
    results.set(key, Promise.resolve(result), { size: LEAST_SIZE + exactJson(result ?? null).length });
    return result;
  } catch (error) {
    if (results.peek(key) === running) results.delete(key);
    throw error;
  }
}

/** Whether someone has done that work, or is at it. */
export function isBegun(sharer: Sharer, input: unknown): boolean {
  return resultsOf(sharer).has(keyOf(sharer, input));
}

function keyOf({ sharedIn }: Sharer, input: unknown): string {
  return hashOf([sharedIn, input]);
}

function resultsOf({ pool }: Sharer): Results {
  const results = caches.get(pool) ?? new LRUCache({ maxSize: MOST_KEPT, ttl: LIFETIME, ttlAutopurge: true });
  caches.set(pool, results);
  return results;
}
