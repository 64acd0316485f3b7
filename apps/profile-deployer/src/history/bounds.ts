import { canonicalJson, clip, groupBy, type HistoryEntry } from '@beachhead/core';
import type { LastKnown } from './next-entry.ts';

export const MOST_ENTRIES = 200;
export const MOST_OF_A_RELEASE = 25;
/** The size limit for the entries, and separately for the releases' last known states. */
export const MOST_BYTES: number = 64 * 1024;
/** A release's newest entries, up to this many, are kept in preference to the older entries of any release. */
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

/** The last known states that fit the size limit. Declared releases have priority, and then the most recent. */
export function storedReleasesOf(releases: readonly LastKnown[]): LastKnown[] {
  const telling = releases.filter(({ revision, failures }) => revision ?? failures).toReversed();
  const byWorth = telling.toSorted((a, b) => Number(!a.declaredBy) - Number(!b.declaredBy));
  return thatFit(byWorth.map((known) => ({ ...known, missing: undefined }))).reverse();
}

// Merges a repeated entry. Looking two entries back catches a release that alternately fails and recovers.
function withEntry(entries: HistoryEntry[], { message, ...rest }: HistoryEntry): HistoryEntry[] {
  const entry = { ...rest, message: message && clip(message, LONGEST_MESSAGE).toWellFormed() };
  const own = entries.filter(({ release }) => release === entry.release);
  // Skips a duplicate, which occurs when a write is retried after its response was lost.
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
