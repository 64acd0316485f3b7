import { AGENT_LEASE, HUB_SECRET, identityOf, MOVE_ANNOTATION, subjectOf } from '@beachhead/agents';
import { KubeClient, Lease, Secret, SveltosCluster } from '@beachhead/core';
import { parseManifests } from '@beachhead/local-fleet';
import { expect, test } from '@jest/globals';
import { X509Certificate } from 'node:crypto';
import { siteOn } from '../../fixtures/joining-site.ts';
import { eventually, useFleet } from '../../harness/index.ts';

const fleet = useFleet({ apps: ['agent-manager'] });
const { hub } = fleet;

async function readLease(kubeconfig, namespace) {
  const client = KubeClient.fromKubeconfig(kubeconfig);
  return client.get(Lease, { namespace, name: AGENT_LEASE }).finally(() => client.close());
}

test.concurrent('joins from the printed manifest, and again under a new identity after removal', async () => {
  const site = await siteOn(fleet);
  const { stdout, stderr } = await site.join('--label', 'env=edge', '--image', 'registry.example/agent:1');
  const kinds = parseManifests(stdout).map(({ kind }) => kind);
  expect(kinds).toEqual(['Namespace', 'ServiceAccount', 'ClusterRoleBinding', 'Secret', 'Deployment']);
  const cluster = await hub.waitFor(SveltosCluster, site.name);
  expect(cluster).toMatchObject({ metadata: { labels: { env: 'edge' } }, spec: { pullMode: true } });
  expect(await hub.client.list(Secret, { namespace: site.name.namespace })).toEqual([]);

  const agent = await site.startAgent('--log-level=debug');
  expect((await site.heartbeat()).spec).toMatchObject({ holderIdentity: expect.any(String), leaseDurationSeconds: 2 });
  const first = { ...(await site.credentials()), token: await site.token(), namespace: await site.hubNamespace() };
  expect(first.certificate.subject).toContain(`CN=${subjectOf(identityOf(cluster)).commonName}`);
  expect(first.certificate.checkIssued(new X509Certificate(hub.addressVia().ca))).toBe(true);
  expect(await readLease(first.kubeconfig, first.namespace)).toBeDefined();
  expect(await site.requests()).toHaveLength(1);
  await site.event('Joined');

  const removal = await site.run('remove');
  expect(removal).toMatchObject({ code: 0, stdout: expect.stringMatching(/access is revoked.*\nThe agent stays/) });
  expect((await site.event('AccessRevoked')).message).toContain(
    `beachhead cluster join shop -n ${site.name.namespace}`,
  );

  await site.join();
  await site.heartbeat();
  const second = { ...(await site.credentials()), token: await site.token(), namespace: await site.hubNamespace() };
  expect(second.namespace).not.toBe(first.namespace);
  for (const { namespace } of [first, second]) {
    await expect(readLease(first.kubeconfig, namespace)).rejects.toMatchObject({ status: 403 });
  }

  const told = [stderr, agent.log(), JSON.stringify(await site.events())].join();
  const secrets = [first, second].flatMap(({ token, key }) => [token.split('.')[2], key.split('\n')[1]]);
  expect(secrets.filter((secret) => told.includes(secret))).toEqual([]);
});

test.concurrent('renews its certificate with a new key, with no restart and no bootstrap', async () => {
  const site = await siteOn(fleet);
  const args = ['--heartbeat-interval=500ms', '--renew-certificate-after=1s', '--certificate-lifetime=10m'];
  const agent = await fleet.addAgent(site.workload, { ...site.name, agentNamespace: site.own, args });
  const first = await site.credentials();
  await site.workload.client.delete(Secret, { namespace: site.own, name: 'beachhead-agent-bootstrap' });
  await site.event('CertificateRenewed');
  await site.heartbeat();
  await agent.stop();

  const renewed = await site.credentials();
  expect(renewed.key).not.toBe(first.key);
  expect(renewed.certificate.subject).toBe(first.certificate.subject);
  expect(Date.parse(renewed.certificate.validTo) - Date.parse(renewed.certificate.validFrom)).toBe(900_000);
  expect(await readLease(renewed.kubeconfig, agent.hubNamespace)).toBeDefined();
  expect((await site.events()).filter(({ type }) => type === 'Warning')).toEqual([]);
});

test.concurrent('keeps a cluster in push mode until its agent has joined, which is ready without the hub', async () => {
  const site = await siteOn(fleet);
  const proxy = await fleet.addProxy(hub);
  await hub.register(site.workload, { ...site.name, labels: { env: 'edge' } });
  const { server, serverName } = hub.addressVia(proxy.host);
  const { stderr } = await site.join('--hub-server', server, ...(serverName ? ['--hub-server-name', serverName] : []));
  expect(stderr).toContain('stays in push mode until its agent has joined');

  proxy.cut();
  await site.startAgent();
  expect((await site.event('HubUnreachable')).message).toContain(server);
  expect((await hub.waitFor(SveltosCluster, site.name)).spec.pullMode).toBe(false);

  proxy.resume();
  const { metadata } = await hub.waitFor(SveltosCluster, site.name, ({ spec }) => spec.pullMode);
  expect(metadata.labels).toEqual({ env: 'edge' });
  expect(metadata.annotations?.[MOVE_ANNOTATION]).toBeUndefined();

  const { key } = await site.credentials();
  await site.workload.client.delete(Secret, { namespace: site.own, name: HUB_SECRET });
  await eventually(async () => expect((await site.credentials()).key).toBe(key));
});
