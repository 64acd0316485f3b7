import { ConfigMap, isRecord } from '@beachhead/core';
import { locateProgram } from '@beachhead/local-fleet';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { PullTenant } from '../../fixtures/pull-tenant.ts';
import { readerOf } from '../../fixtures/reader.ts';
import { ServiceTenant } from '../../fixtures/service-tenant.ts';
import { beachhead, SYSTEM_NAMESPACE, useFleet } from '../../harness/index.ts';

const fleet = useFleet({
  apps: ['source-fetcher', 'template-resolver', 'profile-generator', 'profile-deployer', 'agent-manager'],
});
const { hub, registry } = fleet;
const [, workload] = fleet.workloads;

const PASSWORD = 'correct-horse-battery';
const SPELLINGS = new RegExp(`${PASSWORD}|${btoa(PASSWORD)}`, 'i');
const DEFAULTS = { message: 'hello', replicas: 1, region: 'none', db: { host: 'localhost', login: '', port: 5432 } };
const FLEET = ['hmc.mirantis.com', 'config.projectsveltos.io', 'lib.projectsveltos.io', 'source.toolkit.fluxcd.io'];
const ALL_BUT_SECRETS = [
  { apiGroups: FLEET, resources: ['*'] },
  { apiGroups: [''], resources: ['configmaps'] },
];

async function valuesOf(namespace, service, { user = hub, program = helm } = {}) {
  const { code, stdout, stderr } = await beachhead(
    ['values', `${namespace}/dev`, service, '-o', 'json', '--helm', program],
    {
      hub: user,
    },
  );
  expect(stdout + stderr).not.toMatch(SPELLINGS);
  const answer = JSON.parse(stdout || JSON.stringify({ values: [], layers: [] }));
  const lines = answer.values.map(({ path, value, layer, uncertain }) =>
    `${path}=${value} <- ${layer}${uncertain ? ' ?' : ''}`.replace(`${namespace}/`, ''),
  );
  const missing = Object.fromEntries(
    answer.layers.filter((one) => one.missing).map((one) => [one.name.replace(`${namespace}/`, ''), one.missing]),
  );
  return { ...answer, code, stderr, lines, missing };
}

function secret(namespace, name, stringData) {
  const metadata = { namespace, name, labels: { 'beachhead.dev/values': 'true' } };
  return hub.apply({ apiVersion: 'v1', kind: 'Secret', metadata, stringData });
}

const flat = (values, above = '') =>
  Object.entries(values).flatMap(([key, value]) =>
    isRecord(value) ? flat(value, `${above}${key}.`) : [[above + key, value]],
  );

let team, namespace, helm;

beforeAll(async () => {
  helm = await locateProgram('helm');
  team = await ServiceTenant.create(fleet, workload);
  ({ namespace } = team);
  await hub.register(workload, { name: 'dev', namespace, labels: { values: namespace, region: 'north' } });
  await registry.push(namespace, { name: 'app', values: DEFAULTS });
  await secret(namespace, 'keys', { a: `db: {login: ${PASSWORD}}` });
  await hub.apply(
    `
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: site}
    data: {a: "db: {host: db.north}"}
`,
    namespace,
  );
  const service = {
    template: namespace,
    values: 'replicas: 2\nregion: {{ .Cluster.metadata.labels.region }}',
    valuesFrom: [
      { kind: 'ConfigMap', name: 'site' },
      { kind: 'Secret', name: 'keys' },
    ],
  };
  const overrides = [
    { clusterSelector: { matchLabels: { region: 'south' } }, values: { replicas: 9 } },
    { clusterSelector: { matchLabels: { region: 'north' } }, values: { replicas: 3 } },
  ];
  const [apiVersion, metadata] = ['hmc.mirantis.com/v1alpha1', { name: namespace, namespace: SYSTEM_NAMESPACE }];
  const sourceRef = { kind: 'HelmRepository', name: namespace };
  await hub.apply([
    {
      apiVersion: 'source.toolkit.fluxcd.io/v1',
      kind: 'HelmRepository',
      metadata,
      spec: { type: 'oci', url: registry.url(namespace), insecure: true },
    },
    {
      apiVersion,
      kind: 'ServiceTemplate',
      metadata,
      spec: { helm: { chartSpec: { chart: 'app', version: '1.0.0', interval: '10m', sourceRef } } },
    },
    {
      ...{ apiVersion, kind: 'MultiClusterService', metadata: { name: namespace } },
      spec: {
        clusterSelector: { matchLabels: { values: namespace } },
        services: [{ name: 'app', namespace, ...service, overrides }],
      },
    },
  ]);
  expect((await team.cli('wait', `mcs/${namespace}`, '--timeout', '60s')).code).toBe(0);
});

describe('values', () => {
  test.concurrent('gives what helm rendered the release with, each value with its layer', async () => {
    const answer = await valuesOf(namespace, 'app');
    expect(answer).toMatchObject({
      code: 0,
      complete: true,
      declaredBy: `MultiClusterService ${namespace}`,
      warnings: [],
    });
    expect(answer.lines).toEqual([
      'db.host=db.north <- key "a" of ConfigMap site',
      'db.login=*** <- key "a" of Secret keys',
      'db.port=5432 <- chart defaults',
      'message=hello <- chart defaults',
      'region=north <- values',
      'replicas=3 <- overrides[1].values',
    ]);
    const rendered = Object.fromEntries(flat(JSON.parse((await team.installed('app')).data.values)));
    expect(
      Object.fromEntries(answer.values.map(({ path, value, masked }) => [path, masked ? PASSWORD : value])),
    ).toEqual(rendered);

    const { stdout } = await team.cli('values', 'dev', 'app', '--no-defaults', '--helm', helm);
    expect(stdout).toMatch(
      /\nPATH +VALUE +LAYER\ndb.host +"db.north" .*\ndb.login +\*\*\* .*\nregion +"north" +values \(template\)\n/,
    );
    expect(await team.cli('values', 'dev', 'ap')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('It has: app.'),
    });
  });

  test.concurrent('names the Secret that its user may not read, and doubts all that it may replace', async () => {
    const user = await readerOf(hub, namespace, ALL_BUT_SECRETS, { clusterWide: true });
    const answer = await valuesOf(namespace, 'app', { user });
    expect(answer).toMatchObject({
      code: 1,
      complete: false,
      stderr: expect.stringContaining('missing layer, Secret keys'),
    });
    expect(answer.missing).toEqual({ 'Secret keys': expect.stringContaining('forbidden') });
    expect(answer.lines).toEqual(
      expect.arrayContaining(['db.login= <- chart defaults ?', 'replicas=3 <- overrides[1].values']),
    );
  });

  test.concurrent('doubts every value for a tenant, who cannot see the overrides', async () => {
    const answer = await valuesOf(namespace, 'app', { user: await readerOf(hub, namespace, ALL_BUT_SECRETS) });
    expect(Object.keys(answer.missing)).toEqual(['Secret keys', 'overrides']);
    expect(answer.lines).toContain('replicas=2 <- values ?');
    expect(answer.values.filter(({ uncertain }) => !uncertain)).toEqual([]);
  });

  test.concurrent('lacks only the templates on a machine without helm', async () => {
    const answer = await valuesOf(namespace, 'app', { program: '/no/such/helm' });
    expect(answer.missing).toEqual({ values: expect.stringContaining('cannot run /no/such/helm') });
    expect(answer.lines).toEqual(
      expect.arrayContaining(['region=none <- chart defaults ?', 'db.host=db.north <- key "a" of ConfigMap site']),
    );
  });

  test.concurrent(
    'masks what a template makes of a Secret, in pull mode, with no route to the chart, and when it fails',
    async () => {
      const [tenant, proxy] = await Promise.all([PullTenant.join(fleet, { workload }), fleet.addProxy(registry)]);
      await secret(tenant.namespace, 'login', { word: PASSWORD });
      const word = '(getResource "login").data.word | b64dec';
      const declare = (values, valuesFrom) => {
        const repositoryURL = registry.url(tenant.namespace).replace(registry.host, proxy.host);
        return tenant.profile('web', {
          helmCharts: [tenant.entry('web', { repositoryURL, values, valuesFrom })],
          templateResourceRefs: [
            { identifier: 'login', resource: { apiVersion: 'v1', kind: 'Secret', name: 'login' } },
          ],
        });
      };
      await declare(`message: x-{{ ${word} | upper }}\n{{ ${word} | upper }}: 1`);
      await tenant.settled('web');
      await workload.waitFor(ConfigMap, tenant.named('web'), ({ data }) => expect(data.message).toMatch(SPELLINGS));
      expect(await valuesOf(tenant.namespace, 'web')).toMatchObject({
        code: 0,
        lines: ['***=*** <- values', 'message=*** <- values'],
      });

      await proxy.close();
      await secret(tenant.namespace, 'torn', { a: `login: "${PASSWORD}` });
      await declare(`message: {{ ${word} | upper | fail }}`, [{ kind: 'Secret', name: 'torn' }]);
      await tenant.settled('web', 'InvalidValues');
      const answer = await valuesOf(tenant.namespace, 'web');
      expect(answer).toMatchObject({
        code: 1,
        values: [],
        warnings: [expect.stringContaining('the release is Failed')],
      });
      expect(answer.missing).toEqual({
        'chart defaults': expect.stringContaining('cannot pull tiny 1.0.0'),
        values: expect.stringContaining('may quote a Secret'),
        'Secret torn': expect.stringContaining('line 1'),
      });
    },
  );
});
