import { expect, test } from '@jest/globals';
import { readPatch } from './read-patch.ts';

const MERGE = 'kind: Pod\nmetadata: {name: a}\n';
const target = { kind: 'Pod' };

test.each([
  ['\ufeff# why\r\n- op: remove\r\n  path: /a\r\n', target, 1, 0],
  [`---\n${MERGE}---\n# nothing\n---\n${MERGE}`, undefined, 0, 2],
  [' \n', undefined, 0, 0],
])('reads %j', (patch, given, operations, merges) => {
  const read = readPatch({ origin: 'it', patch, target: given });
  expect([read.operations.length, read.merges.filter(({ text }) => text.includes(MERGE)).length]).toEqual([
    operations,
    merges,
  ]);
});

test.each([
  ['a: 1\n b: hush', target, 'it cannot be read: line 1'],
  ['[{op: remove, path: /hush}]', undefined, 'Give it a target'],
  ['[{op: remove, path: /a}, {op: delete, path: /hush}]', target, 'mistake in operation 2'],
  ['[{op: add, path: hush}]', target, 'mistake in operation 1'],
  ['\nspec: hush', target, 'lacks a kind or a metadata.name at line 2'],
  [`${MERGE}---\n${MERGE}`, target, 'has several documents'],
  [`a: ${'hush'.repeat(20_000)}`, target, 'larger than 64 KiB'],
])('refuses patch %#, and quotes nothing of it', (patch, given, message) => {
  const read = () => readPatch({ origin: 'it', patch, target: given });
  expect(read).toThrow(message);
  expect(read).not.toThrow('hush');
});
