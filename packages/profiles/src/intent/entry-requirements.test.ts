import { expect, test } from '@jest/globals';
import { profileAnnotations } from '../profile/profile-annotations.ts';
import { intentOf } from './profile-intent.ts';

test.each([
  [[], { remedy: 'stall', reason: 'DependencyNotFound' }],
  [['services'], { remedy: 'wait', reason: 'Progressing' }],
])('with %j pending, a dependency that is not listed gives %j', (pending, failure) => {
  const requirements = new Map([['apps/web', { dependsOn: ['apps/db'] }]]);
  const entry = { repositoryURL: 'oci://charts', chartName: 'web', releaseName: 'web', releaseNamespace: 'apps' };
  const metadata = { name: 'p', annotations: profileAnnotations({ pins: new Map(), requirements, pending }) };
  const [chart] = intentOf({ kind: 'ClusterProfile', metadata, spec: { helmCharts: [entry] } }).charts;
  expect(chart).toMatchObject({ request: undefined, failure });
});
