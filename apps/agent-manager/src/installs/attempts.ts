import { BackgroundTasks, Failure, whenAborted, withDeadline } from '@beachhead/core';
import PQueue from 'p-queue';

const STARTS_PER_SECOND = 25;
const DEADLINE = 60_000;
/** How an attempt ended. */
export interface AttemptResult {
  failure?: Failure;
  /** Milliseconds until the next one is due. */
  again: number;
}

export interface AttemptRequest {
  /** A digest of everything that `run` depends on. */
  digest: string;
  run(this: void, signal: AbortSignal): Promise<void>;
  /** Called when there is a result to ask for. */
  onEnd(this: void): void;
}

/**
 * Runs work on other clusters in the background, outside reconcile passes. Starts are rate-limited but concurrency is
 * not capped, so clusters that hang never block one that answers.
 */
export class Attempts {
  readonly #tasks = new BackgroundTasks<void>();
  readonly #starts = new PQueue({ interval: 1000, intervalCap: STARTS_PER_SECOND });
  readonly #period: number;
  readonly #signal: AbortSignal;

  /** Work that succeeded, or that needs a person, is done again after `period` milliseconds. */
  constructor(period: number, signal: AbortSignal) {
    this.#period = period;
    this.#signal = signal;
    void whenAborted(signal).then(() => this.#tasks.stop());
  }

  /** The result for this digest, or undefined while an attempt is running. Starts an attempt if one is due. */
  resultOf(key: string, { digest, run, onEnd }: AttemptRequest): AttemptResult | undefined {
    const task = this.#tasks.get(key, digest);
    if (task?.running || this.#signal.aborted) return undefined;
    if (task) {
      const again = Math.max(Math.min(task.retryAt, task.endedAt + this.#period) - performance.now(), 0);
      if (again > 0 || !task.reported) {
        task.reported = true;
        return { failure: task.outcome instanceof Failure ? task.outcome : undefined, again: Math.ceil(again) };
      }
    }
    this.#tasks.start(key, {
      ...{ digest, onEnd },
      run: async (signal, { failures }, replaced) => {
        // Nothing of the old attempt may reach the cluster after the new one has begun.
        await replaced;
        await this.#starts.add(() => undefined, { priority: -failures });
        signal.throwIfAborted();
        await withDeadline(DEADLINE, signal, run);
      },
    });
    return undefined;
  }

  forget(key: string): void {
    this.#tasks.forget(key);
  }
}
