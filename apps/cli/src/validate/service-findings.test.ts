import { expect, test } from '@jest/globals';
import { parseManifests } from '../manifests/parse-manifests.ts';
import { checkManifests } from './check-manifests.ts';

const object = (kind, spec, metadata = 'name: it, namespace: team') =>
  `{apiVersion: k0rdent.mirantis.com/v1beta1, kind: ${kind}, metadata: {${metadata}}, spec: ${spec}}`;
const deployment = (serviceSpec, metadata) => object('ClusterDeployment', `{serviceSpec: ${serviceSpec}}`, metadata);
const service = (fields) => deployment(`{services: [{name: web, template: it, ${fields}}]}`);
const annotated = (name, text) =>
  object(
    'MultiClusterService',
    '{serviceSpec: {services: [{name: web, template: it}]}}',
    `name: it, annotations: {beachhead.dev/${name}: '${text}'}`,
  );
const template = (spec) => object('ServiceTemplate', spec);
const chart = template('{helm: {chartSpec: {chart: app, version: 1.0.0}}}');
const manifests = template('{resources: {localSourceRef: {kind: ConfigMap, name: files}}}');
const chain = (links) => object('ServiceTemplateChain', `{supportedTemplates: ${links}}`);
const fleet = (name, needs) => object('MultiClusterService', `{dependsOn: [${needs}]}`, `name: ${name}`);

const errorsIn = (documents) =>
  checkManifests(parseManifests(Buffer.from(documents.join('\n---\n')), 'fleet.yaml')).problems.map(
    ({ message }) => message,
  );

test.each([
  [[chart, service('version: v1.0.0')]],
  [[template('{helm: {chartRef: {kind: HelmChart, name: app}}}'), service('version: 2.0.0')]],
  [[template('{helm: {chartRef: {kind: OCIRepository, name: app, namespace: shared}}}')]],
  [[deployment('{priority: 100, provider: {name: ksm-projectsveltos, config: {priority: 7}}}')]],
  [[annotated('rollout', 'maxUpdate: 1'), annotated('services', '{"default/web": {"patches": []}}')]],
  [[fleet('a', 'elsewhere')]],
])('accepts %j', (documents) => {
  expect(errorsIn(documents)).toEqual([]);
});

test.each([
  [[deployment('{reload: true}')], /implement spec.serviceSpec.reload\. .* checksum/],
  [[deployment('{provider: {name: flux}}')], /provider.name is "flux"/],
  [[deployment('{priority: 7, provider: {config: {}}}')], /serviceSpec.priority counts for nothing/],
  [[deployment('{provider: {config: {priorty: 7}}}')], /provider.config.priorty/],
  [[deployment('{provider: {config: {reloader: true}}}')], /implement spec.serviceSpec.provider.config.reloader/],
  [[deployment('{provider: {selfManagement: true}}')], /selfManagement has no meaning for one cluster/],
  [
    [deployment('{policyRefs: [{kind: Secret, name: a, deploymentType: Local}]}')],
    /serviceSpec.policyRefs\[0\].deploymentType/,
  ],
  [
    [deployment('{policyRefs: [{kind: Secret, name: a, namespace: other}]}')],
    /^spec.serviceSpec.policyRefs\[0\] names Secret other/,
  ],
  [[deployment('{driftIgnore: [{name: "("}]}')], /serviceSpec.driftIgnore\[0\]/],
  [[service('helmOptions: {timeout: soon}')], /services\[0\].helmOptions.timeout "soon"/],
  [[service('helmOptions: {upgradeOptions: {recreate: true}}')], /helmOptions.upgradeOptions.recreate/],
  [[service('dependsOn: [{name: db}]')], /dependsOn\[0\] is "default\/db"/],
  [[service('values: "a: {{ .Cluster"')], /^spec.serviceSpec.services\[0\].values: the template/],
  [[annotated('rollout', 'soak: long')], /annotation beachhead.dev\/rollout: soak is no duration/],
  [[annotated('services', 'wbe: {}')], /has "wbe", which is no service/],
  [[annotated('services', 'web: {values: x}')], /web.values/],
  [[annotated('services', 'web: [')], /cannot be parsed/],
  [[template('{helm: {chartRef: {kind: ExternalArtifact, name: a}}}')], /ExternalArtifact\. .* Refer to a HelmChart/],
  [[template('{helm: {chartSource: {localSourceRef: {kind: Secret, name: a}}}}')], /is a Secret, which holds no chart/],
  [[template('{kustomize: {localSourceRef: {kind: Secret, name: a, namespace: other}}}')], /reads only its own/],
  [[template('{k8sConstraint: new, helm: {chartSpec: {chart: app}}}')], /spec.k8sConstraint "new"/],
  [[template('{helmOptions: {timeout: soon}, helm: {chartSpec: {chart: app}}}')], /spec.helmOptions.timeout/],
  [[chain('[{name: a, availableUpgrades: [{name: b}]}]')], /"b", which the chain does not list/],
  [
    [chain('[{name: a, availableUpgrades: [{name: a}, {name: a, version: "1"}]}]')],
    /on some upgrades and not on others/,
  ],
  [[chart, service('version: 2.0.0')], /version is "2.0.0", but ServiceTemplate team\/it is version 1.0.0/],
  [[chain('[{name: other}]'), service('templateChain: it')], /does not list template "it"/],
  [[manifests, service('values: "a: b"')], /values has no meaning/],
  [[manifests, service('helmAction: Uninstall')], /helmAction has no meaning/],
  [[fleet('a', 'a')], /names this MultiClusterService itself/],
])('refuses %j', (documents, message) => {
  expect(errorsIn(documents)).toEqual([expect.stringMatching(message)]);
});

test('finds a cycle among the MultiClusterServices of the files', () => {
  expect(errorsIn([fleet('a', 'b'), fleet('b', 'a')])[0]).toContain('a → b → a');
});

test.each(['ClusterTemplate', 'ClusterTemplateChain', 'ServiceSet'])(
  "takes k0rdent's %s for no misspelling",
  (kind) => {
    expect(errorsIn([object(kind, '{}')])).toEqual([expect.stringContaining(`Beachhead has no kind ${kind} in`)]);
  },
);
