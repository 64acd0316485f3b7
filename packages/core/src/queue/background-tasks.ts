import { asFailure, Failure } from '../api/failure.ts';
import { backoffDelay, type Backoff } from './backoff.ts';

/** The runs of one piece of work. Times are by `performance.now()`. */
export interface BackgroundTask<T> {
  /** A digest of all the work's inputs. */
  readonly digest: string;
  readonly createdAt: number;
  running: boolean;
  /** The outcome of the last run that ended. It is kept while the work runs again. */
  outcome?: T | Failure;
  /** For the owner to set, once it has acted on the outcome. The end of a run clears it. */
  reported: boolean;
  /** How many runs in a row have failed. */
  failures: number;
  endedAt: number;
  /** When a failure is worth another run. Infinity after any other outcome. */
  retryAt: number;
}

interface Entry<T> {
  task: BackgroundTask<T>;
  cancel: AbortController;
  finished?: Promise<T | Failure>;
  timer?: NodeJS.Timeout;
}

export interface BackgroundWork<T> {
  digest: string;
  /** `replaced` settles once the work that this one has cancelled is over. */
  run(this: void, signal: AbortSignal, task: BackgroundTask<T>, replaced: Promise<unknown> | undefined): Promise<T>;
  /** Called when there is a new outcome, usually to requeue the key. Cancelled work has none. */
  onEnd(this: void): void;
  /** Runs it again by itself at `retryAt`. */
  retries?: boolean;
}

/**
 * Slow work that a reconciler starts and does not wait for, so that it holds no worker. A key has one task at a time.
 */
export class BackgroundTasks<T> {
  readonly #backoff: Backoff;
  readonly #entries = new Map<string, Entry<T>>();

  constructor(backoff: Backoff = { first: 1000, longest: 300_000 }) {
    this.#backoff = backoff;
  }

  get all(): BackgroundTask<T>[] {
    return [...this.#entries.values()].map(({ task }) => task);
  }

  /** With a digest, only a task for that very work. */
  get(key: string, digest?: string): BackgroundTask<T> | undefined {
    const task = this.#entries.get(key)?.task;
    return digest === undefined || task?.digest === digest ? task : undefined;
  }

  /** Cancels what the key was doing. The same digest goes on with the same task, and another begins a new one. */
  start(key: string, work: BackgroundWork<T>): BackgroundTask<T> {
    const replaced = this.#entries.get(key)?.finished;
    const task = this.get(key, work.digest) ?? {
      ...{ digest: work.digest, createdAt: performance.now(), running: true, reported: false },
      ...{ failures: 0, endedAt: 0, retryAt: Infinity },
    };
    this.forget(key);
    const entry: Entry<T> = { task, cancel: new AbortController() };
    this.#entries.set(key, entry);
    entry.finished = this.#run(entry, work, replaced);
    return task;
  }

  /** Waits for the outcome of this work, and starts it if the key has no task for it. */
  async outcomeOf(key: string, work: BackgroundWork<T>): Promise<T> {
    if (!this.get(key, work.digest)) this.start(key, work);
    const outcome = await this.#entries.get(key)?.finished;
    if (outcome instanceof Failure) throw outcome;
    return outcome as T;
  }

  forget(key: string): void {
    const entry = this.#entries.get(key);
    if (!entry) return;
    this.#entries.delete(key);
    clearTimeout(entry.timer);
    // A task that has succeeded has nothing left to cancel, and an abort is costly.
    if (entry.task.running || entry.task.failures > 0) entry.cancel.abort();
  }

  keepOnly(keys: ReadonlySet<string>): void {
    for (const key of this.#entries.keys()) if (!keys.has(key)) this.forget(key);
  }

  stop(): void {
    this.keepOnly(new Set());
  }

  async #run(entry: Entry<T>, work: BackgroundWork<T>, replaced?: Promise<unknown>): Promise<T | Failure> {
    const { task, cancel } = entry;
    task.running = true;
    const outcome = await work.run(cancel.signal, task, replaced).catch(asFailure);
    if (cancel.signal.aborted) return outcome;
    const failure = outcome instanceof Failure ? outcome : undefined;
    const failures = failure ? task.failures + 1 : 0;
    const delay = failure?.remedy === 'retry' ? backoffDelay(this.#backoff, failures) : Infinity;
    const endedAt = performance.now();
    Object.assign(task, { running: false, outcome, reported: false, failures, endedAt, retryAt: endedAt + delay });
    if (work.retries && delay < Infinity) {
      entry.timer = setTimeout(() => void (entry.finished = this.#run(entry, work)), delay);
    }
    work.onEnd();
    return outcome;
  }
}
