import { listSome } from '@beachhead/core';
import { releaseKeyOf } from '../profile/profile-annotations.ts';
import type { ReleaseStatus } from '../steps/release-step.ts';
import type { Step } from './profile-steps.ts';

/** So that one bit for each fits a label. */
export const MOST_PATCHES = 200;
const LISTED = 3;

/** Encodes the indexes of a release's unmatched patches as a hex bit mask, the form that its record and status use. */
export function unmatchedBitsOf(places: readonly number[]): string | undefined {
  return places.length > 0 ? places.reduce((bits, place) => bits | (1n << BigInt(place)), 0n).toString(16) : undefined;
}

/**
 * By release key, a warning about the patches that match nothing. A profile's patch applies to all its releases, so it
 * counts only once each of them is deployed without a match. It is then reported on the first release.
 */
export function patchWarningsOf(steps: readonly Step[], statusOf: (key: string) => ReleaseStatus): Map<string, string> {
  const idle = new Map<string, string | undefined>();
  for (const step of steps) {
    const { request, patches = [], failure } = step.chart ?? {};
    // An entry that has failed may be the one that a patch is meant for.
    if (failure) return new Map();
    if (patches.length === 0) continue;
    const { seen } = statusOf(releaseKeyOf(step));
    const sound = seen?.request === request?.digest && /^[0-9a-f]+$/.test(seen?.unmatched ?? '');
    const bits = sound ? BigInt(`0x${seen?.unmatched}`) : 0n;
    for (const [place, origin] of patches.entries()) {
      if (!((bits >> BigInt(place)) & 1n)) idle.set(origin, undefined);
      else if (!idle.has(origin)) idle.set(origin, releaseKeyOf(step));
    }
  }
  const keys = new Set([...idle.values()].filter((key) => key !== undefined));
  return new Map([...keys].map((key) => [key, warningFor([...idle.keys()].filter((one) => idle.get(one) === key))]));
}

function warningFor(origins: readonly string[]): string {
  const [verb, fix] = origins.length > 1 ? ['match', 'their targets'] : ['matches', 'its target'];
  return `${listSome(origins, LISTED)} ${verb} no object. Correct ${fix}.`;
}
