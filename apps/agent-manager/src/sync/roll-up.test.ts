import { expect, test } from '@jest/globals';
import { clusterSyncStatusOf } from './cluster-sync-status.ts';
import { syncStatusOf } from './roll-up.ts';

const sync = { metadata: { name: 'runs', namespace: 'team', uid: 'u-1' } };
const runs = (count, phase = 'Running') =>
  Array.from({ length: count }, (_, index) => ({ name: `run-${index}`, values: { phase } }));

function reporting(name, status, agent = 'online') {
  const report = {
    metadata: { namespace: `hub-${name}`, name: 'runs', generation: 2 },
    spec: { fields: [{ name: 'phase' }], maxObjects: 100 },
    status: status && { observedGeneration: 2, matched: status.objects?.length, ...status },
  };
  return clusterSyncStatusOf({ cluster: { metadata: { name, namespace: 'team' } }, agent }, report);
}

const unserved = { problem: { reason: 'KindNotServed', message: 'no such kind' } };

test.each([
  ['an answer', { objects: runs(1) }, 'online', 'Reporting', 1],
  ['no answer yet', undefined, 'online', 'Pending', undefined],
  ['an answer to an older query', { observedGeneration: 1, objects: runs(1) }, 'online', 'Pending', undefined],
  ['a problem', { ...unserved, objects: runs(1) }, 'online', 'KindNotServed', undefined],
  ['an agent out of touch', { objects: runs(1) }, 'offline', 'Offline', 1],
  ['no agent', { objects: runs(1) }, 'none', 'NoAgent', undefined],
])('shows a cluster with %s', (_, status, agent, state, objects) => {
  const [cluster] = syncStatusOf(sync, [reporting('a', status, agent)]).status.clusters;
  expect([cluster.state, cluster.objects?.length]).toEqual([state, objects]);
});

test('puts the cluster that needs a fix first, and its cause in Ready', () => {
  const { status, failure } = syncStatusOf(sync, [
    reporting('a', { objects: [] }),
    reporting('b'),
    reporting('c', unserved),
  ]);
  expect(status.clusters.map(({ name }) => name)).toEqual(['c', 'b', 'a']);
  expect(failure).toMatchObject({ reason: 'KindNotServed', message: '1/3 clusters report; c: no such kind' });
});

test('believes only what was asked for, as plain and bounded text', () => {
  const objects = [
    { name: 'a\nb', values: { phase: `\u001b[2J${'é'.repeat(500)}`, extra: 'x' }, truncated: ['extra'] },
    ...runs(200),
  ];
  const [cluster] = syncStatusOf(sync, [reporting('a', { objects, matched: 0 })]).status.clusters;
  expect(cluster.objects[0]).toEqual({
    name: 'a b',
    values: { phase: `\uFFFD[2J${'é'.repeat(253)}` },
    truncated: ['phase'],
  });
  expect(cluster).toMatchObject({ matched: 100, objects: { length: 100 } });
});

test.each([
  ['MaxObjects', 'spec.maxObjects is 100'],
  ['Size', 'a report holds 64 KiB'],
])('says that the agent left objects out for %s', (limitedBy, cause) => {
  const [cluster] = syncStatusOf(sync, [reporting('a', { objects: runs(2), matched: 7, limitedBy })]).status.clusters;
  expect(cluster.message).toContain(`only the newest 2 of 7 objects are reported, as ${cause}`);
});

test('stays small for a thousand full reports, gives each listed cluster a share, and says where the rest is', () => {
  const objects = runs(100, 'x'.repeat(500));
  const fleet = Array.from({ length: 1000 }, (_, index) => reporting(`site-${index}`, { objects }));
  const { status } = syncStatusOf(sync, fleet);
  expect(JSON.stringify(status).length).toBeLessThan(128 * 1024);
  expect(status).toMatchObject({ selectedClusters: 1000, reportingClusters: 1000, matched: 100_000 });
  expect(status.clusters.filter((cluster) => cluster.objects.length > 0)).toHaveLength(100);
  expect(status.omitted).toMatch(/^900 of the clusters and 99\d+ of the objects .* -l beachhead.dev\/status-sync=u-1 /);
});

test('gives a large cluster the room that small ones leave', () => {
  const small = ['b', 'c', 'd'].map((name) => reporting(name, { objects: runs(1) }));
  const { status } = syncStatusOf(sync, [reporting('a', { objects: runs(100, 'x'.repeat(500)) }), ...small]);
  expect([status.clusters[0].objects.length, status.omitted]).toEqual([100, undefined]);
});
