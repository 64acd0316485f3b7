import { ClusterProfile, ConfigMap, SveltosCluster } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { ProfileTenant } from '../../fixtures/profile-tenant.ts';
import { ServiceTenant } from '../../fixtures/service-tenant.ts';
import { eventually, useFleet } from '../../harness/index.ts';

const fleet = useFleet({ apps: ['profile-deployer', 'profile-generator', 'template-resolver', 'source-fetcher'] });
const { hub } = fleet;

const type = 'addons.projectsveltos.io/cluster-profile';
const annotations = { 'projectsveltos.io/template': 'ok' };
const source = ({ namespace }, kind, metadata, content) =>
  hub.apply({ apiVersion: 'v1', kind, metadata: { namespace, ...metadata }, ...content });
const valuesOf = async (tenant, release) => JSON.parse((await tenant.installed(release)).data.values);
const label = (tenant, labels) => hub.client.patch(SveltosCluster, tenant.named('dev'), { metadata: { labels } });

test.concurrent(
  'lays plain sources over inline values and templates over both, and follows their changes',
  async () => {
    const tenant = await ProfileTenant.create(fleet);
    await source(
      tenant,
      'ConfigMap',
      { name: 'late', annotations },
      { data: { v: 'c: {{ .Cluster.metadata.name }}' } },
    );
    await source(
      tenant,
      'Secret',
      { name: 'keys' },
      { type, stringData: { z: 'b: z', y: 'b: x\nc: x\nd: "{{ .Kept }}"' } },
    );
    const valuesFrom = [
      { kind: 'ConfigMap', name: 'late' },
      { kind: 'Secret', name: 'keys' },
      { kind: 'ConfigMap', name: 'extra', optional: true },
    ];
    await tenant.profile('web', { helmCharts: [tenant.entry('a', { values: 'a: 1\nb: 1\nc: 1', valuesFrom })] });
    await tenant.settled('web');
    expect(await valuesOf(tenant, 'a')).toMatchObject({ a: 1, b: 'z', c: 'dev', d: '{{ .Kept }}' });

    await source(tenant, 'ConfigMap', { name: 'extra' }, { data: { v: 'a: 2' } });
    await eventually(async () => expect(await valuesOf(tenant, 'a')).toMatchObject({ a: 2 }));
  },
);

test.concurrent(
  'changes and removes nothing while a source or template is broken, missing or out of reach',
  async () => {
    const tenant = await ProfileTenant.create(fleet);
    const valuesFrom = [{ kind: 'ConfigMap', name: 'v' }];
    const list = (fields) => tenant.profile('web', { helmCharts: [tenant.entry('a', fields)] });
    await source(tenant, 'ConfigMap', { name: 'v' }, { data: { v: 'message: kept' } });
    await tenant.profile('web', { helmCharts: [tenant.entry('a', { valuesFrom }), tenant.entry('b')] });
    await tenant.settled('web');

    await source(tenant, 'ConfigMap', { name: 'v' }, { data: { v: 'a: 1\n b: 2' } });
    await tenant.settled('web', 'InvalidValues', /key "v" of ConfigMap .*line 1/);
    await hub.client.delete(ConfigMap, tenant.named('v'));
    await tenant.settled('web', 'ValuesSourceNotFound', /valuesFrom\[0\]/);
    await list({ valuesFrom: [{ kind: 'ConfigMap', name: 'v', namespace: 'default', optional: true }] });
    await tenant.settled('web', 'InvalidValuesSource', /only namespace/);
    await list({ valuesFrom: [{ kind: 'Secret', name: 'dev-sveltos-kubeconfig', optional: true }] });
    await tenant.settled('web', 'InvalidValuesSource', /with type: addons/);
    await list({ values: 'message: {{ .Cluster.metadata.nmae }}' });
    await tenant.settled('web', 'InvalidTemplate', /no key "nmae"/);
    expect([await tenant.history('a'), await tenant.history('b')]).toEqual([['1 deployed'], ['1 deployed']]);
    await tenant.deleteProfile('web');
  },
);

test.concurrent("takes a service's options, sources and templates to its release", async () => {
  const team = await ServiceTenant.create(fleet);
  await team.publish('tiny', '1.0.0');
  await source(team, 'ConfigMap', { name: 'v' }, { data: { v: 'a: 1' } });
  const settings = {
    values: 'message: {{ .Cluster.metadata.name }}',
    valuesFrom: [{ kind: 'ConfigMap', name: 'v' }],
    options: { timeout: '1m' },
  };
  await team.declare({ web: { template: 'tiny-1.0.0', ...settings } });
  const { status } = await team.ready();
  expect(JSON.parse((await team.installed('web')).data.values)).toEqual({ message: 'dev', a: 1 });
  const { spec } = await hub.client.get(ClusterProfile, { name: status.profile });
  expect(spec.helmCharts[0].options).toMatchObject({ wait: true, timeout: '1m' });
});

test('upgrades for a label that a random template reads, but not for another, nor for a restart', async () => {
  const tenant = await ProfileTenant.create(fleet);
  await label(tenant, { env: 'test' });
  const values = 'message: {{ index .Cluster.metadata.labels "env" }}\nnonce: x{{ randAlpha 16 }}';
  await tenant.profile('web', { helmCharts: [tenant.entry('a', { values })] });
  await tenant.settled('web');
  await label(tenant, { env: 'prod' });
  await eventually(async () => expect(await tenant.history('a')).toEqual(['1 superseded', '2 deployed']));
  await tenant.settled('web');
  expect(await valuesOf(tenant, 'a')).toMatchObject({ message: 'prod' });

  await label(tenant, { unrelated: 'yes' });
  await fleet.app('profile-deployer').restart();
  // By the time that a later release is installed, the first has been looked at.
  await tenant.profile('later', { helmCharts: [tenant.entry('b')] });
  await tenant.settled('later');
  const metrics = await (await fetch(fleet.app('profile-deployer').metricsUrl)).text();
  expect(metrics.match(/^beachhead_helm_runs_total.*/gm)).toEqual(['beachhead_helm_runs_total{command="upgrade"} 1']);
  expect(await tenant.history('a')).toEqual(['1 superseded', '2 deployed']);
});
