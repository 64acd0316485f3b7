import {
  CapiCluster,
  ClusterSummary,
  ConfigMap,
  kindAt,
  Lease,
  Profile,
  stateOf,
  SveltosCluster,
} from '@beachhead/core';
import type { LocalApp } from '@beachhead/local-fleet';
import { beforeAll, expect, test } from '@jest/globals';
import { useCapiCrd } from '../../fixtures/cluster-api.ts';
import { HOOK } from '../../fixtures/profile-tenant.ts';
import { beachhead, eventually, SYSTEM_NAMESPACE, useFleet } from '../../harness/index.ts';
import { addShard, LEASE, SHARD_LABEL, ShardedTenant } from './sharded-tenant.ts';

const fleet = useFleet({ apps: [] });
const { hub, registry } = fleet;
const Job = kindAt({ apiVersion: 'batch/v1', kind: 'Job', plural: 'jobs', namespaced: true });

async function startShard(shard: string | undefined, args: string[] = []): Promise<LocalApp> {
  const app = await addShard(fleet, shard, ['--leader-election-lease-duration=10s', ...args]);
  await app.start();
  return app;
}

useCapiCrd(hub);
beforeAll(() => Promise.all([startShard(undefined), startShard('blue')]));

async function deployedIn(shard: string | undefined): Promise<ShardedTenant> {
  const tenant = await ShardedTenant.inShard(fleet, shard);
  await tenant.profile('web', { helmCharts: [tenant.entry('a')] });
  await tenant.settled('web');
  return tenant;
}

/** A tenant whose install waits for its hook. */
async function blockedIn(shard: string | undefined) {
  const tenant = await ShardedTenant.inShard(fleet, shard);
  await registry.push(tenant.namespace, { name: 'hooked', templates: HOOK });
  const declare = (hook: string) =>
    tenant.profile('web', { helmCharts: [tenant.entry('a', { chartName: 'hooked', values: `hook: ${hook}` })] });
  await declare('pending');
  await tenant.workload.waitFor(Job, tenant.named('a-hook'));
  const metadata = { annotations: { 'beachhead.dev/stand-in': 'ready' } };
  const unblock = () => tenant.workload.client.patch(Job, tenant.named('a-hook'), { metadata });
  return { tenant, declare, unblock };
}

async function expectShown({ namespace }: ShardedTenant, shard: string): Promise<void> {
  for (const command of [['status'], ['why', 'dev']]) {
    const { stdout } = await beachhead([...command, '-n', namespace], { hub });
    expect(stdout.replace(/\s+/g, ' ')).toContain(`its shard "${shard}" has no deployer`);
  }
}

async function hookUidOf(tenant: ShardedTenant): Promise<string | undefined> {
  return (await tenant.workload.waitFor(Job, tenant.named('a-hook'))).metadata.uid;
}

test.concurrent('lets a blocked hook finish before the new shard begins, through a restart of that shard', async () => {
  const [green, { tenant, unblock }] = await Promise.all([startShard('green'), blockedIn('blue')]);
  const hook = await hookUidOf(tenant);
  await tenant.moveTo('green');
  await tenant.claimed({ holder: 'blue', successor: 'green' });
  await green.restart();
  await tenant.tookTurns('blue');
  expect(await hookUidOf(tenant)).toBe(hook);

  await unblock();
  await tenant.settled('web');
  const claim = await tenant.claimed({ holder: 'green' });
  await tenant.tookTurns('blue', 'green');

  await green.restart();
  await tenant.profile('later', { helmCharts: [tenant.entry('b')] });
  await tenant.settled('later');
  expect(await tenant.claimed({ holder: 'green' })).toEqual(claim);
  expect(await tenant.history('a')).toEqual(['1 deployed']);
});

test.concurrent('keeps a cluster that is moved back before the hand-over', async () => {
  const { tenant, unblock } = await blockedIn(undefined);
  await tenant.moveTo('blue');
  await tenant.claimed({ holder: 'default', successor: 'blue' });
  await tenant.moveTo(undefined);
  await tenant.claimed(undefined);
  await unblock();
  await tenant.settled('web');
  await tenant.tookTurns('default');
  expect(await tenant.history('a')).toEqual(['1 deployed']);
});

test.concurrent('takes a cluster from a killed shard once its Lease has lapsed, whatever its clock said', async () => {
  const doomed = await startShard('doomed');
  const tenant = await deployedIn('doomed');
  const before = await tenant.identities();
  await doomed.kill();
  const lease = { namespace: SYSTEM_NAMESPACE, name: `${LEASE}-shard-doomed` };
  const renewAt = (year: number) =>
    hub.client.patch(Lease, lease, { spec: { renewTime: `${year}-01-01T00:00:00.000000Z` } });
  await renewAt(2001);
  await tenant.moveTo('blue');
  await tenant.claimed({ holder: 'doomed', successor: 'blue' });
  await renewAt(2099);
  await tenant.tookTurns('doomed', 'blue');

  // The old shard comes back, and serves a new cluster but not its old one.
  await doomed.start();
  await deployedIn('doomed');
  await tenant.tookTurns('doomed', 'blue');
  expect(await tenant.identities()).toEqual(before);
});

test.concurrent('takes a cluster from a frozen shard, which writes nothing when it wakes', async () => {
  const frozen = await startShard('frozen');
  const { tenant, declare, unblock } = await blockedIn('frozen');
  process.kill(frozen.pid, 'SIGSTOP');
  try {
    // The frozen shard will wake to find its hook done, and the rest of its install to apply.
    await unblock();
    await tenant.moveTo('blue');
    await declare('ready');
    await tenant.claimed({ holder: 'blue' });
    await tenant.settled('web');
    await tenant.tookTurns('frozen', 'blue');
  } finally {
    process.kill(frozen.pid, 'SIGCONT');
  }
  expect(await frozen.exited).toEqual({ code: 1, signal: null });

  await tenant.profile('later', { helmCharts: [tenant.entry('b')] });
  await tenant.settled('later');
  expect(await tenant.writers()).toEqual(['blue']);
  expect(await tenant.history('a')).toContain('2 deployed');
});

test.concurrent('says in status and why that a shard has no deployer, until one comes', async () => {
  const tenant = await deployedIn(undefined);
  const before = await tenant.identities();
  await tenant.moveTo('late');
  await tenant.settled('web', 'ShardUnserved', /its shard "late" has no deployer.*--shard=late/);
  await expectShown(tenant, 'late');
  await startShard('late');
  await tenant.settled('web');
  await tenant.tookTurns('default', 'late');
  expect(await tenant.identities()).toEqual(before);
});

test.concurrent('moves a Cluster API cluster without writing to it, and leaves no claim when it goes', async () => {
  const tenant = await ShardedTenant.inShard(fleet, undefined);
  await hub.client.delete(SveltosCluster, tenant.named('dev'));
  await tenant.secret('dev-kubeconfig', { value: tenant.kubeconfig });
  const metadata = { ...tenant.named('dev'), labels: { tenant: tenant.namespace, [SHARD_LABEL]: 'Typo' } };
  const status = { initialization: { controlPlaneInitialized: true } };
  await hub.apply({ apiVersion: CapiCluster.apiVersion, kind: 'Cluster', metadata, status });
  await tenant.profile('web', { helmCharts: [tenant.entry('a')] });
  await tenant.settled('web', 'ShardUnserved', /"Typo" has no deployer.*lower-case/);
  await expectShown(tenant, 'Typo');

  await tenant.moveTo(undefined, CapiCluster);
  await tenant.settled('web');
  await tenant.moveTo('blue', CapiCluster);
  await tenant.tookTurns('default', 'blue');
  const { managedFields } = (await hub.client.get(CapiCluster, metadata)).metadata;
  expect(new Set(managedFields.map(({ manager }) => manager))).toEqual(new Set(['e2e']));

  await hub.client.delete(CapiCluster, metadata);
  await hub.waitUntilGone(ClusterSummary, tenant.named('p--web-capi-dev'));
  await tenant.claimed(undefined);
  expect(await tenant.history('a')).toEqual(['1 deployed']);
});

test.concurrent('moves a pull-mode cluster without touching its releases', async () => {
  await (await fleet.addApp('agent-manager')).start();
  const tenant = await ShardedTenant.inShard(fleet, undefined);
  const { namespace, workload } = tenant;
  await hub.client.delete(SveltosCluster, tenant.named('dev'));
  await fleet.addAgent(workload, { name: 'dev', namespace, labels: { tenant: namespace } });
  await tenant.profile('web', { helmCharts: [tenant.entry('a')] });
  await tenant.settled('web');
  const before = await tenant.identities();

  await tenant.moveTo('blue');
  await tenant.claimed({ holder: 'blue' });
  await tenant.profile('web', { helmCharts: [tenant.entry('a'), tenant.entry('b')] });
  await workload.waitFor(ConfigMap, tenant.named('b'));
  await tenant.settled('web');
  expect(await tenant.identities()).toEqual(expect.arrayContaining(before));
  expect(await tenant.history('a')).toEqual(['1 deployed']);
});

test.concurrent('frees the deletion of a profile whose cluster, in a dead shard, is abandoned', async () => {
  const gone = await startShard('gone');
  const tenant = await deployedIn('gone');
  await gone.stop();
  await hub.client.delete(Profile, tenant.named('web'));
  await eventually(async () => {
    expect(stateOf(Profile, await hub.client.get(Profile, tenant.named('web'))).ready.reason).toBe('ShardUnserved');
  });
  const annotations = { 'beachhead.dev/abandon': 'true' };
  await hub.client.patch(SveltosCluster, tenant.named('dev'), { metadata: { annotations } });
  await hub.waitUntilGone(Profile, tenant.named('web'));
  expect(await tenant.history('a')).toEqual(['1 deployed']);
});
