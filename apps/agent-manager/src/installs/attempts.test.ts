import { retry, whenAborted } from '@beachhead/core';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { Attempts } from './attempts.ts';

let life, attempts;
beforeEach(() => {
  life = new AbortController();
  attempts = new Attempts(600_000, life.signal);
});
afterEach(() => life.abort());

async function resultOf(key, digest, run) {
  await new Promise((onEnd) => expect(attempts.resultOf(key, { digest, run, onEnd })).toBeUndefined());
  return attempts.resultOf(key, { digest, run });
}

test('finishes one cluster while many others hang', async () => {
  for (let index = 0; index < 20; index++) attempts.resultOf(`dead-${index}`, { digest: 'a', run: whenAborted });
  expect(await resultOf('alive', 'a', async () => {})).toEqual({ again: expect.any(Number) });
});

test('does the same work once, however often it is asked', async () => {
  let runs = 0;
  const run = async () => void runs++;
  await resultOf('dev', 'a', run);
  expect(attempts.resultOf('dev', { digest: 'a', run }).again).toBeGreaterThan(500_000);
  expect(runs).toBe(1);
});

test('ends the old work before it starts the new', async () => {
  const steps = [];
  await new Promise((started) => {
    const run = (signal) => (started(), whenAborted(signal).then(() => void steps.push('old ended')));
    attempts.resultOf('dev', { digest: 'a', run, onEnd: () => steps.push('old reported') });
  });
  await resultOf('dev', 'b', async () => void steps.push('new started'));
  expect(steps).toEqual(['old ended', 'new started']);
});

test('tries again soon after a failure that may heal', async () => {
  const failure = retry('ClusterUnreachable', 'no answer');
  const result = await resultOf('dev', 'a', () => Promise.reject(failure));
  expect(result.failure).toBe(failure);
  expect(result.again).toBeLessThan(5000);
});
