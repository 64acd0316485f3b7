import { expect, test } from '@jest/globals';
import { Memo } from './snapshot.ts';

test('works again only for another owner, other inputs, or no owner at all', () => {
  const [memo, owner, input] = [new Memo(), {}, {}];
  let runs = 0;
  const asked = [
    [owner, [input]],
    [owner, [input]],
    [owner, [{}]],
    [owner, []],
    [{}, []],
    [undefined, []],
    [undefined, []],
  ];
  expect(asked.map(([who, inputs]) => memo.of(who, inputs, () => ++runs))).toEqual([1, 1, 2, 3, 4, 5, 6]);
});
