import { ClusterProfile } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { rolloutPolicyOf } from './rollout-policy.ts';

function policyOf(text: string | undefined, maxUpdate?: number | string) {
  const annotations: Record<string, string> = text === undefined ? {} : { 'beachhead.dev/rollout': text };
  const { apiVersion, kind } = ClusterProfile;
  return rolloutPolicyOf({ apiVersion, kind, metadata: { name: 'p', annotations }, spec: { maxUpdate } });
}

test.each([
  [undefined, undefined, undefined],
  [undefined, '0%', undefined],
  [undefined, '30%', { maxUpdate: '30%' }],
  ['{"soak": "1m"}', 2, { maxUpdate: 2, soak: '1m' }],
  ['{"maxUpdate": 1}', 2, { maxUpdate: 1 }],
])('reads the annotation %s with maxUpdate %s', (text, maxUpdate, policy) => {
  expect(policyOf(text, maxUpdate)).toEqual(policy);
});

test.each([
  ['maxUpdate: 1', 'no JSON object'],
  ['{"maxUpdate": -1}', 'maxUpdate is neither'],
  ['{"rollback": true}', 'rollback is not known'],
  ['{"stages": [{}]}', 'stages[0] has no name'],
  ['{"stages": [{"name": "a", "soak": "1d"}]}', 'stages[0].soak is no duration'],
  ['{"stages": [{"name": "a"}, {"name": "a"}]}', 'second stage named "a"'],
  ['{"stages": [{"name": "a", "clusterSelector": {"ring": "a"}}]}', 'stages[0].clusterSelector.ring is not known'],
  ['{"stages": [{"name": "a", "clusterSelector": "ring=a"}]}', 'is no label selector'],
])('stalls on %s', (text, fault) => {
  expect(policyOf(text)).toMatchObject({ remedy: 'stall', message: expect.stringContaining(fault) });
});
