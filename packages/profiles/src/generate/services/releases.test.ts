import { wait } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { clusterProfileFor } from '../cluster-profile-for.ts';
import { declaredInHmc } from '../hmc-declaration.ts';
import { releasesFor } from './releases.ts';

const named = (releaseName) => ({ releaseName, releaseNamespace: 'apps' });
const release = (name, version) => ({
  entry: { ...named(name), chartVersion: version },
  pin: { namespace: 'team', name, digest: `sha256:${version.repeat(64)}` },
});
const resolved = (name) => ({ ...named(name), release: release(name, '2') });
const broken = (name) => ({ ...named(name), failure: wait('Failed', 'no') });
const source = { kind: 'ManagedCluster', metadata: { name: 'dev', namespace: 'team' }, spec: {} };
const previous = () => clusterProfileFor(declaredInHmc(source), { releases: [release('a', '1'), release('b', '1')] });

test.each([
  ['follows the order of the services', [resolved('b'), resolved('a')], [release('b', '2'), release('a', '2')]],
  ['drops what is no longer listed', [resolved('a')], [release('a', '2')]],
  ['drops everything when nothing is listed', [], []],
  ['keeps the entry and pin of a broken service', [broken('a'), resolved('b')], [release('a', '1'), release('b', '2')]],
  ['drops nothing while a service is broken', [broken('new'), resolved('b')], [release('b', '2'), release('a', '1')]],
  [
    'lists a release once, however often it is named',
    [broken('a'), broken('a')],
    [release('a', '1'), release('b', '1')],
  ],
])('%s', (_, services, releases) => {
  expect(releasesFor(services, previous())).toEqual(releases);
});

test('keeps the entries of a profile whose pins are damaged', () => {
  const profile = previous();
  profile.metadata.annotations['beachhead.dev/charts'] = '{';
  expect(releasesFor([broken('a')], profile)).toEqual(profile.spec.helmCharts.map((entry) => ({ entry })));
});
