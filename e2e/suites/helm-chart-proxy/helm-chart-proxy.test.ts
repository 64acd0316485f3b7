import {
  CapiCluster,
  ClusterSummary,
  ConfigMap,
  CustomResourceDefinition,
  HelmChart,
  HelmChartProxy,
  HelmRepository,
  ManagedCluster,
  Profile,
  Secret,
  stateOf,
  SveltosCluster,
} from '@beachhead/core';
import { parseManifests } from '@beachhead/local-fleet';
import { proxyMetadataFor } from '@beachhead/profiles';
import { beforeAll, expect, test } from '@jest/globals';
import { readFileSync } from 'node:fs';
import { registerCapiCluster, useCrds } from '../../fixtures/cluster-api.ts';
import { standInCrd } from '../../fixtures/stand-in-crd.ts';
import { objectOf } from '../../fixtures/reported-objects.ts';
import { beachhead, ROOT, useFleet } from '../../harness/index.ts';

const fleet = useFleet({ apps: [] });
const { hub, registry } = fleet;
const [workload, second] = fleet.workloads;
const [CONTROL_PLANES, INFRASTRUCTURE] = ['controlplane.cluster.x-k8s.io', 'infrastructure.cluster.x-k8s.io'];
const crds = [
  standInCrd('cluster.x-k8s.io', 'Cluster'),
  standInCrd(CONTROL_PLANES, 'TestPlane'),
  standInCrd(INFRASTRUCTURE, 'TestNetwork'),
];

useCrds(hub, crds);
beforeAll(() =>
  Promise.all(['source-fetcher', 'profile-generator', 'profile-deployer'].map((name) => fleet.app(name).start())),
);

/** A namespace with a chart in the registry, and a proxy that can be declared again and again. */
async function team() {
  const namespace = await hub.freshNamespace();
  await registry.push(namespace, { name: 'cni' });
  const name = { namespace, name: 'cni' };
  const base = {
    clusterSelector: {},
    repoURL: registry.url(namespace),
    chartName: 'cni',
    releaseName: 'cni',
    namespace,
  };
  const declare = (spec = {}, metadata = { annotations: { 'beachhead.dev/plain-http': 'true' } }) =>
    hub.apply(objectOf(HelmChartProxy, { ...name, ...metadata }, { ...base, ...spec }));
  const reports = (reason, text = '') =>
    hub.waitFor(HelmChartProxy, name, (proxy) => {
      const ready = { reason, message: expect.stringContaining(text) };
      expect(stateOf(HelmChartProxy, proxy)).toMatchObject({ fresh: true, ready });
    });
  const runs = (values) =>
    workload.waitFor(ConfigMap, name, ({ data }) => expect(JSON.parse(data.values)).toMatchObject(values));
  return { namespace, name, declare, reports, runs, generated: proxyMetadataFor(objectOf(HelmChartProxy, name, {})) };
}

test.concurrent(
  "puts the manual's example on every cluster, keeps it current under one name, and removes it",
  async () => {
    const { namespace, name, reports, generated } = await team();
    const repository = await fleet.addIndexRepository();
    await repository.push({ name: 'cni' });
    await hub.register(workload, { name: 'dev', namespace });
    await hub.register(second, { name: 'prod', namespace, labels: { env: 'prod' } });
    const [example] = parseManifests(
      /```yaml\n(.*?)```/s.exec(readFileSync(`${ROOT}docs/reference/helm-chart-proxy.md`, 'utf8'))[1],
    );
    await hub.apply({ ...example, spec: { ...example.spec, repoURL: repository.url } }, namespace);

    const { status } = await reports('Deployed', 'version 1.0.0 is deployed on 2 of 2 clusters');
    expect(status.matchingClusters).toMatchObject([{ name: 'dev' }, { name: 'prod' }]);
    const release = { namespace: 'default', name: generated.name };
    const before = await second.client.get(ConfigMap, release);
    expect(JSON.parse(before.data.values)).toMatchObject({ cluster: 'prod', zone: 'none' });

    await repository.push({ name: 'cni', version: '1.1.0' });
    const [{ metadata }] = await hub.client.list(HelmRepository, { namespace });
    const annotations = { 'reconcile.fluxcd.io/requestedAt': 'now' };
    await hub.client.patch(HelmRepository, metadata, { metadata: { annotations } });
    const after = await second.waitFor(ConfigMap, release, ({ data }) => data.version === '1.1.0');
    expect(after.metadata.uid).toBe(before.metadata.uid);

    await hub.client.delete(HelmChartProxy, name);
    await hub.waitUntilGone(HelmChartProxy, name);
    expect(await workload.client.get(ConfigMap, release)).toBeUndefined();
    expect(await second.client.get(ConfigMap, release)).toBeUndefined();
    await Promise.all([hub.waitUntilGone(HelmChart, generated), hub.waitUntilGone(HelmRepository, metadata)]);
  },
);

test.concurrent('follows the control plane and the infrastructure, and names one that cannot be read', async () => {
  const { namespace, declare, reports, runs } = await team();
  const register = (spec) => registerCapiCluster(hub, workload, { namespace, name: 'dev' }, spec);
  const write = (group, kind, spec) =>
    hub.apply(objectOf({ apiVersion: `${group}/v1beta2`, kind }, { namespace, name: 'part' }, spec));
  await write(INFRASTRUCTURE, 'TestNetwork', { region: 'north' });
  const infrastructureRef = { apiVersion: `${INFRASTRUCTURE}/v1beta2`, kind: 'TestNetwork', name: 'part' };
  await register({ infrastructureRef });
  await declare({
    valuesTemplate:
      'size: {{ .ControlPlane.spec.size }}\nregion: {{ .InfraCluster.spec.region }}{{ .Cluster.no.such.key }}',
  });
  await reports('TemplateObjectUnavailable', `.ControlPlane, but Cluster ${namespace}/dev has no spec.controlPlaneRef`);

  await register({ infrastructureRef, controlPlaneRef: { apiVersion: 'v1', kind: 'Secret', name: 'dev-kubeconfig' } });
  await reports('TemplateObjectUnavailable', `only ${CONTROL_PLANES} in namespace ${namespace} is read`);

  await register({ infrastructureRef, controlPlaneRef: { apiGroup: CONTROL_PLANES, kind: 'TestPlane', name: 'part' } });
  await reports(
    'TemplateObjectUnavailable',
    `.ControlPlane, which is TestPlane ${namespace}/part, and that does not exist`,
  );

  await write(CONTROL_PLANES, 'TestPlane', { size: 1 });
  await runs({ size: 1, region: 'north' });
  await write(CONTROL_PLANES, 'TestPlane', { size: 3 });
  await runs({ size: 3, region: 'north' });
});

test.concurrent('never upgrades or uninstalls under InstallOnce, which cannot be changed', async () => {
  const { namespace, name, declare, reports } = await team();
  await hub.register(workload, { name: 'dev', namespace });
  await declare({ reconcileStrategy: 'InstallOnce', valuesTemplate: 'message: first' });
  await reports('Deployed', '1 of 1');
  await declare({ reconcileStrategy: 'InstallOnce', valuesTemplate: 'message: second' });
  await reports('Deployed', '1 of 1');
  await expect(declare()).rejects.toThrow('reconcileStrategy cannot be changed');

  await hub.client.delete(HelmChartProxy, name);
  await hub.waitUntilGone(HelmChartProxy, name);
  expect((await workload.client.get(ConfigMap, name)).data.message).toBe('first');
});

test.concurrent('uses a login and a CA of its own namespace only, and keeps the release when they fail', async () => {
  const { namespace, name, declare, reports, runs, generated } = await team();
  const auth = { username: 'robot', password: 'open-sesame' };
  const front = await fleet.addRegistryFront({ tls: true, auth });
  const secret = (name, stringData) =>
    hub.apply({ apiVersion: 'v1', kind: 'Secret', metadata: { namespace, name }, stringData });
  const declareWith = (login) => {
    const access = { credentials: { secret: login }, tlsConfig: { caSecret: { name: 'ca' } } };
    return declare({ repoURL: `oci://${front.host}/${namespace}`, ...access }, {});
  };
  await hub.register(workload, { name: 'dev', namespace });
  await secret('ca', { 'ca.crt': front.caCert });
  await declareWith({ name: 'login', namespace: 'kube-system' });
  await reports('CrossNamespaceReference', 'spec.credentials.secret');

  await secret('login', { 'config.json': JSON.stringify({ auths: { [front.host]: { ...auth, password: 'old' } } }) });
  await declareWith({ name: 'login' });
  await reports('AuthenticationFailed', 'credentials for secretRef');
  await secret('login', { 'config.json': JSON.stringify({ auths: { [front.host]: auth } }) });
  await runs({ message: 'hello' });

  await hub.client.delete(Secret, { namespace, name: 'login' });
  await reports('AuthenticationFailed', `Secret ${namespace}/login`);
  expect((await hub.client.get(Profile, generated)).spec.helmCharts).toMatchObject([{ chartVersion: '1.0.0' }]);
  expect(await workload.client.get(ConfigMap, name)).toBeDefined();
});

test.concurrent(
  'keeps the release through a bad address, and removes it from a cluster that stops matching',
  async () => {
    const { namespace, name, declare, reports, runs, generated } = await team();
    const clusterSelector = { matchLabels: { cni: 'on' } };
    await hub.register(workload, { name: 'dev', namespace, labels: { cni: 'on' } });
    await declare({ clusterSelector });
    await runs({ message: 'hello' });
    await declare({ clusterSelector, repoURL: registry.url(`${namespace}-typo`), releaseName: 'renamed' });
    await reports('ChartPullError', 'repoURL');
    expect((await hub.client.get(Profile, generated)).spec.helmCharts).toMatchObject([{ releaseName: 'cni' }]);
    expect(await hub.client.list(HelmRepository, { namespace })).toHaveLength(1);

    await hub.client.patch(SveltosCluster, { namespace, name: 'dev' }, { metadata: { labels: { cni: 'off' } } });
    await workload.waitUntilGone(ConfigMap, name);
  },
);

const annotate = (name, annotations) => hub.client.patch(HelmChartProxy, name, { metadata: { annotations } });
const revisions = async ({ namespace }) => (await workload.releases(namespace)).map(({ revision }) => Number(revision));

test.concurrent('changes and removes nothing while a proxy is paused, and catches up afterwards', async () => {
  const { namespace, name, declare, reports, runs, generated } = await team();
  const selecting = (cni) => ({ clusterSelector: { matchLabels: { cni } }, valuesTemplate: `message: ${cni}` });
  const pause = async () => {
    await annotate(name, { 'cluster.x-k8s.io/paused': '' });
    await reports('Paused', 'Remove its annotation cluster.x-k8s.io/paused');
    await hub.waitFor(Profile, generated, ({ status }) => status.reconciliationSuspended === true);
  };
  await hub.register(workload, { name: 'dev', namespace, labels: { cni: 'old' } });
  await declare(selecting('old'));
  await reports('Deployed', '1 of 1');

  await pause();
  await hub.client.patch(SveltosCluster, { namespace, name: 'dev' }, { metadata: { labels: { cni: 'new' } } });
  await declare(selecting('new'));
  await reports('Paused');
  await hub.waitFor(Profile, generated, ({ status }) => !status.matchingClusters?.length);
  expect(await revisions(name)).toEqual([1]);
  await annotate(name, { 'cluster.x-k8s.io/paused': null });
  await runs({ message: 'new' });
  await reports('Deployed', '1 of 1');
  expect(await revisions(name)).toEqual([2]);

  await pause();
  await hub.client.delete(HelmChartProxy, name);
  await reports('Paused');
  expect((await hub.client.get(Profile, generated)).metadata.deletionTimestamp).toBeUndefined();
  await annotate(name, { 'cluster.x-k8s.io/paused': null });
  await workload.waitUntilGone(ConfigMap, name);
});

test.concurrent('keeps the release as it is through the steps of a clusterctl move, at both ends', async () => {
  const { metadata } = await hub.client.get(CustomResourceDefinition, {
    name: `helmchartproxies.${HelmChartProxy.group}`,
  });
  expect(Object.keys(metadata.labels)).toEqual(
    expect.arrayContaining(['clusterctl.cluster.x-k8s.io', 'clusterctl.cluster.x-k8s.io/move-hierarchy']),
  );
  const { namespace, name, declare, reports, generated } = await team();
  const dev = { namespace, name: 'dev' };
  await registerCapiCluster(hub, workload, dev, {});
  await declare();
  await reports('Deployed', '1 of 1');

  // The proxy goes first and keeps its finalizer, while the Cluster is not even paused: the worst order there could be.
  await annotate(name, { 'beachhead.dev/plain-http': null, 'clusterctl.cluster.x-k8s.io/delete-for-move': '' });
  await reports('Paused', 'clusterctl is moving');
  await hub.client.delete(HelmChartProxy, name);
  await hub.waitUntilGone(HelmChartProxy, name);
  expect((await hub.client.get(Profile, generated)).metadata.deletionTimestamp).toBeUndefined();

  // With the Cluster and the profile gone, this hub knows as little as the other would.
  await hub.client.delete(CapiCluster, dev);
  await hub.waitUntilGone(ClusterSummary, { namespace, name: `p--${generated.name}-capi-dev` });
  await hub.client.delete(Profile, generated);
  await Promise.all([hub.waitUntilGone(Profile, generated), hub.waitUntilGone(HelmChart, generated)]);
  const before = await workload.client.get(ConfigMap, name);
  await registerCapiCluster(hub, workload, dev, { paused: true });
  await declare();
  await reports('Progressing', 'is paused');
  await registerCapiCluster(hub, workload, dev, { paused: false });
  await reports('Deployed', '1 of 1');
  expect(await workload.client.get(ConfigMap, name)).toEqual(before);
  expect(await revisions(name)).toEqual([1]);
});

test.concurrent.each([
  ['v1beta1', (controlPlaneReady) => ({ controlPlaneReady })],
  ['v1beta2', (controlPlaneInitialized) => ({ initialization: { controlPlaneInitialized } })],
])("waits for a control plane by %s's status, and stays with it when that falls back", async (_, statusOf) => {
  const { namespace, name, declare, reports, runs } = await team();
  const dev = { namespace, name: 'dev' };
  const waiting = `waiting for the control plane of Cluster ${namespace}/dev`;
  const cli = async (...words) => (await beachhead([...words, '-n', namespace], { hub })).stdout.replace(/\s+/g, ' ');
  const setReady = (ready) => hub.client.patch(CapiCluster, dev, { status: statusOf(ready) });
  await hub.apply(objectOf(CapiCluster, dev, {}));
  await declare();
  await reports('Progressing', waiting);

  await setReady(false);
  await registerCapiCluster(hub, workload, dev, {});
  await declare({ valuesTemplate: 'message: first' });
  await reports('Progressing', waiting);
  for (const text of await Promise.all([cli('why', 'dev'), cli('status')])) expect(text).toContain(waiting);
  expect(await workload.client.get(ConfigMap, name)).toBeUndefined();

  await setReady(true);
  await reports('Deployed', '1 of 1');
  await setReady(false);
  await declare({ valuesTemplate: 'message: second' });
  await runs({ message: 'second' });
  await reports('Deployed', '1 of 1');
  expect(await cli('status')).not.toContain('control plane');
});

test('leaves alone a proxy that CAAPH holds, and every proxy with --helm-chart-proxies=false', async () => {
  const [held, free, late] = await Promise.all([team(), team(), team()]);
  const expectUntouched = async ({ name, namespace }) => {
    const { metadata, status } = await hub.client.get(HelmChartProxy, name);
    expect([status, metadata.finalizers?.includes('beachhead.dev/releases') ?? false]).toEqual([undefined, false]);
    expect(await hub.client.list(HelmChart, { namespace })).toEqual([]);
  };
  await held.declare({}, { finalizers: ['helmchartproxy.addons.cluster.x-k8s.io'] });
  await free.declare();
  await free.reports('Deployed', '0 of 0');
  await expectUntouched(held);

  await fleet.app('profile-generator').stop();
  await late.declare();
  await (await fleet.addApp('profile-generator', { args: ['--helm-chart-proxies=false'] })).start();
  await hub.apply(objectOf(ManagedCluster, late.name, {}));
  await hub.waitFor(ManagedCluster, late.name, ({ status }) => status !== undefined);
  await expectUntouched(late);
});
