import { expect, test } from '@jest/globals';
import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { promisify } from 'node:util';
import { ROOT } from '../../harness/root.ts';

const nx = async (...args) =>
  JSON.parse((await promisify(execFile)(`${ROOT}node_modules/.bin/nx`, args, { cwd: ROOT })).stdout);

test.concurrent('a change to one app rebuilds no other', async () => {
  const change = '--files=apps/source-fetcher/src/main.ts';
  expect(await nx('show', 'projects', '--affected', change, '--with-target=build', '--json')).toEqual([
    'source-fetcher',
  ]);
});

// Asking nx takes seconds, so this answers for all the other apps at once.
test.concurrent('no project depends on an app', async () => {
  const apps = readdirSync(`${ROOT}apps`);
  const { dependencies } = (await nx('graph', '--print')).graph;
  for (const app of apps) expect(dependencies[app]).toContainEqual(expect.objectContaining({ target: 'core' }));
  const edges = Object.values(dependencies).flat();
  expect(edges.filter(({ target }) => apps.includes(target))).toEqual([]);
});
