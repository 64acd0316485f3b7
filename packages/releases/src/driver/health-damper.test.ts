import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { HealthDamper } from './health-damper.ts';

const SEEN = {
  well: undefined,
  short: { message: '2 of 3', failed: false },
  down: { message: '0 of 3', failed: false, down: true },
  unreadable: { message: 'no answer', failed: false, unknown: true },
};
const TIMEOUT = 300_000;

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

/** Plays sights and pauses in seconds, and returns what was told. */
function play(script) {
  const told: string[] = [];
  const damper = new HealthDamper(() => {
    const { health = 'Unknown', sickness } = damper.told;
    told.push(`${health}${sickness?.failed ? '!' : ''}`);
  });
  for (const item of script) {
    if (typeof item === 'number') jest.advanceTimersByTime(item * 1000);
    else damper.see(SEEN[item], TIMEOUT);
  }
  return told;
}

test.each([
  ['tells the first sight at once', ['short'], ['Degraded']],
  ['tells of a workload with no Pod at once', ['well', 'down'], ['Healthy', 'Degraded!']],
  ['says nothing of a short shortfall', ['well', 'short', 29, 'well', 600], ['Healthy']],
  ['tells of one that lasts', ['well', 'short', 30], ['Healthy', 'Degraded']],
  ['counts it as failed after the time-out', ['well', 'short', 330], ['Healthy', 'Degraded', 'Degraded!']],
  ['waits for a recovery to last', ['well', 'down', 'well', 1], ['Healthy', 'Degraded!']],
  ['tells of one that does', ['well', 'down', 'well', 2], ['Healthy', 'Degraded!', 'Healthy']],
  ['bears a read that fails for a moment', ['well', 'unreadable', 29, 'well', 60], ['Healthy']],
  ['does not call healthy what it cannot read', ['well', 'unreadable', 30], ['Healthy', 'Unknown']],
  ['keeps a sickness that it can no longer see', ['down', 'unreadable', 600], ['Degraded!']],
])('%s', (_, script, told) => {
  expect(play(script)).toEqual(told);
});

test('tells little of a workload that flaps for an hour, and leaves it Degraded', () => {
  const told = play(['well', ...Array(180).fill(['down', 10, 'well', 10]).flat()]);
  expect(told.length).toBeLessThan(10);
  expect(told.at(-1)).toBe('Degraded!');
});
