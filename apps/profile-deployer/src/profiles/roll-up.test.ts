import { STATE_ANNOTATION } from '@beachhead/core';
import { summaryDetails } from '@beachhead/profiles';
import { expect, test } from '@jest/globals';
import { profileStatusOf } from './roll-up.ts';

const profile = {
  kind: 'ClusterProfile',
  metadata: { name: 'p' },
  spec: { clusterSelector: { matchLabels: { a: 'b' } } },
};
const cluster = (name) => ({ kind: 'SveltosCluster', namespace: 't', name });
const summary = (clusterName, ready, answers = profile) => {
  const state = { conditions: [{ type: 'Ready', ...ready }], details: summaryDetails(answers, []) };
  const metadata = { namespace: 't', annotations: { [STATE_ANNOTATION]: JSON.stringify(state) } };
  return { metadata, spec: { clusterName, clusterType: 'Sveltos' } };
};
const failed = { status: 'False', reason: 'InstallFailed', message: 'x'.repeat(4000) };

test('is not ready on the word of a summary that answers an earlier spec', () => {
  const stale = summary('a', { status: 'True' }, { ...profile, spec: {} });
  expect(profileStatusOf(profile, [cluster('a')], [stale]).failure).toMatchObject({ reason: 'Progressing' });
});

test('leaves a cluster that no longer matches out of Ready', () => {
  const outcome = profileStatusOf(profile, [cluster('a')], [summary('a', { status: 'True' }), summary('b', failed)]);
  expect(outcome).toMatchObject({
    failure: undefined,
    ready: { message: 'deployed on 1 of 1 clusters, still leaving 1' },
  });
});

test('stays small, and counts every failure, on a thousand clusters', () => {
  const names = Array.from({ length: 1000 }, (_, index) => `c${index}`);
  const outcome = profileStatusOf(
    profile,
    names.map(cluster),
    names.map((name) => summary(name, failed)),
  );
  expect(outcome.failure.message).toMatch(/^cluster t\/c0 \(and 999 more\)/);
  expect(JSON.stringify(outcome.status).length).toBeLessThan(40_000);
});

test.each(['ClusterUnreachable', 'KubeconfigNotFound', 'HeldBySite'])('names a real failure ahead of %s', (reason) => {
  const offline = summary('a', { status: 'False', reason, message: 'no answer' });
  const { failure, status } = profileStatusOf(profile, [cluster('a'), cluster('b')], [offline, summary('b', failed)]);
  expect(failure.reason).toBe('InstallFailed');
  expect(status.failedClusters.map(({ clusterRef }) => clusterRef.name)).toEqual(['b', 'a']);
});
