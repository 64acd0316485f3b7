import { expect, test } from '@jest/globals';
import { offlineStallsOf } from './offline-stalls.ts';

const stallsOf = (spec, metadata = {}) =>
  offlineStallsOf({ apiVersion: '', kind: 'Profile', metadata: { name: 'web', namespace: 'team', ...metadata }, spec });
const chart = (fields) => ({
  helmCharts: [{ repositoryURL: 'oci://host', chartName: 'a', releaseName: 'a', releaseNamespace: 'a', ...fields }],
});
const NAME = '{{ .Cluster.metadata.name }}';
const elsewhere = { kind: 'ConfigMap', name: 'a', namespace: 'other' };
const byKey = { signatureVerification: { provider: 'PublicKey', secretRef: { name: NAME } } };

test.each([
  [
    chart({ releaseName: NAME, signatureVerification: { provider: 'Keyless' } }),
    /^spec.helmCharts\[0\]: .*no identity/,
  ],
  [chart({ repositoryURL: `https://${NAME}`, ...byKey }), /applies only to an oci:/],
  [chart({ repositoryURL: `bucket://${NAME}`, ...byKey }), /does not apply to a chart from a Flux source/],
  [chart({ chartVersion: NAME, options: { timeout: 'soon' } }), /options.timeout "soon" is no duration/],
  [chart({ chartVersion: NAME, values: 'a: [' }), /its values cannot be read/],
  [chart({ releaseName: 'a-{{ randAlpha 3 }}' }), /^spec.helmCharts\[0\].releaseName: .* calls randAlpha/],
  [chart({ values: 'a: {{ lookup "v1" "Secret" "a" "a" }}' }), /^spec.helmCharts\[0\].values: .* calls lookup/],
  [chart({ values: 'a: {{ .Cluster.metadata.name }' }), /never closed/],
  [chart({ values: '{{ if .a }}{{- range .b }}a: b{{ end }}' }), /begins 2 blocks and ends 1/],
  [chart({ valuesFrom: [elsewhere] }), /^spec.helmCharts\[0\].valuesFrom\[0\] names ConfigMap other\/a, but only/],
  [{ patchesFrom: [elsewhere] }, /^spec.patchesFrom\[0\] names/],
  [{ policyRefs: [{ ...elsewhere, optional: true }] }, /only namespace team is within reach/],
  [{ policyRefs: [{ kind: 'Bucket', name: 'a', path: 'a/../..' }] }, /^spec.policyRefs\[0\].path leads out/],
  [{ kustomizationRefs: [{ kind: 'Bucket', name: '{{ now }}' }] }, /^spec.kustomizationRefs\[0\].name: .* calls now/],
  [{ patches: [{ patch: '{{ getHostByName "a" }}' }] }, /^spec.patches\[0\].patch: .* calls getHostByName/],
  [{ dependsOn: ['web'] }, /^spec.dependsOn names this very profile/],
])('finds the fault of %j', (spec, message) => {
  expect(stallsOf(spec)).toEqual([expect.stringMatching(message)]);
});

test('finds a damaged rollout policy', () => {
  const annotations = { 'beachhead.dev/rollout': '[]' };
  expect(stallsOf({}, { annotations })).toEqual([expect.stringContaining('annotation beachhead.dev/rollout')]);
});

test.each([
  chart({ repositoryURL: NAME, releaseName: NAME, options: { timeout: NAME }, ...byKey }),
  chart({ repositoryURL: `gitrepository://${NAME}` }),
  chart({ values: 'lookup: now\npassword: {{ randAlpha 8 }}\njson: {"a": {"b": 1}}' }),
  chart({ values: '{{- if .a }}{{/* if */}}{{ else if .b }}{{ "end" }}{{ else with .c }}{{end -}}' }),
  chart({ helmChartAction: 'Uninstall', valuesFrom: [elsewhere] }),
  { policyRefs: [{ ...elsewhere, namespace: '{{ .Cluster.metadata.namespace }}' }] },
  { policyRefs: [{ ...elsewhere, kind: 'GitRepository' }] },
])('passes %j', (spec) => {
  expect(stallsOf(spec)).toEqual([]);
});

test('lets a ClusterProfile read any namespace', () => {
  expect(stallsOf({ policyRefs: [elsewhere] }, { namespace: undefined })).toEqual([]);
});
