import { ConfigMap, KubeClient, Secret, secretData, ServiceAccount, SveltosCluster } from '@beachhead/core';
import { parseManifests } from '@beachhead/local-fleet';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beachhead, eventually, useFleet } from '../../harness/index.ts';

const fleet = useFleet({ apps: ['profile-deployer'] });
const { hub, registry } = fleet;
let target, tokenless, folder;

beforeAll(async () => {
  [target, tokenless, folder] = await Promise.all([
    fleet.addCluster('target', { controllerManager: true }),
    fleet.addCluster('tokenless'),
    mkdtemp(join(tmpdir(), 'beachhead-kubeconfigs-')),
  ]);
});
afterAll(() => rm(folder, { recursive: true, force: true }));

async function team() {
  const namespace = await hub.freshNamespace();
  const run = (...args) => beachhead(['cluster', ...args, '-n', namespace], { hub });
  const secretName = { namespace, name: 'dev-sveltos-kubeconfig' };
  return {
    namespace,
    run,
    secretName,
    name: { namespace, name: 'dev' },
    add: (path, ...args) => run('add', 'dev', '--from-kubeconfig', path, ...args),
    async stored() {
      const secret = await hub.waitFor(Secret, secretName);
      const account = { namespace: 'kube-system', name: secret.metadata.annotations['beachhead.dev/service-account'] };
      const { kubeconfig } = secretData(secret);
      return { account, kubeconfig, user: JSON.parse(kubeconfig).users[0].user };
    },
  };
}

async function fileOf(name, text) {
  await writeFile(join(folder, name), text);
  return join(folder, name);
}

/** The target's administrator, as a cloud's login plugin would give it. */
function withLoginPlugin() {
  const [config] = parseManifests(target.kubeconfig);
  const pem = (field) => Buffer.from(config.users[0].user[field], 'base64').toString();
  const status = { clientCertificateData: pem('client-certificate-data'), clientKeyData: pem('client-key-data') };
  const args = ['-p', 'process.env.CREDENTIAL'];
  const env = [{ name: 'CREDENTIAL', value: JSON.stringify({ kind: 'ExecCredential', status }) }];
  config.users[0].user = {
    exec: { apiVersion: 'client.authentication.k8s.io/v1', command: process.execPath, args, env },
  };
  return JSON.stringify(config);
}

test.concurrent(
  'adds a cluster by way of a login plugin, and removes its credentials but not its release',
  async () => {
    const { namespace, name, secretName, run, add, stored } = await team();
    const added = await add(await fileOf(namespace, withLoginPlugin()), '--label', 'env=dev');
    expect(added).toMatchObject({ code: 0, stdout: expect.stringContaining('/dev created') });
    const { account, kubeconfig, user } = await stored();
    expect(Object.keys(user)).toEqual(['token']);

    await registry.push(namespace, { name: 'tiny', version: '1.0.0' });
    const chart = {
      repositoryURL: registry.url(namespace),
      repositoryName: 'test',
      chartName: 'tiny',
      chartVersion: '1.0.0',
      releaseName: 'tiny',
      releaseNamespace: namespace,
      registryCredentialsConfig: { plainHTTP: true },
    };
    const spec = { clusterSelector: { matchLabels: { env: 'dev' } }, helmCharts: [chart] };
    await hub.apply({ apiVersion: 'config.projectsveltos.io/v1beta1', kind: 'Profile', metadata: name, spec });
    await target.waitFor(ConfigMap, { namespace, name: 'tiny' });
    await eventually(async () => expect(await target.releases(namespace)).toMatchObject([{ status: 'deployed' }]));
    expect((await run('list')).stdout).toMatch(/^NAME .*\ndev +SveltosCluster +push +Ready +v1\.\S+ +env=dev\n$/);

    const removed = await run('remove', 'dev');
    expect(removed).toEqual({ code: 0, stdout: expect.stringContaining('No release was removed'), stderr: '' });
    expect(await hub.client.get(SveltosCluster, name)).toBeUndefined();
    expect(await hub.client.get(Secret, secretName)).toBeUndefined();
    await Promise.all([target.waitUntilGone(ServiceAccount, account), target.waitUntilGone(Secret, account)]);
    const revoked = KubeClient.fromKubeconfig(kubeconfig);
    await expect(revoked.list(Secret).finally(() => revoked.close())).rejects.toThrow(/Unauthorized|forbidden/);
    expect(await target.releases(namespace)).toMatchObject([{ status: 'deployed', revision: 1 }]);
    expect(JSON.stringify([added, removed])).not.toContain(user.token);
  },
);

test.concurrent('adding again keeps the token and the labels, and refuses another cluster of that name', async () => {
  const { name, add, stored } = await team();
  await add(target.kubeconfigPath, '--label', 'env=dev,tier=1');
  const { kubeconfig } = await stored();
  expect((await add(target.kubeconfigPath)).stdout).toMatch(/kubeconfig unchanged\n.*dev unchanged/);
  expect((await add(target.kubeconfigPath, '--label', 'tier=2')).stdout).toContain('/dev configured');
  expect((await hub.waitFor(SveltosCluster, name)).metadata.labels).toEqual({ env: 'dev', tier: '2' });
  expect(await add(tokenless.kubeconfigPath)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('is already the cluster at'),
  });
  expect((await stored()).kubeconfig).toBe(kubeconfig);
});

test.concurrent('says when the token will expire, on a cluster that issues no lasting ones', async () => {
  const { name, run, add, stored } = await team();
  expect(await add(tokenless.kubeconfigPath)).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/expires at 2\d{3}-/),
  });
  await hub.waitFor(SveltosCluster, name, ({ status }) => status?.ready === true);
  const { account } = await stored();
  await run('remove', 'dev', '--from-kubeconfig', tokenless.kubeconfigPath);
  expect(await tokenless.client.get(ServiceAccount, account)).toBeUndefined();
});

test.concurrent('removes a cluster that is down, and says how to revoke its account', async () => {
  const { secretName, run, add, stored } = await team();
  const proxy = await fleet.addProxy(target);
  await add(target.kubeconfigPath, '--server', `https://${proxy.host}`);
  const { account } = await stored();
  await proxy.cut();
  const fix = `kubectl delete clusterrolebinding ${account.name}`;
  expect(await run('remove', 'dev')).toMatchObject({ code: 0, stderr: expect.stringContaining(fix) });
  expect(await hub.client.get(Secret, secretName)).toBeUndefined();
  expect(await run('remove', 'dev')).toMatchObject({ code: 1, stderr: expect.stringContaining('is registered') });
  expect(await run('remove', 'dev', '--ignore-not-found')).toEqual({ code: 0, stdout: '', stderr: '' });
});

test.concurrent('lists and removes clusters that were registered by hand', async () => {
  const { namespace, secretName, run } = await team();
  await hub.register(target, { namespace, name: 'dev', labels: { team: namespace } });
  await hub.register(target, { namespace, name: 'other' });
  const { items } = JSON.parse((await run('list', '-A', '-l', `team=${namespace}`, '-o', 'json')).stdout);
  expect(items).toMatchObject([{ kind: 'SveltosCluster', metadata: { namespace, name: 'dev' } }]);
  expect((await run('remove', 'dev')).stderr).toContain('still valid on the cluster');
  expect(await hub.client.get(Secret, secretName)).toBeUndefined();
});

test.concurrent.each([
  [['--label', 'env'], 'Write key=value'],
  [['--label', 'env=not valid'], 'metadata.labels'],
  [['--from-context', 'nope'], 'no context "nope"'],
  [['--from-kubeconfig', 'missing.yaml'], 'no such file. Check --from-kubeconfig'],
  [['--from-kubeconfig', ''], 'names no file'],
])('refuses add %j, and registers nothing', async (args, message) => {
  const { namespace, add } = await team();
  expect(await add(target.kubeconfigPath, ...args)).toEqual({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining(message),
  });
  expect(await hub.client.list(Secret, { namespace })).toEqual([]);
  expect(await hub.client.list(SveltosCluster, { namespace })).toEqual([]);
});
