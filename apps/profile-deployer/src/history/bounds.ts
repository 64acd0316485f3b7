import { canonicalJson, clip, groupBy, type HistoryEntry } from '@beachhead/core';
import type { LastKnown } from './next-entry.ts';

export const MOST_ENTRIES = 200;
export const MOST_OF_A_RELEASE = 25;
/** For the entries, and as many again for how the releases last stood. */
export const MOST_BYTES: number = 64 * 1024;
/** A release keeps this many for as long as another has more. */
const SHARE_OF_A_RELEASE = 5;
const LONGEST_MESSAGE = 400;

/** Adds entries, counts those that repeat, and drops the oldest, so that no release can crowd out the others. */
export function withEntries(stored: readonly HistoryEntry[], added: readonly HistoryEntry[]): HistoryEntry[] {
  const entries = added.reduce(withEntry, [...stored]);
  const ages = new Map<HistoryEntry, number>();
  for (const own of groupBy(entries, ({ release }) => release).values()) {
    own.toReversed().forEach((entry, age) => ages.set(entry, age));
  }
  const ageOf = (entry: HistoryEntry): number => ages.get(entry) ?? 0;
  const newestFirst = entries.toReversed().filter((entry) => ageOf(entry) < MOST_OF_A_RELEASE);
  const byWorth = newestFirst.toSorted(
    (a, b) => Number(ageOf(a) >= SHARE_OF_A_RELEASE) - Number(ageOf(b) >= SHARE_OF_A_RELEASE),
  );
  const kept = new Set(thatFit(byWorth.slice(0, MOST_ENTRIES)));
  return entries.filter((entry) => kept.has(entry));
}

/** Those that a declaration holds come first, and among the rest the latest. */
export function storedReleasesOf(releases: readonly LastKnown[]): LastKnown[] {
  const telling = releases.filter(({ revision, failures }) => revision ?? failures).toReversed();
  const byWorth = telling.toSorted((a, b) => Number(!a.declaredBy) - Number(!b.declaredBy));
  return thatFit(byWorth.map((known) => ({ ...known, missing: undefined }))).reverse();
}

// Looking two entries back catches a release that fails and recovers by turns.
function withEntry(entries: HistoryEntry[], { message, ...rest }: HistoryEntry): HistoryEntry[] {
  const entry = { ...rest, message: message && clip(message, LONGEST_MESSAGE).toWellFormed() };
  const own = entries.filter(({ release }) => release === entry.release);
  // A write whose answer was lost is sent again.
  if (own.some((other) => other.time === entry.time && essenceOf(other) === essenceOf(entry))) return entries;
  const same = own.slice(-2).find((other) => essenceOf(other) === essenceOf(entry));
  if (!same) return [...entries, entry];
  const count = (same.count ?? 1) + (entry.count ?? 1);
  return [...entries.filter((other) => other !== same), { ...entry, count, firstTime: same.firstTime ?? same.time }];
}

function essenceOf(entry: HistoryEntry): string {
  return canonicalJson({ ...entry, time: undefined, message: undefined, count: undefined, firstTime: undefined });
}

function thatFit<T>(items: readonly T[]): T[] {
  let bytes = 1;
  return items.filter((item) => (bytes += Buffer.byteLength(JSON.stringify(item)) + 1) <= MOST_BYTES);
}
