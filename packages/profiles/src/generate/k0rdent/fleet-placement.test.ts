import { expect, test } from '@jest/globals';
import { placeOnFleet } from './fleet-placement.ts';

const name = { namespace: 'team', name: 'dev' };
const cluster = (kind, metadata = name) => ({ apiVersion: 'any/v1', kind, metadata });
const deployment = (metadata) => ({ metadata: { ...name, labels: { env: 'prod' }, ...metadata } });
const selecting = { clusterSelector: { matchLabels: { env: 'prod' } } };
const holding = (held) => ({ metadata: { name: 'p' }, spec: { clusterRefs: [{ kind: 'SveltosCluster', ...held }] } });

function place({ spec = selecting, deployments = [], registered = ['SveltosCluster'], previous }) {
  const lookup = ({ kind }, metadata) => (registered.includes(kind) ? cluster(kind, metadata) : undefined);
  const inputs = { lookup, systemNamespace: 'kcm-system', chains: [], deployments };
  const { targets, waiting } = placeOnFleet({ metadata: { name: 'all' }, spec }, inputs, previous);
  return [...targets.clusterRefs.map(({ kind }) => kind), ...waiting.map(({ failure }) => failure.reason)];
}

test.each([
  [
    "prefers Cluster API's cluster",
    { deployments: [deployment()], registered: ['SveltosCluster', 'Cluster'] },
    ['Cluster'],
  ],
  ['waits for a cluster', { deployments: [deployment()], registered: [] }, ['ClusterNotFound']],
  ['selects none with no selector', { spec: {}, deployments: [deployment()], previous: holding(name) }, []],
  ['drops one that no longer matches', { deployments: [deployment({ labels: {} })], previous: holding(name) }, []],
  [
    'drops one that is being deleted',
    { deployments: [deployment({ deletionTimestamp: 'now' })], previous: holding(name) },
    [],
  ],
  ['keeps one whose ClusterDeployment may not be restored yet', { previous: holding(name) }, ['SveltosCluster']],
  ['keeps it without its cluster too', { previous: holding(name), registered: [] }, ['SveltosCluster']],
  ['drops the hub with selfManagement', { previous: holding({ namespace: 'mgmt', name: 'mgmt' }) }, []],
])('%s', (_, scene, expected) => {
  expect(place(scene)).toEqual(expected);
});

test('does not take a missing CRD for an empty fleet', () => {
  const inputs = { lookup: () => undefined, systemNamespace: 'kcm-system', chains: [] };
  expect(() => placeOnFleet({ metadata: { name: 'all' }, spec: selecting }, inputs, holding(name))).toThrow('CRD');
});
