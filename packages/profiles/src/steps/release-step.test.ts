import { progressing } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { amendPlan, planCluster } from '../plan/plan-cluster.ts';
import { holdOn, orderOfSteps, plannedHold, stepsIn } from './release-step.ts';

const named = (releaseName) => ({ releaseName, releaseNamespace: 'n' });
const entry = { ...named('web'), repositoryURL: 'oci://r', chartName: 'c', chartVersion: '1.0.0' };

function planOf(spec = {}) {
  const profile = { kind: 'ClusterProfile', metadata: { name: 'p' }, spec: { helmCharts: [entry], ...spec } };
  return planCluster({ candidates: [{ profile, targeted: true, recorded: [{ ...named('old'), held: true }] }] });
}

test.each([
  ['nothing holds', {}, undefined],
  ['a dry run holds', { syncMode: 'DryRun' }, 'DryRun'],
  ['a missing prerequisite holds', { dependsOn: ['absent'] }, 'Dependency'],
])('%s a planned deploy', (_, spec, reason) => {
  const [step] = planOf(spec).steps;
  expect([step.action, step.hold?.reason]).toEqual(['Deploy', reason]);
});

test("a gate's reason reaches the driver, and its message alone is stored", () => {
  const hold = plannedHold('Rollout', progressing('not now'));
  const plan = amendPlan(planOf(), (_, step) => ({ ...step, hold, returnTo: step.chart && 3 }));
  const typed = { reason: 'Rollout', message: 'not now' };
  expect(plan.steps).toMatchObject([
    { action: 'Rollback', revision: 3, hold: typed },
    { action: 'Remove', hold: typed },
  ]);
  expect(plan.order).toMatchObject({ releases: [{ returnTo: 3, hold: 'not now' }], removals: [{ hold: 'not now' }] });
  expect(orderOfSteps(stepsIn(plan.order))).toEqual(plan.order);
});

test.each([
  [false, 'Successor'],
  [true, undefined],
])('with its successor prepared: %s, a removal has the hold %s', (prepared, reason) => {
  const { steps } = planOf();
  expect(holdOn(steps[1], steps, () => ({ done: false, prepared }))?.reason).toBe(reason);
});
