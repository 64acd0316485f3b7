import { INSTALL_ANNOTATION, MOVE_ANNOTATION } from '@beachhead/agents';
import type { ObjectMeta, ReleaseOrder, SveltosCluster } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { keepsAccess } from './cluster-access.ts';

const cluster = (pullMode: boolean, metadata?: Partial<ObjectMeta>): SveltosCluster =>
  ({ metadata: { name: 'edge', ...metadata }, spec: { pullMode } }) as SveltosCluster;
const order = (withdrawn: boolean, status?: object): ReleaseOrder[] => [
  { metadata: { name: 'order', generation: 2 }, spec: { withdrawn }, status } as ReleaseOrder,
];
const deleting = { deletionTimestamp: '2026-01-01T00:00:00Z' };

test.each<[string, boolean, SveltosCluster, ReleaseOrder[]]>([
  ['in pull mode', true, cluster(true), []],
  ['in push mode', false, cluster(false), []],
  ['that the manager installs on', true, cluster(false, { annotations: { [INSTALL_ANNOTATION]: '{}' } }), []],
  ['on its way to pull mode', true, cluster(false, { annotations: { [MOVE_ANNOTATION]: 'true' } }), []],
  ['that is being deleted', false, cluster(true, deleting), order(false)],
  ['whose order still stands', true, cluster(false), order(false, { observedGeneration: 2, stopped: true })],
  ['whose agent is still at work', true, cluster(false), order(true, { observedGeneration: 2 })],
  [
    'whose agent answered an earlier order',
    true,
    cluster(false),
    order(true, { observedGeneration: 1, stopped: true }),
  ],
  ['whose agent has stopped', false, cluster(false), order(true, { observedGeneration: 2, stopped: true })],
])('a cluster %s keeps its access: %s', (_case, kept, object, orders) => {
  expect(keepsAccess(object, orders)).toBe(kept);
});
