import { asFailure, backoffDelay, ConnectionError, isApiError, retry, stall, type Failure } from '@beachhead/core';
import { isPassing, ObjectError } from '@beachhead/objects';
import type { ReleaseName } from '@beachhead/profiles';
import { clusterError } from '../actions/context.ts';

const BACKOFF = { first: 1000, longest: 300_000 };
const CLUSTER_BACKOFF = { first: 250, longest: 30_000 };
/** This many transient errors in a row are retried without showing in the status. */
const QUIET_ERRORS = 3;
/** Milliseconds between polls of something that cannot be watched. */
export const POLL_INTERVAL = 5000;
const CONFLICT_INTERVAL = 30_000;

/** Counts the failures of one step, and says when each is tried again. */
export class Retries {
  /** Consecutive failures of the step itself. Cluster errors, conflicts and a busy release do not count. */
  failures = 0;
  #clusterErrors = 0;

  reset(): void {
    this.failures = this.#clusterErrors = 0;
  }

  isExhausted(limit = Infinity): boolean {
    return this.failures > 0 && this.failures >= limit;
  }

  /** The failure to show, if any, and the milliseconds until the next try, if there is to be one. */
  after(failure: Failure, limit: number | undefined): { shown?: Failure; delay?: number } {
    if (failure.reason === 'ClusterError') {
      const delay = backoffDelay(CLUSTER_BACKOFF, ++this.#clusterErrors);
      return { shown: this.#clusterErrors > QUIET_ERRORS ? failure : undefined, delay };
    }
    this.#clusterErrors = 0;
    if (failure.remedy !== 'retry') return { shown: failure };
    // Waiting for someone else's helm command, or for a conflict to end, is no failure of the step.
    if (failure.reason === 'ReleaseBusy') return { shown: failure, delay: POLL_INTERVAL };
    if (failure.reason === 'Conflict') return { shown: failure, delay: CONFLICT_INTERVAL };
    this.failures++;
    if (!this.isExhausted(limit)) return { shown: failure, delay: backoffDelay(BACKOFF, this.failures) };
    const given = `It is not tried again until it is edited, as maxConsecutiveFailures is ${limit}.`;
    return { shown: stall(failure.reason, `${failure.message} ${given}`) };
  }
}

/**
 * Turns an error that no action has typed into a Failure. An API error that names no object is about Helm's records.
 */
export function typedFailureOf(error: unknown, { releaseNamespace }: ReleaseName): Failure {
  if (error instanceof ObjectError && !error.passing)
    return retry('Failed', `${error.message}. Correct that on the cluster.`);
  const answered = isApiError(error) || error instanceof ConnectionError || error instanceof ObjectError;
  if (!answered) return asFailure(error);
  if (isPassing(error) || isApiError(error, 500)) return clusterError(error.message.replace(/\.$/, ''), error);
  return retry(
    'RecordUnavailable',
    `cannot use Helm's records in namespace ${releaseNamespace}: ${error.message}. ` +
      "Check that its kubeconfig's user may manage Secrets there.",
  );
}
