import {
  ClusterProfile,
  ClusterSummary,
  ConfigMap,
  KubeEvent,
  Profile,
  Secret,
  secretData,
  stateOf,
  SveltosCluster,
} from '@beachhead/core';
import { locateProgram } from '@beachhead/local-fleet';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { registerCapiCluster, useCrds } from '../../fixtures/cluster-api.ts';
import { standInCrd } from '../../fixtures/stand-in-crd.ts';
import { crdOf, ManifestTenant, ref, TEMPLATE, yamlOf } from '../../fixtures/manifest-tenant.ts';
import { MODES } from '../../fixtures/platform.ts';
import { beachhead, eventually, useFleet } from '../../harness/index.ts';

const fleet = useFleet({ apps: ['agent-manager'] });
const { hub } = fleet;
const [INFRA, PLANES] = ['infrastructure.cluster.x-k8s.io', 'controlplane.cluster.x-k8s.io'];
const crds = [
  standInCrd('cluster.x-k8s.io', 'Cluster'),
  standInCrd(INFRA, 'TestCluster'),
  standInCrd(PLANES, 'TestPlane'),
];

useCrds(hub, crds);
beforeAll(() => fleet.app('profile-deployer').start());

const resource = (identifier, kind, name, more = {}) => ({
  identifier,
  resource: { apiVersion: 'v1', kind, name },
  ...more,
});
const label = (team, labels) => hub.client.patch(SveltosCluster, team.tenant.named('dev'), { metadata: { labels } });

async function allThatIsShown({ namespace }) {
  const lists = await Promise.all(
    [Profile, ClusterSummary, KubeEvent].map((kind) => hub.client.list(kind, { namespace })),
  );
  return JSON.stringify(lists) + fleet.app('profile-deployer').log(10_000);
}

describe.each(MODES)('in %s mode', (mode) => {
  test.concurrent("a template copies a marked Secret with Sveltos's functions, and follows it", async () => {
    const team = await ManifestTenant.create(fleet, mode);
    const { tenant } = team;
    const copy = `{{ $_ := setField "Pull" "metadata.name" "copied" }}{{ chainRemoveField (getResource "Pull") "metadata.labels" | toYaml }}`;
    const facts = `{{ getField "Facts" "data.zone" }} {{ "Facts" | getResource | len | lt 0 }} {{ if getResource "Gone" }}there{{ else }}gone{{ end }}`;
    await team.secret('pull', { token: 'first-token' }, {});
    await team.source('facts', { zone: 'west' });
    await team.source('all', { copy, facts: yamlOf(team.object('a', 'X')).replace('X', facts) }, TEMPLATE);
    const templateResourceRefs = [
      resource('Pull', 'Secret', 'pull'),
      resource('Facts', 'ConfigMap', 'facts'),
      resource('Gone', 'ConfigMap', '{{ .ClusterName }}', { optional: true }),
    ];
    await tenant.profile('web', { policyRefs: [ref('all')], templateResourceRefs });
    await tenant.settled(
      'web',
      'TemplateObjectUnavailable',
      /names Secret \S+\/pull, which is not marked for this use. Give it the label/,
    );

    const copied = (token) =>
      tenant.workload.waitFor(Secret, tenant.named('copied'), (secret) => secretData(secret).token === token);
    await team.secret('pull', { token: 'first-token' });
    await Promise.all([copied('first-token'), team.has('a', 'west true gone')]);
    await team.secret('pull', { token: 'second-token' });
    expect((await copied('second-token')).metadata.labels).not.toHaveProperty(['beachhead.dev/values']);
  });

  test.concurrent('what comes from a Secret shows in no status, event or log', async () => {
    const team = await ManifestTenant.create(fleet, mode);
    const { tenant } = team;
    const withLabel = (value) => yamlOf(team.object('a', 'one', { labels: { key: 'X' } })).replace('X', value);
    await team.secret('login', { json: '{"password": "!hush hush!"}' });
    await team.secret('whole', { a: withLabel('"?whole secret?"') });
    await team.secret('patch', {
      a: yamlOf({
        target: { name: 'chart' },
        patch: '[{op: add, path: /metadata/labels, value: {key: "*patch secret*"}}]',
      }),
    });
    await team.source(
      'made',
      { a: withLabel('{{ ((getResource "Login").data.json | b64dec | fromJson).password | upper | quote }}') },
      TEMPLATE,
    );
    await tenant.profile('made', {
      policyRefs: [ref('made')],
      templateResourceRefs: [resource('Login', 'Secret', 'login')],
    });
    await tenant.profile('whole', { policyRefs: [ref('whole', { kind: 'Secret' })] });
    await tenant.profile('patch', {
      helmCharts: [tenant.entry('chart')],
      patchesFrom: [{ kind: 'Secret', name: 'patch' }],
    });

    for (const name of ['made', 'whole', 'patch'])
      await tenant.settled(name, 'InstallFailed', /cannot create ConfigMap .*Invalid value: "\[\w+\]"/);
    expect(await allThatIsShown(team)).not.toMatch(/hush|whole secret|patch secret/i);
  });
});

test.concurrent('a tenant reads only its own namespace', async () => {
  const { tenant } = await ManifestTenant.create(fleet);
  const elsewhere = { namespace: 'kube-system', name: 'kube-root-ca.crt', kind: 'ConfigMap' };
  const reading = { helmCharts: [tenant.entry('a', { values: 'message: {{ copy "It" | quote }}' })] };
  const specs = {
    manifests: { policyRefs: [elsewhere] },
    templated: { policyRefs: [{ ...elsewhere, namespace: '{{ "kube-system" }}' }] },
    kustomization: { kustomizationRefs: [{ ...elsewhere, kind: 'GitRepository' }] },
    patches: { helmCharts: [tenant.entry('b')], patchesFrom: [elsewhere] },
    resource: {
      ...reading,
      templateResourceRefs: [{ identifier: 'It', resource: { apiVersion: 'v1', ...elsewhere } }],
    },
    global: {
      helmCharts: [{ ...reading.helmCharts[0], releaseName: 'c' }],
      templateResourceRefs: [resource('It', 'Namespace', 'kube-system')],
    },
  };
  for (const [name, spec] of Object.entries(specs)) await tenant.profile(name, spec);
  for (const name of Object.keys(specs)) {
    await tenant.settled(name, expect.any(String), new RegExp(`only namespace ${tenant.namespace} is within reach`));
  }
});

test.concurrent('another kind needs a right from the aggregated role, and only the watched fields count', async () => {
  const team = await ManifestTenant.create(fleet);
  const { tenant, namespace } = team;
  const group = `${namespace}.example`;
  await hub.apply(crdOf(group));
  const widget = (size, noise) =>
    eventually(() =>
      hub.apply({ apiVersion: `${group}/v1`, kind: 'Widget', metadata: tenant.named('w'), spec: { size, noise } }),
    );
  await widget(1_000_000, 1);
  await team.source(
    'all',
    { a: yamlOf(team.object('a', 'X')).replace('X', '{{ getResource "W" | toJson | quote }}') },
    TEMPLATE,
  );
  const reference = {
    identifier: 'W',
    resource: { apiVersion: `${group}/v1`, kind: 'Widget', name: 'w' },
    watchFields: ['spec.size'],
  };
  await tenant.profile('web', { policyRefs: [ref('all')], templateResourceRefs: [reference] });
  await tenant.settled(
    'web',
    'TemplateObjectForbidden',
    new RegExp(`may not get, list, watch widgets.${group}. .* beachhead.dev/aggregate-to-deployer`),
  );

  await hub.apply({
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'ClusterRole',
    metadata: { name: namespace, labels: { 'beachhead.dev/aggregate-to-deployer': 'true' } },
    rules: [{ apiGroups: [group], resources: ['widgets'], verbs: ['get', 'list', 'watch'] }],
  });
  await team.has('a', '{"spec":{"size":1000000}}');
  await widget(1_000_000, 2);
  await widget(2, 3);
  await team.has('a', '{"spec":{"size":2}}');
  await tenant.settled('web');
  expect(await team.history(await team.releaseOf('a'))).toEqual(['1 superseded', '2 deployed']);
});

test.concurrent('a ClusterProfile reads any Secret, and runs a Lua source', async () => {
  const team = await ManifestTenant.create(fleet);
  const { tenant, namespace } = team;
  const script = `function evaluate()
    local value = base64Decode(getResource(resources, "Key").data.key)
    return { resources = '${JSON.stringify(team.object('a', "' .. value .. '"))}' }
  end`;
  await team.secret('plain', { key: 'from-lua' }, {});
  await team.source('lua', { script }, { annotations: { 'projectsveltos.io/lua': 'ok' } });
  const spec = {
    clusterSelector: { matchLabels: { tenant: namespace } },
    policyRefs: [ref('lua')],
    templateResourceRefs: [resource('Key', 'Secret', 'plain')],
  };
  await hub.apply({
    apiVersion: ClusterProfile.apiVersion,
    kind: ClusterProfile.kind,
    metadata: { name: namespace },
    spec,
  });
  await team.has('a', 'from-lua');

  await team.source(
    'lua',
    { script: 'function evaluate()\n error("from-lua") end' },
    { annotations: { 'projectsveltos.io/lua': 'ok' } },
  );
  await hub.waitFor(ClusterProfile, { name: namespace }, (profile) => {
    expect(stateOf(ClusterProfile, profile).ready.message).toMatch(
      /the script in key "script" .* fails at line 2\. Correct it/,
    );
  });
  expect(await tenant.installed('a')).toBeDefined();
});

test.concurrent('plan shows what an edit of a source would change, and hides what comes from a Secret', async () => {
  const team = await ManifestTenant.create(fleet);
  const { tenant, namespace } = team;
  const manifest = (value, key) => ({
    a: yamlOf(team.object('a', value), team.object('b', 'X')).replace(
      'X',
      `{{ (getResource "S").data.${key} | b64dec | upper }}`,
    ),
  });
  await team.secret('s', { old: 'former-word', next: 'coming-word' });
  await team.source('all', manifest('one', 'old'), TEMPLATE);
  await tenant.profile('web', { policyRefs: [ref('all')], templateResourceRefs: [resource('S', 'Secret', 's')] });
  await tenant.settled('web');
  const plan = async (data) => {
    const input = yamlOf({
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { ...tenant.named('all'), ...TEMPLATE },
      data,
    });
    const args = ['plan', '-f', '-', '-n', namespace, '-o', 'json', '--helm', await locateProgram('helm')];
    const { changes } = JSON.parse((await beachhead(args, { hub, input })).stdout);
    return changes.filter(({ clusters }) => clusters.includes(`${namespace}/dev`));
  };

  expect(await plan(manifest('one', 'old'))).toEqual([]);
  const changes = await plan(manifest('two', 'next'));
  expect(changes).toMatchObject([
    { action: 'Upgrade', objects: [{ diff: expect.arrayContaining(['+  value: two']) }, { change: 'Update' }] },
  ]);
  expect(JSON.stringify(changes)).not.toMatch(/-word/i);
  expect(await plan({ a: 'a: [' })).toMatchObject([{ action: 'Fail', reason: 'InvalidManifest' }]);
  expect((await tenant.workload.client.get(ConfigMap, tenant.named('a'))).data.value).toBe('one');
});

test('a release with a templated name survives a restart, and is removed under the name that it was given', async () => {
  const team = await ManifestTenant.create(fleet);
  const { tenant, namespace } = team;
  await fleet.registry.push(namespace, { name: 'tiny', version: '2.0.0' });
  await team.source('versions', { blue: '2.0.0', green: '1.0.0' });
  await team.source('values-blue', { values: 'message: blue' });
  await team.source('all', { a: yamlOf(team.object('a', '{{ randAlpha 8 }}')) }, TEMPLATE);
  await label(team, { colour: 'blue' });
  const colour = '.Cluster.metadata.labels.colour';
  const entry = tenant.entry(`web-{{ ${colour} }}`, {
    chartVersion: `{{ index (getResource "Versions").data ${colour} }}\n`,
    valuesFrom: [{ kind: 'ConfigMap', name: `values-{{ ${colour} }}`, optional: true }],
  });
  await tenant.profile('web', {
    helmCharts: [entry],
    policyRefs: [ref('all')],
    templateResourceRefs: [resource('Versions', 'ConfigMap', 'versions')],
  });
  await tenant.settled('web');
  expect((await tenant.installed('web-blue')).data).toMatchObject({ version: '2.0.0', message: 'blue' });
  const random = await tenant.installed('a');

  const deployer = fleet.app('profile-deployer');
  await deployer.stop();
  await label(team, { colour: null });
  await deployer.start();
  await tenant.settled('web', 'InvalidTemplate', /there is no key "colour"/);
  await label(team, { colour: 'blue' });
  await tenant.settled('web');
  expect([await tenant.history('web-blue'), await tenant.installed('a')]).toEqual([['1 deployed'], random]);

  await deployer.stop();
  await label(team, { colour: 'green' });
  await deployer.start();
  await team.lacks('web-blue');
  expect((await tenant.installed('web-green')).data).toMatchObject({ version: '1.0.0', message: 'hello' });
  await label(team, { colour: null });
  await tenant.deleteProfile('web');
  expect(await tenant.history('web-green')).toEqual([]);
});

test('after a restore, an optional object that is not back yet changes nothing', async () => {
  const team = await ManifestTenant.create(fleet);
  const { tenant } = team;
  await team.source('switch', { on: 'true' });
  await team.source('all', { a: `{{ if getResource "Switch" }}${yamlOf(team.object('a'))}{{ end }}` }, TEMPLATE);
  await tenant.profile('web', {
    policyRefs: [ref('all')],
    templateResourceRefs: [resource('Switch', 'ConfigMap', 'switch', { optional: true })],
  });
  await tenant.settled('web');

  const deployer = fleet.app('profile-deployer');
  await deployer.stop();
  const summary = await tenant.summary('web');
  await hub.client.patch(ClusterSummary, summary.metadata, { metadata: { finalizers: null } });
  await Promise.all([
    hub.client.delete(ClusterSummary, summary.metadata),
    hub.client.delete(ConfigMap, tenant.named('switch')),
  ]);
  await deployer.start();
  await tenant.settled('web', 'ValuesSourceNotFound', /optional ConfigMap of templateResourceRefs\[0\]/);
  await team.has('a');

  expect(await beachhead(['retry', 'profile/web', '-n', team.namespace], { hub })).toMatchObject({ code: 0 });
  await team.lacks('a');
});

test.concurrent(
  "templates read a Cluster API Cluster's infrastructure and control plane, where it has them",
  async () => {
    const team = await ManifestTenant.create(fleet);
    const { tenant, namespace } = team;
    await hub.apply({
      apiVersion: `${INFRA}/v1beta2`,
      kind: 'TestCluster',
      metadata: tenant.named('infra'),
      spec: { region: 'west' },
    });
    await hub.apply({
      apiVersion: `${PLANES}/v1beta2`,
      kind: 'TestPlane',
      metadata: tenant.named('plane'),
      spec: { replicas: 3 },
    });
    const spec = {
      infrastructureRef: { apiGroup: INFRA, kind: 'TestCluster', name: 'infra' },
      controlPlaneRef: { apiGroup: PLANES, kind: 'TestPlane', name: 'plane' },
    };
    await registerCapiCluster(
      hub,
      fleet.workloads[1],
      { ...tenant.named('capi'), labels: { tenant: namespace } },
      spec,
    );
    const value =
      '{{ if .InfrastructureProvider }}{{ .InfrastructureProvider.spec.region }}{{ else }}none{{ end }}{{ with .KubeadmControlPlane }}-{{ .spec.replicas }}{{ end }}';
    await team.source('all', { a: yamlOf(team.object('a', 'X')).replace('X', value) }, TEMPLATE);
    await tenant.profile('web', { policyRefs: [ref('all')] });

    await team.has('a', 'none');
    await fleet.workloads[1].waitFor(ConfigMap, tenant.named('a'), ({ data }) => data.value === 'west-3');
  },
);
