export interface Deadline {
  /** Aborted with the parent, or with an `ETIMEDOUT` error when the time is up. */
  readonly signal: AbortSignal;
  /** Starts the time again. */
  extend(): void;
  abort(reason: unknown): void;
  /** Must be called at the end. */
  release(): void;
}

/** `AbortSignal.any` would do, but on Node 20 it leaks a little of every child of a long-lived signal. */
export function deadline(milliseconds: number, parent?: AbortSignal): Deadline {
  const controller = new AbortController();
  const follow = (): void => controller.abort(parent?.reason);
  const timer = setTimeout(() => {
    controller.abort(Object.assign(new Error(`timed out after ${milliseconds / 1000}s`), { code: 'ETIMEDOUT' }));
  }, milliseconds);
  if (parent?.aborted) follow();
  else parent?.addEventListener('abort', follow, { once: true });
  return {
    signal: controller.signal,
    extend: () => timer.refresh(),
    abort: (reason) => controller.abort(reason),
    release() {
      clearTimeout(timer);
      parent?.removeEventListener('abort', follow);
    },
  };
}

export async function withDeadline<T>(
  milliseconds: number,
  parent: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const limit = deadline(milliseconds, parent);
  try {
    return await work(limit.signal);
  } finally {
    limit.release();
  }
}

/** Waits, but no longer than until the signal is aborted. It never throws. */
export function pause(milliseconds: number, signal?: AbortSignal): Promise<void> {
  return withDeadline(milliseconds, signal, whenAborted);
}

export function whenAborted(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal.aborted) resolve();
    else signal.addEventListener('abort', () => resolve(), { once: true });
  });
}

/** Stops waiting for the work, which goes on, when the signal is aborted. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason as Error);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}
