import { parseDuration } from '@beachhead/core';
import type { Source } from '../store/artifact-store.ts';

const DEFAULT_INTERVAL = 60_000;
const SHORTEST_INTERVAL = 100;
const JITTER = 0.05;

/** Milliseconds until the next regular pass, jittered so that sources made together drift apart. */
export function nextInterval({ spec }: Source): number {
  const interval = Math.max(parseDuration(spec.interval ?? '') || DEFAULT_INTERVAL, SHORTEST_INTERVAL);
  return interval * (1 + JITTER * (2 * Math.random() - 1));
}

/** `flux reconcile` waits for its request to be echoed, whether the pass succeeds or not. */
export function handledRequest({ metadata }: Source): { lastHandledReconcileAt?: string } {
  const requestedAt = metadata.annotations?.['reconcile.fluxcd.io/requestedAt'];
  return requestedAt === undefined ? {} : { lastHandledReconcileAt: requestedAt };
}
