import { asFailure, backoffDelay, withDeadline, type Failure } from '@beachhead/core';
import PQueue from 'p-queue';

const STARTS_PER_SECOND = 25;
const DEADLINE = 60_000;
const BACKOFF = { first: 1000, longest: 300_000 };

/** How an attempt ended. */
export interface AttemptResult {
  failure?: Failure;
  /** Milliseconds until the next one is due. */
  again: number;
}

export interface AttemptRequest {
  /** Of all that `run` depends on. */
  digest: string;
  run(signal: AbortSignal): Promise<void>;
  /** Called when there is a verdict to ask for. */
  onEnd(): void;
}

interface Series {
  digest: string;
  cancel: AbortController;
  /** Settles once nothing more is sent to the cluster. */
  finished: Promise<void>;
  failures: number;
  ended?: { failure?: Failure; dueAt: number; told: boolean };
}

/**
 * Work on other clusters, done outside the passes. Starts are paced and their number is not capped, so any number of
 * clusters may hang without taking a place from one that answers.
 */
export class Attempts {
  readonly #series = new Map<string, Series>();
  readonly #starts = new PQueue({ interval: 1000, intervalCap: STARTS_PER_SECOND });
  readonly #period: number;
  readonly #signal: AbortSignal;

  /** Work that succeeded, or that needs a person, is done again after `period` milliseconds. */
  constructor(period: number, signal: AbortSignal) {
    this.#period = period;
    this.#signal = signal;
  }

  /** The verdict on this very work, or undefined while an attempt is under way. It starts one if one is due. */
  verdictOn(key: string, work: AttemptRequest): AttemptResult | undefined {
    const earlier = this.#series.get(key);
    if (earlier?.digest === work.digest) {
      const { ended } = earlier;
      if (!ended) return undefined;
      const again = Math.max(ended.dueAt - performance.now(), 0);
      if (again > 0 || !ended.told) {
        ended.told = true;
        return { failure: ended.failure, again: Math.ceil(again) };
      }
    }
    earlier?.cancel.abort();
    const failures = earlier?.digest === work.digest ? earlier.failures : 0;
    const series: Series = {
      digest: work.digest,
      cancel: new AbortController(),
      failures,
      finished: Promise.resolve(),
    };
    series.finished = this.#attempt(series, work, earlier?.finished);
    this.#series.set(key, series);
    return undefined;
  }

  forget(key: string): void {
    this.#series.get(key)?.cancel.abort();
    this.#series.delete(key);
  }

  async #attempt(series: Series, work: AttemptRequest, predecessor: Promise<void> | undefined): Promise<void> {
    const { signal } = series.cancel;
    const cancel = (): void => series.cancel.abort();
    await predecessor;
    await this.#starts.add(() => undefined, { priority: -series.failures });
    if (signal.aborted || this.#signal.aborted) return;

    this.#signal.addEventListener('abort', cancel);
    const failure = await withDeadline(DEADLINE, signal, (limit) => work.run(limit)).then(() => undefined, asFailure);
    this.#signal.removeEventListener('abort', cancel);
    if (signal.aborted) return;
    series.failures = failure ? series.failures + 1 : 0;
    const rest = failure?.remedy === 'retry' ? backoffDelay(BACKOFF, series.failures) : Infinity;
    series.ended = { failure, dueAt: performance.now() + Math.min(rest, this.#period), told: false };
    work.onEnd();
  }
}
