import {
  AGENT_LABEL,
  CertificateSigningRequest,
  CLUSTER_ANNOTATION,
  requestStateOf,
  subjectOf,
} from '@beachhead/agents';
import { CertificateAuthority } from '@beachhead/certificates';
import { ConfigMap, KubeClient, Lease, Namespace, ReleaseOrder, Secret } from '@beachhead/core';
import { ClusterRoleBinding, RoleBinding, ServiceAccount, SveltosCluster } from '@beachhead/core';
import { afterAll, expect, test } from '@jest/globals';
import { X509Certificate } from 'node:crypto';
import { objectOf } from '../../fixtures/reported-objects.ts';
import { eventually, SYSTEM_NAMESPACE, useFleet } from '../../harness/index.ts';
import { forbidden, FakeAgent } from './fake-agent.ts';

const fleet = useFleet({ apps: ['agent-manager'] });
const { hub } = fleet;
afterAll(() => FakeAgent.closeAll());

const register = (name) => FakeAgent.register(hub, name);
const secretOf = ({ namespace }) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { namespace, name: 'values' } });

test.concurrent(
  'a cluster trades its token for a certificate that opens its own namespace, and renews it',
  async () => {
    const edge = await register();
    await Promise.all([edge.publish(), hub.apply(secretOf(edge))]);
    expect((await hub.client.get(Lease, edge.lease)).spec).toEqual({});

    const token = await edge.bootstrap();
    await forbidden(token.get(ReleaseOrder, edge.order));
    await forbidden(token.get(Secret, secretOf(edge).metadata));
    await forbidden(edge.renewLease(token));

    const first = await edge.ask(token);
    const { uid } = edge.cluster;
    expect(new X509Certificate(first.certificate).subject).toBe(
      `O=beachhead:cluster:${uid}\nCN=beachhead:agent:${uid}`,
    );
    const { client } = await edge.ask(first.client);
    expect(await client.get(ReleaseOrder, edge.order)).toBeDefined();
    expect(await client.get(Secret, secretOf(edge).metadata)).toBeDefined();
    expect((await edge.renewLease(client)).spec.holderIdentity).toBe('fake');
    await forbidden(client.patch(ReleaseOrder, edge.order, { spec: { withdrawn: true } }));
    await edge.event('CertificateApproved');
  },
);

test.concurrent("one cluster's credentials can neither read another's orders nor obtain its certificate", async () => {
  const [mine, other] = await Promise.all([register(), register()]);
  await Promise.all([other.publish(), hub.apply(secretOf(other))]);

  for (const client of [await mine.bootstrap(), await mine.join()]) {
    await forbidden(client.get(ReleaseOrder, other.order));
    await forbidden(client.list(ReleaseOrder));
    await forbidden(client.get(Secret, secretOf(other).metadata));
    await forbidden(client.list(CertificateSigningRequest));
    await forbidden(other.renewLease(client));
    // Name, label and subject are all the other cluster's.
    expect(await other.ask(client)).toMatchObject({ phase: 'refused', reason: 'WrongSubject' });

    const { commonName, groups } = subjectOf(mine.cluster);
    const withGroup = (group) => ({ subject: { commonName, groups: [...groups, group] } });
    for (const group of [...subjectOf(other.cluster).groups, 'system:nodes']) {
      expect(await mine.ask(client, withGroup(group))).toMatchObject({ phase: 'refused', reason: 'WrongSubject' });
    }
    // The API server's own admission gets to this one first.
    await forbidden(mine.file(client, withGroup('system:masters')));
  }
  expect((await mine.event('WrongSubject')).message).toContain('the subject must be exactly');
});

test.concurrent("denies a stranger that poses as an agent, and leaves other people's requests alone", async () => {
  const edge = await register();
  const subject = { commonName: 'alice', groups: [] };
  const foreign = await edge.file(hub.client, { subject, metadata: { name: edge.cluster.namespace, labels: {} } });
  expect(await edge.ask(hub.client)).toMatchObject({ phase: 'refused', reason: 'WrongRequester' });

  const spec = { signerName: 'kubernetes.io/kube-apiserver-client-kubelet' };
  const misdirected = await edge.file(await edge.bootstrap(), { spec, metadata: { labels: {} } });
  await hub.waitUntilGone(CertificateSigningRequest, misdirected);
  await edge.event('WrongSigner');

  expect(requestStateOf(await hub.client.get(CertificateSigningRequest, foreign))).toEqual({ phase: 'undecided' });
  await hub.client.delete(CertificateSigningRequest, foreign);
});

test.concurrent('a bootstrap token is useless once it has served, and a new one joins the site again', async () => {
  const edge = await register();
  for (let round = 0; round < 2; round++) {
    const { metadata } = await hub.client.get(ServiceAccount, edge.account);
    const token = await edge.bootstrap();
    // An agent that died before it had stored its certificate asks again.
    await edge.ask(token);
    await edge.renewLease((await edge.ask(token)).client);
    await hub.waitFor(ServiceAccount, edge.account, (account) => account.metadata.uid !== metadata.uid);
    // The API server remembers a good token for ten seconds.
    const refusal = await edge.ask(token).catch((error) => error);
    expect(['TokenSpent', 'Unauthorized']).toContain(refusal.reason);
  }
});

test.concurrent('an old certificate is useless after removal and rejoining under the same name', async () => {
  const before = await register();
  const old = await before.join();
  await before.renewLease(old);
  await hub.client.delete(SveltosCluster, before.cluster);
  await before.revoked();
  expect(await hub.client.get(RoleBinding, before.binding)).toBeUndefined();
  expect(await hub.client.get(ClusterRoleBinding, { name: before.namespace })).toBeUndefined();

  const after = await register({ namespace: before.cluster.namespace, name: before.cluster.name });
  await after.publish();
  expect(await (await after.join()).get(ReleaseOrder, after.order)).toBeDefined();
  for (const life of [before, after]) {
    await forbidden(old.get(ReleaseOrder, life.order));
    await forbidden(life.renewLease(old));
    await forbidden(life.file(old));
  }
});

test.concurrent('twelve rejoinings all get a certificate, and leave only the last requests behind', async () => {
  const edge = await register();
  for (let round = 0; round < 12; round++) await edge.join();
  const labelSelector = `${AGENT_LABEL}=${edge.namespace}`;
  await eventually(async () =>
    expect(await hub.client.list(CertificateSigningRequest, { labelSelector })).toHaveLength(3),
  );
});

test.concurrent("puts back what is edited or deleted, and leaves the agent's hold on its Lease", async () => {
  const edge = await register();
  const { spec } = await edge.renewLease(hub.client);
  const { subjects, roleRef, apiVersion, kind } = await hub.client.get(RoleBinding, edge.binding);
  const { data } = await hub.client.get(ConfigMap, edge.trust);
  const [own, marks] = [{ name: edge.namespace }, { metadata: { annotations: { [CLUSTER_ANNOTATION]: 'x/y/z' } } }];
  const everyone = { kind: 'Group', name: 'nobody-in-particular' };
  await Promise.all([
    hub.client.patch(RoleBinding, edge.binding, { subjects: [...subjects, everyone] }),
    hub.client.patch(ConfigMap, edge.trust, { data: { 'ca.crt': 'edited' } }),
    hub.client.patch(Namespace, own, marks),
    hub.client.patch(Lease, edge.lease, marks),
    hub.client.delete(ClusterRoleBinding, own),
    hub.client.delete(ServiceAccount, edge.account),
  ]);
  const marked = ({ metadata }) => expect(metadata.annotations[CLUSTER_ANNOTATION]).toContain(edge.cluster.uid);
  await hub.waitFor(RoleBinding, edge.binding, (binding) =>
    expect(binding).toMatchObject({ subjects, roleRef, apiVersion, kind }),
  );
  await hub.waitFor(ConfigMap, edge.trust, (trust) => expect(trust.data).toEqual(data));
  await hub.waitFor(Namespace, own, marked);
  expect((await hub.waitFor(Lease, edge.lease, marked)).spec).toEqual(spec);
  await Promise.all([hub.waitFor(ClusterRoleBinding, own), hub.waitFor(ServiceAccount, edge.account)]);
  await edge.join();

  await hub.client.delete(Lease, edge.lease);
  await hub.waitFor(Lease, edge.lease);
});

test.concurrent('neither takes over nor deletes a namespace that is not its own', async () => {
  const name = { namespace: await hub.freshNamespace(), name: 'edge' };
  const edge = new FakeAgent(hub, (await hub.apply(objectOf(SveltosCluster, name, {})))[0]);
  const [{ metadata }] = await hub.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: edge.namespace } });
  await hub.apply(objectOf(SveltosCluster, name, { pullMode: true }));
  expect((await edge.event('NamespaceTaken')).message).toContain(edge.namespace);

  await hub.client.delete(SveltosCluster, name);
  // The next life's pass is queued behind the one that saw this life end.
  await register(name);
  expect((await hub.client.get(Namespace, metadata)).metadata.resourceVersion).toBe(metadata.resourceVersion);
  expect(await hub.client.list(RoleBinding, { namespace: edge.namespace })).toEqual([]);
});

test.concurrent(
  'back in push mode, a cluster keeps its access until its agent has answered the withdrawal',
  async () => {
    const edge = await register();
    const client = await edge.join();
    const [{ metadata }] = await edge.publish({ withdrawn: true });
    await hub.client.patch(SveltosCluster, edge.cluster, { spec: { pullMode: false } });
    await hub.client.delete(ServiceAccount, edge.account);
    await hub.waitFor(ServiceAccount, edge.account);

    const status = { observedGeneration: metadata.generation, stopped: true };
    await client.patch(ReleaseOrder, edge.order, { status }, { subresource: 'status' });
    await edge.revoked();
    await forbidden(client.get(ReleaseOrder, edge.order));
  },
);

test.concurrent("the deployer may publish in a cluster's namespace, and the manager may not widen a role", async () => {
  const edge = await register();
  const account = { namespace: SYSTEM_NAMESPACE, name: 'beachhead-profile-deployer' };
  await hub.client.create(ServiceAccount, { metadata: account }).catch((error) => expect(error.status).toBe(409));
  const deployer = KubeClient.fromKubeconfig(await hub.kubeconfigOf(account));
  await eventually(() => deployer.create(Secret, secretOf(edge)));
  deployer.close();

  const may = async (verb, resource, name) => {
    const user = `system:serviceaccount:${SYSTEM_NAMESPACE}:beachhead-agent-manager`;
    const spec = { user, resourceAttributes: { group: 'rbac.authorization.k8s.io', verb, resource, name } };
    const path = '/apis/authorization.k8s.io/v1/subjectaccessreviews';
    return (await hub.client.request({ method: 'POST', path, body: { spec } })).status.allowed;
  };
  expect(await may('bind', 'clusterroles', 'beachhead-cluster-agent')).toBe(true);
  expect(await may('bind', 'clusterroles', 'cluster-admin')).toBe(false);
  expect(await may('patch', 'clusterroles', 'beachhead-cluster-agent')).toBe(false);
  expect(await may('escalate', 'clusterroles', 'beachhead-cluster-agent')).toBe(false);
});

test('hands out further hub CAs ahead of time, and keeps them through a slip in the list', async () => {
  const edge = await register();
  const client = await edge.join();
  const own = new X509Certificate(hub.addressVia().ca).toString();
  const next = await CertificateAuthority.create('next hub CA');
  const metadata = { namespace: SYSTEM_NAMESPACE, name: 'beachhead-hub-trust' };
  const list = (text) => hub.apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { 'next.crt': text } });
  const trusted = async ({ namespace } = edge, reader = client) =>
    (await reader.list(ConfigMap, { namespace, fieldSelector: 'metadata.name=hub-trust' }))[0].data['ca.crt'];
  expect(await trusted()).toBe(own);

  await list(next.cert);
  await eventually(async () => expect(await trusted()).toBe(own + next.cert));

  await list(next.cert + next.key);
  expect(await trusted(await register(), hub.client)).toBe(own);
  expect(await trusted()).toBe(own + next.cert);

  await hub.client.delete(ConfigMap, metadata);
  await eventually(async () => expect(await trusted()).toBe(own));
});
