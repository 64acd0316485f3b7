import { expect, test } from '@jest/globals';
import * as profiles from './index.ts';

test.each([
  ['DOCKET_ANNOTATION', profiles.REMOVALS_ANNOTATION],
  ['docketOf', profiles.pendingRemovalsOf],
  ['docketText', profiles.pendingRemovalsText],
  ['ledgerIn', profiles.removalBudgetIn],
  ['ledgerText', profiles.removalBudgetText],
  ['REMOVAL_LEDGER', profiles.REMOVAL_BUDGET],
  ['standingOf', profiles.rolloutStatusOf],
])('%s is another name for what replaced it', (name, successor) => {
  expect(successor).toBeDefined();
  expect(profiles).toHaveProperty(name, successor);
});

const name = { releaseName: 'r', releaseNamespace: 'n' };
const request = { ...name, owner: 'p', digest: 'one', options: {}, once: false };

test.each([
  ['deploy', { releases: [request], removals: [] }],
  ['rollback', { releases: [{ ...request, returnTo: 2 }], removals: [] }],
  ['removal', { releases: [], removals: [{ ...name, owners: ['p'], options: {} }] }],
])('goalOf gives a stored %s the goal of its step', (_, order) => {
  expect([...order.releases, ...order.removals].map(profiles.goalOf)).toEqual(
    profiles.stepsIn(order).map(profiles.goalOfStep),
  );
});

test('pacePlan admits a waiting removal, and knows its own hold by the sentence', () => {
  const profile = { kind: 'ClusterProfile', metadata: { name: 'p' }, spec: { maxUpdate: 1 } };
  const [plan] = profiles.planCluster({
    candidates: [{ profile, targeted: true, recorded: [{ ...name, held: true }] }],
  }).profiles;
  const turn = { rollout: 'now', hasSlot: true, proven: false, undone: false };
  const pace = (admissions, obstacle) =>
    profiles.pacePlan(plan, {
      turn,
      admissions: new Map(admissions),
      statusOf: () => ({ state: 'Waiting', obstacle }),
    });

  const first = pace([], undefined);
  expect(first.plan.notes).toEqual({ rollout: { 'n/r': { rollout: 'now' } } });
  const admitted = [['n/r', { rollout: 'now' }]];
  expect(pace(admitted, first.plan.steps[0].hold.message).again).toBe(true);
  expect(pace(admitted, 'something else').again).toBe(false);
});
