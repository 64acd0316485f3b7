import { ClusterProfile, ClusterSummary, HelmChart, stateOf, SveltosCluster } from '@beachhead/core';
import { profileAnnotations, SHARED_CHART_LABEL } from '@beachhead/profiles';
import { expect, test } from '@jest/globals';
import { ProfileTenant } from '../../fixtures/profile-tenant.ts';
import { eventually, useFleet } from '../../harness/index.ts';

const fleet = useFleet({ apps: ['profile-deployer'] });
const { hub, registry } = fleet;

test.concurrent('keeps a release through each mistake in its entry, names the fix and heals', async () => {
  const tenant = await ProfileTenant.create(fleet);
  const templates = { 'check.yaml': '{{ if .Values.password }}{{ fail (print "weak: " .Values.password) }}{{ end }}' };
  await registry.push(tenant.namespace, { name: 'tiny', version: '2.0.0', templates });
  await tenant.profile('web', { helmCharts: [tenant.entry('a')] });
  await tenant.settled('web');

  const mistakes = [
    [{ chartVersion: '9.0.0' }, 'ChartUnavailable', /release .*\/a: .*Correct chartVersion/],
    [{ chartName: 'absent' }, 'ChartUnavailable', /Correct chart(Name|Version)/],
    [{ chartVersion: '2.0.0', registryCredentialsConfig: {} }, 'ChartUnavailable', /plainHTTP: true/],
    [{ values: 'a: [hunter2' }, 'InvalidValues', /line 1, column \d+.*Correct the values/],
    [{ chartVersion: '{{ .Cluster.version }}' }, 'InvalidTemplate', /chartVersion .*there is no key "version"/],
    [{ options: { upgradeOptions: { recreate: true } } }, 'UnsupportedField', /spec\.helmCharts\[0\].*\.recreate/],
    [{ chartVersion: '2.0.0', values: 'password: hunter2' }, 'UpgradeFailed', /check\.yaml.*weak: \[value\]/],
  ];
  for (const [mistake, reason, message] of mistakes) {
    await tenant.profile('web', { continueOnError: true, helmCharts: [tenant.entry('a', mistake), tenant.entry('b')] });
    expect((await tenant.settled('web', reason, message)).message).not.toContain('hunter2');
    await eventually(async () => expect(await tenant.history('b')).toEqual(['1 deployed']));
    expect(await tenant.history('a')).toEqual(['1 deployed']);
  }
  await tenant.profile('web', { helmCharts: [tenant.entry('a', { chartVersion: '2.0.0' })] });
  await tenant.settled('web');
  expect(await fleet.app('profile-deployer').log()).not.toContain('hunter2');
});

test.concurrent('keeps a renamed release until the chart of its successor is published', async () => {
  const tenant = await ProfileTenant.create(fleet);
  await tenant.profile('web', { helmCharts: [tenant.entry('old')] });
  await tenant.settled('web');
  await tenant.profile('web', { helmCharts: [tenant.entry('new', { chartVersion: '2.0.0' })] });
  await tenant.summary('web', (s) => JSON.stringify(stateOf(ClusterSummary, s).details).includes('stays until'));
  expect(await tenant.history('old')).toEqual(['1 deployed']);

  await registry.push(tenant.namespace, { name: 'tiny', version: '2.0.0' });
  await tenant.settled('web');
  expect([await tenant.history('old'), await tenant.history('new')]).toEqual([[], ['1 deployed']]);
});

test.concurrent('pulls with a private CA and a password, from Secrets of its own namespace only', async () => {
  const [tenant, other] = await Promise.all([ProfileTenant.create(fleet), ProfileTenant.create(fleet)]);
  const login = { username: 'robot', password: 'correct-horse' };
  const front = await fleet.addRegistryFront({ tls: true, auth: login });
  const repositoryURL = `oci://${front.host}/${tenant.namespace}`;
  const pull = (who, registryCredentialsConfig) =>
    who.profile('web', { helmCharts: [who.entry('a', { repositoryURL, registryCredentialsConfig })] });
  const config = { ca: tenant.named('ca'), credentials: tenant.named('login') };

  await pull(tenant, { plainHTTP: true });
  await tenant.settled('web', 'ChartUnavailable', /Remove registryCredentialsConfig\.plainHTTP/);
  await pull(tenant, {});
  await tenant.settled('web', 'ChartUnavailable', /CA in registryCredentialsConfig\.ca/);
  await tenant.secret('ca', { 'ca.crt': front.caCert });
  await tenant.secret('login', { ...login, password: 'wrong-horse' });
  await pull(tenant, config);
  expect((await tenant.settled('web', 'ChartUnavailable', /valid login/)).message).not.toContain('horse');
  await tenant.secret('login', login);
  await tenant.settled('web');

  await pull(other, config);
  await other.settled('web', 'SecretNotFound', /reads no other namespace/);
  expect(await other.history('a')).toEqual([]);
});

test.concurrent("installs a pinned archive, and another namespace's only once it is shared", async () => {
  const [tenant, other] = await Promise.all([ProfileTenant.create(fleet), ProfileTenant.create(fleet)]);
  const { digest } = await registry.push(tenant.namespace, { name: 'private', version: '3.0.0' });
  const publish = async (who, artifactDigest, labels) => {
    const metadata = { ...who.named('chart'), labels };
    const spec = { chart: 'private', interval: '1h', sourceRef: { kind: 'HelmRepository', name: 'none' } };
    await hub.apply({ apiVersion: HelmChart.apiVersion, kind: 'HelmChart', metadata, spec });
    const url = `http://${registry.host}/v2/${tenant.namespace}/private/blobs/${artifactDigest}`;
    const artifact = {
      url,
      digest: artifactDigest,
      path: 'x',
      revision: '3.0.0',
      lastUpdateTime: '2026-01-01T00:00:00Z',
    };
    await hub.client.patch(HelmChart, metadata, { status: { artifact } }, { subresource: 'status' });
  };
  const pin = (who, chart) => {
    const pins = new Map([[`${who.namespace}/a`, { ...chart, digest }]]);
    return who.profile('web', { helmCharts: [who.entry('a')] }, profileAnnotations({ pins }));
  };
  await publish(tenant, digest);
  await pin(tenant, tenant.named('chart'));
  await tenant.settled('web');
  expect((await tenant.installed('a')).data.version).toBe('3.0.0');

  await publish(other, `sha256:${'0'.repeat(64)}`);
  await pin(other, other.named('chart'));
  await other.summary('web', (s) => /to offer archive/.test(stateOf(ClusterSummary, s).ready?.message));
  await pin(other, tenant.named('chart'));
  await other.settled('web', 'ChartForbidden');
  expect(await other.history('a')).toEqual([]);

  await publish(tenant, digest, { [SHARED_CHART_LABEL]: 'true' });
  await other.settled('web');
});

test.concurrent("reaches no other namespace's cluster, by reference or by selector", async () => {
  const [tenant, other] = await Promise.all([ProfileTenant.create(fleet), ProfileTenant.create(fleet)]);
  const helmCharts = [tenant.entry('a')];
  const clusterRefs = [{ kind: 'SveltosCluster', ...other.named('dev') }];
  await tenant.profile('named', { clusterSelector: {}, clusterRefs, helmCharts });
  await tenant.settled('named', 'InvalidProfile', /clusterRefs\[0\] is in namespace/);

  const annotations = profileAnnotations({ pins: new Map(), sourceNamespace: tenant.namespace });
  const metadata = { name: tenant.namespace, annotations };
  const spec = { clusterSelector: { matchLabels: { tenant: other.namespace } }, helmCharts };
  await hub.apply({ apiVersion: ClusterProfile.apiVersion, kind: 'ClusterProfile', metadata, spec });
  await hub.waitFor(ClusterProfile, metadata, (p) => /0 of 0/.test(stateOf(ClusterProfile, p).ready?.message));
  await other.profile('own', {});
  await other.settled('own', 'Deployed', /1 of 1/);
  expect(await hub.client.list(ClusterSummary, { namespace: other.namespace })).toHaveLength(1);
});

test.concurrent('reports a cluster that is down, and deploys once its kubeconfig is rotated', async () => {
  const proxy = await fleet.addProxy(fleet.workloads[0]);
  proxy.close();
  const tenant = await ProfileTenant.create(fleet, { kubeconfig: fleet.workloads[0].kubeconfigVia(proxy.host) });
  await tenant.profile('web', { helmCharts: [tenant.entry('a')] });
  await tenant.settled('web', 'ClusterUnreachable', /SveltosCluster .*\/dev: cannot reach .*Check that/);
  const status = (expected) =>
    hub.waitFor(SveltosCluster, tenant.named('dev'), (c) => expect(c.status).toMatchObject(expected));
  await status({ ready: false, connectionStatus: 'Down', connectionFailures: 3 });

  await hub.register(tenant.workload, { ...tenant.named('dev'), labels: { tenant: tenant.namespace } });
  await tenant.settled('web');
  const cluster = await status({ ready: true, connectionStatus: 'Healthy', version: expect.stringMatching(/^v1\./) });
  expect(cluster.status.failureMessage).toBeUndefined();
});

test.concurrent(
  'holds a deleted profile while its cluster is down, and lets go when the cluster is deleted',
  async () => {
    const proxy = await fleet.addProxy(fleet.workloads[0]);
    const tenant = await ProfileTenant.create(fleet, { kubeconfig: fleet.workloads[0].kubeconfigVia(proxy.host) });
    await tenant.profile('web', { helmCharts: [tenant.entry('a')] });
    await tenant.settled('web');
    proxy.cut();
    const deleted = tenant.deleteProfile('web');
    await tenant.settled('web', 'ClusterUnreachable');
    await hub.client.delete(SveltosCluster, tenant.named('dev'));
    await deleted;
    expect(await tenant.history('a')).toEqual(['1 deployed']);
  },
);

test.concurrent('refuses a kubeconfig that would run a program, and changes nothing on a paused cluster', async () => {
  const kubeconfig = JSON.stringify({
    contexts: [{ name: 'a', context: { cluster: 'a', user: 'a' } }],
    clusters: [{ name: 'a', cluster: { server: fleet.workloads[0].client.server } }],
    users: [{ name: 'a', user: { exec: { command: 'true' } } }],
  });
  const tenant = await ProfileTenant.create(fleet, { kubeconfig });
  await tenant.profile('web', { helmCharts: [tenant.entry('a')] });
  await tenant.settled('web', 'InvalidKubeconfig', /user\.exec/);

  await hub.client.patch(SveltosCluster, tenant.named('dev'), { spec: { paused: true } });
  await tenant.summary('web', ({ status }) => status.reconciliationSuspended === true);
  await hub.register(tenant.workload, { ...tenant.named('dev'), labels: { tenant: tenant.namespace } });
  await hub.waitFor(SveltosCluster, tenant.named('dev'), ({ status }) => status.ready);
  expect(await tenant.history('a')).toEqual([]);
  await hub.client.patch(SveltosCluster, tenant.named('dev'), { spec: { paused: false } });
  await tenant.settled('web');
});
