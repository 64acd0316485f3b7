import { ConfigMap, CustomResourceDefinition, Deployment } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { configMap, deployment } from '../../fixtures/objects.ts';
import { ScriptedTenant } from '../../fixtures/scripted-tenant.ts';
import { eventually, useFleet } from '../../harness/index.ts';

const fleet = useFleet({ apps: ['profile-deployer'] });
const [, workload] = fleet.workloads;

const CLIENT_SIDE = '--server-side=false';
const variable = (name, value) => ({ name, value });
const containerOf = ({ spec }) => spec.template.spec.containers[0];

test.concurrent('adopts a release that lists a variable twice, and the last one wins', async () => {
  const tenant = await ScriptedTenant.on(fleet);
  const web = (last) => deployment('web', 'ready', { env: [variable('MODE', 'default'), variable('MODE', last)] });
  await tenant.byHand('a', { objects: [web('theirs')] }, CLIENT_SIDE);
  const { uid } = (await tenant.live(Deployment, 'web')).metadata;
  for (const last of ['theirs', 'ours']) {
    await tenant.deploy('a', { objects: [web(last)] });
    const live = await tenant.live(Deployment, 'web');
    expect([live.metadata.uid, containerOf(live).env.at(-1)]).toEqual([uid, variable('MODE', last)]);
  }
});

test.concurrent('installs a chart that lists a port twice', async () => {
  const tenant = await ScriptedTenant.on(fleet);
  const ports = [{ containerPort: 80 }, { containerPort: 80, protocol: 'TCP' }, { containerPort: 80, protocol: 'UDP' }];
  await tenant.deploy('a', { objects: [deployment('web', 'ready', { ports })] });
  const protocols = containerOf(await tenant.live(Deployment, 'web')).ports.map(({ protocol }) => protocol);
  expect(new Set(protocols)).toEqual(new Set(['TCP', 'UDP']));
});

test.concurrent.each([
  ['helm', 'client'],
  ['helm', 'server'],
  ['helm-controller', 'client'],
  ['helm-controller', 'server'],
])("removes dropped fields that %s applied on the %s side, and keeps a person's", async (manager, side) => {
  const tenant = await ScriptedTenant.on(fleet);
  const name = tenant.named('settings');
  const objects = [configMap('settings', { stays: 'old', dropped: 'old' }), configMap('dropped')];
  await tenant.byHand('a', { objects }, `--server-side=${side === 'server'}`);
  // A program that embeds Helm writes under its own name.
  await workload.client.patch(
    ConfigMap,
    name,
    [{ op: 'replace', path: '/metadata/managedFields/0/manager', value: manager }],
    { type: 'json' },
  );
  const before = await workload.client.patch(ConfigMap, name, { data: { added: 'by hand' } });
  expect(before.metadata.managedFields.map((entry) => entry.manager).sort()).toEqual(['e2e', manager]);

  await tenant.deploy('a', { objects: [configMap('settings', { stays: 'new' })] });
  const { metadata, data } = await tenant.live(ConfigMap, 'settings');
  expect([metadata.uid, data]).toEqual([before.metadata.uid, { stays: 'new', added: 'by hand' }]);
  expect(await tenant.live(ConfigMap, 'dropped')).toBeUndefined();
});

test.concurrent('takes a null in a field that is not nullable as unset, on install and on upgrade', async () => {
  const tenant = await ScriptedTenant.on(fleet);
  await tenant.define({ size: 'string', colour: 'string' });
  for (const colour of [null, 'red', null]) {
    await tenant.deploy('a', { objects: [tenant.widgets.object('one', { size: 'big', colour })] });
    const { spec } = await tenant.live(tenant.widgets.kind(), 'one');
    expect(spec).toEqual({ size: 'big', colour: colour ?? undefined });
  }
});

/** A release with the Widgets "one" and "two", at a version that the cluster has stopped serving since. */
async function outdated() {
  const tenant = await ScriptedTenant.on(fleet);
  const { widgets } = tenant;
  await tenant.define({ size: 'string' }, { v1: true, v1beta1: true });
  await tenant.deploy('a', { objects: ['one', 'two'].map((name) => widgets.object(name, { size: 'old' }, 'v1beta1')) });
  await tenant.define({ size: 'string' }, { v1: true, v1beta1: false });
  const { uid } = (await tenant.live(widgets.kind(), 'one')).metadata;
  return {
    tenant,
    uid,
    next: widgets.object('one', { size: 'new' }),
    left: () => workload.client.list(widgets.kind()),
  };
}

test.concurrent('upgrades an object in place, and prunes another, when their version is no longer served', async () => {
  const { tenant, uid, next, left } = await outdated();
  await tenant.deploy('a', { objects: [next] });
  expect(await left()).toMatchObject([{ metadata: { uid }, spec: { size: 'new' } }]);
});

test.concurrent('rolls back to a revision whose version is no longer served', async () => {
  const { tenant, uid, next, left } = await outdated();
  await tenant.order('a', { objects: [next, deployment('web', 'failed')], options: { atomic: true } });
  await tenant.settled('a', 'RolledBack', /revision 1/);
  expect(await left()).toMatchObject([{ metadata: { uid }, spec: { size: 'old' } }, { spec: { size: 'old' } }]);
});

test.concurrent('removes a release whose version is no longer served, with its objects', async () => {
  const { tenant, left } = await outdated();
  await tenant.deleteProfile('a');
  expect([await left(), await tenant.history('a')]).toEqual([[], []]);
});

test.concurrent('removes a release whose kind is gone altogether', async () => {
  const { tenant } = await outdated();
  await workload.client.delete(CustomResourceDefinition, tenant.widgets.crdName);
  await workload.waitUntilGone(CustomResourceDefinition, tenant.widgets.crdName);
  await tenant.deleteProfile('a');
  expect([await tenant.installed('a'), await tenant.history('a')]).toEqual([undefined, []]);
});

test.concurrent.each([
  ['has pruned its first record', [], ['2 superseded', '3 deployed']],
  [
    'has dropped its labels too',
    ['--labels=beachhead.dev/owner=null,beachhead.dev/origin=null'],
    ['2 superseded', '3 deployed'],
  ],
])('leaves a OneTime release to another tool that has upgraded it and %s', async (_, flags, history) => {
  const tenant = await ScriptedTenant.on(fleet);
  const spec = { syncMode: 'OneTime' };
  await Promise.all([tenant.deploy('a', { spec }), tenant.publish('2.0.0')]);
  for (const message of ['second', 'third']) {
    await tenant.byHand('a', { version: '2.0.0', message }, '--history-max=2', ...flags);
  }
  await tenant.reports('a', { state: 'Deployed', revision: 3 });
  await tenant.deploy('a', { spec, message: 'edited' });
  expect(await tenant.history('a')).toEqual(history);
  expect((await tenant.installed('a')).data).toMatchObject({ version: '2.0.0', message: 'third' });
});

test.concurrent('says that an adoption is a downgrade, and keeps the adopted revision as the way back', async () => {
  const tenant = await ScriptedTenant.on(fleet);
  await Promise.all(['6.14.3', '6.16.0'].map((version) => tenant.publish(version)));
  await tenant.byHand('a', { version: '6.16.0', message: 'theirs' });
  const version = '6.14.3';

  await tenant.order('a', { version, spec: { syncMode: 'DryRun' } });
  const { message } = await tenant.reports('a', { reason: 'DryRun', message: expect.stringContaining('adopted') });
  for (const word of ['downgraded', '6.16.0', '6.14.3']) expect(message).toContain(word);
  expect([await tenant.history('a'), await tenant.events('Adopted')]).toEqual([['1 deployed'], '']);

  for (const message of ['second', 'third', 'fourth']) await tenant.deploy('a', { version, message });
  await eventually(async () => expect(await tenant.events('Adopted')).toMatch(/(?=.*6\.16\.0)(?=.*6\.14\.3)/));
  expect(await tenant.history('a')).toEqual(['1 superseded', '3 superseded', '4 deployed']);

  await tenant.order('a', { version, message: 'fourth', spec: { stopMatchingBehavior: 'LeavePolicies' } });
  await tenant.settled('a');
  await tenant.deleteProfile('a');
  await workload.helm(['rollback', 'a', '1', `--namespace=${tenant.namespace}`]);
  expect((await tenant.installed('a')).data).toMatchObject({ version: '6.16.0', message: 'theirs' });
});
