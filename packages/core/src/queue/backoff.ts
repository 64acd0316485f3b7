import { pause } from './deadline.ts';

export interface Backoff {
  first: number;
  longest: number;
}

/** The delay after so many failures in a row: doubled each time, less up to a fifth so that retries spread out. */
export function backoffDelay({ first, longest }: Backoff, failures: number, random: number = Math.random()): number {
  return Math.min(longest, first * 2 ** Math.max(failures - 1, 0)) * (1 - random / 5);
}

/**
 * Retries until `attempt` succeeds, and returns its result. Returns undefined once the signal is aborted, and never
 * throws.
 */
export async function retryWithBackoff<T>(
  backoff: Backoff,
  signal: AbortSignal,
  attempt: () => Promise<T>,
  onError?: (error: unknown) => void,
): Promise<T | undefined> {
  for (let failures = 1; !signal.aborted; failures++) {
    try {
      return await attempt();
    } catch (error) {
      if (signal.aborted) break;
      onError?.(error);
      await pause(backoffDelay(backoff, failures), signal);
    }
  }
  return undefined;
}
