import { Failure } from '@beachhead/core';

/** Returns a thrown Failure as a value, so that one service's or chart's failure does not block the others. */
export function attempt<T>(step: () => T): T | Failure {
  try {
    return step();
  } catch (error) {
    if (error instanceof Failure) return error;
    throw error;
  }
}
