import { expect, test } from '@jest/globals';
import { summaryFor } from './summaries/summary-object.ts';

// Hubs hold these names already. A summary that is not found again loses the record of what to uninstall.
const apiVersion = 'config.projectsveltos.io/v1beta1';
const profile = (kind, name, namespace) => ({ apiVersion, kind, metadata: { name, namespace, uid: 'uid-of-profile' } });
const cluster = (kind) => ({ kind, metadata: { namespace: 'team', name: 'dev', uid: 'uid-of-dev' } });

test('keeps the name of a summary', () => {
  const nameOf = (owner, kind = 'SveltosCluster') => summaryFor(owner, cluster(kind)).metadata.name;
  expect({
    profile: nameOf(profile('Profile', 'web', 'team')),
    clusterProfile: nameOf(profile('ClusterProfile', 'web')),
    clusterApi: nameOf(profile('ClusterProfile', 'web'), 'Cluster'),
    ambiguous: nameOf(profile('ClusterProfile', 'p--web')),
    endOfLong: nameOf(profile('ClusterProfile', 'w'.repeat(250))).slice(235),
  }).toEqual({
    profile: 'p--web-sveltos-dev',
    clusterProfile: 'web-sveltos-dev',
    clusterApi: 'web-capi-dev',
    ambiguous: 'p--web-sveltos-dev-703dc8fb75',
    endOfLong: 'wwwwwww-c5b2a3564d',
  });
});

test("keeps a summary's labels, annotation and finalizer", () => {
  const { labels, annotations, finalizers } = summaryFor(
    profile('ClusterProfile', 'w'.repeat(70)),
    cluster('Cluster'),
  ).metadata;
  expect({ labels, annotations, finalizers }).toEqual({
    labels: {
      'projectsveltos.io/cluster-profile-name': 'wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww-bb4bc5b3b1',
      'projectsveltos.io/cluster-name': 'dev',
      'projectsveltos.io/cluster-type': 'Capi',
    },
    annotations: { 'beachhead.dev/cluster-uid': 'uid-of-dev' },
    finalizers: ['clustersummaryfinalizer.projectsveltos.io'],
  });
});
