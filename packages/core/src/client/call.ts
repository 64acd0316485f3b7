/** A time limit is counted in slices of at least this many milliseconds, and in no more slices than this. */
const SLICES = { shortest: 250, most: 40 };

/**
 * Calls `expire` when a server has had so many milliseconds to answer. After a long task Node runs timers before it
 * reads sockets, so a single timer would blame the server for our own delay. The time is counted in slices, and a long
 * task uses up one at most.
 */
export function answerTimer(milliseconds: number, expire: () => void): NodeJS.Timeout {
  let left = Math.max(1, Math.min(Math.floor(milliseconds / SLICES.shortest), SLICES.most));
  const timer = setInterval(() => {
    if (--left > 0) return;
    clearInterval(timer);
    expire();
  }, milliseconds / left);
  return timer;
}

export function timedOut(milliseconds: number): Error {
  return Object.assign(new Error(`timed out after ${milliseconds / 1000}s`), { code: 'ETIMEDOUT' });
}

/**
 * The time limit and the caller's signal of one call. A call waits for one thing at a time, so one callback does the
 * work of an AbortSignal and its listeners, at a fraction of the cost. Its timer keeps the process alive.
 */
export class Call {
  /** Why it was cut short. */
  ended?: { reason: Error };
  readonly #signal?: AbortSignal;
  readonly #timer: NodeJS.Timeout;
  #interrupt?: (reason: Error) => void;

  /** The limit of a watch is on its silence, and starts again with `extend`. */
  constructor(sort: 'request' | 'watch', milliseconds: number, signal?: AbortSignal) {
    const expire = (): void => this.#end(timedOut(milliseconds));
    this.#timer = sort === 'watch' ? setTimeout(expire, milliseconds) : answerTimer(milliseconds, expire);
    this.#signal = signal;
    if (signal?.aborted) this.#follow();
    else signal?.addEventListener('abort', this.#follow);
  }

  /** Says how to stop what the call now waits for, in place of what it waited for before. */
  onEnd(interrupt: (reason: Error) => void): void {
    this.#interrupt = interrupt;
    if (this.ended) interrupt(this.ended.reason);
  }

  /** Stops waiting for the work, which goes on, when the call is cut short. */
  during<T>(work: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.onEnd(reject);
      work.then(resolve, reject);
    });
  }

  pause(milliseconds: number): Promise<void> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(resolve, milliseconds);
      this.onEnd((reason) => {
        clearTimeout(timer);
        reject(reason);
      });
    });
  }

  throwIfEnded(): void {
    if (this.ended) throw this.ended.reason;
  }

  extend(): void {
    this.#timer.refresh();
  }

  /** Must be called at the end. */
  release(): void {
    clearTimeout(this.#timer);
    this.#signal?.removeEventListener('abort', this.#follow);
  }

  readonly #follow = (): void => this.#end(this.#signal?.reason as Error);

  #end(reason: Error): void {
    if (this.ended) return;
    this.ended = { reason };
    this.#interrupt?.(reason);
  }
}
