import {
  ConfigMap,
  CustomResourceDefinition,
  HelmDog,
  kindAt,
  LocalChart,
  Namespace,
  ownerReferenceTo,
  Secret,
  stateOf,
} from '@beachhead/core';
import type { AnyObject } from '@beachhead/core';
import { recreate } from '@beachhead/releases';
import { expect, test } from '@jest/globals';
import { gzipSync } from 'node:zlib';
import { eventually, SYSTEM_NAMESPACE, useFleet } from '../../harness/index.ts';
import { clusterRole, ClusterRole, configMap, definition, OperatorTenant } from './operator-tenant.ts';

const fleet = useFleet({ apps: ['chart-operator'], args: { 'chart-operator': ['--concurrent=2'] } });
const { hub } = fleet;

const KEEP = `annotations: {app.siji.io/keep: ''}`;
const FINALIZER = 'app.siji.io/finalizer';

test.concurrent('gives an object that two charts race for to exactly one', async () => {
  const teams = [await OperatorTenant.join(fleet), await OperatorTenant.join(fleet)];
  const away = await hub.freshNamespace();
  const names = Array.from({ length: 10 }, (_, index) => `c${index}`);
  const publish = (team: OperatorTenant): Promise<LocalChart['spec']> =>
    team.publish(names.map((name) => configMap(`name: ${name}, namespace: ${away}`, team.namespace)));
  await Promise.all(teams.map(async (team) => team.ask(await publish(team))));

  const reasons = await eventually(async () => {
    const charts = await Promise.all(teams.map(({ app }) => hub.waitFor(LocalChart, app)));
    const reasons = charts.map((chart) => stateOf(LocalChart, chart).ready?.reason);
    expect([...reasons].sort()).toEqual(['Installed', 'ObjectOwned']);
    return reasons;
  });
  await teams[reasons.indexOf('ObjectOwned')]?.uninstall();
  const held = await Promise.all(names.map((name) => hub.client.get(ConfigMap, { namespace: away, name })));
  expect(held.map((one) => one?.data?.key)).toEqual(names.map(() => teams[reasons.indexOf('Installed')]?.namespace));
});

test.concurrent(
  'has its first apply of an object refused by the API server if the name was taken meanwhile',
  async () => {
    const metadata = { name: 'taken', namespace: await hub.freshNamespace() };
    const wanted: AnyObject = { apiVersion: 'v1', kind: 'ConfigMap', metadata };
    const kind = kindAt<AnyObject>(ConfigMap);
    await recreate(hub.client, kind, wanted, 'first');
    await expect(recreate(hub.client, kind, wanted, 'second')).rejects.toMatchObject({ status: 409 });
  },
);

test.concurrent('leaves alone an object that someone made after the chart had meant to', async () => {
  const team = await OperatorTenant.join(fleet);
  const blocked = configMap(`name: a, namespace: ${team.namespace}-not`);
  await team.ask(await team.publish([blocked, clusterRole(team.namespace)]));
  await team.reaches('ApplyFailed', `namespaces "${team.namespace}-not" not found`);
  await hub.apply(clusterRole(team.namespace));
  await team.reaches('ObjectOwned');
  await team.uninstall();
  expect(await hub.client.get(ClusterRole, { name: team.namespace })).toBeDefined();
});

test.concurrent('shares an equal CRD and an equal kept object, without writing them', async () => {
  const [first, second] = [await OperatorTenant.join(fleet), await OperatorTenant.join(fleet)];
  const group = `${first.namespace}.example.com`;
  const shared = [
    definition(group, 'Gadget', `{app.siji.io/force-crd-delete: 'true'}`),
    configMap(`name: shared, namespace: ${first.namespace}, ${KEEP}`),
  ];
  await first.install(shared);
  const before = await hub.waitFor(ConfigMap, first.named('shared'));
  await second.install([...shared, `{apiVersion: ${group}/v1, kind: Gadget, metadata: {name: one}}`]);
  await second.uninstall();
  expect(await hub.client.get(ConfigMap, before.metadata)).toEqual(before);
  const crd = await hub.waitFor(CustomResourceDefinition, { name: `gadgets.${group}` });
  expect(crd.metadata.deletionTimestamp).toBeUndefined();
  await first.uninstall();
});

test.concurrent("waits for a custom object's finalizer, and keeps a namespace that holds a kept object", async () => {
  const team = await OperatorTenant.join(fleet);
  const [group, full, empty] = [`${team.namespace}.example.com`, `${team.namespace}-full`, `${team.namespace}-empty`];
  const Gadget = kindAt({ apiVersion: `${group}/v1`, kind: 'Gadget', plural: 'gadgets', namespaced: true });
  await team.install([
    ...[full, empty].map((name) => `{apiVersion: v1, kind: Namespace, metadata: {name: ${name}}}`),
    configMap(`name: kept, namespace: ${full}, ${KEEP}`),
    definition(group, 'Gadget', `{app.siji.io/force-crd-delete: 'true'}`),
    `{apiVersion: ${group}/v1, kind: Gadget, metadata: {name: one, finalizers: [example.com/hold]}}`,
  ]);
  await hub.client.delete(LocalChart, team.app);
  await team.reaches('Progressing', `Gadget ${team.namespace}/one is being deleted`);
  expect(await hub.client.get(ConfigMap, team.app)).toBeDefined();

  await hub.client.patch(Gadget, team.named('one'), { metadata: { finalizers: null } });
  await hub.waitUntilGone(LocalChart, team.app);
  expect((await hub.client.get(Namespace, { name: full }))?.status?.phase).toBe('Active');
  expect((await hub.client.get(Namespace, { name: empty }))?.status?.phase).not.toBe('Active');
});

test.concurrent('prunes nothing while an object cannot be applied, and names the field but not its value', async () => {
  const team = await OperatorTenant.join(fleet);
  const immutable = (value: string): string =>
    `{apiVersion: v1, kind: Secret, metadata: {name: fixed}, immutable: true, stringData: {key: ${value}}}`;
  await team.install([immutable('first'), configMap('name: old')]);
  await team.ask(await team.publish([immutable('hunter2')]));
  const { status } = await team.reaches(
    'ApplyFailed',
    `cannot apply Secret ${team.namespace}/fixed: data is immutable`,
  );
  expect(JSON.stringify(status)).not.toContain('hunter2');
  expect(await hub.client.get(ConfigMap, team.named('old'))).toBeDefined();

  await hub.client.delete(Secret, team.named('fixed'));
  await team.reaches('Installed');
  expect(await hub.client.get(ConfigMap, team.named('old'))).toBeUndefined();
});

test.concurrent('installs a chart while more charts than there are workers wait for their registry', async () => {
  const proxy = await fleet.addProxy(fleet.registry);
  proxy.hang();
  const slow = await Promise.all([1, 2, 3].map(() => OperatorTenant.join(fleet)));
  for (const team of slow) await team.ask({ chart: { path: `oci://${proxy.host}/slow/tiny:1.0.0`, plainHTTP: true } });
  for (const team of slow) await team.reaches('Progressing', 'being fetched');
  expect((await (await OperatorTenant.join(fleet)).install([])).status?.objects).toBe(1);
  for (const team of slow) await team.uninstall();
});

test("takes over what upstream's operator applied for the same HelmChart, and nothing else", async () => {
  const [team, thief] = [await OperatorTenant.join(fleet), await OperatorTenant.join(fleet)];
  const role = { name: team.namespace };
  const operator = fleet.app('chart-operator');
  await operator.stop();
  await thief.ask(await thief.publish([clusterRole(role.name)]));
  await team.ask(await team.publish([clusterRole(role.name), configMap('name: own')]));
  const chart = await hub.client.patch(LocalChart, team.app, { metadata: { finalizers: [FINALIZER] } });
  const upstream = { fieldManager: 'helmchart-controller' };
  const metadata = { ...team.named('own'), ownerReferences: [ownerReferenceTo(chart)] };
  await hub.client.apply(ConfigMap, { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { stale: 'x' } }, upstream);
  const bare: AnyObject = { apiVersion: ClusterRole.apiVersion, kind: 'ClusterRole', metadata: role };
  const { uid } = (await hub.client.apply(ClusterRole, { ...bare, rules: [] }, upstream)).metadata;
  for (const { app } of [team, thief]) {
    const spec = { resources: [{ group: ClusterRole.group, version: 'v1', kind: 'ClusterRole', ...role }] };
    await hub.apply({
      apiVersion: HelmDog.apiVersion,
      kind: 'HelmDog',
      metadata: { ...app, finalizers: [FINALIZER] },
      spec,
    });
  }

  await operator.start();
  await Promise.all([thief.reaches('ObjectOwned'), team.reaches('ObjectOwned')]);
  await hub.client.delete(HelmDog, thief.app);
  await team.reaches('Installed');
  await thief.uninstall();
  expect((await hub.client.get(ConfigMap, metadata))?.data).toEqual({ key: 'one' });
  expect((await hub.client.get(ClusterRole, role))?.metadata.uid).toBe(uid);
  await team.uninstall();
  expect([await hub.client.get(ClusterRole, role), await hub.client.get(HelmDog, team.app)]).toEqual([
    undefined,
    undefined,
  ]);
});

test('believes no inventory that it did not sign, and repairs no object that has taken the place of its own', async () => {
  const [forger, team] = [await OperatorTenant.join(fleet), await OperatorTenant.join(fleet)];
  const [chart] = await Promise.all([forger.install([]), team.install([configMap('name: own')])]);
  const operator = fleet.app('chart-operator');
  await operator.stop();
  const [victim] = await hub.apply(clusterRole(forger.namespace));
  const ledger = gzipSync(JSON.stringify({ entries: [], leftovers: [victim], spared: [] })).toString('base64');
  const stored = { namespace: SYSTEM_NAMESPACE, name: `chart-ledger-${chart.metadata.uid}` };
  await hub.client.patch(Secret, stored, { data: { ledger } });
  await hub.client.delete(ConfigMap, team.named('own'));
  await hub.apply(configMap('name: own', 'theirs'), team.namespace);

  await operator.start();
  await hub.waitFor(Secret, stored, ({ data }) => data?.ledger !== ledger);
  await team.reaches('ObjectOwned', `ConfigMap ${team.namespace}/own`);
  await Promise.all([forger.uninstall(), team.uninstall()]);
  expect(await hub.client.get(ClusterRole, { name: forger.namespace })).toBeDefined();
  expect(await hub.client.get(ConfigMap, forger.app)).toBeUndefined();
  expect((await hub.client.get(ConfigMap, team.named('own')))?.data).toEqual({ key: 'theirs' });
});
