import { codeOf, retry, withDeadline, type AnyObject } from '@beachhead/core';
import { awaitHealth, type Access, type Unhealthy } from '@beachhead/objects';
import type { ReleaseRequest } from '@beachhead/profiles';
import { DEFAULT_TIMEOUT, type ActionProgress, type ReleaseContext } from './context.ts';
import { HELM_SELECTOR } from './ownership.ts';

/** A time-out keeps counting during a restart or an outage, but a wait that resumes gets at least this long. */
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

/**
 * A wait for health or for checks. It resolves once they pass, and until then reports each problem to `onUnhealthy`.
 */
export type HealthProbe = (signal: AbortSignal, onUnhealthy: (unhealthy: Unhealthy) => void) => Promise<void>;

/** Either a wait of `patience` milliseconds that shows as in progress, or an endless one that shows as `overdue`. */
type Manner = { patience: number } | { overdue(message: string): ActionProgress };

/** Keeps the status up to date during a trial. Returns what was wrong if it gives up. */
export async function awaitPassing(
  probe: HealthProbe,
  manner: Manner,
  context: ReleaseContext,
): Promise<string | undefined> {
  const ended = new AbortController();
  let last: Unhealthy | undefined;
  let late = false;
  let verdict: string | undefined;
  const judge = (): void => {
    if (!last) return;
    if ('overdue' in manner) return context.report(manner.overdue(last.message));
    if (!late && !last.failed) return context.report({ detail: `waiting for ${last.message}` });
    verdict = last.message;
    ended.abort();
  };
  const onLate = (): void => {
    late = true;
    judge();
  };
  context.signal.throwIfAborted();
  const timer = 'patience' in manner ? setTimeout(onLate, manner.patience) : undefined;
  context.signal.addEventListener('abort', () => ended.abort(context.signal.reason), { signal: ended.signal });
  try {
    await probe(ended.signal, (unhealthy) => {
      last = unhealthy;
      judge();
    });
  } catch (error) {
    if (verdict === undefined) throw error;
  } finally {
    clearTimeout(timer);
    ended.abort();
  }
  return verdict;
}

interface Patience {
  revision: number;
  /** Milliseconds until the revision counts as unhealthy. Without it, that is at once, and the wait never gives up. */
  patience?: number;
}

/** Waits until a revision passes a trial of its health. Returns the cause if it gives up. */
export async function awaitRevision(
  probe: HealthProbe,
  { revision, patience }: Patience,
  context: ReleaseContext,
): Promise<string | undefined> {
  const causeOf = (message: string): string => `revision ${revision} is not healthy: ${message}`;
  const overdue = (message: string): ActionProgress => ({
    failure: retry('Unhealthy', `${causeOf(message)}. Correct that on the cluster, or in the values.`),
    health: 'Degraded',
    sickness: { message, failed: true },
  });
  const verdict = await awaitPassing(probe, patience === undefined ? { overdue } : { patience }, context);
  return verdict && causeOf(verdict);
}

export interface HealthWait extends Patience {
  /** A function, so that the objects are not kept in memory during a long wait. */
  objects(this: void): Promise<AnyObject[]>;
}

/** Waits until a revision's objects are healthy. Returns the cause if it gives up. */
export function awaitWorkloads(
  { releaseNamespace: namespace, options: { waitForJobs } }: Pick<ReleaseRequest, 'releaseNamespace' | 'options'>,
  wait: HealthWait,
  context: ReleaseContext,
): Promise<string | undefined> {
  const scope = { client: context.client, namespace, labelSelector: HELM_SELECTOR, waitForJobs };
  const probe: HealthProbe = (signal, onUnhealthy) =>
    wait.objects().then((all) => awaitHealth(all, { ...scope, signal, onUnhealthy }));
  return awaitRevision(probe, wait, context);
}
