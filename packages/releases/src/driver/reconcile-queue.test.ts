import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { Pacing } from './pacing.ts';
import { ReconcileQueue } from './reconcile-queue.ts';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

/** Queues so many reconciles for each cluster. None ends until the test says so. */
function queued(clusters, { idle = false } = {}) {
  const queue = new ReconcileQueue(() => (idle ? 100 : 0));
  const started = [];
  for (const [cluster, count] of clusters) {
    const enqueue = queue.forCluster();
    for (let at = 0; at < count; at++) enqueue((leave) => started.push({ cluster, leave }));
  }
  const countOf = (name) => started.filter(({ cluster }) => cluster === name).length;
  return { started, countOf };
}

const fleetOf = (count, releases) => Array.from({ length: count }, (_, at) => [at, releases]);

test('starts a fleet cluster by cluster, and no more than 32 releases while the process is busy', () => {
  const { started } = queued(fleetOf(200, 5));
  jest.advanceTimersByTime(600_000);
  expect(started).toHaveLength(32);
  for (let at = 0; at < 1000; at++) {
    started[at].leave();
    started[at].leave();
    expect(started).toHaveLength(Math.min(33 + at, 1000));
  }
  expect(started.map(({ cluster }) => cluster)).toEqual(fleetOf(200).flatMap(([at]) => Array(5).fill(at)));
});

test('gives one cluster half of the places at most', () => {
  const { countOf } = queued(Object.entries({ large: 500, small: 3 }));
  expect([countOf('large'), countOf('small')]).toEqual([16, 3]);
});

test('gives a small cluster its turn before large ones have finished', () => {
  const { started, countOf } = queued([...fleetOf(3, 500), ['small', 1]]);
  for (let at = 0; at < 50; at++) started[at].leave();
  expect(countOf('small')).toBe(1);
});

test('takes the places of clusters that never answer', () => {
  const { countOf } = queued([...fleetOf(2, 16), ['sound', 5]], { idle: true });
  expect(countOf('sound')).toBe(0);
  jest.advanceTimersByTime(1500);
  expect(countOf('sound')).toBe(5);
});

test('lets in ever fewer while all clusters are slow, and as many as before once they are not', () => {
  const { started } = queued(fleetOf(200, 5), { idle: true });
  jest.advanceTimersByTime(30_000);
  const slow = started.length;
  expect(slow).toBeLessThan(200);
  for (const { leave } of [...started]) leave();
  expect(started).toHaveLength(slow + 32);
  const before = started.length;
  jest.advanceTimersByTime(1100);
  expect(started.length).toBeGreaterThan(before);
});

test('probes 16 clusters at a time, and waits for dead ones for half a second', async () => {
  const pacing = Pacing.of({});
  const dead = jest.fn(() => new Promise(() => {}));
  for (let at = 0; at < 20; at++) void pacing.probe(dead);
  const sound = pacing.probe(async () => 'reachable');
  await jest.advanceTimersByTimeAsync(400);
  expect(dead).toHaveBeenCalledTimes(16);
  await jest.advanceTimersByTimeAsync(100);
  expect(await sound).toBe('reachable');
});
