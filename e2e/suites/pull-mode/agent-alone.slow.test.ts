import { chunkNamesOf, ORDER_NAME } from '@beachhead/agents';
import { ConfigMap, ReleaseOrder, Secret, SveltosCluster } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { gunzipSync } from 'node:zlib';
import { PullTenant } from '../../fixtures/pull-tenant.ts';
import { AuditLog, eventually, isWrite, useFleet } from '../../harness/index.ts';
import { FakeDeployer, fakeManager } from './fake-hub.ts';

// No other app runs: the test plays agent-manager and profile-deployer.
const fleet = useFleet({ apps: [] });
const { hub } = fleet;

async function join(via?: { host: string }): Promise<{ tenant: PullTenant; deployer: FakeDeployer }> {
  const namespace = await hub.freshNamespace();
  const [tenant] = await Promise.all([PullTenant.join(fleet, { namespace, via }), fakeManager(hub, namespace)]);
  return { tenant, deployer: new FakeDeployer(hub, tenant) };
}

const states = (...all: string[]): Record<string, unknown> => ({ releases: all.map((state) => ({ state })) });
const keptOrderOf = ({ agent }: PullTenant) => ({ namespace: agent.namespace, name: 'beachhead-agent-order' });

test.concurrent(
  'keeps to the last good order while the next is half written, damaged or of a later format',
  async () => {
    const { tenant, deployer } = await join();
    await deployer.publish([await deployer.release('a'), await deployer.release('b')]);
    await tenant.reported(states('Done', 'Done'));

    const next = await deployer.release('a', { values: { message: 'next' } }, { version: '2.0.0' });
    const refusal = (reason: string, name: string) => ({ failure: { reason, message: expect.stringContaining(name) } });
    const [valuesChunk, chartChunk] = [next.values, next.archive].map((parcel) => chunkNamesOf(parcel)[0]);
    await deployer.order([next], [deployer.removal('b')]);
    await tenant.reported(refusal('ParcelMissing', valuesChunk));
    await deployer.deliver([next.values.digest]);
    await tenant.reported(refusal('ParcelMissing', chartChunk));

    const metadata = { namespace: tenant.agent.hubNamespace, name: chartChunk };
    await hub.apply({ apiVersion: 'v1', kind: 'Secret', metadata, stringData: { chunk: 'not the chart' } });
    await tenant.reported(refusal('ParcelDamaged', 'do not match their digest'));
    await deployer.order([], [deployer.removal('a'), deployer.removal('b')], { format: 99 });
    await tenant.reported({ ...refusal('UnknownOrderFormat', 'format 99'), ...states('Done', 'Done') });

    await tenant.agent.stop();
    await tenant.agent.start();
    await tenant.repairs('b');
    await deployer.order([next], [deployer.removal('b')]);
    await tenant.reported(refusal('ParcelDamaged', 'do not match their digest'));
    expect([await tenant.history('a'), await tenant.history('b')]).toEqual([['1 deployed'], ['1 deployed']]);

    await hub.client.delete(Secret, metadata);
    await deployer.deliver();
    expect(
      (await tenant.reported({ releases: [{ id: next.id, state: 'Done' }, { state: 'Done' }] })).status.failure,
    ).toBeUndefined();
    expect((await tenant.installed('a')).data).toMatchObject({ message: 'next', version: '2.0.0' });
    expect(await tenant.history('b')).toEqual([]);
  },
);

test.concurrent('honours a hold from its first moment, for installs, upgrades, rollbacks and removals', async () => {
  const { tenant, deployer } = await join();
  const [upgraded, returned, removed] = await Promise.all(['a', 'b', 'c'].map((name) => deployer.release(name)));
  await deployer.publish([upgraded, returned, removed]);
  await tenant.reported(states('Done', 'Done', 'Done'));
  const values = { message: 'next' };
  await deployer.publish([upgraded, await deployer.release('b', { values }), removed]);
  await tenant.reported(states('Done', 'Done', 'Done'));

  await tenant.agent.stop();
  await tenant.hold('night shift');
  const changes = [
    ['a', { values }],
    ['b', { values, returnTo: 1 }],
    ['d', {}],
  ] as const;
  const releases = await Promise.all(changes.map(([name, fields]) => deployer.release(name, fields)));
  await deployer.publish(releases, [deployer.removal('c')]);
  await tenant.agent.start();
  await tenant.reported({ hold: 'night shift', ...states('Waiting', 'Waiting', 'Waiting', 'Waiting') });
  await tenant.repairs('a');
  await tenant.repairs('b');
  expect(await tenant.helmRuns()).toEqual([]);

  await tenant.liftHold();
  const done = { state: 'Done' };
  const { status } = await tenant.reported({ releases: [done, { returned: true }, done, done] });
  expect(status.hold).toBeUndefined();
  const messages = await Promise.all(
    ['a', 'b', 'c', 'd'].map(async (name) => (await tenant.installed(name))?.data.message),
  );
  expect(messages).toEqual(['next', 'hello', undefined, 'hello']);
});

test.concurrent('puts off the undoing of a failed atomic install until the hold is lifted', async () => {
  const { tenant, deployer } = await join();
  const web = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, annotations: {beachhead.dev/stand-in: pending}}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: main, image: 'web:1'}]}`;
  const fields = { options: { atomic: true, wait: true }, drift: undefined } as const;
  await deployer.publish([await deployer.release('a', fields, { templates: { 'web.yaml': web } })]);
  await tenant.reported({ releases: [{ obstacle: expect.stringContaining('Deployment') }] });

  await tenant.hold('');
  await tenant.reported({ hold: 'no reason given' });
  const Deployment = await tenant.workload.client.discover('apps/v1', 'Deployment');
  const annotations = { 'beachhead.dev/stand-in': 'failed' };
  await tenant.workload.client.patch(Deployment, tenant.named('web'), { metadata: { annotations } });
  await tenant.reported(states('Waiting'));
  expect(await tenant.history('a')).toEqual(['1 deployed']);

  await tenant.liftHold();
  await tenant.reported({ releases: [{ failure: { reason: 'RolledBack' } }] });
  expect(await tenant.installed('a')).toBeUndefined();
});

test.concurrent('begins no removal while cut off, or once its order is deleted', async () => {
  const proxy = await fleet.addProxy(hub);
  const { tenant, deployer } = await join(proxy);
  const kept = await deployer.release('a');
  await deployer.publish([kept, await deployer.release('b')]);
  await tenant.reported(states('Done', 'Done'));

  // The removal waits only for the hold. An upgrade that waits with it shows when the agent has gone on.
  async function liftHoldAfter(message: string, mishap: () => unknown): Promise<void> {
    await tenant.hold(message);
    await tenant.reported({ hold: message });
    await deployer.publish([await deployer.release('a', { values: { message } })], [deployer.removal('b')]);
    await tenant.reported(states('Waiting', 'Waiting'));
    await mishap();
    await tenant.liftHold();
    await tenant.workload.waitFor(ConfigMap, tenant.named('a'), ({ data }) => data.message === message);
    await tenant.repairs('a');
    expect(await tenant.helmRuns()).not.toContainEqual(expect.stringContaining('uninstall'));
    expect(await tenant.history('b')).toEqual(['1 deployed']);
  }
  const order = { namespace: tenant.agent.hubNamespace, name: ORDER_NAME };
  await liftHoldAfter('deleted', () => hub.client.delete(ReleaseOrder, order));
  await deployer.order([]);
  await liftHoldAfter('cut off', () => proxy.cut());

  proxy.resume();
  await tenant.reported(states('Done', 'Done'));
  expect(await tenant.history('b')).toEqual([]);
});

test.concurrent('restarts with no report, helm process or chart download, and lets a withdrawn order go', async () => {
  const { tenant, deployer } = await join();
  const { agent, workload } = tenant;
  const release = await deployer.release('a', { values: { message: 'hunter2' } });
  await deployer.publish([release]);
  const before = await tenant.reported(states('Done'));
  const stored = await workload.waitFor(Secret, keptOrderOf(tenant));
  const kept = gunzipSync(Buffer.from(stored.data['order.json.gz'], 'base64')).toString();
  expect([kept.includes(release.digest), kept.includes('hunter2')]).toEqual([true, false]);
  expect(JSON.stringify(before)).not.toContain('hunter2');

  await agent.stop();
  const audit = new AuditLog(hub.auditLogPath);
  await agent.start();
  const requests = [];
  const listen = async (): Promise<void> =>
    void requests.push(...(await audit.take(`beachhead:agent:${agent.cluster.uid}`)));
  await eventually(async () => (await listen(), requests.some(({ objectRef }) => objectRef?.resource === 'secrets')));
  // Silence proves nothing by itself, so a repair is provoked. Its report must be the only one.
  await tenant.repairs('a');
  await tenant.reported({ ...before.status, events: [{ reason: 'DriftRepaired' }] });
  const named = (resource: string) => requests.filter(({ objectRef }) => objectRef?.resource === resource);
  await eventually(async () => (await listen(), named('releaseorders').some(isWrite)));
  expect(named('releaseorders').filter(isWrite)).toHaveLength(1);
  expect(named('secrets').map(({ objectRef }) => objectRef.name)).toEqual(chunkNamesOf(release.values));
  expect(await tenant.helmRuns()).toEqual([]);
  expect((await workload.client.get(Secret, keptOrderOf(tenant))).metadata).toEqual(stored.metadata);

  await workload.helm(['uninstall', 'a', '--namespace', tenant.namespace]);
  await workload.waitFor(ConfigMap, tenant.named('a'), ({ data }) => data.message === 'hunter2');
  await eventually(async () => expect(await tenant.history('a')).toEqual(['1 deployed']));

  await deployer.order([], [], { withdrawn: true });
  await tenant.reported({ stopped: true, releases: [], parcels: [] });
  expect(await workload.client.get(Secret, keptOrderOf(tenant))).toBeUndefined();
  expect(await tenant.history('a')).toEqual(['1 deployed']);
  await deployer.order([release]);
  expect((await tenant.reported(states('Done'))).status.stopped).toBeUndefined();
});

test.concurrent('drops the kept order when it joins as another cluster, and uninstalls nothing', async () => {
  const { tenant, deployer } = await join();
  const { agent, workload, namespace } = tenant;
  await deployer.publish([await deployer.release('a')]);
  await tenant.reported(states('Done'));
  await workload.waitFor(Secret, keptOrderOf(tenant));
  await agent.stop();

  await hub.client.delete(SveltosCluster, tenant.named('dev'));
  const again = { name: 'dev', namespace, agentNamespace: agent.namespace };
  await Promise.all([fleet.addAgent(workload, again), fakeManager(hub, namespace)]);
  await workload.waitUntilGone(Secret, keptOrderOf(tenant));
  expect(await tenant.history('a')).toEqual(['1 deployed']);
});
