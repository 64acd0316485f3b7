import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { reportStatusOf } from './report-status.ts';

const extract = (name, second, phase = 'Running') => ({
  metadata: { namespace: 'ci', name, creationTimestamp: new Date(second * 1000).toISOString() },
  fields: { values: { phase } },
});

test('keeps the newest objects, and counts them all', () => {
  const { objects, ...rest } = reportStatusOf([extract('old', 1), extract('b', 2), extract('a', 2)], 2);
  expect(objects.map(({ name }) => name)).toEqual(['a', 'b']);
  expect(rest).toEqual({ matched: 3, limitedBy: 'MaxObjects' });
});

test('stops at 64 KiB, and says so', () => {
  const many = Array.from({ length: 500 }, (_, index) => extract(`run-${index}`, index, 'é'.repeat(256)));
  const { objects, ...rest } = reportStatusOf(many, 500);
  expect(Math.ceil(Buffer.byteLength(JSON.stringify(objects)) / 1024)).toBe(64);
  expect(rest).toEqual({ matched: 500, limitedBy: 'Size' });
});

test('gives the same report in whatever order the objects were seen', () => {
  const all = Array.from({ length: 12 }, (_, index) => extract(`run-${index}`, index % 3));
  const property = fc.property(fc.shuffledSubarray(all, { minLength: 12 }), (shuffled) => {
    expect(reportStatusOf(shuffled, 7)).toEqual(reportStatusOf(all, 7));
  });
  fc.assert(property, { seed: 1 });
});
