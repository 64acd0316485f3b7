import { retry, stall, wait } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { Retries } from './retries.ts';

const outcomesOf = (failure, count, limit?) => {
  const retries = new Retries();
  return Array.from({ length: count }, () => retries.after(failure, limit));
};

test('backs off while a step fails, up to five minutes', () => {
  const delays = outcomesOf(retry('InstallFailed', 'no.'), 12).map(({ delay }) => delay);
  for (const [index, delay] of delays.entries()) {
    const full = Math.min(1000 * 2 ** index, 300_000);
    expect([delay >= 0.8 * full, delay <= full]).toEqual([true, true]);
  }
});

test('stalls at the limit of failures, until it is reset', () => {
  const retries = new Retries();
  const [first, second] = [1, 2].map(() => retries.after(retry('InstallFailed', 'no.'), 2));
  expect([first.shown.remedy, second.shown.remedy, second.delay]).toEqual(['retry', 'stall', undefined]);
  expect(retries.isExhausted(2)).toBe(true);
  retries.reset();
  expect(retries.isExhausted(2)).toBe(false);
});

test.each([wait('SecretNotFound', 'no.'), stall('InvalidValues', 'no.')])('does not poll after $reason', (failure) => {
  expect(outcomesOf(failure, 1)).toEqual([{ shown: failure }]);
});

test.each(['ReleaseBusy', 'ClusterError'])('does not hold %s against the step', (reason) => {
  const last = outcomesOf(retry(reason, 'no.'), 20, 1).at(-1);
  expect(last).toMatchObject({ shown: { reason, remedy: 'retry' }, delay: expect.any(Number) });
});

test("keeps quiet about a cluster's first few errors", () => {
  const shown = outcomesOf(retry('ClusterError', 'no.'), 4).map(({ shown }) => shown?.reason);
  expect(shown).toEqual([undefined, undefined, undefined, 'ClusterError']);
});
