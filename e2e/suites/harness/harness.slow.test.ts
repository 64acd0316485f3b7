import { ConfigMap, KubeClient, Lease, Namespace, ownerReferenceTo, publishedSettingsOn } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { eventually, resetHub, useFleet } from '../../harness/index.ts';

const fleet = useFleet({ apps: [] });
const { hub, registry } = fleet;
const [workload] = fleet.workloads;
const auth = { username: 'reader', password: 'open sesame' };

test.concurrent('helm installs a generated chart from the registry', async () => {
  const namespace = await workload.freshNamespace();
  await registry.push(namespace, { name: 'tiny', version: '1.2.3+b4' });
  const chart = [`${registry.url(namespace)}/tiny`, '--version=1.2.3+b4', '--plain-http'];
  await workload.helm(['install', 'one', ...chart, '-n', namespace, '-f', '-'], '{"message": "hi"}');

  expect(await workload.releases(namespace)).toEqual([
    { name: 'one', namespace, revision: 1, status: 'deployed', chart: 'tiny-1.2.3+b4' },
  ]);
  expect((await workload.client.get(ConfigMap, { namespace, name: 'one' })).data.message).toBe('hi');
});

test.concurrent.each([false, true])('a registry front wants its CA and its password (bearer: %s)', async (bearer) => {
  const path = await hub.freshNamespace();
  await registry.push(path, { name: 'tiny' });
  const front = await fleet.addRegistryFront({ tls: true, auth: { ...auth, bearer } });
  const caFile = join(fleet.app('source-fetcher').directory, `${path}.crt`);
  await writeFile(caFile, front.caCert);
  const show = (...flags) =>
    hub.helm(['show', 'chart', `oci://${front.host}/${path}/tiny`, '--version=1.0.0', '--username=reader', ...flags]);

  await expect(show(`--password=${auth.password}`)).rejects.toThrow(/certificate/);
  await expect(show('--password=wrong', `--ca-file=${caFile}`)).rejects.toThrow(/401/);
  expect(await show(`--password=${auth.password}`, `--ca-file=${caFile}`)).toContain('name: tiny');
});

test.concurrent('helm finds the newest chart in an index repository', async () => {
  const repository = await fleet.addIndexRepository();
  await repository.push({ name: 'tiny', version: '1.1.0' });
  await repository.push({ name: 'tiny', version: '1.0.0' });
  expect(await hub.helm(['show', 'chart', 'tiny', '--repo', repository.url])).toContain('version: 1.1.0');
});

test.concurrent('a proxy cuts, hangs and resumes connections', async () => {
  const proxy = await fleet.addProxy(workload);
  const client = KubeClient.fromKubeconfig(workload.kubeconfigVia(proxy.host));
  const read = (timeout?) => client.get(Namespace, { name: 'default' }, { timeout });
  await expect(read()).resolves.toBeDefined();
  proxy.hang();
  await expect(read(200)).rejects.toMatchObject({ code: 'ETIMEDOUT' });
  proxy.cut();
  await expect(read()).rejects.toMatchObject({ code: expect.stringMatching(/ECONNRESET|EPIPE/) });
  proxy.resume();
  await expect(read()).resolves.toBeDefined();
  client.close();
});

test.concurrent('applying refuses a misspelt field', async () => {
  const text = '{apiVersion: v1, kind: ConfigMap, metadata: {name: typo}, daat: {}}';
  await expect(hub.apply(text, await hub.freshNamespace())).rejects.toThrow(/daat/);
});

test.concurrent('the hub collects an object whose owner is gone', async () => {
  const namespace = await hub.freshNamespace();
  const [owner] = await hub.apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'owner' } }, namespace);
  const metadata = { name: 'owned', namespace, ownerReferences: [ownerReferenceTo(owner)] };
  await hub.apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata });
  await hub.client.delete(ConfigMap, owner.metadata);
  await hub.waitUntilGone(ConfigMap, metadata);
});

test.concurrent.each(['mine', 'yours'])('a time-out shows the objects of its own test only (%s)', async (name) => {
  await hub.register(workload, { name, namespace: await hub.freshNamespace() });
  const error = await eventually(() => expect('red').toBe('green'), { timeout: 200 }).catch((error) => error);
  expect(error.message).toContain('green');
  expect(error.message.match(/name: (mine|yours)/g)).toEqual([`name: ${name}`]);
});

test('a reset removes the settings of an app that ran in a namespace of its own', async () => {
  const { client } = hub;
  const metadata = { labels: { 'beachhead.dev/settings': 'app' }, annotations: { 'beachhead.dev/settings': '{}' } };
  await client.create(Lease, {
    apiVersion: Lease.apiVersion,
    kind: Lease.kind,
    metadata: { ...metadata, namespace: 'default', name: 'settings.app' },
  });
  expect(await publishedSettingsOn(client, [])).toHaveLength(1);
  await resetHub(client);
  expect(await publishedSettingsOn(client, [])).toEqual([]);
});
