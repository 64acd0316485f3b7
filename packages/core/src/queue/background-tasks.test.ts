import { expect, test } from '@jest/globals';
import { retry, stall } from '../api/failure.ts';
import { BackgroundTasks } from './background-tasks.ts';
import { retryWithBackoff } from './backoff.ts';
import { whenAborted } from './deadline.ts';

const QUICK = { first: 1, longest: 1 };
const ended = (tasks, work) => new Promise((onEnd) => tasks.start('key', { digest: 'a', ...work, onEnd }));

test('keeps an outcome for the digest that it is of', async () => {
  const tasks = new BackgroundTasks();
  await ended(tasks, { run: async () => 'chart' });
  expect(tasks.get('key', 'a')).toMatchObject({ running: false, outcome: 'chart', retryAt: Infinity });
  expect(tasks.get('key', 'b')).toBeUndefined();
});

test('cancels work for another digest, which then has no outcome and tells nobody', async () => {
  const [tasks, steps] = [new BackgroundTasks(), []];
  const run = (signal) => whenAborted(signal).then(() => steps.push('old ended'));
  const old = tasks.start('key', { digest: 'old', run, onEnd: () => steps.push('old told') });
  await ended(tasks, { run: (_signal, _task, replaced) => replaced.then(() => steps.push('new ran')) });
  expect([steps, old.outcome]).toEqual([['old ended', 'new ran'], undefined]);
});

test('retries by itself on request, and the failure stands meanwhile', async () => {
  const [tasks, seen] = [new BackgroundTasks(QUICK), []];
  const run = async (_signal, { outcome, failures }) => {
    seen.push([failures, outcome?.reason]);
    if (failures < 2) throw retry('Down', 'no answer');
    return 'chart';
  };
  await new Promise((done) => {
    const task = tasks.start('key', { digest: 'a', run, retries: true, onEnd: () => task.failures === 0 && done() });
  });
  expect(seen).toEqual([
    [0, undefined],
    [1, 'Down'],
    [2, 'Down'],
  ]);
  expect(tasks.get('key').outcome).toBe('chart');
});

test('has no time to retry a stall', async () => {
  const tasks = new BackgroundTasks(QUICK);
  await ended(tasks, { retries: true, run: () => Promise.reject(stall('Bad', 'wrong')) });
  expect(tasks.get('key')).toMatchObject({ failures: 1, retryAt: Infinity });
});

test('gives one outcome to all who wait, also once it is forgotten, and throws a failure', async () => {
  const tasks = new BackgroundTasks();
  let runs = 0;
  const work = { digest: 'a', run: async () => ++runs, onEnd() {} };
  const waiting = [tasks.outcomeOf('key', work), tasks.outcomeOf('key', work)];
  tasks.forget('key');
  expect(await Promise.all(waiting)).toEqual([1, 1]);
  expect([await tasks.outcomeOf('key', work), await tasks.outcomeOf('key', work)]).toEqual([2, 2]);

  const failing = { ...work, digest: 'b', run: () => Promise.reject(stall('Bad', 'wrong')) };
  await expect(tasks.outcomeOf('key', failing)).rejects.toMatchObject({ reason: 'Bad' });
});

test('retryWithBackoff reports each failure, and ends with a result or with its signal', async () => {
  const [errors, life] = [[], new AbortController()];
  const flaky = async () => (errors.length < 2 ? Promise.reject(errors.length) : 'done');
  expect(await retryWithBackoff(QUICK, life.signal, flaky, (error) => errors.push(error))).toBe('done');
  expect(
    await retryWithBackoff(
      QUICK,
      life.signal,
      () => Promise.reject(2),
      (error) => errors.push(error) && life.abort(),
    ),
  ).toBeUndefined();
  expect(errors).toEqual([0, 1, 2]);
});
