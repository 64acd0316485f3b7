import { ClusterSummary, ConfigMap, ManagedCluster, Profile, Secret, stateOf } from '@beachhead/core';
import { locateProgram } from '@beachhead/local-fleet';
import { expect, test } from '@jest/globals';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ServiceTenant } from '../../fixtures/service-tenant.ts';
import { AuditLog, beachhead, eventually, isWrite, SYSTEM_NAMESPACE, useFleet } from '../../harness/index.ts';

const fleet = useFleet();
const { hub, registry } = fleet;
const workload = fleet.workloads[1];

const HMC = 'hmc.mirantis.com/v1alpha1';
const SECRET = `apiVersion: v1
kind: Secret
metadata: {name: {{ .Release.Name }}}
stringData: {signing: signed-by-{{ .Chart.Version }}}`;

const object = (apiVersion, kind, name, spec) => ({ apiVersion, kind, metadata: { name }, spec });
const entry = (namespace, releaseName, chartVersion, more = {}) => ({
  repositoryURL: registry.url(namespace),
  repositoryName: 'test',
  chartName: 'app',
  chartVersion,
  releaseName,
  releaseNamespace: namespace,
  registryCredentialsConfig: { plainHTTP: true },
  ...more,
});
const profile = (name, spec) =>
  object(Profile.apiVersion, 'Profile', name, {
    clusterRefs: [{ apiVersion: 'lib.projectsveltos.io/v1beta1', kind: 'SveltosCluster', name: 'dev' }],
    ...spec,
  });
const valuesSecret = (text) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name: 'private' },
  type: 'addons.projectsveltos.io/cluster-profile',
  data: { values: Buffer.from(`dsn: ${text}`).toString('base64') },
});

const summarySays = (namespace, name, words) =>
  hub.waitFor(ClusterSummary, { namespace, name: `p--${name}-sveltos-dev` }, (summary) =>
    expect(JSON.stringify(stateOf(ClusterSummary, summary).details)).toMatch(words),
  );

// A plan covers the whole hub, so these tests take turns.
test('what plan predicts is what then happens, and the plan writes nothing', async () => {
  const [deployer, planner] = await Promise.all([
    workload.addAdministrator('planned'),
    hub.addAdministrator('planner'),
  ]);
  const team = await ServiceTenant.create(fleet, workload);
  const { namespace } = team;
  await team.register(deployer);
  await Promise.all([
    team.publish('app', '1.0.0', { 'secret.yaml': SECRET }),
    team.push('app', '2.0.0', { 'secret.yaml': SECRET }),
  ]);
  const valuesFrom = [{ kind: 'Secret', name: 'private' }];
  await hub.apply(
    [valuesSecret('old-hush-hush'), profile('rival', { helmCharts: [entry(namespace, 'contested', '1.0.0')] })],
    namespace,
  );
  await team.declare({ web: { template: 'app-1.0.0', valuesFrom }, old: { template: 'app-1.0.0' } });
  await team.ready();
  await summarySays(namespace, 'rival', /"Deployed"/);

  const kubeconfigPath = join(fleet.app('profile-deployer').directory, 'planner-kubeconfig');
  await writeFile(kubeconfigPath, planner.kubeconfig);
  const helm = await locateProgram('helm');
  const plan = (objects, ...flags) =>
    beachhead(['plan', '-f', '-', '-n', namespace, '--helm', helm, ...flags], {
      hub: { kubeconfigPath },
      input: objects.map((one) => JSON.stringify(one)).join('\n---\n'),
    });
  const change = [
    valuesSecret('new-hush-hush'),
    object(HMC, 'ServiceTemplate', 'app-2.0.0', { helm: { chartName: 'app', chartVersion: '2.0.0' } }),
    object(HMC, 'ManagedCluster', 'dev', {
      services: [
        { name: 'web', namespace, template: 'app-2.0.0', valuesFrom },
        { name: 'new', namespace, template: 'app-2.0.0', values: 'message: on {{ .Cluster.metadata.name }}' },
      ],
    }),
    profile('winner', { tier: 1, helmCharts: [entry(namespace, 'contested', '2.0.0')] }),
  ];

  const logs = [new AuditLog(hub.auditLogPath), new AuditLog(workload.auditLogPath)];
  const { code, stdout, stderr } = await plan(change, '-o', 'json');
  const requests = [await logs[0].take(planner.username), await logs[1].take(deployer.username)];
  expect({ code, stderr }).toEqual({ code: 1, stderr: '' });
  expect(requests.map(({ length }) => length > 0)).toEqual([true, true]);
  expect(requests.flat().filter(isWrite)).toEqual([]);
  expect(stdout).not.toMatch(/hush|signed-by/);

  const { changes } = JSON.parse(stdout);
  const clusters = [`${namespace}/dev`];
  expect(changes).toMatchObject([
    { action: 'Install', release: `${namespace}/new`, to: '2.0.0', clusters },
    { action: 'Upgrade', release: `${namespace}/contested`, declarations: [`Profile ${namespace}/winner`] },
    { action: 'Upgrade', release: `${namespace}/web`, from: '1.0.0', to: '2.0.0', clusters },
    { action: 'Remove', release: `${namespace}/old`, objects: [{ object: 'ConfigMap old' }, { object: 'Secret old' }] },
    { action: 'Conflict', release: `${namespace}/contested`, declarations: [`Profile ${namespace}/rival`] },
  ]);
  expect(changes[0].objects[0].diff).toContain('+  message: on dev');
  expect(changes[2].objects[0].diff).toEqual(expect.arrayContaining(['-  version: 1.0.0', '+  version: 2.0.0']));
  expect(changes[2].objects[1].diff).toContain('+  signing: "*** (after)"');

  // The Secret comes last, so that the release never runs the old chart with the new values.
  await hub.apply(change.toReversed(), namespace);
  await team.ready();
  await summarySays(namespace, 'rival', /"Conflict"/);
  await summarySays(namespace, 'winner', /"Deployed"/);
  await workload.waitFor(ConfigMap, { namespace, name: 'web' }, ({ data }) =>
    expect(data.values).toContain('new-hush'),
  );
  await eventually(async () => {
    const running = (await workload.releases(namespace)).map(({ name, chart }) => `${name} ${chart}`);
    expect(running).toEqual(['contested app-2.0.0', 'new app-2.0.0', 'web app-2.0.0']);
  });
  expect((await team.installed('new')).data.message).toBe('on dev');
  await team.ready();

  const missing = object(HMC, 'ServiceTemplate', 'app-2.0.0', { helm: { chartName: 'app', chartVersion: '9.0.0' } });
  const git = { chart: './app', interval: '1m', sourceRef: { kind: 'GitRepository', name: 'charts' } };
  const unbuilt = object(HMC, 'ServiceTemplate', 'app-2.0.0', { helm: { chartSpec: git } });
  const elsewhere = object('lib.projectsveltos.io/v1beta1', 'SveltosCluster', 'dev', { kubeconfigName: 'none' });
  const twin = object(elsewhere.apiVersion, elsewhere.kind, 'twin', { kubeconfigName: 'dev-sveltos-kubeconfig' });
  const proxy = object('addons.cluster.x-k8s.io/v1alpha1', 'HelmChartProxy', 'proxied', {
    clusterSelector: {},
    repoURL: registry.url(namespace),
    chartName: 'app',
    releaseName: 'proxied',
    namespace,
  });
  const inSystem = (one) => ({ ...one, metadata: { ...one.metadata, namespace: SYSTEM_NAMESPACE } });
  const fleetWide = [
    { ...twin, metadata: { name: 'twin', labels: { twin: namespace } } },
    { ...proxy, metadata: { name: 'proxied', annotations: { 'beachhead.dev/plain-http': 'true' } } },
    inSystem(
      object('source.toolkit.fluxcd.io/v1', 'HelmRepository', 'hmc-templates', {
        type: 'oci',
        url: registry.url(namespace),
        insecure: true,
      }),
    ),
    inSystem(change[1]),
    object(HMC, 'MultiClusterService', 'wide', {
      clusterSelector: { matchLabels: { twin: namespace } },
      services: [{ name: 'wide', namespace, template: 'app-2.0.0' }],
    }),
  ];
  const [grouped, again, deleted, failing, unknown, unreadable] = await Promise.all([
    plan(fleetWide, '-o', 'json', '--system-namespace', SYSTEM_NAMESPACE),
    plan(change),
    plan([change[2]], '--delete'),
    plan([missing]),
    plan([unbuilt]),
    plan([elsewhere, profile('more', { helmCharts: [entry(namespace, 'more', '1.0.0')] })]),
  ]);
  expect(JSON.parse(grouped.stdout).changes).toMatchObject([
    { action: 'Install', release: `${namespace}/proxied`, to: '2.0.0', clusters: [...clusters, `${namespace}/twin`] },
    { action: 'Install', clusters: [`${namespace}/twin`], declarations: ['MultiClusterService wide'] },
  ]);
  expect(again).toMatchObject({ code: 0, stdout: 'No changes on 1 cluster.\n' });
  expect(deleted).toMatchObject({ code: 1, stdout: expect.stringContaining('2 to remove.') });
  expect(failing).toMatchObject({ code: 2, stdout: expect.stringMatching(/cannot pull app 9.0.0[^]*2 failing\./) });
  expect(unknown).toMatchObject({
    code: 2,
    stdout: expect.stringMatching(/only source-fetcher can build[^]*2 unknown\./),
  });
  expect(unreadable).toMatchObject({
    code: 2,
    stdout: expect.stringMatching(/cannot be read from here[^]*1 unknown\./),
  });
});

test('a dry run changes nothing on the cluster, and says what it would do', async () => {
  const deployer = await workload.addAdministrator('rehearsing');
  const team = await ServiceTenant.create(fleet, workload);
  const { namespace } = team;
  await team.register(deployer);
  await Promise.all([team.publish('app', '1.0.0'), team.push('app', '2.0.0')]);
  const listing = (...names) => names.map((name) => entry(namespace, name, '1.0.0'));
  const syncMode = 'ContinuousWithDriftDetection';
  await hub.apply(
    [
      profile('trial', { syncMode, continueOnError: true, helmCharts: listing('same', 'newer', 'dropped') }),
      profile('real', { helmCharts: listing('contested') }),
    ],
    namespace,
  );
  await summarySays(namespace, 'trial', /("Deployed".*){3}/);
  await summarySays(namespace, 'real', /"Deployed"/);

  const log = new AuditLog(workload.auditLogPath);
  const helmCharts = [
    entry(namespace, 'same', '1.0.0', { options: { wait: true } }),
    entry(namespace, 'newer', '2.0.0'),
    entry(namespace, 'added', '2.0.0'),
    entry(namespace, 'contested', '2.0.0'),
  ];
  const services = [{ name: 'service', namespace, template: 'app-1.0.0' }];
  await hub.apply(
    [
      profile('trial', { syncMode: 'DryRun', tier: 1, helmCharts }),
      object(HMC, 'ManagedCluster', 'dev', { dryRun: true, services }),
    ],
    namespace,
  );
  await summarySays(
    namespace,
    'trial',
    /would be upgraded from 1.0.0 to 2.0.0.*would be installed at 2.0.0.*would be removed/,
  );
  await hub.waitFor(ManagedCluster, { namespace, name: 'dev' }, ({ status }) =>
    expect(JSON.stringify(status.services)).toContain('would be installed at 1.0.0'),
  );
  await summarySays(namespace, 'real', /"Deployed"/);

  await workload.client.delete(ConfigMap, { namespace, name: 'same' });
  await hub.client.delete(Profile, { namespace, name: 'trial' });
  await summarySays(namespace, 'trial', /(would be removed.*){3}/);
  await hub.client.delete(ManagedCluster, { namespace, name: 'dev' });
  await hub.waitUntilGone(ManagedCluster, { namespace, name: 'dev' });

  expect((await log.take(deployer.username)).filter(isWrite)).toEqual([]);
  expect(await workload.client.list(Secret, { namespace, labelSelector: 'owner=helm' })).toHaveLength(4);
  expect(await team.installed('same')).toBeUndefined();
});
