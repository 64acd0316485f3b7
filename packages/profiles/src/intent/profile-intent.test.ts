import { expect, test } from '@jest/globals';
import { profileAnnotations } from '../profile/profile-annotations.ts';
import { intentOf } from './profile-intent.ts';

const entry = {
  repositoryURL: 'oci://r/c',
  chartName: 'tiny',
  chartVersion: '1.0.0',
  releaseNamespace: 'n',
  releaseName: 'a',
  values: '{x: 1, z: 2}',
};
const intent = (fields, spec = {}, annotations = {}) =>
  intentOf({
    kind: 'Profile',
    metadata: { name: 'p', namespace: 't', annotations },
    spec: { helmCharts: [{ ...entry, ...fields }], ...spec },
  });
const digestOf = (...given) => intent(...given).charts[0].request.digest;

test.each([
  ['a comment and the order of keys', { values: '# note\nz: 2\nx: 1' }],
  ['the name of the repository', { repositoryName: 'r', chartName: 'r/tiny' }],
  [
    "a CRD's defaults",
    {
      options: {
        wait: false,
        installOptions: { createNamespace: true, replace: true },
        upgradeOptions: { maxHistory: 2 },
      },
    },
  ],
  ['uninstall options', { options: { uninstallOptions: { keepHistory: true } } }],
  ['credentials', { registryCredentialsConfig: { credentials: { name: 'login' } } }],
])('asks for nothing new because of %s', (_, fields) => {
  expect(digestOf(fields)).toBe(digestOf({}));
});

test.each([[{ values: '{x: 2, z: 2}' }], [{ chartVersion: '1.0.1' }], [{ options: { skipCRDs: true } }]])(
  'asks for something new for %j',
  (fields) => expect(digestOf(fields)).not.toBe(digestOf({})),
);

test('knows a pinned chart by its bytes alone', () => {
  const pinned = (digit) =>
    profileAnnotations({
      pins: new Map([['n/a', { namespace: 't', name: 'c', digest: `sha256:${digit.repeat(64)}` }]]),
    });
  expect(digestOf({ repositoryURL: 'oci://mirror' }, {}, pinned('1'))).toBe(digestOf({}, {}, pinned('1')));
  expect(digestOf({}, {}, pinned('2'))).not.toBe(digestOf({}, {}, pinned('1')));
});

test.each([
  [{ releaseName: '--post-renderer' }, /lower-case letters/],
  [{ releaseName: 'x'.repeat(54) }, /up to 53/],
  [{ repositoryURL: 'git://a/b/c' }, /repositoryURL names no Helm repository/],
  [{ values: '- a' }, /values must be a map/],
  [{ options: { timeout: '5 minutes' } }, /options\.timeout/],
  [{ options: { labels: { 'beachhead.dev/owner': 'me' } } }, /sets itself/],
  [{ options: { labels: { a: 'b,c=d' } } }, /options\.labels "a"/],
])('refuses the entry %j', (fields, message) => {
  expect(intent(fields).charts[0].failure).toMatchObject({ remedy: 'stall', message: expect.stringMatching(message) });
});

test.each([
  [{}, { setRefs: ['q'], reloader: true }, 'spec.setRefs, spec.reloader'],
  [{}, { clusterRefs: [{ kind: 'Cluster', name: 'c', namespace: 'other' }] }, 'reaches only t'],
  [{}, { clusterSelector: { matchExpressions: [{ key: 'k', operator: 'Has' }] } }, 'spec.clusterSelector'],
  [{}, { clusterSelector: { matchExpressions: [{ key: 'k', operator: 'In' }] } }, 'against no values'],
])('stalls the profile for %j %j', (fields, spec, message) => {
  expect(intent(fields, spec).failure).toMatchObject({ remedy: 'stall', message: expect.stringContaining(message) });
});

test('gives profiles owners that differ and that fit a label', () => {
  const long = 'a'.repeat(100);
  const owners = [{ name: `${long}x` }, { name: `${long}y` }, { name: `${long}x`, namespace: 't' }].map(
    (metadata) => intentOf({ kind: 'Profile', metadata, spec: {} }).owner,
  );
  expect(new Set(owners).size).toBe(3);
  for (const owner of owners) expect(owner).toMatch(/^\w[\w.-]{0,61}\w$/);
});

test('changes no digest for options that only say how to wait or retry', () => {
  const options = {
    wait: true,
    waitForJobs: true,
    atomic: true,
    timeout: '9s',
    installOptions: { recoverAfterConsecutiveFailures: 2 },
  };
  expect(digestOf({ options }, { syncMode: 'ContinuousWithDriftDetection' })).toBe(digestOf({}));
});

test.each([
  [{ releaseNamespace: '{{ .Cluster.metadata.name }}' }, true],
  [{ valuesFrom: [{ kind: 'Secret', name: '{{ .Cluster.metadata.name }}' }] }, true],
  [{ values: 'a: {{ 1 }}', options: { description: '{{ as written }}' } }, undefined],
])('whether the entry %j must be rendered before it asks for anything: %s', (fields, templated) => {
  const [chart] = intent(fields).charts;
  expect([chart.templated, chart.request === undefined]).toEqual([templated, Boolean(templated)]);
});

test.each([
  [{ patches: [{ patch: '[]', target: { name: '(' } }] }, 'spec.patches[0].target.name is no regular expression'],
  [{ extraLabels: { team: 'a b' } }, 'spec.extraLabels "team"'],
  [{ extraAnnotations: { 'a b': '' } }, 'spec.extraAnnotations "a b"'],
  [{ templateResourceRefs: [{ identifier: 'a', resource: { name: 'a' } }] }, 'spec.templateResourceRefs[0].resource'],
  [{ setRefs: ['a'] }, 'use clusterSelector'],
  [{ reloader: true }, 'checksum'],
])('a profile with %j stalls', (spec, message) => {
  expect(intent({}, spec).failure).toMatchObject({ remedy: 'stall', message: expect.stringContaining(message) });
});

test.each([
  '[]',
  '{"n/a": {"patches": [{}]}}',
  '{"n/a": {"overrides": [{"clusterSelector": {}}]}}',
  '{"n/a": {"patch": 1}}',
])('the settings %s stall the profile', (text) =>
  expect(intent({}, {}, { 'beachhead.dev/entries': text }).failure?.message).toContain('beachhead.dev/entries'),
);
