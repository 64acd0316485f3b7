import { expect, test } from '@jest/globals';
import { MOST_BYTES, MOST_ENTRIES, MOST_OF_A_RELEASE, storedReleasesOf, withEntries } from './bounds.ts';

const at = (second) => new Date(second * 1000).toISOString();
const entry = (second, fields = {}) => ({
  ...{ time: at(second), release: 'team/web', declaredBy: 'Profile team/p', causes: ['Values'], result: 'Deployed' },
  ...{ to: { revision: second + 1 }, ...fields },
});
const many = (length, make) => Array.from({ length }, (_, index) => make(index));
const bytesOf = (value) => Buffer.byteLength(JSON.stringify(value));

test('counts repairs in a row as one entry, which has the latest message', () => {
  const repairs = many(300, (second) =>
    entry(second, { to: { revision: 1 }, result: 'Repaired', message: `${second}` }),
  );
  const expected = [{ count: 300, firstTime: at(0), time: at(299), message: '299' }];
  expect(withEntries([], repairs)).toMatchObject(expected);
  expect(withEntries(withEntries([], repairs.slice(0, 100)), withEntries([], repairs.slice(100)))).toMatchObject(
    expected,
  );
});

test('keeps two entries of a release that fails and recovers by turns', () => {
  const turns = many(100, (second) =>
    entry(second, { to: { revision: 1 }, result: second % 2 ? 'Deployed' : 'Failed' }),
  );
  expect(withEntries([], turns)).toMatchObject([
    { result: 'Failed', count: 50 },
    { result: 'Deployed', count: 50 },
  ]);
});

test('adds nothing when a write is sent again', () => {
  const entries = many(5, entry);
  expect(withEntries(withEntries([], entries), entries)).toEqual(entries);
});

test('keeps the latest entries of a release', () => {
  expect(withEntries([], many(100, entry))).toEqual(many(100, entry).slice(-MOST_OF_A_RELEASE));
});

test('lets no busy releases crowd out a quiet one', () => {
  const quiet = entry(0, { release: 'team/quiet' });
  const kept = withEntries(
    [quiet],
    many(600, (second) => entry(second + 1, { release: `team/r${second % 20}` })),
  );
  expect(kept).toHaveLength(MOST_ENTRIES);
  expect([kept[0], kept.at(-1).time]).toEqual([quiet, at(600)]);
});

test('drops the oldest when long messages pass the limit in bytes', () => {
  const kept = withEntries(
    [],
    many(150, (second) => entry(second, { release: `team/r${second}`, message: '😀'.repeat(5000) })),
  );
  expect(bytesOf(kept)).toBeLessThanOrEqual(MOST_BYTES);
  expect(bytesOf(kept)).toBeGreaterThan(MOST_BYTES - 2000);
  expect(kept.at(-1).time).toBe(at(149));
});

test('stores how releases stood within the limit, those that are held first', () => {
  const held = { release: 'team/held', declaredBy: 'Profile team/p', revision: 1 };
  const stored = storedReleasesOf([
    held,
    { release: 'team/removed' },
    ...many(5000, (n) => ({ release: `team/left${n}`, revision: 1 })),
  ]);
  expect(bytesOf(stored)).toBeLessThanOrEqual(MOST_BYTES);
  expect(stored).toContainEqual(held);
  expect(stored.map(({ release }) => release)).not.toContain('team/removed');
});
