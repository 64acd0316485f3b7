import type { Steps } from '@beachhead/core';
import leven from 'leven';

/** A problem of one object, before it is given its place in a file. */
export interface Finding {
  steps: Steps;
  message: string;
  severity?: 'warning';
}

export function valueAt(object: unknown, steps: Steps): unknown {
  return steps.reduce((value, step) => (value as Record<string, unknown> | undefined)?.[step], object);
}

/** The candidate that `word` is most likely a misspelling of, if any is close. */
export function closest(word: unknown, candidates: readonly string[]): string | undefined {
  if (typeof word !== 'string') return undefined;
  const [best] = candidates
    .map((candidate) => ({ candidate, distance: leven(word.normalize('NFKC').toLowerCase(), candidate.toLowerCase()) }))
    .filter(({ candidate, distance }) => distance <= Math.min(candidate.length > 14 ? 3 : 2, candidate.length / 2))
    .sort((a, b) => a.distance - b.distance);
  return best?.candidate;
}

export function didYouMean(candidate: string | undefined): string {
  return candidate ? ` Did you mean ${candidate}?` : '';
}
