import { codeOf, retry, withDeadline, type AnyObject } from '@beachhead/core';
import { awaitHealth, type Access, type Unhealthy } from '@beachhead/objects';
import type { ReleaseRequest } from '@beachhead/profiles';
import { DEFAULT_TIMEOUT, type ReleaseContext } from './context.ts';
import { HELM_SELECTOR } from './ownership.ts';

/** A time-out runs on through a restart or an outage, but what came through one gets this long to show it. */
const LEAST_WAIT = 15_000;

/** The milliseconds that are left of a wait that began at `since`. */
export function timeLeft({ timeout = DEFAULT_TIMEOUT }: { timeout?: number }, since = Date.now()): number {
  return Math.min(timeout, Math.max(since + timeout - Date.now() || 0, LEAST_WAIT), 2 ** 31 - 1);
}

/** The result of `work`, or `'late'` if that takes longer than `patience` milliseconds. */
export async function within<T>(
  patience: number,
  { client, signal }: Access,
  work: (access: Access) => Promise<T>,
): Promise<T | 'late'> {
  return withDeadline(patience, signal, async (limit) => {
    try {
      return await work({ client, signal: limit });
    } catch (error) {
      signal.throwIfAborted();
      if (limit.aborted && codeOf(limit.reason) === 'ETIMEDOUT') return 'late';
      throw error;
    }
  });
}

export interface HealthWait {
  revision: number;
  /** They are let go of at once, as the wait may be long. */
  objects(this: void): Promise<AnyObject[]>;
  /** Milliseconds until it counts as unhealthy. Left out, it does so from the start, and the wait has no end. */
  patience?: number;
}

/** Waits until a revision's objects are healthy, and keeps the status up to date. Returns the cause if it gives up. */
export async function awaitWorkloads(
  { releaseNamespace: namespace, options: { waitForJobs } }: Pick<ReleaseRequest, 'releaseNamespace' | 'options'>,
  { revision, objects, patience }: HealthWait,
  context: ReleaseContext,
): Promise<string | undefined> {
  const ended = new AbortController();
  let last: Unhealthy | undefined;
  let late = false;
  let verdict: string | undefined;
  const judge = (): void => {
    if (!last) return;
    const cause = `revision ${revision} is not healthy: ${last.message}`;
    if (patience === undefined) {
      const failure = retry('Unhealthy', `${cause}. Correct that on the cluster, or in the values.`);
      return context.report({ failure, health: 'Degraded' });
    }
    if (!late && !last.failed) return context.report({ detail: `waiting for ${last.message}` });
    verdict = cause;
    ended.abort();
  };
  const onUnhealthy = (unhealthy: Unhealthy): void => {
    last = unhealthy;
    judge();
  };
  const onLate = (): void => {
    late = true;
    judge();
  };
  const timer = patience === undefined ? undefined : setTimeout(onLate, patience);
  context.signal.addEventListener('abort', () => ended.abort(context.signal.reason), { signal: ended.signal });
  const scope = { client: context.client, namespace, labelSelector: HELM_SELECTOR, signal: ended.signal };
  try {
    await objects().then((all) => {
      context.signal.throwIfAborted();
      return awaitHealth(all, { ...scope, waitForJobs, onUnhealthy });
    });
  } catch (error) {
    if (verdict === undefined) throw error;
  } finally {
    clearTimeout(timer);
    ended.abort();
  }
  return verdict;
}
