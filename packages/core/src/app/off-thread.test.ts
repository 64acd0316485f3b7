import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { build } from 'esbuild';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { tasks } from './fixtures/thread-tasks.ts';
import { useThreadsFrom } from './off-thread.ts';
import { TaskThread } from './task-thread.ts';

let folder, outfile;

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'off-thread-'));
  outfile = join(folder, 'tasks.mjs');
  const entryPoints = [fileURLToPath(new URL('fixtures/thread-tasks.ts', import.meta.url))];
  await build({ entryPoints, outfile, bundle: true, platform: 'node', format: 'esm' });
  useThreadsFrom(outfile);
});

afterAll(async () => {
  await (await TaskThread.take(outfile, 384)).end();
  await rm(folder, { recursive: true });
});

test('runs one task after another in the same thread, and passes errors on', async () => {
  const thread = await tasks.thread();
  expect(thread).toBeGreaterThan(0);
  await expect(tasks.fail()).rejects.toMatchObject({ name: 'RangeError', message: 'no', code: 'bad-values' });
  expect(await tasks.thread()).toBe(thread);
});

test('ends a task at its deadline, and runs the next in a new thread', async () => {
  const before = await tasks.thread();
  const [stuck, next] = [tasks.spin(), tasks.thread()];
  await expect(stuck).rejects.toMatchObject({ code: 'ETIMEDOUT', message: 'it takes more than the limit of 0.2s' });
  expect(await next).toBeGreaterThan(before);
});

test('ends a task that passes its memory limit', async () => {
  expect(await tasks.hoard(16)).toBe(16);
  await expect(tasks.hoard(Infinity)).rejects.toMatchObject({
    code: 'ERR_WORKER_OUT_OF_MEMORY',
    message: 'it takes more than the limit of 64 MiB of memory',
  });
}, 30_000);

test('runs a quick task while two earlier ones are stuck, and still finishes those', async () => {
  const flag = new Int32Array(new SharedArrayBuffer(4));
  const stuck = [tasks.awaitFlag(flag), tasks.awaitFlag(flag)];
  expect(await tasks.thread()).toBeGreaterThan(0);
  Atomics.store(flag, 0, 1);
  Atomics.notify(flag, 0);
  expect(await Promise.all(stuck)).toEqual(['released', 'released']);
}, 30_000);
