import { ClusterProfile } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { planCluster } from '../plan/plan-cluster.ts';
import { rolloutAnnotations } from '../profile/rollout-policy.ts';
import { gateRollout, type Admission } from './rollout-gate.ts';
import type { Turn } from './rollout-record.ts';

const ENTRY = {
  repositoryURL: 'oci://r',
  chartName: 'c',
  chartVersion: '2.0.0',
  releaseName: 'r',
  releaseNamespace: 'n',
};

function gate(
  turn: Partial<Turn> | undefined,
  recorded?: Admission,
  annotations = rolloutAnnotations({ maxUpdate: 1 }),
) {
  const { apiVersion, kind } = ClusterProfile;
  const profile = { apiVersion, kind, metadata: { name: 'p', annotations }, spec: { helmCharts: [ENTRY] } };
  const { profiles } = planCluster({ candidates: [{ profile, targeted: true, recorded: [] }] });
  const { plan, again } = gateRollout(profiles[0]!, {
    turn: turn && { rollout: 'now', hasSlot: false, proven: false, undone: false, ...turn },
    admissions: new Map(recorded ? [['n/r', recorded]] : []),
    statusOf: () => ({ phase: 'Waiting', seen: { revision: 7 } }),
  });
  const { hold, keepRevision, returnTo, chart } = plan.steps[0]!;
  return {
    hold: hold?.reason,
    keepRevision,
    returnTo,
    again,
    wait: chart?.request?.options.wait,
    notes: plan.notes,
  };
}

test.each<[string, Partial<Turn> | undefined, Admission | undefined, object]>([
  ['holds until the rollout has begun', undefined, undefined, { hold: 'AwaitingRollout' }],
  ['holds a cluster with no slot', {}, undefined, { hold: 'AwaitingRollout' }],
  ['holds one that an earlier rollout admitted', {}, { rollout: 'old' }, { hold: 'AwaitingRollout' }],
  ['holds until the admission is on record', { hasSlot: true }, undefined, { hold: 'Progressing', again: true }],
  [
    'lets an admitted release change',
    {},
    { rollout: 'now', from: 3 },
    { hold: undefined, keepRevision: 3, wait: true },
  ],
  ['never returns to an unproven revision', { hasSlot: true }, { rollout: 'old', from: 3 }, { keepRevision: 3 }],
  ['returns to a healthy one', { hasSlot: true }, { rollout: 'old', from: 3, outcome: 'Healthy' }, { keepRevision: 7 }],
  ['returns what was changed', { undone: true }, { rollout: 'now', from: 3 }, { returnTo: 3 }],
  ['leaves a first install', { undone: true }, { rollout: 'now' }, { hold: 'AwaitingRollout', returnTo: undefined }],
])('%s', (_, turn, recorded, expected) => {
  expect(gate(turn, recorded)).toMatchObject(expected);
});

test('stops counting a change as healthy once its rollout is undone', () => {
  const { notes } = gate({ undone: true }, { rollout: 'now', from: 3, outcome: 'Healthy' });
  expect(notes).toEqual({ rollout: { 'n/r': { rollout: 'now', from: 3 } } });
});

test('holds everything under a policy that cannot be read', () => {
  expect(gate({}, { rollout: 'now' }, { 'beachhead.dev/rollout': '{' }).hold).toBe('InvalidRollout');
});

test('leaves a profile with no policy alone', () => {
  expect(gate(undefined, undefined, {})).toEqual({ again: false });
});
