import { expect, test } from '@jest/globals';
import { parseManifests } from '../manifests/parse-manifests.ts';
import { checkManifests } from './check-manifests.ts';

const check = (text) => checkManifests(parseManifests(Buffer.from(text), 'f'));
const object = (apiVersion, kind, spec = '{}') =>
  `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata: {name: a}\nspec: ${spec}`;
const HMC = 'hmc.mirantis.com/v1alpha1';
const service = (entry) => object(HMC, 'ManagedCluster', `\n  services:\n    - ${entry}`);
const profile = (spec) => object('config.projectsveltos.io/v1beta1', 'Profile', spec);
const entry = (more) =>
  profile(
    `\n  helmCharts:\n    - {repositoryURL: "oci://r", chartName: a, chartVersion: "1", releaseName: a, releaseNamespace: a, ${more}}`,
  );
const fleetService = (spec) => object(HMC, 'MultiClusterService', spec);
const proxy = (more) =>
  object('addons.cluster.x-k8s.io/v1alpha1', 'HelmChartProxy', `\n  clusterSelector: {}\n  chartName: a\n  ${more}`);
const sync = (field) =>
  object(
    'beachhead.dev/v1alpha1',
    'StatusSync',
    `\n  clusterSelector: {}\n  resource: {apiVersion: v1, kind: Pod}\n  fields:\n    - ${field}`,
  );
const cluster = (values) =>
  object('lib.projectsveltos.io/v1beta1', 'SveltosCluster', '{pullMode: true}').replace(
    '{name: a}',
    `\n  name: a\n  annotations:\n    beachhead.dev/agent-values: '${values}'`,
  );
const SIJI = 'app.siji.io/v1';
const FLUX = 'source.toolkit.fluxcd.io/v1';
const localChart = (chart, apiVersion = SIJI) => object(apiVersion, 'HelmChart', `{chart: {${chart}}}`);
const chartSpec = '{chart: a, interval: 1m, sourceRef: {kind: HelmRepository, name: a}, verify: {provider: cosign}}';

test.each([
  ['a misspelt field', service('tempalte: a'), 6, 'Did you mean template?'],
  ['a misspelt kind', object(HMC, 'ManagedClsuter'), 2, 'Did you mean ManagedCluster?'],
  ['a kind in full-width letters', object(HMC, 'ＭａｎａｇｅｄCluster'), 2, 'Did you mean ManagedCluster?'],
  ['a misspelt group', object('hmc.mirantis.io/v1alpha1', 'ManagedCluster'), 1, `Did you mean ${HMC}?`],
  ['a wrong version', object('hmc.mirantis.com/v1', 'ManagedCluster'), 1, `Did you mean ${HMC}?`],
  ['a missing group', object('v1', 'ManagedCluster'), 1, `Did you mean ${HMC}?`],
  ['a misspelt apiVersion key', 'kind: Profile\napiversion: a', 2, 'Did you mean apiVersion?'],
  ['a misspelt choice', profile('{syncMode: Continous}'), 4, 'Did you mean Continuous?'],
  ['a boolean for text', service('template: no'), 6, 'Write "no".'],
  ['a quoted boolean', service('{template: a, disable: "true"}'), 6, 'Remove the quotes.'],
  ['neither a number nor text', profile('{maxUpdate: [1]}'), 4, 'must be a whole number or text'],
  ['contradictory spellings', service('{template: a, install: true, disable: true}'), 6, 'Remove one of them.'],
  ["a service's broken values", service('template: a\n      values: "a: ["'), 7, 'cannot be parsed'],
  ["a chart's broken values", entry('values: "a: ["'), 6, 'spec.helmCharts[0]: '],
  ["a fleet's broken values", fleetService('{services: [{template: a, values: "a: ["}]}'), 4, 'cannot be parsed'],
  [
    'a selector with no values',
    fleetService('{clusterSelector: {matchExpressions: [{key: a, operator: In}]}}'),
    4,
    'no values',
  ],
  ['a stage with a reserved name', fleetService('{rollout: {stages: [{name: the rest}]}}'), 4, 'spec.rollout.stages'],
  ["a proxy's address", proxy('repoURL: example.com'), 7, 'spec.repoURL names no Helm repository'],
  ["a proxy's broken values", proxy('repoURL: oci://r\n  valuesTemplate: "a: ["'), 8, 'spec.valuesTemplate: '],
  ['a broken JSONPath', sync('{name: phase, jsonPath: ".status["}'), 8, 'spec.fields[0].jsonPath'],
  ['a misspelt StatusSync', sync('{name: a, jsonPath: .a}').replace('Sync', 'Snyc'), 2, 'Did you mean StatusSync?'],
  ["an agent's bad values", cluster('{"replica": 2}'), 6, 'replica is not a known field'],
  ["chart-operator's spec in Flux's group", localChart('path: oci://r/a', FLUX), 1, `Did you mean ${SIJI}?`],
  ["Flux's spec in chart-operator's group", object(SIJI, 'HelmChart', chartSpec), 1, `Did you mean ${FLUX}?`],
  ["chart-operator's spec with no group", localChart('path: oci://r/a', 'v1'), 1, `Did you mean ${SIJI}?`],
  ["Flux's spec with no group", object('v1', 'HelmChart', chartSpec.replace(/, verify.*/, '}')), 1, `mean ${FLUX}?`],
  ['a misspelt path', localChart('paht: oci://r/a'), 4, 'Did you mean path?'],
  ['a path on disk', localChart('path: ./charts/a'), 4, 'spec.chart.path cannot be used'],
  ['a version beside a tag', localChart('path: "oci://r/a:1.0.0", version: 1.x'), 4, 'already names one version'],
  ['two logins', localChart('path: oci://r/a, username: a, secretRef: {name: a}'), 4, 'Remove one of them'],
  ['half a login', localChart('path: oci://r/a, password: a'), 4, 'without spec.chart.username'],
  ['too long a release name', localChart('path: oci://r/a').replace('name: a', `name: ${'a'.repeat(54)}`), 3, '53'],
  ['a misspelt HelmDog', object(SIJI, 'HelmDgo', '{resources: []}'), 2, 'Did you mean HelmDog?'],
  [
    'a check that is a Job',
    profile('{validateHealths: [{name: a, featureID: Helm, jobCheck: {jobRef: {}}}]}'),
    4,
    'jobCheck',
  ],
  ['a kind that our group lacks', object(HMC, 'ClusterTemplate'), 2, 'no kind ClusterTemplate in hmc.mirantis.com'],
  ["an unknown function in a chart's values", entry('values: "a: {{ toXml 1 }}"'), 6, 'function "toXml"'],
  [
    "an unknown function in a service's values",
    service('{template: a, values: "a: {{ env `A` }}"}'),
    6,
    'function "env"',
  ],
  [
    'an unknown function in an override',
    fleetService(
      '{services: [{template: a, overrides: [{clusterSelector: {matchLabels: {a: b}}, values: "a: {{ 1 | toXml }}"}]}]}',
    ),
    4,
    'overrides[0].values: the template calls',
  ],
  [
    "an unknown function in a service's patch",
    service('{template: a, patches: [{target: {kind: Pod}, patch: "{{ (toXml 1).a }}"}]}'),
    6,
    'patches[0].patch: the template calls',
  ],
  [
    "an unknown function in a proxy's values",
    proxy('repoURL: oci://r\n  valuesTemplate: "a: {{ toXml 1 }}"'),
    8,
    'function "toXml"',
  ],
  [
    'an unknown function in a ConfigMap of templates',
    'apiVersion: v1\nkind: ConfigMap\nmetadata: {annotations: {projectsveltos.io/template: ok}}\ndata:\n  a.yaml: "{{ toXml 1 }}"',
    5,
    'function "toXml"',
  ],
  ['an unsupported field', profile('\n  tier: 1\n  setRefs: [a]'), 6, 'does not implement spec.setRefs'],
  [
    'a keyless chartSpec with no identity',
    object(HMC, 'ServiceTemplate', `{helm: {chartSpec: ${chartSpec}}}`),
    4,
    'chartSpec.verify',
  ],
])('reports %s once, on its line', (_, text, line, message) => {
  expect(check(text).problems).toMatchObject([{ line, severity: 'error', message: expect.stringContaining(message) }]);
});

test('warns of a tag among values that would lose a digit', () => {
  expect(check(service('{template: a, values: {tag: 1.10, version: 2, cpu: 0.50}}'))).toMatchObject({
    objects: [{ result: 'valid' }],
    problems: [{ severity: 'warning', message: expect.stringContaining('Write "1.10"') }],
  });
});

test.each([
  ['v1', 'Secret'],
  ['helm.cattle.io/v1', 'HelmChart'],
  ['cluster.open-cluster-management.io/v1', 'ManagedCluster'],
])('passes over %s %s', (apiVersion, kind) => {
  expect(check(object(apiVersion, kind))).toMatchObject({ objects: [{ result: 'skipped' }], problems: [] });
});

test('accepts a Profile that leaves its namespace to kubectl', () => {
  expect(check(profile('{clusterRefs: [{kind: Cluster, name: a, namespace: team}]}')).problems).toEqual([]);
});

test('only warns of a kind that our group lacks, beside objects of ours', () => {
  expect(check(`${object(FLUX, 'ExternalArtifact')}\n---\n${service('template: a')}`)).toMatchObject({
    objects: [{ result: 'skipped' }, { result: 'valid' }],
    problems: [{ line: 2, severity: 'warning' }],
  });
});

test('takes no field, variable, number, string or comment for a function', () => {
  const template =
    '{{/* toXml */}}{{ range $i, $x := until 1e3 }}{{ if eq (getResource `toXml`).toXml.a -1.5 nil }}{{ break }}{{ else }}{{ $x.toXml }}{{ end }}{{ end }} toXml';
  expect(check(service(`{template: a, values: "${template}"}`)).problems).toEqual([]);
});

test.each([
  [service('{template: a, values: {a: {b: null}, c: [null]}}'), /^spec.services\[0\].values.a.b is null.*"values: \|"/],
  [object(SIJI, 'HelmChart', '{chart: {path: oci://r/a}, values: {a: null}}'), /stay\. Apply with --server-side/],
])('warns of a null that kubectl would drop from values: %#', (text, words) => {
  expect(check(text).problems).toMatchObject([{ severity: 'warning', message: expect.stringMatching(words) }]);
});

test.each(['values: null', 'values: "a: null"'])('has no warning for %s', (values) => {
  expect(check(service(`{template: a, ${values}}`)).problems).toEqual([]);
});
