import { ClusterSummary } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import {
  APPROVAL_ANNOTATION,
  heldRemovalFailureOf,
  heldRemovalsIn,
  removalHoldOf,
  REMOVALS_ANNOTATION,
} from './pending-removals.ts';

const HELD = '{"kube-system/net":{"chart":"cni","verdict":"held","ticket":"t1"}}';

function summary(pending: string, approved = '', clusterName = 'dev'): ClusterSummary {
  const annotations = { [REMOVALS_ANNOTATION]: pending, [APPROVAL_ANNOTATION]: approved };
  return {
    apiVersion: ClusterSummary.apiVersion,
    kind: ClusterSummary.kind,
    metadata: { namespace: 'team', name: clusterName, annotations },
    spec: { clusterName, clusterNamespace: 'team', clusterType: 'Sveltos' },
  };
}

test.each([
  ['a hold', HELD, '', 1],
  ['a hold beside the approval of an earlier one', HELD, 't0', 1],
  ['an approved hold', HELD, 't0,t1', 0],
  ['a cleared removal', '{"a/b":{"chart":"cni","verdict":"cleared"}}', '', 0],
  ['a damaged list', '{"a/b":null,"a/c":{"verdict":"held"}}', '', 0],
  ['text that is not JSON', '{', '', 0],
])('counts what waits for a person in %s', (_, pending, approved, count) => {
  expect(heldRemovalsIn(summary(pending, approved))).toHaveLength(count);
});

test('names the first cluster, counts the others and gives the command', () => {
  expect(heldRemovalFailureOf([summary(HELD, '', 'prod'), summary(HELD), summary('{}')])?.message).toMatch(
    /^cluster team\/dev \(and 1 more\): release kube-system\/net: .*"beachhead approve cni -A".*undo the change/,
  );
});

test('keeps a name that a shell would interpret out of the command', () => {
  expect(removalHoldOf('a;b', true).message).toMatch(/"beachhead approve -A".*"beachhead keep -A"/);
});
