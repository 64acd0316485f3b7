import { HelmChart } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { condition, repositoryTenant } from '../../fixtures/repository-tenant.ts';
import { ServiceTenant } from '../../fixtures/service-tenant.ts';
import { eventually, useFleet } from '../../harness/index.ts';

const fleet = useFleet();
const { hub, registry } = fleet;
const NUMBERS = `list: [${'1,'.repeat(500_000)}1]`;

/** Lists `app` beside a sound service, and waits until it alone has failed. */
async function failsAlone(team, app, cause) {
  await team.publish('other', '1.0.0');
  await team.declare({ app, other: { template: 'other-1.0.0' } });
  await team.shows(({ services }, message) => {
    expect(services.map(({ name, state }) => `${name} ${state}`)).toEqual(['app Failed', 'other Deployed']);
    expect(message).toMatch(cause);
  });
}

async function teamWithChart(files) {
  const team = await ServiceTenant.create(fleet);
  await registry.push(team.namespace, { name: 'app', version: '1.0.0', files });
  await team.template('app', { chartName: 'app', chartVersion: '1.0.0' });
  return team;
}

test.concurrent(
  'refuses a value by its field, though a backtracking engine would never finish the pattern',
  async () => {
    const schema = { properties: { host: { type: 'string', pattern: '^([a-z0-9]+[.-]?)+$' } } };
    const team = await teamWithChart({ 'values.schema.json': JSON.stringify(schema) });
    await failsAlone(team, { template: 'app', values: `host: ${'a'.repeat(57)}/` }, /host must match pattern/);
  },
);

test.concurrent("refuses 500,000 numbers in a service's values", async () => {
  const cause = /spec\.services\[0\]\.values .* limit of 250,000 YAML tokens/;
  await failsAlone(await teamWithChart({}), { template: 'app', values: NUMBERS }, cause);
});

test.concurrent("refuses them in a chart's values.yaml", async () => {
  const team = await teamWithChart({ 'values.yaml': NUMBERS });
  await failsAlone(team, { template: 'app' }, /values\.yaml cannot be read: .* limit of 250,000 YAML tokens/);
});

test.concurrent('refuses them in a source of values', async () => {
  const team = await teamWithChart({});
  await hub.apply(
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'big' }, data: { NUMBERS } },
    team.namespace,
  );
  const app = { template: 'app', valuesFrom: [{ kind: 'ConfigMap', name: 'big' }] };
  await failsAlone(team, app, /key "NUMBERS" of ConfigMap \S+ cannot be read: .* limit of 250,000 YAML tokens/);
});

test.concurrent('fetches a chart while three other namespaces wait for a server that stalls', async () => {
  const proxy = await fleet.addProxy(registry);
  proxy.hang();
  const stalled = await Promise.all([1, 2, 3].map(() => repositoryTenant(fleet)));
  const { apiVersion, kind } = HelmChart;
  const spec = { chart: 'web', interval: '1h', sourceRef: { kind: 'HelmRepository', name: 'charts' } };
  for (const tenant of stalled) {
    await tenant.repository({ ...tenant.oci(proxy), timeout: '10m' });
    const charts = [1, 2, 3, 4, 5, 6].map((n) => ({ apiVersion, kind, metadata: { name: `web-${n}` }, spec }));
    await hub.apply(charts, tenant.namespace);
  }
  const reasons = async () => {
    const lists = await Promise.all(stalled.map(({ namespace }) => hub.client.list(HelmChart, { namespace })));
    return lists.flat().flatMap((chart) => condition(chart, 'Ready')?.reason ?? []);
  };
  await eventually(async () => expect((await reasons()).length).toBeGreaterThanOrEqual(8));

  const healthy = await repositoryTenant(fleet);
  await healthy.push('1.0.0');
  await healthy.repository(healthy.oci());
  await healthy.chart();
  await healthy.ready();
  expect(new Set(await reasons())).toEqual(new Set(['Progressing']));
  proxy.cut();
});
