import { ClusterSummary, kindAt, Profile, Secret, stateOf, SveltosCluster } from '@beachhead/core';
import type { LocalApp } from '@beachhead/local-fleet';
import { heldRemovalsIn } from '@beachhead/profiles';
import { afterEach, expect, test } from '@jest/globals';
import { HOOK, ProfileTenant } from '../../fixtures/profile-tenant.ts';
import { eventually, useFleet } from '../../harness/index.ts';
import { SHARD_LABEL } from './sharded-tenant.ts';

const fleet = useFleet({ apps: [] });
const { hub, registry, workloads } = fleet;
const Job = kindAt({ apiVersion: 'batch/v1', kind: 'Job', plural: 'jobs', namespaced: true });
const NAMES = ['a', 'b', 'c'];
const running: LocalApp[] = [];

function startDeployers(...argsOfEach: string[][]): Promise<LocalApp[]> {
  return Promise.all(
    argsOfEach.map(async (args) => {
      const app = await fleet.addApp('profile-deployer', { args });
      running.push(app);
      await app.start();
      return app;
    }),
  );
}

afterEach(() => Promise.all(running.splice(0).map((app) => app.stop())));

/** Its cluster "dev" is the first workload cluster. "prod" is the second, and is in the shard "blue". */
async function splitTenant(): Promise<ProfileTenant> {
  const tenant = await ProfileTenant.create(fleet);
  const labels = { tenant: tenant.namespace, [SHARD_LABEL]: 'blue' };
  await hub.register(workloads[1], { ...tenant.named('prod'), namespace: tenant.namespace, labels });
  return tenant;
}

/** How many clusters have a record of the release. */
async function clustersWith({ namespace }: ProfileTenant, release: string): Promise<number> {
  const which = { namespace, labelSelector: `owner=helm,name=${release}` };
  const records = await Promise.all(workloads.map(({ client }) => client.list(Secret, which)));
  return records.filter(({ length }) => length > 0).length;
}

const heldIn = async ({ namespace }: ProfileTenant) =>
  (await hub.client.list(ClusterSummary, { namespace })).flatMap(heldRemovalsIn);

async function expectOneAtATime(tenant: ProfileTenant): Promise<void> {
  const { namespace } = tenant;
  await registry.push(namespace, { name: 'hooked', templates: HOOK });
  const declare = (name) =>
    tenant.profile(name, {
      maxUpdate: 1,
      helmCharts: [tenant.entry(name, { chartName: 'hooked', values: 'hook: pending' })],
    });
  await Promise.all(NAMES.map(declare));
  const hooksOf = async (name) => {
    const jobs = await Promise.all(workloads.map(({ client }) => client.get(Job, tenant.named(`${name}-hook`))));
    return workloads.filter((_, index) => jobs[index]);
  };
  const metadata = { annotations: { 'beachhead.dev/stand-in': 'ready' } };
  for (const turn of [1, 2]) {
    for (const name of NAMES) await eventually(async () => expect(await hooksOf(name)).toHaveLength(turn));
    for (const name of NAMES) {
      expect(await clustersWith(tenant, name)).toBe(turn);
      for (const { client } of await hooksOf(name)) await client.patch(Job, tenant.named(`${name}-hook`), { metadata });
    }
  }
  for (const name of NAMES) await tenant.settled(name, 'Deployed', /2 of 2/);
}

test('holds maxUpdate and counts removals across shards', async () => {
  await startDeployers(['--max-removals=1'], ['--max-removals=1', '--shard=blue']);
  const tenant = await splitTenant();
  await expectOneAtATime(tenant);

  const leave = (name) =>
    hub.client.patch(SveltosCluster, tenant.named(name), { metadata: { labels: { tenant: null } } });
  await leave('dev');
  for (const name of NAMES) await hub.waitUntilGone(ClusterSummary, tenant.named(`p--${name}-sveltos-dev`));
  await leave('prod');
  await eventually(async () => expect(await heldIn(tenant)).toHaveLength(NAMES.length));
  for (const name of NAMES) expect(await clustersWith(tenant, name)).toBe(1);
});

test('gives a slot to one cluster when two deployers, which both run the rollout, race for it', async () => {
  const tenant = await ProfileTenant.create(fleet);
  const { namespace } = tenant;
  await hub.register(workloads[1], { name: 'prod', namespace, labels: { tenant: namespace, half: 'second' } });
  await startDeployers(
    ['--leader-election-id=first', `--watch-label-selector=tenant=${namespace},!half`],
    ['--leader-election-id=second', '--watch-label-selector=half'],
  );
  await expectOneAtATime(tenant);
});

test('gives the last place among the removals to one of two deployers that race for it', async () => {
  // Each sees one namespace, so neither foresees the other's removal, and only the count stands between them.
  const tenants = await Promise.all(workloads.map((workload) => ProfileTenant.create(fleet, workload, workload)));
  const flagsOf = ({ namespace }) => [`--watch-namespace=${namespace}`, `--leader-election-id=${namespace}`];
  await startDeployers(...tenants.map((tenant) => ['--max-removals=1', ...flagsOf(tenant)]));
  await Promise.all(
    tenants.map(async (tenant) => {
      await Promise.all(NAMES.map((name) => registry.push(tenant.namespace, { name, version: '1.0.0' })));
      await Promise.all(
        NAMES.map((name) => tenant.profile(name, { helmCharts: [tenant.entry(name, { chartName: name })] })),
      );
      for (const name of NAMES) await tenant.settled(name);
    }),
  );
  await Promise.all(NAMES.flatMap((name) => tenants.map((tenant) => tenant.profile(name, { helmCharts: [] }))));
  await eventually(async () => {
    expect((await Promise.all(tenants.map(heldIn))).flat()).toHaveLength(NAMES.length);
    for (const name of NAMES) {
      expect((await Promise.all(tenants.map((tenant) => tenant.history(name)))).flat()).toEqual(['1 deployed']);
    }
  });
});

test('leaves profiles to one deployer, and to another shard when that one is gone', async () => {
  const tenant = await splitTenant();
  const flags = ['--leader-election-lease-duration=8s', `--watch-namespace=${tenant.namespace}`];
  const [first, blue] = await startDeployers(flags, [...flags, '--shard=blue']);
  await tenant.profile('web', { helmCharts: [tenant.entry('a')] });
  await tenant.settled('web', 'Deployed', /2 of 2/);
  // Without its coordinator, a shard goes on deploying, and at first says nothing of it on the profile.
  await first.stop();
  await tenant.profile('web', { helmCharts: [tenant.entry('a', { values: 'message: new' })] });
  await tenant.settled('web', 'ShardUnserved', /dev.*in no shard/);
  await hub.waitFor(Profile, tenant.named('web'), ({ status }) => expect(status.failedClusters).toHaveLength(1));
  expect(await tenant.history('a')).toEqual(['1 deployed']);

  await first.start();
  await tenant.settled('web', 'Deployed', /2 of 2/);
  const writes = async () => (await (await fetch(blue.metricsUrl)).text()).match(/^rest_client.*method="PATCH".*/gm);
  const before = await writes();
  await tenant.profile('none', { clusterSelector: { matchLabels: { no: 'cluster' } }, helmCharts: [] });
  await tenant.settled('none', 'Deployed', /0 of 0/);
  await tenant.deleteProfile('none');
  expect(await writes()).toEqual(before);
});

test('goes on with a pending removal when a dry run or a pause ends', async () => {
  const [dry, paused] = await Promise.all([ProfileTenant.create(fleet), ProfileTenant.create(fleet)]);
  await startDeployers([`--watch-label-selector=tenant in (${dry.namespace},${paused.namespace})`]);
  for (const tenant of [dry, paused]) await tenant.profile('web', { helmCharts: [tenant.entry('a')] });
  for (const tenant of [dry, paused]) await tenant.settled('web');
  const pause = (value) => hub.client.patch(SveltosCluster, paused.named('dev'), { spec: { paused: value } });

  await pause(true);
  await hub.waitFor(SveltosCluster, paused.named('dev'), (cluster) => stateOf(SveltosCluster, cluster).fresh);
  await paused.profile('web', { helmCharts: [] });
  await dry.profile('web', { syncMode: 'DryRun', helmCharts: [] });
  await paused.summary('web', (summary) => /is paused/.test(stateOf(ClusterSummary, summary).ready.message));
  await dry.settled('web', 'DryRun', /it would be/);

  await dry.profile('web', { helmCharts: [] });
  await eventually(async () => expect(await dry.history('a')).toEqual([]));
  await pause(false);
  await eventually(async () => expect(await paused.history('a')).toEqual([]), { timeout: 15_000 });
});

test('goes on with a pending removal when its wave comes', async () => {
  const tenant = await splitTenant();
  const flags = [`--watch-namespace=${tenant.namespace}`];
  await startDeployers(flags, [...flags, '--shard=blue']);
  await tenant.profile('web', { maxUpdate: 1, helmCharts: [tenant.entry('a')] });
  await tenant.settled('web', 'Deployed', /2 of 2/);
  await tenant.profile('web', { maxUpdate: 1, helmCharts: [] });
  await eventually(async () => expect(await clustersWith(tenant, 'a')).toBe(0));
});

test('does nothing without a Lease while a shard is alive, since that shard could not tell it from a dead one', async () => {
  const tenant = await ProfileTenant.create(fleet);
  const flags = [
    `--leader-election-id=${tenant.namespace}`,
    `--watch-namespace=${tenant.namespace}`,
    '--leader-election-lease-duration=8s',
  ];
  const [blue] = await startDeployers([...flags, '--shard=blue']);
  await eventually(() => blue.log().includes('Controllers started'));
  const [careless] = await startDeployers([...flags, '--leader-elect=false']);
  await tenant.profile('web', { helmCharts: [tenant.entry('a')] });
  await tenant.settled('web', 'ShardUnserved', /with --leader-elect and no --shard/);
  expect(careless.log()).toContain('Run it with --leader-elect');
  expect(await tenant.history('a')).toEqual([]);
});
