import { backoffDelay, stall, type Failure } from '@beachhead/core';

const BACKOFF = { first: 1000, longest: 300_000 };
const CLUSTER_BACKOFF = { first: 250, longest: 30_000 };
/** So many passing errors in a row are not worth a word. */
const QUIET_ERRORS = 3;
/** Milliseconds between looks at something that no watch shows. */
export const POLL_INTERVAL = 5000;

/** Counts the failures of one step, and says when each is tried again. */
export class Retries {
  /** Those in a row that speak against the step. */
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
    // Waiting for someone else's helm command is no failure of the step.
    if (failure.reason === 'ReleaseBusy') return { shown: failure, delay: POLL_INTERVAL };
    this.failures++;
    if (!this.isExhausted(limit)) return { shown: failure, delay: backoffDelay(BACKOFF, this.failures) };
    const given = `It is not tried again until it is edited, as maxConsecutiveFailures is ${limit}.`;
    return { shown: stall(failure.reason, `${failure.message} ${given}`) };
  }
}
