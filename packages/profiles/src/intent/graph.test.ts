import { expect, test } from '@jest/globals';
import { dependenciesFirst } from './graph.ts';

test.each([
  ['keeps the order of nodes that need nothing', {}, 'abcd'],
  ['puts what a node needs before it', { a: 'dc' }, 'dcab'],
  ['follows needs through others', { a: 'b', b: 'd' }, 'dbac'],
  ['lists once what two need', { a: 'd', b: 'd' }, 'dabc'],
  ['cuts a cycle where it closes', { a: 'b', b: 'a', c: 'c' }, 'bacd'],
  ['leaves out what is not among the nodes', { a: 'x', x: 'd' }, 'abcd'],
])('dependenciesFirst %s', (_, needs, expected) => {
  expect(dependenciesFirst([...'abcd'], (node) => [...(needs[node] ?? '')]).join('')).toBe(expected);
});
