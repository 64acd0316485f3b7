import { expect, test } from '@jest/globals';
import { secretPathsOf } from './values-input.ts';

const many = Object.fromEntries(Array.from({ length: 500 }, (_, index) => [`key${index}`, 'x']));

test.each([
  ['nothing without a Secret', [], { a: 1 }, undefined],
  ['a leaf, and not its neighbour', [{ db: { dsn: 'x' } }], { db: { dsn: 'x', port: 1 } }, ['/db/dsn']],
  ['a list as one value', [{ keys: ['a', 'b'] }], { keys: ['a', 'b'] }, ['/keys']],
  ['nothing that a later layer replaced', [{ a: 'x', b: { c: 1 } }], { a: 'open', b: 2 }, undefined],
  ['each value once', [{ a: 'x' }, { a: 'x', b: 0 }], { a: 'x', b: 0 }, ['/a', '/b']],
  ['keys with / and ~ escaped', [{ 'a/b~': 1 }], { 'a/b~': 1 }, ['/a~1b~0']],
  ['the parent of too many', [{ env: many, a: 1 }], { env: many, a: 1, b: 2 }, ['/a', '/env']],
  ['everything, at worst', [many], many, ['']],
])('points at %s', (_, secrets, merged, pointers) => {
  expect(secretPathsOf(secrets, merged)).toEqual(pointers);
});

test("keeps a Secret's list of which a later source has set one item", () => {
  const secret = { users: [{ name: 'a', word: 'hunter2' }] };
  expect(secretPathsOf([secret], { users: [{ name: 'b', word: 'hunter2' }] })).toEqual(['/users']);
});
