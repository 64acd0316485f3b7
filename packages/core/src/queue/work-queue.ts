import { type Backoff, backoffDelay } from './backoff.ts';
import { FairWorkers } from './fair-workers.ts';

export interface WorkQueueOptions {
  concurrency: number;
  /** Does the work for a key. If it throws, the key is retried with backoff. */
  run(key: string): Promise<void>;
  /** Keys of one group get at most three quarters of the workers [each key is its own group]. */
  groupOf?(key: string): string;
  /**
   * Extra workers for groups that have none while other groups' runs are slow [`concurrency`]. They are used only with
   * `groupOf` and a `concurrency` over 1.
   */
  spareWorkers?: number;
  backoff?: Backoff;
  observer?: QueueObserver;
}

export interface QueueObserver {
  added(): void;
  retried(): void;
  started(secondsQueued: number): void;
  finished(secondsWorked: number): void;
}

/** Runs one piece of work per key at a time. Repeats of a key that is waiting are merged into one run. */
export class WorkQueue {
  readonly #options: WorkQueueOptions;
  readonly #workers: FairWorkers;
  readonly #waiting = new Set<string>();
  readonly #running = new Map<string, { since: number; again: boolean }>();
  readonly #timers = new Map<string, { timer: NodeJS.Timeout; due: number }>();
  readonly #failures = new Map<string, number>();
  #stopped = false;

  constructor(options: WorkQueueOptions) {
    this.#options = options;
    const { concurrency, spareWorkers = concurrency } = options;
    this.#workers = new FairWorkers(concurrency, options.groupOf && concurrency > 1 ? spareWorkers : 0);
  }

  get depth(): number {
    return this.#waiting.size;
  }

  /** For how many seconds each run in progress has been going. */
  get runningFor(): number[] {
    return [...this.#running.values()].map(({ since }) => secondsSince(since));
  }

  add(key: string): void {
    if (this.#stopped || this.#waiting.has(key)) return;
    const running = this.#running.get(key);
    if (running) {
      running.again = true;
      return;
    }
    this.#waiting.add(key);
    this.#options.observer?.added();
    const queued = performance.now();
    // A run starts after the caller's own code, so that a burst of changes is one run that sees them all.
    queueMicrotask(() => this.#workers.add(this.#options.groupOf?.(key) ?? key, () => this.#run(key, queued)));
  }

  /** Of several delays the earliest counts. A run that starts sooner cancels it, and decides anew. */
  addAfter(key: string, milliseconds: number): void {
    if (milliseconds <= 0) return this.add(key);
    // Node fires a timer at once if its delay does not fit in 31 bits.
    const delay = Math.min(milliseconds, 2 ** 31 - 1);
    const due = performance.now() + delay;
    if (this.#stopped || (this.#timers.get(key)?.due ?? Infinity) <= due) return;
    this.#cancelTimer(key);
    const fire = (): void => {
      this.#timers.delete(key);
      this.add(key);
    };
    this.#timers.set(key, { timer: setTimeout(fire, delay), due });
  }

  /** Resets the key's backoff. */
  forgetFailures(key: string): void {
    this.#failures.delete(key);
  }

  /** Drops what is waiting, and resolves when the runs in progress have ended. */
  async stop(): Promise<void> {
    this.#stopped = true;
    for (const key of [...this.#timers.keys()]) this.#cancelTimer(key);
    await this.#workers.onIdle();
  }

  async #run(key: string, queued: number): Promise<void> {
    this.#waiting.delete(key);
    if (this.#stopped) return;
    const { observer, backoff = { first: 250, longest: 300_000 } } = this.#options;
    const running = { since: performance.now(), again: false };
    this.#cancelTimer(key);
    this.#running.set(key, running);
    observer?.started(secondsSince(queued));
    try {
      await this.#options.run(key);
      this.#failures.delete(key);
    } catch {
      const failures = (this.#failures.get(key) ?? 0) + 1;
      this.#failures.set(key, failures);
      observer?.retried();
      this.addAfter(key, backoffDelay(backoff, failures));
    }
    this.#running.delete(key);
    observer?.finished(secondsSince(running.since));
    if (running.again) this.add(key);
  }

  #cancelTimer(key: string): void {
    clearTimeout(this.#timers.get(key)?.timer);
    this.#timers.delete(key);
  }
}

function secondsSince(start: number): number {
  return (performance.now() - start) / 1000;
}
