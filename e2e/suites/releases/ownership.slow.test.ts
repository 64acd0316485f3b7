import { ConfigMap, CustomResourceDefinition, Deployment, Namespace } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { configMap, deployment, hook, KEEP } from '../../fixtures/objects.ts';
import { REPAIRING, ScriptedTenant } from '../../fixtures/scripted-tenant.ts';
import { AuditLog, eventually, isWrite, useFleet } from '../../harness/index.ts';

const fleet = useFleet({ apps: ['profile-deployer'] });
const [, workload] = fleet.workloads;

const crdsFolder = (...objects) => ({
  files: Object.fromEntries(objects.map((object, at) => [`crds/${at}.yaml`, JSON.stringify(object)])),
});
const holderOf = ({ metadata }) => metadata.annotations['meta.helm.sh/release-name'];
const sharedOf = (release) => configMap('shared', { from: release });
const namespaceNamed = (name) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });

test.concurrent("leaves a CRD that exists, and its objects' fields, until upgradeCRDs is set", async () => {
  const tenant = await ScriptedTenant.on(fleet);
  const { widgets } = tenant;
  await tenant.define({ size: 'string', colour: 'string' });
  await workload.client.create(widgets.kind(), {
    metadata: tenant.named('theirs'),
    spec: { size: 'big', colour: 'red' },
  });
  const crd = () => workload.client.get(CustomResourceDefinition, widgets.crdName);
  const before = await crd();
  await tenant.publish('2.0.0', crdsFolder(widgets.crd({ size: 'string' })));

  for (const message of ['installed', 'upgraded']) {
    await tenant.deploy('a', { version: '2.0.0', message });
    expect(await crd()).toEqual(before);
  }
  expect((await tenant.live(widgets.kind(), 'theirs')).spec).toEqual({ size: 'big', colour: 'red' });

  await tenant.deploy('a', { version: '2.0.0', options: { upgradeOptions: { upgradeCRDs: true } } });
  expect(JSON.stringify((await crd()).spec)).not.toContain('colour');
});

test.concurrent('leaves any other object of crds/ that exists', async () => {
  const tenant = await ScriptedTenant.on(fleet);
  const [theirs] = await workload.apply(configMap('settings', { from: 'a person' }), tenant.namespace);
  await tenant.publish('2.0.0', crdsFolder(configMap('settings', { from: 'a' }, { namespace: tenant.namespace })));
  await tenant.deploy('a', { version: '2.0.0' });
  expect(await tenant.live(ConfigMap, 'settings')).toEqual(theirs);
});

test.concurrent.each(['an install', 'an upgrade'])(
  'establishes a missing CRD before the hooks and objects of %s use it',
  async (action) => {
    const tenant = await ScriptedTenant.on(fleet);
    const { widgets } = tenant;
    if (action === 'an upgrade') await tenant.deploy('a');
    await tenant.publish('2.0.0', crdsFolder(widgets.crd({ size: 'string' })));
    const early = widgets.object('early', { size: 'small' });
    early.metadata.annotations = { 'helm.sh/hook': 'pre-install,pre-upgrade' };
    const objects = [early, widgets.object('main', { size: 'big' })];
    await tenant.deploy('a', { version: '2.0.0', objects, options: { atomic: true } });
    expect(await workload.client.list(widgets.kind())).toMatchObject([{ spec: early.spec }, { spec: { size: 'big' } }]);
    expect(await tenant.history('a')).toEqual(
      action === 'an upgrade' ? ['1 superseded', '2 deployed'] : ['1 deployed'],
    );
  },
);

test.concurrent('neither changes nor removes an object that was there before a refused install', async () => {
  const tenant = await ScriptedTenant.on(fleet);
  const [theirs] = await workload.apply(sharedOf('a person'), tenant.namespace);
  await tenant.order('a', { objects: [sharedOf('a')], options: { atomic: true } });
  await tenant.settled('a', 'InstallFailed', /ConfigMap.*shared.*takeOwnership/);
  await tenant.deleteProfile('a');
  expect(await tenant.live(ConfigMap, 'shared')).toEqual(theirs);
});

test.concurrent('writes nothing to a release namespace that exists', async () => {
  const tenant = await ScriptedTenant.on(fleet);
  const name = { name: tenant.namespace };
  const before = await workload.client.patch(Namespace, name, { metadata: { labels: { name: 'theirs' } } });
  await tenant.deploy('a', { options: { installOptions: { createNamespace: true } } });
  await tenant.deleteProfile('a');
  expect(await workload.client.get(Namespace, name)).toEqual(before);
});

test.concurrent.each([
  ['an upgrade drops it', (tenant) => tenant.deploy('a')],
  ['its release is removed', (tenant) => tenant.deleteProfile('a')],
])("keeps a chart's Namespace that holds another release when %s", async (_, drop) => {
  const tenant = await ScriptedTenant.on(fleet);
  const name = `${tenant.namespace}-shared`;
  await tenant.deploy('a', { objects: [namespaceNamed(name)] });
  await tenant.deploy('b', { entry: { releaseNamespace: name } });
  await drop(tenant);
  expect((await workload.client.get(Namespace, { name })).metadata.deletionTimestamp).toBeUndefined();
});

test.concurrent("keeps a chart's Namespace that holds somebody's volume claim", async () => {
  const tenant = await ScriptedTenant.on(fleet);
  const name = `${tenant.namespace}-shared`;
  await tenant.deploy('a', { objects: [namespaceNamed(name)] });
  const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  await workload.apply({ apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name: 'data' }, spec }, name);
  await tenant.deleteProfile('a');
  expect((await workload.client.get(Namespace, { name })).metadata.deletionTimestamp).toBeUndefined();
});

test.concurrent("deletes a chart's Namespace that holds nothing of anybody else's", async () => {
  const tenant = await ScriptedTenant.on(fleet);
  const name = `${tenant.namespace}-own`;
  await tenant.deploy('a', { objects: [namespaceNamed(name), configMap('own', {}, { namespace: name })] });
  await tenant.withdraw('a');
  // No controller finishes the deletion on this cluster.
  await workload.waitFor(Namespace, { name }, ({ metadata }) => expect(metadata.deletionTimestamp).toBeDefined());
});

test.concurrent.each([
  ['upgrades to a version without it', (tenant) => tenant.deploy('a')],
  ['is removed', (tenant) => tenant.deleteProfile('a')],
  [
    'is rolled back to a revision that had it',
    async (tenant) => {
      await tenant.order('a', { objects: [deployment('web', 'failed')], options: { atomic: true } });
      await tenant.settled('a', 'RolledBack', /revision 1/);
    },
  ],
  [
    'upgrades to a version that still has it',
    async (tenant) => {
      await tenant.order('a', { objects: [sharedOf('a')], message: 'new' });
      await tenant.settled('a', 'UpgradeFailed', /ConfigMap.*shared/);
    },
  ],
  [
    'repairs drift',
    async (tenant) => {
      await tenant.deploy('a', { objects: [sharedOf('a')], spec: REPAIRING });
      await workload.client.delete(ConfigMap, tenant.named('a'));
      await workload.waitFor(ConfigMap, tenant.named('a'));
    },
  ],
])('leaves an object with the release that took it, when the old one %s', async (_, change) => {
  const tenant = await ScriptedTenant.on(fleet);
  await tenant.deploy('a', { objects: [sharedOf('a')] });
  await tenant.deploy('b', { objects: [sharedOf('b')], options: { installOptions: { takeOwnership: true } } });
  const taken = await tenant.live(ConfigMap, 'shared');
  expect([holderOf(taken), taken.data]).toEqual(['b', { from: 'b' }]);
  await change(tenant);
  expect(await tenant.live(ConfigMap, 'shared')).toEqual(taken);
});

test.concurrent("does not remove what a person has put in the place of a release's object", async () => {
  const tenant = await ScriptedTenant.on(fleet);
  await tenant.deploy('a', { objects: [sharedOf('a')] });
  await workload.client.delete(ConfigMap, tenant.named('shared'));
  const [theirs] = await workload.apply(sharedOf('a person'), tenant.namespace);
  await tenant.deleteProfile('a');
  expect([await tenant.installed('a'), await tenant.live(ConfigMap, 'shared')]).toEqual([undefined, theirs]);
});

test.concurrent.each([
  ['is removed', (tenant) => tenant.deleteProfile('a')],
  ['has dropped them', (tenant) => tenant.deploy('a')],
])('gives a kept object and a CRD to a release of another name, once the first %s', async (_, leave) => {
  const tenant = await ScriptedTenant.on(fleet);
  const objects = [configMap('kept', {}, { annotations: KEEP }), tenant.widgets.crd({ size: 'string' })];
  const found = async () => {
    const crd = await workload.client.get(CustomResourceDefinition, tenant.widgets.crdName);
    return [await tenant.live(ConfigMap, 'kept'), crd].map((object) => [object.metadata.uid, holderOf(object)]);
  };
  await tenant.deploy('a', { objects });
  const before = await found();
  await leave(tenant);
  await tenant.deploy('b', { objects });
  expect(await found()).toEqual(before.map(([uid]) => [uid, 'b']));
});

test.concurrent('refuses a kept object to another release while the first still lists it', async () => {
  const tenant = await ScriptedTenant.on(fleet);
  const objects = [configMap('kept', {}, { annotations: KEEP })];
  await tenant.deploy('a', { objects });
  await tenant.order('b', { objects });
  await tenant.settled('b', 'InstallFailed', /ConfigMap.*kept/);
  expect(holderOf(await tenant.live(ConfigMap, 'kept'))).toBe('a');
  await tenant.deleteProfile('b');
});

test.concurrent("does not delete another release's object to make room for a hook", async () => {
  const tenant = await ScriptedTenant.on(fleet);
  await tenant.deploy('a', { objects: [sharedOf('a')] });
  const before = await tenant.live(ConfigMap, 'shared');
  const annotations = {
    'helm.sh/hook': 'pre-install',
    'helm.sh/hook-delete-policy': 'before-hook-creation,hook-succeeded,hook-failed',
  };
  await tenant.order('b', { objects: [configMap('shared', { from: 'b' }, { annotations })] });
  await tenant.settled('b', 'InstallFailed', /ConfigMap.*shared/);
  await tenant.deleteProfile('b');
  expect(await tenant.live(ConfigMap, 'shared')).toEqual(before);
});

test.concurrent('cleans up after a failed upgrade only what that upgrade created', async () => {
  const tenant = await ScriptedTenant.on(fleet);
  await tenant.deploy('a');
  const [theirs] = await workload.apply(sharedOf('a person'), tenant.namespace);
  await tenant.order('a', {
    objects: [sharedOf('a'), configMap('new'), hook('check', 'post-upgrade', 'failed')],
    options: { upgradeOptions: { takeOwnership: true, cleanupOnFail: true } },
    spec: { maxConsecutiveFailures: 1 },
  });
  await tenant.settled('a', 'UpgradeFailed', /maxConsecutiveFailures/);
  expect(await tenant.live(ConfigMap, 'new')).toBeUndefined();
  expect((await tenant.live(ConfigMap, 'shared'))?.metadata.uid).toBe(theirs.metadata.uid);
});

test.concurrent('stops an install at a refused object, before it overwrites one that it would adopt', async () => {
  const tenant = await ScriptedTenant.on(fleet);
  const [theirs] = await workload.apply(deployment('web'), tenant.namespace);
  await tenant.order('a', {
    objects: [configMap('config', {}, { labels: { bad: 'no label value' } }), deployment('web', 'failed')],
    options: { installOptions: { takeOwnership: true } },
  });
  await tenant.settled('a', 'InstallFailed', /ConfigMap.*config/);
  expect((await tenant.live(Deployment, 'web')).metadata.annotations).toEqual(theirs.metadata.annotations);
});

test.concurrent('writes no object that an upgrade leaves as it is, unless someone has changed that', async () => {
  const tenant = await ScriptedTenant.on(fleet);
  const objects = [deployment('web'), ...['same', 'edited', 'cut', 'gone'].map((name) => configMap(name, { a: '1' }))];
  await tenant.deploy('a', { objects });
  await workload.client.patch(ConfigMap, tenant.named('edited'), { data: { a: '2' } });
  await workload.client.patch(ConfigMap, tenant.named('cut'), { data: { a: null } });
  await workload.client.delete(ConfigMap, tenant.named('gone'));

  const [log, written] = [new AuditLog(workload.auditLogPath), []];
  await tenant.deploy('a', { objects, message: 'upgraded' });
  await eventually(async () => {
    const events = (await log.take(`/namespaces/${tenant.namespace}/`)).filter(isWrite);
    written.push(
      ...events
        .filter(({ requestURI }) => requestURI.includes('fieldManager=helm'))
        .map(({ objectRef }) => objectRef.name),
    );
    expect(written).toContain('sh.helm.release.v1.a.v1');
  });
  expect(written.filter((name) => !name.startsWith('sh.helm')).sort()).toEqual(['a', 'cut', 'edited', 'gone']);
  for (const name of ['cut', 'edited', 'gone']) expect((await tenant.live(ConfigMap, name)).data).toEqual({ a: '1' });
});

test.concurrent('removes what a failed revision added to an object that is otherwise unchanged', async () => {
  const tenant = await ScriptedTenant.on(fleet);
  const options = { upgradeOptions: { maxHistory: 1 } };
  await tenant.deploy('a', { objects: [configMap('same', { a: '1' })], options });
  const refused = deployment('web', 'ready', {}, { replicas: -1 });
  await tenant.order('a', { objects: [configMap('same', { a: '1', b: '2' }), refused], options });
  await tenant.settled('a', 'UpgradeFailed');
  expect((await tenant.live(ConfigMap, 'same')).data).toEqual({ a: '1', b: '2' });
  await tenant.deploy('a', { objects: [configMap('same', { a: '1' })], options });
  expect((await tenant.live(ConfigMap, 'same')).data).toEqual({ a: '1' });
});
