import { expect, test } from '@jest/globals';
import { groupBy } from './group-by.ts';

test.each([
  [[], {}],
  [['b2', 'a1', 'b1', 'b2'], { b: ['b2', 'b1', 'b2'], a: ['a1'] }],
])('groups %j in the order given', (items, groups) => {
  expect([...groupBy(items, (item) => item[0])]).toEqual(Object.entries(groups));
});
