import { ConfigMap, Deployment, HelmChart, Lease, LocalChart, ManagedCluster, Pod, stateOf } from '@beachhead/core';
import { APP_NAMES, parseManifests } from '@beachhead/local-fleet';
import { afterEach, beforeAll, expect, test } from '@jest/globals';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ServiceTenant } from '../fixtures/service-tenant.ts';
import { beachhead, eventually, SYSTEM_NAMESPACE, useFleet } from '../harness/index.ts';
import { startCaller } from './caller.ts';
import { kubectl, logOf, PATIENCE, podsOf, rolledOut } from './pods.ts';

// No process is started here: the apps run in Pods, on the clusters that the environment names. docs/contributing/testing.md says how.
const fleet = useFleet({ apps: [] });
const { hub } = fleet;
const [workload] = fleet.workloads;

const { BEACHHEAD_E2E_IMAGE: IMAGE = 'localhost/beachhead-{app}:dev', BEACHHEAD_E2E_APP_FLAGS = '' } = process.env;
const extraArgs = BEACHHEAD_E2E_APP_FLAGS.split(' ').filter(Boolean);
const imageOf = (app) => IMAGE.replaceAll('{app}', app);
const ON_HUB = APP_NAMES.filter((app) => app !== 'agent');
const deploymentOf = (app) => ({ namespace: SYSTEM_NAMESPACE, name: `beachhead-${app}` });
const AGENT = { namespace: 'beachhead-agent', name: 'beachhead-agent' };

async function succeeds(...args) {
  const result = await beachhead(args, { hub });
  expect(result).toMatchObject({ code: 0 });
  return result.stdout;
}

beforeAll(async () => {
  const missing = ['HUB', 'WORKLOAD', 'REGISTRY'].filter((name) => !process.env[`BEACHHEAD_E2E_${name}`]);
  if (missing.length > 0) throw new Error(`This suite needs clusters with nodes. Set BEACHHEAD_E2E_${missing[0]}.`);
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  await hub.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: SYSTEM_NAMESPACE, labels } });
  // Pods of an earlier run may have older images.
  await kubectl(hub, 'delete', 'deployments,pods', '--all', `--namespace=${SYSTEM_NAMESPACE}`, '--cascade=foreground');
  if (!(await kubectl(hub, 'get', 'storageclasses', '--output=name'))) {
    await hub.apply(`
      apiVersion: v1
      kind: PersistentVolume
      metadata: { name: beachhead-e2e-bundles }
      spec:
        capacity: { storage: 1Gi }
        accessModes: [ReadWriteOnce]
        hostPath: { path: /var/tmp/beachhead-e2e-bundles, type: DirectoryOrCreate }`);
  }
  const flags = extraArgs.map((flag) => `--extra-arg=${flag}`);
  await succeeds('install', ...ON_HUB, '--webhook', `--image=${IMAGE}`, ...flags);
  for (const app of ON_HUB) await rolledOut(hub, deploymentOf(app));
});

const teams = [];
async function newTeam() {
  const team = Object.assign(await ServiceTenant.create(fleet), PATIENCE);
  teams.push(team);
  return team;
}
async function dissolve({ namespace }) {
  await hub.client.delete(ManagedCluster, { namespace, name: 'dev' });
  await hub.waitUntilGone(ManagedCluster, { namespace, name: 'dev' }, PATIENCE);
  // The hub may be the workload cluster too, and the next test registers that again.
  await succeeds('cluster', 'remove', 'dev', '-n', namespace);
}
afterEach(async () => {
  for (const team of teams.splice(0)) await dissolve(team);
});

const container = (script, more = '') =>
  `containers: [{name: main, image: "busybox:1.37", command: [sh, -c, ${JSON.stringify(script)}], ${more}}]`;

const hookRunning = (script) => ({
  'hook.yaml': `
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations: {helm.sh/hook: "pre-install,pre-upgrade"}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      ${container(script)}`,
});

const serverRunning = (script) => ({
  'server.yaml': `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      terminationGracePeriodSeconds: 1
      ${container(script, 'readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 2, timeoutSeconds: 10}')}`,
});

test('the apps install, upgrade and remove a release', async () => {
  const team = await newTeam();
  for (const version of ['1.0.0', '2.0.0']) {
    await team.publish('app', version);
    await team.declare({ app: { template: `app-${version}` } });
    await team.ready();
    expect((await team.installed('app')).data.version).toBe(version);
  }
  expect(await team.releases()).toEqual(['app app-2.0.0 2 deployed']);
  await dissolve(teams.pop());
  expect(await team.releases()).toEqual([]);
});

test('a hook Job runs before the release, and one that fails stops the upgrade', async () => {
  const team = await newTeam();
  const hookLog = () => logOf(workload, { namespace: team.namespace, name: 'job/migrate' });
  await team.publish('app', '1.0.0', hookRunning('echo migrated to $((6 * 7))'));
  await team.declare({ app: { template: 'app-1.0.0' } });
  await team.ready();
  expect(await hookLog()).toEqual(['migrated to 42']);

  await team.publish('app', '2.0.0', hookRunning('echo no such column; exit 3'));
  await team.declare({ app: { template: 'app-2.0.0', options: { atomic: true } } });
  await team.shows((_, message) =>
    expect(message).toMatch(/migrate.*BackoffLimitExceeded|BackoffLimitExceeded.*migrate|migrate.*backoff limit/i),
  );
  expect(await hookLog()).toEqual(['no such column']);
  expect((await team.installed('app')).data.version).toBe('1.0.0');
});

test('a workload that crashes is rolled back, and the Pod that works is never stopped', async () => {
  const team = await newTeam();
  const { namespace } = team;
  const pods = async () => (await workload.client.list(Pod, { namespace })).map(({ metadata }) => metadata.uid);
  await team.publish('app', '1.0.0', serverRunning('httpd -f -p 8080'));
  await team.declare({ app: { template: 'app-1.0.0', options: { atomic: true } } });
  await team.ready();
  const working = await pods();

  await team.publish('app', '2.0.0', serverRunning('exit 1'));
  await team.declare({ app: { template: 'app-2.0.0', options: { atomic: true, timeout: '45s' } } });
  await team.shows((_, message) => expect(message).toMatch(/rolled back/i));
  expect(await team.releases()).toEqual(['app app-1.0.0 3 deployed']);
  expect(await kubectl(workload, 'get', 'events', `--namespace=${namespace}`)).toContain('Back-off restarting failed');
  await eventually(async () => expect(await pods()).toEqual(working), PATIENCE);
});

async function localChart() {
  const namespace = await hub.freshNamespace();
  await fleet.registry.push(namespace, { name: 'app' });
  const spec = { chart: { path: `${fleet.registry.url(namespace)}/app:1.0.0`, plainHTTP: true } };
  return { apiVersion: LocalChart.apiVersion, kind: LocalChart.kind, metadata: { namespace, name: 'app' }, spec };
}

test('chart-operator admits a HelmChart by its webhook, and installs it', async () => {
  const chart = await localChart();
  const missing = { ...chart, spec: { chart: { ...chart.spec.chart, path: `${chart.spec.chart.path}1` } } };
  await eventually(() => expect(hub.apply(missing)).rejects.toThrow('denied the request'), PATIENCE);
  await hub.apply(chart);
  await hub.waitFor(LocalChart, chart.metadata, (live) => stateOf(LocalChart, live).ready?.status === 'True', PATIENCE);
  expect((await hub.client.get(ConfigMap, chart.metadata)).data.version).toBe('1.0.0');
  await hub.client.delete(LocalChart, chart.metadata);
  await hub.waitUntilGone(ConfigMap, chart.metadata, PATIENCE);
});

/** Who holds a Lease, from now until another Pod does. An empty name is a Lease that was given up. */
async function holdersOf(cluster, { namespace, name }) {
  const holders = [];
  const { metadata } = await cluster.client.get(Lease, { namespace, name });
  const options = { namespace, fieldSelector: `metadata.name=${name}`, resourceVersion: metadata.resourceVersion };
  for await (const { type, object } of cluster.client.watch(Lease, options)) {
    const pod = type === 'MODIFIED' ? (object.spec.holderIdentity ?? '').split('_')[0] : holders.at(-1);
    if (pod !== holders.at(-1)) holders.push(pod);
    if (pod && holders.length > 1) break;
  }
  return holders;
}

/** Replaces an app's Pod by one with the sort of user that OpenShift would give it, and expects a clean handover. */
async function replacePod(cluster, name) {
  const [old] = await podsOf(cluster, name);
  expect(old.status.containerStatuses).toMatchObject([{ restartCount: 0 }]);
  const oldLog = kubectl(cluster, 'logs', '--follow', `--namespace=${name.namespace}`, old.metadata.name);
  const holders = name.name.endsWith('chart-registry') ? undefined : holdersOf(cluster, name);
  const spec = { template: { spec: { securityContext: { runAsUser: 1000680000, runAsGroup: 0 } } } };
  await cluster.client.patch(Deployment, name, { spec });
  const [{ metadata }] = await rolledOut(cluster, name);

  const lines = (await oldLog).trim().split('\n');
  expect(lines.map((line) => JSON.parse(line).msg).at(-1)).toBe('Stopped');
  if (holders) expect((await holders).slice(-2)).toEqual(['', metadata.name]);
}

/** What an app's Services answer, as `STATUS URL`. */
async function callsOf(app) {
  const host = `beachhead-${app}.${SYSTEM_NAMESPACE}.svc`;
  if (app === 'chart-registry') return [`200 https://${host}/v2/`];
  if (app !== 'source-fetcher') return [`404 http://${host}:8080/`];
  const team = await newTeam();
  await team.publish('app', '1.0.0');
  const name = { namespace: team.namespace, name: 'app-1.0.0' };
  const { status } = await hub.waitFor(HelmChart, name, (chart) => Boolean(chart.status?.artifact), PATIENCE);
  return [`200 ${status.artifact.url}`];
}

/** Has the API server call the webhook again and again, until the function that it gives is called. */
async function keepAdmitting() {
  const chart = await localChart();
  const outcomes = new Set();
  let stopped = false;
  const calls = (async () => {
    while (!stopped)
      outcomes.add(await hub.client.create(LocalChart, chart, { dryRun: true }).then(() => 'admitted', String));
  })();
  return async () => {
    stopped = true;
    await calls;
    // On a node that is busy starting the next Pod, a render can pass the webhook's own time limit. That is an answer too.
    return [...outcomes].filter((outcome) => !/denied the request: .* took more than/.test(outcome));
  };
}

test.each(ON_HUB)('a rolling update of %s refuses no request', async (app) => {
  const expected = await callsOf(app);
  const urls = expected.map((call) => call.split(' ')[1]);
  const caller = await startCaller(hub, imageOf('source-fetcher'), urls);
  const stopAdmitting = app === 'chart-operator' ? await keepAdmitting() : undefined;
  try {
    await replacePod(hub, deploymentOf(app));
    const outcomes = await caller.outcomes();
    process.stderr.write(`${app}: ${JSON.stringify(outcomes)}\n`);
    expect(outcomes).toEqual(Object.fromEntries(expected.map((call) => [call, expect.any(Number)])));
    if (stopAdmitting) expect(await stopAdmitting()).toEqual(['admitted']);
  } finally {
    await Promise.all([caller.stop(), stopAdmitting?.()]);
  }
});

test('an agent in a Pod joins, installs a release, and goes on after a rolling update', async () => {
  const team = await newTeam();
  await succeeds('cluster', 'remove', 'dev', '-n', team.namespace);
  await kubectl(workload, 'delete', 'namespace', AGENT.namespace, '--ignore-not-found');
  const values = join(fleet.app('profile-deployer').directory, 'agent-values.json');
  await writeFile(values, JSON.stringify({ image: imageOf('agent'), extraArgs }));
  const manifest = await succeeds('cluster', 'join', 'dev', '-n', team.namespace, `--values=${values}`);
  await workload.apply(parseManifests(manifest));
  await rolledOut(workload, AGENT);

  await team.publish('app', '1.0.0', hookRunning('echo ran'));
  await team.declare({ app: { template: 'app-1.0.0' } });
  await team.ready();
  await replacePod(workload, AGENT);
  await team.publish('app', '2.0.0');
  await team.declare({ app: { template: 'app-2.0.0' } });
  await team.ready();
  expect(await team.releases()).toEqual(['app app-2.0.0 2 deployed']);
  await dissolve(teams.pop());
  expect(await team.releases()).toEqual([]);
  await workload.client.delete(Deployment, AGENT);
});

test('another install keeps what was set by hand, and no Pod has restarted or logged anything but JSON', async () => {
  await succeeds('install', ...ON_HUB);
  for (const app of ON_HUB) {
    const [{ metadata, spec, status }] = await rolledOut(hub, deploymentOf(app));
    expect([app, spec.securityContext.runAsUser, status.containerStatuses[0].restartCount]).toEqual([
      app,
      1000680000,
      0,
    ]);
    const messages = (await logOf(hub, metadata)).map((line) => JSON.parse(line).msg);
    expect([app, messages[0], messages.includes('Node warns')]).toEqual([app, 'Starting', false]);
  }
});
