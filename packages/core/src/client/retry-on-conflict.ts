import { backoffDelay, type Backoff } from '../queue/backoff.ts';
import { pause } from '../queue/deadline.ts';
import { isApiError } from './api-error.ts';

interface ConflictRetries {
  attempts: number;
  /** The answers that mean that someone else wrote first [409]. */
  codes?: number[];
  /** Left out, the next attempt follows at once. */
  backoff?: Backoff;
}

/** Runs a read, change and write again while it loses to another writer. `attempt` must read afresh. */
export async function retryOnConflict<T>(
  { attempts, codes = [409], backoff }: ConflictRetries,
  attempt: (number: number) => Promise<T>,
): Promise<T> {
  for (let number = 1; ; number++) {
    try {
      return await attempt(number);
    } catch (error) {
      if (number === attempts || !isApiError(error, ...codes)) throw error;
      if (backoff) await pause(backoffDelay(backoff, number));
    }
  }
}
