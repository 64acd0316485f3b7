import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import fc from 'fast-check';
import { backoffDelay } from './backoff.ts';
import { WorkQueue } from './work-queue.ts';

beforeEach(() => void jest.useFakeTimers({ doNotFake: ['queueMicrotask', 'nextTick'] }));
afterEach(() => void jest.useRealTimers());

const tick = (milliseconds = 0) => jest.advanceTimersByTimeAsync(milliseconds);
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

function recording(work = async () => undefined, options = {}) {
  const runs = [];
  const run = (key) => (runs.push(key), work(key));
  return { runs, queue: new WorkQueue({ concurrency: 4, run, ...options }) };
}

test('merges repeats of a waiting key into one run', async () => {
  const { runs, queue } = recording();
  for (const key of ['a', 'a', 'b', 'a']) queue.add(key);
  await tick();
  expect(runs).toEqual(['a', 'b']);
});

test('runs a key once more when it was added during its run', async () => {
  const { runs, queue } = recording(() => sleep(10));
  queue.add('a');
  await tick(1);
  queue.add('a');
  queue.add('a');
  await tick(100);
  expect(runs).toEqual(['a', 'a']);
});

test('keeps the earliest of several delays', async () => {
  const { runs, queue } = recording();
  for (const delay of [500, 100, 900]) queue.addAfter('a', delay);
  await tick(99);
  expect(runs).toEqual([]);
  await tick(2000);
  expect(runs).toEqual(['a']);
});

test('does not fire a delay of months at once', async () => {
  const { runs, queue } = recording();
  queue.addAfter('a', 1e10);
  await tick(1000);
  expect(runs).toEqual([]);
});

test('retries with growing delays, and starts over when the failures are forgotten', async () => {
  const { runs, queue } = recording(() => Promise.reject(new Error('no')), { backoff: { first: 100, longest: 1e6 } });
  queue.add('a');
  await tick(100 + 200 + 400);
  expect(runs).toHaveLength(4);
  queue.forgetFailures('a');
  queue.add('a');
  await tick(100);
  expect(runs).toHaveLength(6);
});

test('leaves a worker for others when one group hangs', async () => {
  const work = (key) => (key.startsWith('stuck') ? new Promise(() => undefined) : Promise.resolve());
  const { runs, queue } = recording(work, { groupOf: (key) => key.split('/')[0] });
  for (let i = 0; i < 20; i++) queue.add(`stuck/${i}`);
  queue.add('healthy/1');
  await tick();
  expect(runs).toContain('healthy/1');
  expect(runs).toHaveLength(4);
});

const hangIfStuck = (key) => (key.startsWith('stuck') ? new Promise(() => undefined) : sleep(10));
const groupOf = (key) => key.split('/')[0];

function addGroups(queue, prefix, groups, keys) {
  for (let group = 0; group < groups; group++) for (let i = 0; i < keys; i++) queue.add(`${prefix}${group}/${i}`);
}

test.each([2, 3, 9])('serves all the keys of another group while %i groups hang', async (groups) => {
  const { runs, queue } = recording(hangIfStuck, { concurrency: 8, groupOf });
  addGroups(queue, 'stuck', groups, 6);
  addGroups(queue, 'healthy', 1, 20);
  await tick(3000);
  expect(runs.filter((key) => key.startsWith('healthy'))).toHaveLength(20);
  expect(queue.runningFor).toHaveLength(8 + groups - 2);
});

test.each([
  [{ groupOf }, 8],
  [{ groupOf, spareWorkers: 10 }, 14],
  [{ groupOf, concurrency: 1 }, 1],
  [{}, 4],
])('with %j, runs %i keys at most however many groups hang', async (options, most) => {
  const { runs, queue } = recording(hangIfStuck, options);
  addGroups(queue, 'stuck', 50, 2);
  await tick(60_000);
  expect(runs).toHaveLength(most);
});

test('gives a free worker to the group that has the fewest', async () => {
  const { runs, queue } = recording(() => sleep(10), { groupOf });
  addGroups(queue, 'busy', 2, 50);
  queue.add('late/0');
  await tick(10);
  expect(runs).toContain('late/0');
});

test('lets runs in progress end when stopped, and starts no more', async () => {
  const { runs, queue } = recording(() => sleep(10), { concurrency: 1 });
  queue.add('a');
  queue.add('b');
  await tick(1);
  const stopped = queue.stop();
  await tick(100);
  await stopped;
  expect(runs).toEqual(['a']);
  expect(queue.runningFor).toEqual([]);
});

test('never runs a key twice at once, never exceeds its workers, and never loses an add', async () => {
  const step = fc.record({ key: fc.constantFrom(...'abcde'), gap: fc.nat(8), takes: fc.nat(15), fails: fc.boolean() });
  const property = fc.asyncProperty(fc.array(step, { maxLength: 30 }), fc.integer({ min: 1, max: 4 }), check);
  await fc.assert(property, { seed: 7, numRuns: 60 });

  async function check(steps, concurrency) {
    const [active, unserved, faults] = [new Set(), new Set(), []];
    let started = 0;
    const run = async (key) => {
      const { takes, fails } = steps[started++] ?? { takes: 0 };
      if (active.has(key) || active.size >= concurrency) faults.push(key);
      active.add(key);
      unserved.delete(key);
      await sleep(takes);
      active.delete(key);
      if (!fails) return;
      unserved.add(key);
      throw new Error('failed');
    };
    const queue = new WorkQueue({ concurrency, run, groupOf: (key) => (key < 'c' ? 'x' : 'y') });
    for (const { key, gap } of steps) {
      unserved.add(key);
      queue.add(key);
      await tick(gap);
    }
    await jest.runAllTimersAsync();
    expect({ faults, unserved: [...unserved], depth: queue.depth }).toEqual({ faults: [], unserved: [], depth: 0 });
  }
});

test.each([
  [1, 0, 100],
  [3, 0, 400],
  [3, 1, 320],
  [5000, 0, 1000],
])('backs off after %i failures, with a draw of %d, for %i ms', (failures, random, delay) => {
  expect(backoffDelay({ first: 100, longest: 1000 }, failures, random)).toBeCloseTo(delay);
});
