import { intentOf } from '@beachhead/profiles';
import { expect, test } from '@jest/globals';
import { ValuesResolver } from './index.ts';
import * as labels from './record/release-labels.ts';

// Release records hold these values already. Mend the code that changes one, never the value.
const cluster = {
  apiVersion: 'lib.projectsveltos.io/v1beta1',
  kind: 'SveltosCluster',
  metadata: {
    namespace: 'team',
    name: 'dev',
    uid: 'uid-of-dev',
    resourceVersion: '17',
    labels: { region: 'north' },
    annotations: { note: 'kept', 'beachhead.dev/status': 'left out' },
  },
  spec: { paused: false },
};

const SOURCES = {
  plain: { metadata: { namespace: 'team', name: 'plain' }, data: { b: 'size: 2', a: 'size: 1' } },
  templated: {
    metadata: { namespace: 'team', name: 'templated', annotations: { 'projectsveltos.io/template': 'ok' } },
    data: { values: 'home: {{ .Cluster.metadata.namespace }}' },
  },
};

/** The digest needs no rendering, so the resolver gets no renderer. */
async function valuesDigestOf(fields) {
  const chart = { repositoryURL: 'oci://registry.example/charts', chartName: 'web', chartVersion: '1.2.3' };
  const helmCharts = [{ ...chart, releaseName: 'web', releaseNamespace: 'shop', ...fields }];
  const profile = { kind: 'Profile', metadata: { namespace: 'team', name: 'web' }, spec: { helmCharts } };
  const hub = { load: async (_kind, { name }) => SOURCES[name] };
  const candidates = [{ profile, targeted: true, recorded: [] }];
  const { byChart } = await new ValuesResolver().resolve('team/dev', { hub, wake() {} }, cluster, candidates);
  return byChart.get(intentOf(profile).charts[0]).valuesDigest;
}

test('keeps the digest of templated values', async () => {
  const valuesFrom = ['templated', 'plain'].map((name) => ({ kind: 'ConfigMap', name }));
  expect({
    field: await valuesDigestOf({ values: 'name: {{ .Cluster.metadata.name }}' }),
    label: await valuesDigestOf({ values: 'region: {{ index .Cluster.metadata.labels "region" }}' }),
    condition: await valuesDigestOf({ values: '{{ if .Cluster.spec.paused }}replicas: 0{{ end }}' }),
    whole: await valuesDigestOf({ values: 'cluster: {{ toJson .Cluster }}' }),
    random: await valuesDigestOf({ values: 'password: {{ randAlphaNum 16 }}' }),
    layered: await valuesDigestOf({ values: 'size: 0', valuesFrom }),
  }).toEqual({
    field: '304165cae4e5cb96159f3e11fa19462bf6cefbf0fd237dd6d8a76d9f90a96ec1',
    label: '06236a7bd6bb39aba49c0d3992e0c255dc9892757fafa1d4eebbaa93b8cb416b',
    condition: '584264047f885b8317f91bc37f5fa43c4072932cfd96e63d9f7d55b9dd8b3edb',
    whole: 'e82196087bb8c772188cac39780a3c21d1bb98665aa1c109cb90931e5f7711e6',
    random: '828c2899d47d6ef87ea88f432d0e6c204820e92ab5cdb78f890eb512fb879038',
    layered: '68e1229231a586efe8586bd4bc3d0da391f1338aec7cd4a1d51366fdc4feeba9',
  });
});

test("keeps the labels of a revision's record, and reads them back", () => {
  const stamp = { request: 'a'.repeat(32), input: 'b'.repeat(32), chartVersion: '1.2.3-rc.1+build.5' };
  const stored = labels.labelsFor('web-0123456789abcdef', 7, stamp);
  expect(stored).toEqual({
    'beachhead.dev/owner': 'web-0123456789abcdef',
    'beachhead.dev/revision': '7',
    'beachhead.dev/request': 'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa',
    'beachhead.dev/input': 'bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb',
    'beachhead.dev/chart-version': '1.2.3-rc.1_build.5',
  });
  expect([labels.stampOf(stored, 7), labels.stampOf(stored, 8)]).toEqual([stamp, undefined]);
});

test('keeps the marks of a revision, and reads them back', () => {
  const marks = { healthy: true, tested: true, accepted: true, rejected: true, removing: true };
  const stored = labels.markLabels(marks, 7);
  expect(stored).toEqual({
    'beachhead.dev/healthy': '7',
    'beachhead.dev/tested': '7',
    'beachhead.dev/accepted': '7',
    'beachhead.dev/rejected': '7',
    'beachhead.dev/removing': '7',
  });
  expect([...labels.marksOf(stored, 7)].sort()).toEqual(Object.keys(marks).sort());
  expect([...labels.marksOf(stored, 8)]).toEqual([]);
});

test("keeps the names of a record's origin, heir and rejection", () => {
  expect([labels.ORIGIN_LABEL, labels.HEIR_LABEL, labels.REJECTION_ANNOTATION]).toEqual([
    'beachhead.dev/origin',
    'beachhead.dev/heir',
    'beachhead.dev/rejection',
  ]);
});
