import { BOOTSTRAP_SECRET, CertificateSigningRequest, HUB_SECRET, HUB_TRUST, requestStateOf } from '@beachhead/agents';
import { ConfigMap, Namespace, Secret, SveltosCluster } from '@beachhead/core';
import { CertificateAuthority } from '@beachhead/local-fleet';
import { describe, expect, test } from '@jest/globals';
import { writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { siteOn } from '../../fixtures/joining-site.ts';
import { eventually, useFleet } from '../../harness/index.ts';

const fleet = useFleet({ apps: ['agent-manager'] });
const { hub } = fleet;
const base64 = (text) => Buffer.from(text).toString('base64');

async function fileOf(name, text) {
  const path = join(fleet.app('agent-manager').directory, name);
  await writeFile(path, text);
  return path;
}

describe('with a manager', () => {
  test.concurrent(
    "follows a change of the hub's CA that was handed out, and names one that was not",
    async () => {
      const moving = await fleet.addCluster('moving-hub', {
        crds: true,
        controllerManager: true,
        kubelet: false,
        alias: 'hub.test',
      });
      const manager = await fleet.addApp('agent-manager', { hub: moving });
      await manager.start();
      const [site, proxy] = await Promise.all([siteOn(fleet, moving), fleet.addProxy(moving)]);
      const address = ['--hub-server', `https://${proxy.host}`, '--hub-server-name', 'hub.test'];
      await site.join(...address);
      await site.startAgent();
      await site.heartbeat();
      async function serveUnder(ca) {
        const { cert, key } = await ca.issueServer(['hub.test']);
        // An API server that is starting would answer it with 403.
        await manager.stop();
        await moving.apiServer.kill();
        await writeFile(join(dirname(moving.kubeconfigPath), 'alias.crt'), cert);
        await writeFile(join(dirname(moving.kubeconfigPath), 'alias.key'), key);
        await moving.apiServer.start();
        await manager.start();
      }

      const [announced, surprise] = await Promise.all(
        ['next', 'surprise'].map((name) => CertificateAuthority.create(name)),
      );
      const metadata = { namespace: 'beachhead-system', name: 'beachhead-hub-trust' };
      await moving.apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { 'ca.crt': announced.cert } });
      await eventually(async () => expect((await site.credentials()).ca).toContain(announced.cert.trim()));
      expect(
        await moving.client.get(ConfigMap, { namespace: await site.hubNamespace(), name: HUB_TRUST }),
      ).toBeDefined();
      await serveUnder(announced);
      await site.heartbeat();
      expect((await site.events()).map(({ reason }) => reason)).not.toContain('HubNotTrusted');

      await serveUnder(surprise);
      expect((await site.event('HubNotTrusted')).message).toContain('beachhead cluster join shop');
      const { stdout } = await site.join(...address, '--hub-ca', await fileOf('ca.pem', surprise.key + surprise.cert));
      expect(stdout).toContain(`ca.crt: ${base64(surprise.cert)}\n`);
      await site.heartbeat();
      await eventually(async () => expect((await site.credentials()).ca).toContain(announced.cert.trim()));
      await site.heartbeat();
    },
    180_000,
  );

  test.concurrent('falls back to the bootstrap when the hub turns its certificate down', async () => {
    const site = await siteOn(fleet);
    await site.join();
    const agent = await site.startAgent();
    await site.heartbeat();
    await agent.stop();
    const config = JSON.parse((await site.credentials()).kubeconfig);
    const { cert, key } = await (await CertificateAuthority.create('former client CA')).issueClient('agent');
    config.users[0].user = { 'client-certificate-data': base64(cert), 'client-key-data': base64(key) };
    await site.edit(HUB_SECRET, { kubeconfig: JSON.stringify(config) });

    await agent.start();
    await site.event('CertificateRejected');
    // The first join has spent the token, though the hub may remember it for some seconds yet.
    await eventually(async () => expect(agent.log()).toMatch(/BootstrapTokenRejected|"Joined"[^]*"Joined"/));
    await site.join();
    await site.heartbeat();
    expect((await site.credentials()).key).not.toBe(key);
  });

  test.concurrent('names a denied request, and files no other until that one is gone', async () => {
    const site = await siteOn(fleet);
    await site.join();
    const greedy = await site.startAgent('--certificate-lifetime=9000h');
    expect((await site.event('RequestDenied')).message).toMatch(
      /The hub refused CertificateSigningRequest beachhead-shop/,
    );
    await greedy.stop();
    await site.startAgent();
    const [denied, ...others] = await site.requests();
    expect([requestStateOf(denied).phase, others]).toEqual(['refused', []]);
    await hub.client.delete(CertificateSigningRequest, denied.metadata);
    await site.event('Joined');
  });

  test.concurrent('names a broken bootstrap, then joins through a proxy that wants a password', async () => {
    const proxy = await fleet.addForwardProxy({ login: 'site:p@ss%' });
    const site = await siteOn(fleet);
    const values = `proxy: {url: "http://${proxy.host}", credentialsSecret: proxy}`;
    await site.join('--values', await fileOf('proxy.yaml', values), '--host-network');
    const token = await site.token();
    await site.edit(BOOTSTRAP_SECRET, { token: '' });
    const agent = await site.startAgent();
    expect((await site.event('BootstrapInvalid')).message).toContain('the key "token"');

    await site.edit(BOOTSTRAP_SECRET, { token });
    await site.event('ProxyLoginMissing');
    const login = { apiVersion: 'v1', kind: Secret.kind, metadata: { namespace: site.own, name: 'proxy' } };
    await site.workload.apply({ ...login, stringData: { username: 'site', password: 'wrong' } });
    await site.event('ProxyRefused');
    await site.edit('proxy', { password: 'p@ss%' });
    await site.heartbeat();
    await agent.stop();
    expect(new Set(proxy.asked)).toEqual(new Set([`CONNECT ${hub.host}`]));
    expect(agent.log()).not.toMatch(/p(@|%40)ss/);
  });

  test.concurrent.each([
    [['--token-ttl', '1m'], /--token-ttl.*600s or more/],
    [['--agent-namespace', 'Edge'], /--agent-namespace: namespace has the wrong form/],
    [['--hub-server', 'https://me:secret@hub.invalid'], /no login or query in it\. Give it in --hub-server/],
    [['--values', 'package.json'], /--values package.json: name is not a known field/],
    [['--hub-ca', 'package.json'], /--hub-ca package.json holds no certificate/],
  ])('refuses %j, and registers nothing', async (args, error) => {
    const site = await siteOn(fleet);
    expect(await site.run('join', ...args)).toEqual({ code: 1, stdout: '', stderr: expect.stringMatching(error) });
    expect(await hub.client.get(SveltosCluster, site.name)).toBeUndefined();
  });
});

describe('while the manager is away', () => {
  test('an agent that is killed mid-join carries on with the one request that it filed', async () => {
    const site = await siteOn(fleet);
    await site.join();
    await fleet.app('agent-manager').stop();
    const agent = await site.startAgent();
    await eventually(async () => expect(await site.requests()).toHaveLength(1));
    await agent.kill();
    await agent.start();
    await fleet.app('agent-manager').start();
    await site.heartbeat();
    expect(await site.requests()).toHaveLength(1);
  });

  test('join says so and leaves nothing behind, and remove revokes by itself', async () => {
    const [joined, late] = await Promise.all([siteOn(fleet), siteOn(fleet)]);
    await joined.join();
    const name = await joined.hubNamespace();
    await fleet.app('agent-manager').stop();

    const [refusal, removal] = await Promise.all([late.run('join', '--timeout', '1s'), joined.run('remove')]);
    expect(refusal).toEqual({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining('beachhead install agent-manager'),
    });
    expect(await hub.client.get(SveltosCluster, late.name)).toBeUndefined();
    expect(removal).toMatchObject({ code: 0, stdout: expect.stringContaining('access is revoked') });
    const binding = await hub.client.discover('rbac.authorization.k8s.io/v1', 'ClusterRoleBinding');
    expect(await hub.client.get(binding, { name })).toBeUndefined();
    await hub.waitUntilGone(Namespace, { name });
  });
});
