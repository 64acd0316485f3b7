import { ConfigMap } from '@beachhead/core';
import { freePort } from '@beachhead/local-fleet';
import { afterAll, expect, test } from '@jest/globals';
import { configMap, deployment, hook, webhookConfiguration } from '../../fixtures/objects.ts';
import { ScriptedTenant, WHOLE_HISTORY } from '../../fixtures/scripted-tenant.ts';
import { eventually, useFleet } from '../../harness/index.ts';
import { startApiFront } from './api-front.ts';

const fleet = useFleet({ apps: ['profile-deployer'] });
const [, workload] = fleet.workloads;
const fronts = [];
afterAll(() => fronts.forEach((front) => front.close()));

const ATOMIC = { atomic: true, ...WHOLE_HISTORY };
const UPGRADED_ONCE = ['1 superseded', '2 deployed'];
const WRITE_OF_TARGET = /^(POST|PUT|PATCH) \S*\/configmaps.*"name":"target"/s;
const withTarget = (message, ...others) => ({
  message,
  objects: [configMap('target', { message }), ...others],
  options: ATOMIC,
});

async function behindFront() {
  const front = await startApiFront(workload);
  fronts.push(front);
  return { front, tenant: await ScriptedTenant.on(fleet, workload, front) };
}

test.concurrent("rolls back an upgrade that the chart's own webhook fails by refusing connections", async () => {
  const cluster = await fleet.addCluster('guarded', { webhooks: true, audit: false });
  const tenant = await ScriptedTenant.on(fleet, cluster);
  const url = `https://127.0.0.1:${await freePort()}/`;
  const guard = webhookConfiguration(tenant.namespace, { clientConfig: { url }, failurePolicy: 'Fail' });
  const guarded = configMap('guarded', {}, { namespace: tenant.namespace, labels: { guarded: 'true' } });
  await tenant.deploy('a', { message: 'good', objects: [guard], options: ATOMIC });
  await eventually(() =>
    expect(cluster.client.create(ConfigMap, guarded, { dryRun: true })).rejects.toThrow('connection refused'),
  );

  await tenant.order('a', { message: 'bad', objects: [guard, guarded], options: ATOMIC });
  await tenant.stalls('a', 'RolledBack', /guard\.example\.com.*revision 1/);
  expect((await tenant.installed('a')).data.message).toBe('good');
});

test.concurrent('rolls back an invalid object, though the refusal quotes the words of an outage', async () => {
  const tenant = await ScriptedTenant.on(fleet);
  await tenant.deploy('a', withTarget('good'));
  const labels = { note: '503 Unauthorized: connection refused, EOF' };
  await tenant.order('a', withTarget('bad', configMap('invalid', {}, { labels })));
  await tenant.stalls('a', 'RolledBack', /connection refused.*revision 1/);
  expect((await tenant.live(ConfigMap, 'target')).data.message).toBe('good');
});

test.concurrent.each([502, 503, 504, 429, 401, 409, 'a lost request', 'a lost reply'])(
  'finishes the same atomic revision after a write meets with %s',
  async (trouble) => {
    const { front, tenant } = await behindFront();
    for (const message of ['installed', 'upgraded']) {
      const fault = front.fail(WRITE_OF_TARGET, trouble);
      await tenant.deploy('a', withTarget(message));
      expect([fault.hits, (await tenant.live(ConfigMap, 'target')).data]).toEqual([1, { message }]);
    }
    expect(await tenant.history('a')).toEqual(UPGRADED_ONCE);
  },
);

test.concurrent.each([
  ['the new record', 'a lost reply', /^POST \S*\/secrets/],
  ["a hook's creation", 'a lost reply', /^(POST|PATCH) \S*\/jobs/],
  ["a hook's creation", 409, /^(POST|PATCH) \S*\/jobs/],
  ['a look at a workload', 503, /^GET \S*\/deployments/],
  ['pruning', 502, /^DELETE \S*\/configmaps\/dropped/],
])('finishes the same atomic revision after %s meets with %s', async (_, trouble, requests) => {
  const { front, tenant } = await behindFront();
  await tenant.deploy('a', withTarget('old', configMap('dropped')));
  const fault = front.fail(requests, trouble);
  const migration = hook('migrate', 'pre-upgrade', 'ready', { policy: 'hook-succeeded' });
  await tenant.deploy('a', withTarget('new', migration, deployment('web')));
  expect([fault.hits, await tenant.history('a')]).toEqual([1, UPGRADED_ONCE]);
  expect(await tenant.live(ConfigMap, 'dropped')).toBeUndefined();
});

test.concurrent("does not blame the chart for a trouble that meets a template's lookup", async () => {
  const { front, tenant } = await behindFront();
  const lookup = '# {{ lookup "v1" "ConfigMap" .Release.Namespace "sought" | len }}';
  await tenant.publish('2.0.0', { templates: { 'lookup.yaml': lookup } });
  const fault = front.fail(/^GET \S*\/configmaps\/sought/, 503, Infinity);
  await tenant.order('a', { version: '2.0.0', options: ATOMIC });
  await tenant.settled('a', 'ClusterError');
  fault.end();
  await tenant.settled('a');
  expect(await tenant.history('a')).toEqual(['1 deployed']);
});

test.concurrent('blames the cluster for a trouble that lasts, and goes on with the revision once it ends', async () => {
  const { front, tenant } = await behindFront();
  await tenant.deploy('a', withTarget('old'));
  const fault = front.fail(WRITE_OF_TARGET, 503, Infinity);
  await tenant.order('a', withTarget('new'));
  await tenant.settled('a', 'ClusterError', /503/);
  expect(await tenant.history('a')).toEqual(['1 deployed', '2 pending-upgrade']);
  fault.end();
  await tenant.settled('a');
  expect(await tenant.history('a')).toEqual(UPGRADED_ONCE);
});

test.concurrent('finishes the same rollback, and a removal, after a passing trouble', async () => {
  const { front, tenant } = await behindFront();
  await tenant.deploy('a', withTarget('good'));
  const inRollback = front.fail(/^(PUT|PATCH) \S*\/configmaps\/target.*"good"/s, 502);
  await tenant.order('a', withTarget('bad', deployment('web', 'failed')));
  await tenant.stalls('a', 'RolledBack', /revision 1/);
  expect((await tenant.history('a')).slice(2)).toEqual(['3 deployed']);

  const inRemoval = front.fail(/^DELETE \S*\/configmaps\/target/, 504);
  await tenant.deleteProfile('a');
  expect([inRollback.hits, inRemoval.hits, await tenant.live(ConfigMap, 'target')]).toEqual([1, 1, undefined]);
});

test.concurrent('shows plain inline values in an error', async () => {
  const tenant = await ScriptedTenant.on(fleet);
  await tenant.order('a', { objects: [configMap('ingress-settings', {}, { namespace: 'no-such-namespace' })] });
  const { message } = await tenant.settled('a', 'InstallFailed', /namespaces "no-such-namespace" not found/);
  expect(message).toMatch(/ConfigMap.*ingress-settings/);
  expect(message).not.toContain('[value]');
  await tenant.deleteProfile('a');
});

test.concurrent.each([
  ['a template', '{{ fail (join " " (values .Values.shown | sortAlpha)) }}'],
  [
    'the API server',
    'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: invalid\n  labels:\n    note: {{ join " " (values .Values.shown | sortAlpha) }}',
  ],
])('hides just what came from a Secret or has a secret-looking key, when %s quotes it', async (_, template) => {
  const tenant = await ScriptedTenant.on(fleet);
  await tenant.publish('2.0.0', { templates: { 'quoting.yaml': template } });
  const type = 'addons.projectsveltos.io/cluster-profile';
  const stringData = { values: 'shown: {greeting: a-from-secret}' };
  await fleet.hub.apply({ apiVersion: 'v1', kind: 'Secret', metadata: tenant.named('private'), type, stringData });
  await fleet.hub.apply(configMap('public', { values: 'shown: {region: b-from-map}' }), tenant.namespace);
  const valuesFrom = [
    { kind: 'Secret', name: 'private' },
    { kind: 'ConfigMap', name: 'public' },
  ];
  const values = { shown: { adminPassword: 'c-password', host: 'd-plain-host' } };
  await tenant.order('a', { version: '2.0.0', values, entry: { valuesFrom } });
  await tenant.settled('a', 'InstallFailed', /\[value] b-from-map \[value] d-plain-host/);
  const { status, metadata } = await tenant.summary('a');
  const told = [JSON.stringify([status, metadata]), await tenant.events(), fleet.app('profile-deployer').log(1000)];
  expect(told.join()).not.toMatch(/a-from-secret|c-password/);
  await tenant.deleteProfile('a');
});

test.concurrent('names the hook that fails a removal', async () => {
  const tenant = await ScriptedTenant.on(fleet);
  await tenant.deploy('a', { objects: [hook('drain-connections', 'pre-delete', 'failed')] });
  await tenant.withdraw('a');
  const message = expect.stringMatching(/Job.*drain-connections/);
  await tenant.reports('a', { reason: 'UninstallFailed', message });
  expect(await tenant.installed('a')).toBeDefined();
});

test.concurrent('gives the cause when the cluster refuses a removal, and ends it once that is allowed', async () => {
  const { front, tenant } = await behindFront();
  await tenant.deploy('a', withTarget('old'));
  const fault = front.fail(/^DELETE \S*\/configmaps\/target/, 403, Infinity);
  await tenant.withdraw('a');
  const message = expect.stringMatching(/target.*change freeze/);
  await tenant.reports('a', { reason: 'UninstallFailed', message });
  fault.end();
  await tenant.deleteProfile('a');
  expect([await tenant.live(ConfigMap, 'target'), await tenant.history('a')]).toEqual([undefined, []]);
});
