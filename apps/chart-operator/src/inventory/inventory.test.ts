import type { KubeObject } from '@beachhead/core';
import { identityOf } from '@beachhead/objects';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { EMPTY_INVENTORY, everyEntryOf, intending } from './inventory.ts';

const entry = (apiVersion: string, name: string): KubeObject => ({ apiVersion, kind: 'Thing', metadata: { name } });

test('an object that only changes its version is no leftover, but one that changes its group is', () => {
  const first = intending(EMPTY_INVENTORY, [entry('a.example/v1', 'x'), entry('a.example/v1', 'y')]);
  const { leftovers } = intending(first, [entry('a.example/v2', 'x'), entry('b.example/v1', 'y')]);
  expect(leftovers).toEqual([entry('a.example/v1', 'y')]);
});

test('an inventory holds each object of every interrupted render exactly once', () => {
  const anyEntry = fc.tuple(fc.constantFrom('v1', 'a/v1', 'a/v2'), fc.constantFrom('x', 'y', 'z'));
  const render = fc.uniqueArray(
    anyEntry.map((parts) => entry(...parts)),
    { selector: identityOf, maxLength: 4 },
  );
  fc.assert(
    fc.property(fc.array(render), (renders) => {
      const inventory = renders.reduce(intending, { ...EMPTY_INVENTORY, applied: renders[0] && 'earlier' });
      expect(everyEntryOf(inventory).map(identityOf).sort()).toEqual(
        [...new Set(renders.flat().map(identityOf))].sort(),
      );
      expect([inventory.entries, inventory.applied]).toEqual([renders.at(-1) ?? [], undefined]);
    }),
    { seed: 1 },
  );
});
