import {
  AGENT_LABEL,
  CertificateSigningRequest,
  CLUSTER_ANNOTATION,
  formatIdentity,
  requestStateOf,
} from '@beachhead/agents';
import {
  ClusterRoleBinding,
  ConfigMap,
  crdOf,
  Namespace,
  RoleBinding,
  ServiceAccount,
  SveltosCluster,
} from '@beachhead/core';
import { installCrds } from '@beachhead/local-fleet';
import { afterAll, afterEach, expect, test } from '@jest/globals';
import { randomUUID } from 'node:crypto';
import { AuditLog, eventually, isWrite, SYSTEM_NAMESPACE, useFleet } from '../../harness/index.ts';
import { forbidden, idle, FakeAgent } from './fake-agent.ts';

const fleet = useFleet({ apps: [] });
const MANAGER = `system:serviceaccount:${SYSTEM_NAMESPACE}:beachhead-agent-manager`;
let manager;
afterEach(() => manager.stop());
afterAll(() => FakeAgent.closeAll());

async function startManager(options) {
  manager = await fleet.addApp('agent-manager', options);
  await manager.start();
}

const writesIn = async (audit) =>
  (await audit.take(MANAGER))
    .filter((event) => event.user.username === MANAGER && isWrite(event))
    .filter(({ objectRef }) => objectRef.resource !== 'leases' || objectRef.namespace !== SYSTEM_NAMESPACE)
    .map(({ verb, objectRef: { resource, namespace, name } }) => ({ verb, resource, place: namespace ?? name }));

const requestsOf = ({ hub, namespace }) =>
  hub.client.list(CertificateSigningRequest, { labelSelector: `${AGENT_LABEL}=${namespace}` });

test('a restarted manager writes nothing, but revokes a cluster that went meanwhile, bindings first', async () => {
  const { hub } = fleet;
  await startManager();
  const [kept, removed] = await Promise.all([FakeAgent.register(hub), FakeAgent.register(hub)]);
  const [live, old] = await Promise.all([kept.join(), removed.join()]);
  const { uid } = (await hub.client.get(ServiceAccount, kept.account)).metadata;
  await kept.renewLease(live);
  await hub.waitFor(ServiceAccount, kept.account, ({ metadata }) => metadata.uid !== uid);
  await idle(manager);
  await manager.stop();

  await hub.client.delete(SveltosCluster, removed.cluster);
  const audit = new AuditLog(hub.auditLogPath);
  await manager.start();
  await removed.revoked();
  await kept.renewLease(live);
  await idle(manager);
  await manager.stop();

  // Requests that earlier suites left may fall due at any time.
  const writes = (await writesIn(audit)).filter(
    ({ verb, resource }) => verb !== 'delete' || resource !== 'certificatesigningrequests',
  );
  expect([...new Set(writes.map(({ verb, resource, place }) => `${verb} ${resource} ${place}`))]).toEqual(
    ['rolebindings', 'clusterrolebindings', 'namespaces'].map((resource) => `delete ${resource} ${removed.namespace}`),
  );
  await forbidden(removed.renewLease(old));
});

test('a cluster that is removed and joined twelve times gets a certificate each time', async () => {
  const { hub } = fleet;
  await startManager();
  const name = { namespace: await hub.freshNamespace(), name: 'edge' };
  for (let round = 0; round < 12; round++) {
    const edge = await FakeAgent.register(hub, name);
    expect((await edge.renewLease(await edge.join())).spec.holderIdentity).toBe('fake');
    await hub.client.delete(SveltosCluster, name);
  }
});

test('a manager leaves alone the clusters that its selector does not pick', async () => {
  const { hub } = fleet;
  await startManager();
  const edge = await FakeAgent.register(hub);
  const token = await edge.bootstrap();
  await manager.stop();

  const request = await edge.file(token);
  await startManager({ args: ['--watch-label-selector=shard=other'] });
  await Promise.all([idle(manager), idle(manager, 'certificate-requests')]);
  expect(await hub.client.get(RoleBinding, edge.binding)).toBeDefined();
  expect(requestStateOf(await hub.client.get(CertificateSigningRequest, request)).phase).toBe('undecided');

  await hub.client.patch(SveltosCluster, edge.cluster, { metadata: { labels: { shard: 'other' } } });
  await hub.waitFor(CertificateSigningRequest, request, (filed) => requestStateOf(filed).phase === 'issued');
});

test('a cluster that floods the hub with requests loses the right to file, until they are cleaned up', async () => {
  const { hub } = fleet;
  await startManager();
  const [noisy, quiet] = await Promise.all([FakeAgent.register(hub), FakeAgent.register(hub)]);
  const client = await noisy.join();
  const spec = { usages: ['client auth', 'server auth'] };
  for (let count = 0; count < 20; count++) await noisy.file(client, { spec });
  await noisy.event('RequestsSuspended');
  await eventually(() => forbidden(noisy.file(client, { spec })));
  await noisy.renewLease(client);
  await quiet.join();

  await manager.stop();
  await startManager({ args: ['--request-retention=2s'] });
  await eventually(async () => expect(await requestsOf(noisy)).toEqual([]));
  await eventually(() => noisy.file(client));
});

test('revokes nothing while the CRD is missing, and says so when the hub signs nothing', async () => {
  const hub = await fleet.addCluster('unsigning-hub', { kubelet: false });
  const metadata = { namespace: 'default', name: 'gone', uid: randomUUID() };
  const gone = new FakeAgent(hub, { metadata });
  const annotations = { [CLUSTER_ANNOTATION]: formatIdentity(metadata) };
  const namespace = (name) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, annotations } });
  await hub.apply([namespace(gone.namespace), namespace('mislabelled')]);
  const going = async (name) => (await hub.client.get(Namespace, { name })).metadata.deletionTimestamp !== undefined;

  await startManager({ hub, args: ['--deployer-service-account=elsewhere/publisher'] });
  await idle(manager);
  expect(await going(gone.namespace)).toBe(false);
  await installCrds(hub.client, [crdOf(SveltosCluster)]);
  await gone.revoked();
  expect(await going('mislabelled')).toBe(false);

  const edge = await FakeAgent.register(hub);
  const publisher = await hub.client.get(RoleBinding, { namespace: edge.namespace, name: 'beachhead-order-publisher' });
  expect(publisher.subjects).toEqual([{ kind: 'ServiceAccount', namespace: 'elsewhere', name: 'publisher' }]);
  const token = await edge.bootstrap();
  for (let count = 0; count < 3; count++) {
    const request = await edge.file(token);
    await hub.waitFor(CertificateSigningRequest, request, (filed) => requestStateOf(filed).phase === 'approved');
  }
  expect(await edge.ask(token)).toMatchObject({ phase: 'refused', reason: 'TooManyPending' });

  await manager.stop();
  const requester = await hub.client.get(ClusterRoleBinding, { name: edge.namespace });
  await hub.client.delete(ClusterRoleBinding, requester.metadata);
  const roleRef = { ...requester.roleRef, name: 'view' };
  await hub.client.create(ClusterRoleBinding, { ...requester, metadata: { name: edge.namespace }, roleRef });
  await startManager({ hub, args: ['--request-retention=2s'] });
  expect((await edge.event('NotSigned')).message).toContain('kube-controller-manager');
  await hub.waitFor(ClusterRoleBinding, requester.metadata, (binding) =>
    expect(binding.roleRef).toEqual(requester.roleRef),
  );
});

test("whoever holds a namespace that is no longer the cluster's gets no certificate", async () => {
  const { hub } = fleet;
  await startManager();
  const edge = await FakeAgent.register(hub);
  const token = await edge.bootstrap();
  await manager.stop();

  const own = { name: edge.namespace };
  await hub.client.patch(Namespace, own, { metadata: { labels: { [AGENT_LABEL]: null }, annotations: null } });
  const request = await edge.file(token);
  await manager.start();
  await hub.waitFor(CertificateSigningRequest, request, (filed) =>
    expect(requestStateOf(filed)).toMatchObject({ phase: 'refused', reason: 'UnknownCluster' }),
  );
  await hub.waitUntilGone(ClusterRoleBinding, own);
  await hub.client.delete(SveltosCluster, edge.cluster);
  await hub.waitUntilGone(RoleBinding, edge.binding);
  await hub.client.delete(Namespace, own);
});

test("says so on the cluster when the hub's policy refuses one of its objects", async () => {
  const { hub } = fleet;
  await startManager();
  const edge = await FakeAgent.register(hub);
  const metadata = { namespace: edge.namespace, name: 'none' };
  const ResourceQuota = await hub.client.discover('v1', 'ResourceQuota');
  const hard = { configmaps: '0' };
  await hub.client.create(ResourceQuota, { metadata, spec: { hard } });
  // The local hub runs no quota controller, and a quota counts only once it has a status.
  await hub.client.patch(ResourceQuota, metadata, { status: { hard, used: hard } }, { subresource: 'status' });
  await eventually(() => forbidden(hub.client.create(ConfigMap, { metadata }, { dryRun: true })));
  await hub.client.delete(ConfigMap, edge.trust);
  expect((await edge.event('AccessNotGranted')).message).toContain('quota');

  await hub.client.delete(SveltosCluster, edge.cluster);
  await edge.revoked();
  await manager.stop();
  expect((await fleet.takeRefusals()).join()).toContain('quota');
});
