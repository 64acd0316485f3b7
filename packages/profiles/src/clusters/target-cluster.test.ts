import { expect, test } from '@jest/globals';
import { targetClusterOf } from './target-cluster.ts';

const name = { namespace: 'team', name: 'dev' };
const sveltos = { apiVersion: 'lib.projectsveltos.io/v1beta1', kind: 'SveltosCluster', metadata: name };
const capi = { apiVersion: 'cluster.x-k8s.io/v1beta1', kind: 'Cluster', metadata: name };

function target(clusters, heldKind) {
  const previous = heldKind && { spec: { clusterRefs: [{ kind: heldKind, ...name }] } };
  return targetClusterOf(name, previous, ({ kind }) => clusters.find((cluster) => cluster.kind === kind));
}

test.each([
  ['no cluster before one is registered', [], undefined, undefined],
  ['a Cluster API cluster', [capi], undefined, 'Cluster'],
  ['the SveltosCluster when there are both', [capi, sveltos], undefined, 'SveltosCluster'],
  ['the cluster it had when another kind takes the same name', [capi, sveltos], 'Cluster', 'Cluster'],
  ['the cluster it had while that is missing', [], 'Cluster', 'Cluster'],
  ['the successor of a cluster that is gone', [sveltos], 'Cluster', 'SveltosCluster'],
])('targets %s', (_, clusters, held, kind) => {
  expect(target(clusters, held).reference?.kind).toBe(kind);
});

test.each([
  ['is missing', [], 'ClusterNotFound'],
  ['has gone down', [{ ...sveltos, status: { ready: true, connectionStatus: 'Down' } }], 'ClusterUnavailable'],
  ['was never reached', [{ ...sveltos, status: { failureMessage: 'refused' } }], 'ClusterUnavailable'],
  ['missed one check', [{ ...sveltos, status: { ready: true, failureMessage: 'refused' } }], undefined],
  ['is paused', [{ ...sveltos, spec: { paused: true } }], 'Progressing'],
  [
    'is paused by annotation',
    [
      {
        ...capi,
        metadata: { ...name, annotations: { 'cluster.x-k8s.io/paused': '' } },
        status: { controlPlaneReady: true },
      },
    ],
    'Progressing',
  ],
  ['has no control plane yet', [capi], 'Progressing'],
  ['has one in v1beta1', [{ ...capi, status: { controlPlaneReady: true } }], undefined],
  ['has one in v1beta2', [{ ...capi, status: { initialization: { controlPlaneInitialized: true } } }], undefined],
])('judges a cluster that %s', (_, clusters, reason) => {
  expect(target(clusters).failure?.reason).toBe(reason);
});
