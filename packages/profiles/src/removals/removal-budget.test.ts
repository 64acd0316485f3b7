import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { admitRemoval, removalBudgetIn, removalBudgetText, type RemovalBudget } from './removal-budget.ts';

const limit = { most: 2, window: 100 };
const cleared = (cluster: string, at = 50, chart = 'cni') => ({ chart, cluster, at });
const request = { chart: 'cni', cluster: 'c', at: 100, foreseen: [], approved: false };

test.each([
  ['admits up to the limit', [cleared('a')], {}, true],
  ['holds the cluster that would pass it', [cleared('a'), cleared('b')], {}, false],
  ['counts a cluster once', [cleared('a'), cleared('c')], { foreseen: ['a'] }, true],
  ['counts each chart apart', [cleared('a'), cleared('b', 50, 'dns')], {}, true],
  ['forgets what is older than the window', [cleared('a', 0), cleared('b')], {}, true],
  ['holds the first of too many that are known at once', [], { foreseen: ['a', 'b'] }, false],
  ['admits what was approved', [cleared('a'), cleared('b')], { approved: true }, true],
])('%s', (_, budget, change, admitted) => {
  expect(admitRemoval(budget, { ...request, ...change }, limit) !== undefined).toBe(admitted);
});

test('admits no removal unasked that makes too many in a window, and stays small', () => {
  const event = fc.record({ cluster: fc.constantFrom(...'abcdef'), gap: fc.nat(60), approved: fc.boolean() });
  const property = fc.property(fc.array(event, { maxLength: 40 }), fc.nat(3), (events, most) => {
    const gone: { cluster: string; at: number }[] = [];
    let [budget, at]: [RemovalBudget, number] = [[], 0];
    for (const { cluster, gap, approved } of events) {
      at += gap;
      const next = admitRemoval(budget, { ...request, cluster, at, approved }, { ...limit, most });
      const inWindow = new Set([cluster, ...gone.filter((one) => at - one.at < 100).map((one) => one.cluster)]);
      expect(next !== undefined).toBe(approved || inWindow.size <= most);
      if (!next) continue;
      gone.push({ cluster, at });
      budget = removalBudgetIn(removalBudgetText(next));
      expect(budget.length).toBeLessThanOrEqual(most + 1);
    }
  });
  fc.assert(property, { seed: 1 });
});

test.each(['', '[]', '{"clearances":[null,{"chart":1},{"chart":"a","cluster":"b","at":"soon"}]}'])(
  'reads the damaged budget %j as empty',
  (text) => expect(removalBudgetIn(text)).toEqual([]),
);
