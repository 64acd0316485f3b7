import {
  CapiCluster,
  ClusterSummary,
  ConfigMap,
  createLogger,
  KubeEvent,
  ManagedCluster,
  Profile,
  stateOf,
  SveltosCluster,
} from '@beachhead/core';
import { outageIn, releaseReportsOf } from '@beachhead/profiles';
import { HelmPool, ReleaseDriver } from '@beachhead/releases';
import { expect, jest, test } from '@jest/globals';
import { useCapiCrd } from '../../fixtures/cluster-api.ts';
import { HOOK, ProfileTenant } from '../../fixtures/profile-tenant.ts';
import { ServiceTenant } from '../../fixtures/service-tenant.ts';
import { beachhead, eventually, useFleet } from '../../harness/index.ts';

const args = ['--concurrent=2', '--helm-concurrency=2'];
const fleet = useFleet({ args: { 'profile-deployer': args } });
const { hub, registry } = fleet;
const [workload, spare] = fleet.workloads;

const ABANDON = { metadata: { annotations: { 'beachhead.dev/abandon': 'true' } } };
// A profile that is seen before its cluster is Ready too, on no cluster.
const EVERYWHERE = /1 of 1 clusters/;
const LAST_SEEN = /last seen at \d{4}-\d\d-\d\dT[\d:]+Z/;

useCapiCrd(hub);

/** A tenant whose cluster is behind a proxy, and runs release "a" of Profile "web". */
async function running(spec = {}) {
  const proxy = await fleet.addProxy(workload);
  const tenant = await ProfileTenant.create(fleet, { kubeconfig: workload.kubeconfigVia(proxy.host) });
  await tenant.profile('web', { helmCharts: [tenant.entry('a')], ...spec });
  await tenant.settled('web', 'Deployed', EVERYWHERE);
  return { tenant, proxy };
}

const register = (tenant, cluster, name = 'dev') =>
  hub.register(cluster, { ...tenant.named(name), labels: { tenant: tenant.namespace } });
const label = (tenant, labels, name = 'dev') =>
  hub.client.patch(SveltosCluster, tenant.named(name), { metadata: { labels } });
const cli = async ({ namespace }, ...words) => (await beachhead([...words, '-n', namespace], { hub })).stdout;
const eventsOf = async ({ namespace }, kind) =>
  (await hub.client.list(KubeEvent, { namespace })).filter(({ involvedObject }) => involvedObject.kind === kind);

test.concurrent('shows a ManagedCluster its repairs, and then its cluster as unreachable', async () => {
  const proxy = await fleet.addProxy(workload);
  const team = await ServiceTenant.create(fleet);
  await team.register({ kubeconfig: workload.kubeconfigVia(proxy.host) });
  await team.publish('app', '1.0.0');
  await team.declare({ app: { template: 'app-1.0.0' } });
  const name = { namespace: team.namespace, name: 'dev' };
  await hub.client.patch(ManagedCluster, name, { spec: { syncMode: 'ContinuousWithDriftDetection' } });
  const { metadata } = await team.ready();

  await workload.client.patch(ConfigMap, { ...name, name: 'app' }, { data: { message: 'edited' } });
  const repair = { message: expect.stringMatching(/release .*\/app .*data\/message/) };
  await eventually(async () => {
    expect(await eventsOf(team, 'ClusterSummary')).toContainEqual(expect.objectContaining(repair));
    expect(await eventsOf(team, 'ManagedCluster')).toContainEqual(
      expect.objectContaining({ ...repair, involvedObject: expect.objectContaining({ uid: metadata.uid }) }),
    );
  });

  proxy.cut();
  await team.shows(({ services }, message) => {
    expect(services).toMatchObject([{ state: 'Unreachable', version: '1.0.0' }]);
    expect(services[0].message).toMatch(/revision 1/);
    expect(message).toMatch(LAST_SEEN);
  });
  const [status, why] = await Promise.all([cli(team, 'status'), cli(team, 'why', 'dev')]);
  expect(status).toMatch(/1 unreachable[^]*dev +Unreachable +. 1\.0\.0 Unreachable/);
  expect(why).toMatch(/last seen \d{4}-.*ClusterUnreachable[^]*last ran 1\.0\.0, revision 1/);
  proxy.resume();
  await team.ready();
});

test.concurrent('tells a ManagedCluster which workload it waits for', async () => {
  const team = await ServiceTenant.create(fleet, spare);
  await team.publish('app', '1.0.0', {
    'claim.yaml': `
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data, annotations: {beachhead.dev/stand-in: pending}}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}`,
  });
  await team.declare({ app: { template: 'app-1.0.0' } });
  await team.shows(({ services }, message) => {
    expect(services).toMatchObject([{ state: 'Pending', message: expect.stringMatching(/PersistentVolumeClaim/) }]);
    expect(message).toMatch(/service "app": .*PersistentVolumeClaim .*data/);
  });
});

test.concurrent('notices that a token is dead, and uses the next one without a restart', async () => {
  const tenant = await ProfileTenant.create(fleet);
  const { namespace } = tenant;
  await workload.apply([
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } },
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: tenant.named('deployer') },
  ]);
  await workload.apply(`
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: {name: ${namespace}}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
    subjects: [{kind: ServiceAccount, name: deployer, namespace: ${namespace}}]`);
  const issue = () => workload.kubeconfigOf({ namespace, name: 'deployer' });
  const spec = (message) => ({
    syncMode: 'ContinuousWithDriftDetection',
    helmCharts: [tenant.entry('a', { values: `message: ${message}` })],
  });
  const first = await issue();
  await register(tenant, { kubeconfig: first });
  await tenant.profile('web', spec('first'));
  await tenant.settled('web', 'Deployed', EVERYWHERE);

  // With no token the user is anonymous, and may still read /version.
  for (const dead of [first.replace(/token: .*/, 'token: expired'), first.replace(/token: .*/, '{}')]) {
    await register(tenant, { kubeconfig: dead });
    await tenant.settled('web', 'ClusterUnauthorized', dead.includes('expired') ? /HTTP 401/ : /HTTP 403/);
  }
  await register(tenant, { kubeconfig: await issue() });
  await tenant.settled('web', 'Deployed', EVERYWHERE);
  await workload.client.delete(ConfigMap, tenant.named('a'));
  await workload.waitFor(ConfigMap, tenant.named('a'));
  expect(await tenant.history('a')).toEqual(['1 deployed']);
});

test.concurrent('gives a cluster that was rebuilt under the same object its releases', async () => {
  const [{ tenant }, rebuilt] = await Promise.all([running(), fleet.addCluster('rebuilt')]);
  await register(tenant, rebuilt);
  await rebuilt.waitFor(ConfigMap, tenant.named('a'));
  await tenant.settled('web', 'Deployed', EVERYWHERE);
});

test.concurrent('gives a re-created cluster its releases while the removal from the old one hangs', async () => {
  const { tenant, proxy } = await running();
  proxy.hang();
  await label(tenant, { tenant: null });
  await tenant.settled('web', 'Deployed', /still leaving 1/);
  await hub.client.delete(SveltosCluster, tenant.named('dev'));
  await register(tenant, spare);
  await spare.waitFor(ConfigMap, tenant.named('a'));
  await tenant.settled('web', 'Deployed', /1 of 1 clusters$/);
});

test.concurrent('offers to abandon a cluster that holds a deletion, and then uninstalls nothing', async () => {
  const { tenant, proxy } = await running();
  proxy.cut();
  const deleted = tenant.deleteProfile('web');
  await tenant.settled('web', 'ClusterUnreachable', /annotate the cluster with beachhead\.dev\/abandon=true/);
  await hub.client.patch(SveltosCluster, tenant.named('dev'), ABANDON);
  await deleted;
  expect(await cli(tenant, 'cluster', 'list')).toMatch(/dev +SveltosCluster +push +Abandoned/);
  expect(await tenant.history('a')).toEqual(['1 deployed']);
});

test.concurrent('frees a deleted profile from a cluster that is stuck deleting', async () => {
  const { tenant, proxy } = await running();
  proxy.hang();
  await hub.client.patch(SveltosCluster, tenant.named('dev'), { metadata: { finalizers: ['example.com/stuck'] } });
  await hub.client.delete(SveltosCluster, tenant.named('dev'));
  await tenant.settled('web', 'Deployed', /0 of 0 clusters$/);
  expect((await hub.client.get(Profile, tenant.named('web'))).status.matchingClusters).toEqual([]);
  await tenant.deleteProfile('web');
  expect(await tenant.history('a')).toEqual(['1 deployed']);
});

test.concurrent('is Ready once a dead cluster is deselected, and cleans it up when it returns', async () => {
  const { tenant, proxy } = await running();
  await register(tenant, spare, 'live');
  proxy.cut();
  await tenant.settled('web', 'ClusterUnreachable', /^deployed on 1 of 2 clusters, 1 unreachable/);
  await label(tenant, { tenant: null });
  await tenant.settled('web', 'Deployed', /^deployed on 1 of 1 clusters, still leaving 1$/);
  proxy.resume();
  await tenant.settled('web', 'Deployed', /^deployed on 1 of 1 clusters$/);
  expect(await tenant.history('a')).toEqual([]);
});

test.concurrent('keeps its releases through a broken edit, and puts each error on its release', async () => {
  const { tenant } = await running();
  await tenant.profile('web', { helmCharts: [tenant.entry('b', { values: '[' })] });
  await tenant.settled('web', 'InvalidValues');
  expect(await tenant.history('a')).toEqual(['1 deployed']);
  const templates = { 'bad.yaml': '{{ fail "no such mode" }}' };
  await registry.push(tenant.namespace, { name: 'tiny', version: '2.0.0', templates });
  await tenant.profile('web', { helmCharts: [tenant.entry('a', { chartVersion: '2.0.0' })] });
  await tenant.settled('web', 'UpgradeFailed');
  expect((await tenant.summary('web')).status.helmReleaseSummaries).toMatchObject([
    { releaseName: 'a', chartVersion: '1.0.0', failureMessage: expect.stringContaining('no such mode') },
  ]);
  expect(await tenant.history('a')).toEqual(['1 deployed']);
});

test.concurrent('keeps a restored summary until its cluster and profile follow, and acts on its record', async () => {
  const { tenant } = await running();
  const { apiVersion, kind, metadata, spec } = await tenant.summary('web');
  await hub.client.delete(SveltosCluster, tenant.named('dev'));
  await tenant.deleteProfile('web');
  await hub.waitUntilGone(ClusterSummary, metadata);

  const { name, namespace, labels, annotations, finalizers } = metadata;
  const backup = { apiVersion, kind, metadata: { name, namespace, labels, annotations, finalizers }, spec };
  const lacks = (reason) => tenant.summary('web', (one) => stateOf(ClusterSummary, one).ready.reason === reason);
  await hub.client.create(ClusterSummary, backup);
  await lacks('ClusterNotFound');
  await register(tenant, workload);
  await lacks('ProfileNotFound');
  expect(await tenant.history('a')).toEqual(['1 deployed']);

  await tenant.profile('web', { helmCharts: [tenant.entry('b')] });
  await tenant.settled('web', 'Deployed', EVERYWHERE);
  expect([await tenant.history('a'), await tenant.history('b')]).toEqual([[], ['1 deployed']]);
});

test.concurrent.each([
  ['profile', Profile, 'web', (on) => ({ metadata: { annotations: { 'profile.projectsveltos.io/paused': `${on}` } } })],
  ['cluster', SveltosCluster, 'dev', (on) => ({ spec: { paused: on } })],
])('repairs no drift and undoes no rollback while the %s is paused', async (_, kind, name, paused) => {
  const syncMode = 'ContinuousWithDriftDetection';
  const { tenant } = await running({ syncMode });
  // The control is another cluster object, whose repair shows that one for "a" would have come by then.
  const checker = await running({ syncMode });
  await tenant.profile('web', { syncMode, helmCharts: [tenant.entry('a', { values: 'message: second' })] });
  await tenant.settled('web', 'Deployed', EVERYWHERE);
  await hub.client.patch(kind, tenant.named(name), paused(true));
  await tenant.summary('web', ({ status }) => status.reconciliationSuspended === true);

  await workload.helm(['rollback', 'a', '1', '-n', tenant.namespace]);
  for (const one of [tenant, checker.tenant]) {
    await workload.client.patch(ConfigMap, one.named('a'), { data: { version: 'edited' } });
  }
  await workload.waitFor(ConfigMap, checker.tenant.named('a'), ({ data }) => data.version === '1.0.0');
  expect((await tenant.installed('a')).data).toMatchObject({ message: 'hello', version: 'edited' });
  expect(await tenant.history('a')).toHaveLength(3);

  await hub.client.patch(kind, tenant.named(name), paused(false));
  await workload.waitFor(ConfigMap, tenant.named('a'), ({ data }) => data.message === 'second');
});

test('remembers when a Cluster API cluster was last seen through a restart, with no write', async () => {
  const proxy = await fleet.addProxy(workload);
  const kubeconfig = workload.kubeconfigVia(proxy.host);
  const tenant = await ProfileTenant.create(fleet, { kubeconfig });
  await hub.apply({ apiVersion: CapiCluster.apiVersion, kind: 'Cluster', metadata: tenant.named('capi') });
  await tenant.secret('capi-kubeconfig', { value: kubeconfig });
  const clusterRefs = [{ kind: 'Cluster', name: 'capi' }];
  await tenant.profile('web', { clusterSelector: {}, clusterRefs, helmCharts: [tenant.entry('a')] });
  await tenant.settled('web', 'Deployed', EVERYWHERE);

  proxy.close();
  await tenant.settled('web', 'ClusterUnreachable', /last seen at .* Last known: a 1\.0\.0 revision 1/);
  await hub.waitFor(SveltosCluster, tenant.named('dev'), ({ status }) => status.connectionStatus === 'Down');
  await hub.waitFor(SveltosCluster, tenant.named('dev'), (one) => stateOf(SveltosCluster, one).fresh);
  const read = () =>
    Promise.all([
      hub.client.get(Profile, tenant.named('web')),
      hub.client.get(ClusterSummary, tenant.named('p--web-capi-capi')),
      hub.client.get(SveltosCluster, tenant.named('dev')),
    ]);
  const before = await read();
  expect(releaseReportsOf(before[0], before[1]).releases).toMatchObject([{ state: 'Unreachable', revision: 1 }]);

  await fleet.app('profile-deployer').restart();
  // A cluster registered later needs three failed probes to be Down, so the others have had theirs.
  await hub.register({ kubeconfig }, tenant.named('later'));
  await hub.waitFor(SveltosCluster, tenant.named('later'), ({ status }) => status?.connectionStatus === 'Down');
  expect(await read()).toEqual(before);
  const { lastSeen } = outageIn(before[1]);
  expect(await cli(tenant, 'cluster', 'list')).toMatch(new RegExp(`capi +Cluster +push +Unreachable +${lastSeen}`));
});

test('serves a healthy cluster while more clusters hang than it has workers', async () => {
  const proxy = await fleet.addProxy(workload);
  proxy.hang();
  const kubeconfig = workload.kubeconfigVia(proxy.host);
  const healthy = await ProfileTenant.create(fleet);
  const hanging = await Promise.all([1, 2, 3, 4].map(() => ProfileTenant.create(fleet, { kubeconfig })));
  for (const tenant of hanging) await tenant.profile('web', { helmCharts: [tenant.entry('a')] });
  for (const tenant of hanging) await tenant.summary('web');

  await healthy.profile('web', { helmCharts: [healthy.entry('a')] });
  await healthy.settled('web', 'Deployed', EVERYWHERE);
  // No probe has timed out yet.
  for (const tenant of hanging) expect(outageIn(await tenant.summary('web'))).toBeUndefined();
});

test('calls no sound cluster unreachable when a long task holds up the probes of many', async () => {
  const pool = new HelmPool({ program: 'unused', directory: 'unused', busy: 1, perCluster: 1 });
  const log = createLogger({ level: 'error', format: 'text' });
  const drivers = [];
  jest.useFakeTimers({ doNotFake: ['nextTick', 'setImmediate', 'queueMicrotask'] });
  try {
    const probed = Array.from({ length: 40 }, () => {
      return new Promise((onChange) => drivers.push(new ReleaseDriver({ pool, log, onChange })));
    });
    for (const driver of drivers) driver.connect(workload.kubeconfig);
    // However long a task was, every timer that had been set runs after it, before any socket is read.
    jest.runOnlyPendingTimers();
    await Promise.all(probed);
    expect(drivers.filter(({ reachability }) => !reachability.reachable)).toEqual([]);
  } finally {
    await Promise.all(drivers.map((driver) => driver.stop({ drain: false })));
    jest.useRealTimers();
  }
});

test('serves a healthy cluster while more hooks are stuck than it has workers and helm slots', async () => {
  const [healthy, ...stuck] = await Promise.all([0, 1, 2, 3].map(() => ProfileTenant.create(fleet)));
  const allStuck = async () => {
    for (const tenant of stuck) expect(await tenant.history('a')).toEqual(['1 pending-install']);
  };
  for (const tenant of stuck) {
    await registry.push(tenant.namespace, { name: 'hooked', templates: HOOK });
    await tenant.profile('web', { helmCharts: [tenant.entry('a', { chartName: 'hooked', values: 'hook: pending' })] });
  }
  await eventually(allStuck);
  await healthy.profile('web', { helmCharts: [healthy.entry('a')] });
  await healthy.settled('web', 'Deployed', EVERYWHERE);
  await allStuck();
});

test('rolls up and frees an unlabelled profile when its deployer selects clusters by label', async () => {
  await fleet.app('profile-deployer').kill();
  await (await fleet.addApp('profile-deployer', { args: ['--watch-label-selector=shard=other'] })).start();
  const tenant = await ProfileTenant.create(fleet);
  await label(tenant, { shard: 'other' });
  await tenant.profile('web', { helmCharts: [tenant.entry('a')] });
  await tenant.settled('web', 'Deployed', EVERYWHERE);
  await tenant.deleteProfile('web');
  expect(await tenant.history('a')).toEqual([]);
});
