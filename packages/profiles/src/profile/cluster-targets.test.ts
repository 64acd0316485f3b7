import { expect, test } from '@jest/globals';
import { targetsCluster } from './cluster-targets.ts';
import { profileAnnotations } from './profile-annotations.ts';

const cluster = { kind: 'SveltosCluster', metadata: { namespace: 't', name: 'dev', labels: { env: 'dev' } } };
const selected = { clusterSelector: { matchLabels: { env: 'dev' } } };
const named = (fields) => ({ clusterRefs: [{ kind: 'SveltosCluster', name: 'dev', ...fields }] });
const generatedIn = (sourceNamespace) => ({ annotations: profileAnnotations({ pins: new Map(), sourceNamespace }) });

test.each([
  ['a selector that matches', {}, selected, true],
  ['an empty selector', {}, { clusterSelector: { matchLabels: {} } }, false],
  ['a reference', {}, named({ namespace: 't' }), true],
  ['a reference to the other kind', {}, named({ namespace: 't', kind: 'Cluster' }), false],
  ["a Profile's reference without a namespace", { namespace: 't' }, named({}), true],
  ['a Profile of another namespace', { namespace: 'u' }, { ...selected, ...named({ namespace: 't' }) }, false],
  ['a Profile that claims another source namespace', { namespace: 'u', ...generatedIn('t') }, selected, false],
  ['a profile generated in its namespace', generatedIn('t'), selected, true],
  ['a profile generated in another', generatedIn('u'), { ...selected, ...named({ namespace: 't' }) }, false],
])('judges whether a cluster is reached by %s', (_, metadata, spec, expected) => {
  expect(targetsCluster({ metadata: { name: 'p', ...metadata }, spec }, cluster)).toBe(expected);
});
