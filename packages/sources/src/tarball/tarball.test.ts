import { expect, test } from '@jest/globals';
import { execFileSync } from 'node:child_process';
import { buffer } from 'node:stream/consumers';
import { packTarball } from './tarball.ts';

const file = (path, executable = false) => ({ path, executable, size: 2, content: () => [Buffer.from('hi')] });
const packed = (files) => buffer(packTarball(files));

test('gives the same bytes for the same files in any order', async () => {
  const files = [file('b'), file('a/é'), file(`a/${'long'.repeat(50)}`)];
  expect(await packed(files)).toEqual(await packed(files.toReversed()));
});

test('stores fixed modes, and no owner or time', async () => {
  const input = await packed([file('bin/run', true), file('a')]);
  const listing = execFileSync('tar', ['-tvzf', '-'], { input, env: { ...process.env, TZ: 'UTC' } }).toString();
  expect(listing.match(/^\S+/gm)).toEqual(['-rw-------', 'drwxr-x---', '-rwx------']);
  expect(listing.match(/1970/g)).toHaveLength(3);
});

test.each(['../a', '/a', 'a/../../b', 'a//b', ''])('refuses the path %j', async (path) => {
  await expect(packed([file(path)])).rejects.toThrow("leaves the archive's root");
});

test('fails with the error of a file that cannot be read', async () => {
  function* content() {
    yield Buffer.from('h');
    throw new Error('cut off');
  }
  await expect(packed([{ ...file('a'), content }])).rejects.toThrow('cut off');
});

test('fails when a file is not of its stated size', async () => {
  await expect(packed([{ ...file('a'), size: 3 }])).rejects.toThrow(/size/i);
});
