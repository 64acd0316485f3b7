import { ClusterSummary, ConfigMap, CustomResourceDefinition, ReleaseHistory, SveltosCluster } from '@beachhead/core';
import { describe, expect, test } from '@jest/globals';
import { historyOf } from '../../fixtures/history-lines.ts';
import { DEPLOYMENT } from '../../fixtures/platform.ts';
import { ProfileTenant } from '../../fixtures/profile-tenant.ts';
import { PullTenant } from '../../fixtures/pull-tenant.ts';
import { readerOf } from '../../fixtures/reader.ts';
import { AuditLog, isWrite } from '../../harness/audit-log.ts';
import { beachhead, eventually, useFleet } from '../../harness/index.ts';

const fleet = useFleet({ apps: ['profile-deployer', 'agent-manager'] });
const { hub, registry } = fleet;
const [, workload] = fleet.workloads;

const PASSWORD = 'correct-horse-battery';
const BROKEN = { 'broken.yaml': '{{ fail (printf "%s will not do" .Values.message) }}' };
const PATCH = { patch: '[{"op": "add", "path": "/data/patched", "value": "yes"}]', target: { kind: 'ConfigMap' } };

const cli = ({ namespace }, ...args) => beachhead(['history', `${namespace}/dev`, ...args], { hub });
const stored = (tenant) => hub.client.get(ReleaseHistory, tenant.named('sveltoscluster-dev'));
const lines = (tenant, service) => historyOf(hub, tenant.namespace, service);
const pushing = () => ProfileTenant.create(fleet, workload, workload);
const MODES = [
  ['push', pushing],
  ['pull', () => PullTenant.join(fleet, { workload })],
];

describe('history', () => {
  test.concurrent.each(MODES)(
    'tells the life of a release in %s mode, also once its profile is gone',
    async (_, create) => {
      const tenant = await create();
      const { namespace } = tenant;
      await registry.push(namespace, { name: 'tiny', version: '2.0.0' });
      await registry.push(namespace, { name: 'tiny', version: '3.0.0', templates: BROKEN });
      const metadata = { ...tenant.named('keys'), labels: { 'beachhead.dev/values': 'true' } };
      await hub.apply({ apiVersion: 'v1', kind: 'Secret', metadata, stringData: { a: `message: ${PASSWORD}` } });
      const fields = {};
      const declare = async (changes, { reason, spec, annotations, name = 'web' } = {}) => {
        const helmCharts = [tenant.entry('web', Object.assign(fields, changes))];
        await tenant.profile(name, { helmCharts, syncMode: 'ContinuousWithDriftDetection', ...spec }, annotations);
        await tenant.settled(name, reason);
      };
      const spec = { patches: [PATCH] };

      await declare({});
      await declare({ chartVersion: '2.0.0' });
      await declare({ valuesFrom: [{ kind: 'Secret', name: 'keys' }] });
      await declare({}, { spec });
      await workload.client.patch(ConfigMap, tenant.named('web'), { data: { message: 'drifted' } });
      await eventually(async () => expect(await lines(tenant)).toHaveLength(5));
      await declare({ chartVersion: '3.0.0' }, { spec, reason: 'UpgradeFailed' });
      await declare({}, { spec, reason: 'UpgradeFailed', annotations: { 'beachhead.dev/retry': 'again' } });
      await eventually(async () => expect(await lines(tenant)).toHaveLength(7));
      await declare({ chartVersion: '1.0.0' }, { spec });
      await declare({}, { spec: { ...spec, tier: 1 }, name: 'better' });
      await tenant.deleteProfile('web');
      await tenant.deleteProfile('better');
      expect(await hub.client.list(ClusterSummary, { namespace })).toEqual([]);

      expect(await lines(tenant, 'web')).toEqual([
        'web: - > 1.0.0#1, first install, Deployed',
        'web: 1.0.0#1 > 2.0.0#2, chart version changed, Deployed',
        'web: 2.0.0#2 > 2.0.0#3, values changed, Deployed',
        'web: 2.0.0#3 > 2.0.0#4, patches changed, Deployed',
        'web: 2.0.0#4 > 2.0.0#4, changed on the cluster, Repaired',
        'web: 2.0.0#4 > 2.0.0#4, chart version changed, Failed',
        'web: 2.0.0#4 > -, retry asked for, Retrying',
        'web: 2.0.0#4 > 1.0.0#5, chart version changed, Deployed',
        `web: 1.0.0#5 > 1.0.0#5, taken over from Profile ${namespace}/web, Deployed`,
        'web: 1.0.0#5 > -, no longer asked for, Removed',
      ]);
      expect(JSON.stringify(await stored(tenant))).not.toMatch(new RegExp(`${PASSWORD}|drifted`));
      const { code, stdout } = await cli(tenant);
      expect(code).toBe(0);
      expect(stdout).toMatch(
        /^TIME +SERVICE +FROM +TO +RESULT +DECLARED BY +WHY\n\S+Z +\S+\/web +1.0.0 \(5\) +- +Removed +Profile \S+\/better /,
      );
      expect(stdout).toMatch(/2.0.0 \(4\) +3.0.0 +Failed .*\n +cannot upgrade .* will not do/);
    },
  );

  test.concurrent.each([
    ['atomic', { options: { atomic: true, timeout: '1s' } }, undefined, 'chart version changed'],
    [
      'a rollout',
      { options: { timeout: '1s' } },
      { 'beachhead.dev/rollout': '{"rollbackOnFailure": true}' },
      'the rollout failed',
    ],
  ])('tells of a rollback by %s', async (_, fields, annotations, why) => {
    const tenant = await pushing();
    const declare = async (chartVersion, outcome) => {
      const templates = { 'deployment.yaml': DEPLOYMENT };
      await registry.push(tenant.namespace, { name: 'tiny', version: chartVersion, values: { outcome }, templates });
      const options = { ...fields.options, ...(outcome === 'ready' && { timeout: '1m' }) };
      await tenant.profile('web', { helmCharts: [tenant.entry('web', { chartVersion, options })] }, annotations);
    };
    await declare('2.0.0', 'ready');
    await tenant.settled('web');
    await declare('3.0.0', 'failed');
    await eventually(async () => expect((await lines(tenant)).at(-1)).toMatch(`> 2.0.0#3, ${why}, RolledBack`));
    expect((await stored(tenant)).spec.entries.at(-1).attempted).toBe('3.0.0');
  });

  test.concurrent.each(MODES)('tells of what was installed or uninstalled by hand, in %s mode', async (_, create) => {
    const tenant = await create();
    const { namespace } = tenant;
    await workload.helm([
      'install',
      'web',
      `${registry.url(namespace)}/tiny`,
      '--plain-http',
      '-n',
      namespace,
      '--create-namespace',
    ]);
    await tenant.profile('web', { helmCharts: [tenant.entry('web')], stopMatchingBehavior: 'LeavePolicies' });
    await tenant.settled('web');
    for (const revision of [2, 1]) {
      await workload.helm(['uninstall', 'web', '-n', namespace]);
      await eventually(async () => expect((await lines(tenant)).at(-1)).toMatch(`#${revision} > 1.0.0#1`));
      await tenant.settled('web');
    }
    await tenant.deleteProfile('web');
    expect(await lines(tenant)).toEqual([
      'web: 1.0.0#1 > 1.0.0#2, taken over from a release that no declaration held, Deployed',
      'web: 1.0.0#2 > 1.0.0#1, it was missing from the cluster, Deployed',
      'web: 1.0.0#1 > 1.0.0#1, it was missing from the cluster, Deployed',
      'web: 1.0.0#1 > 1.0.0#1, no longer asked for, Left',
    ]);
  });

  test.concurrent(
    'is read while its cluster is down, needs a right of its own, and goes with the cluster',
    async () => {
      const proxy = await fleet.addProxy(workload);
      const tenant = await ProfileTenant.create(fleet, { kubeconfig: workload.kubeconfigVia(proxy.host) }, workload);
      const { namespace } = tenant;
      await tenant.profile('web', { helmCharts: [tenant.entry('web')] });
      await tenant.settled('web');
      await proxy.close();
      await hub.waitFor(SveltosCluster, tenant.named('dev'), ({ status }) => status.ready === false);
      expect(await lines(tenant)).toEqual(['web: - > 1.0.0#1, first install, Deployed']);
      expect(await cli(tenant, 'wbe')).toMatchObject({
        code: 1,
        stderr: expect.stringContaining('It has, or has had: web.'),
      });

      const reader = await readerOf(hub, namespace, [
        { apiGroups: ['config.projectsveltos.io', 'lib.projectsveltos.io'], resources: ['*'] },
      ]);
      expect(await beachhead(['history', `${namespace}/dev`], { hub: reader })).toMatchObject({
        code: 1,
        stdout: '',
        stderr: expect.stringContaining('you may not get releasehistories'),
      });

      await hub.client.delete(SveltosCluster, tenant.named('dev'));
      await hub.waitUntilGone(ReleaseHistory, tenant.named('sveltoscluster-dev'));
    },
  );
});

test('writes once for several releases, never for a restart or a retry, and goes on where a killed deployer was', async () => {
  const tenant = await pushing();
  await registry.push(tenant.namespace, { name: 'broken', templates: BROKEN });
  const audit = new AuditLog(hub.auditLogPath);
  const writes = async () =>
    (await audit.take(`${tenant.namespace}/releasehistories`)).filter(isWrite).map(({ verb }) => verb);
  const declare = (values) => {
    const helmCharts = [tenant.entry('a'), tenant.entry('b', { values }), tenant.entry('c', { chartName: 'broken' })];
    return tenant.profile('three', { helmCharts });
  };
  await declare('message: one');
  await tenant.settled('three', 'InstallFailed');
  expect(await writes()).toEqual(['create']);

  const deployer = fleet.app('profile-deployer');
  await deployer.kill();
  await declare('message: two');
  await deployer.start();
  await eventually(async () => expect(await lines(tenant)).toHaveLength(4));
  await tenant.settled('three', 'InstallFailed');
  expect(await lines(tenant)).toEqual([
    'a: - > 1.0.0#1, first install, Deployed',
    'b: - > 1.0.0#1, first install, Deployed',
    'c: - > -, first install, Failed',
    'b: 1.0.0#1 > 1.0.0#2, values changed, Deployed',
  ]);
  expect(await writes()).toEqual(['update']);
});

test('holds up no release on a hub that lacks its CRD, and says so', async () => {
  const name = { name: 'releasehistories.beachhead.dev' };
  const { apiVersion, kind, metadata, spec } = await hub.client.get(CustomResourceDefinition, name);
  await hub.client.delete(CustomResourceDefinition, name);
  try {
    await hub.waitUntilGone(CustomResourceDefinition, name);
    const tenant = await pushing();
    await tenant.profile('web', { helmCharts: [tenant.entry('web')] });
    await tenant.settled('web');
    expect(await cli(tenant)).toMatchObject({ code: 1, stderr: expect.stringContaining('Run "beachhead install"') });
    await tenant.deleteProfile('web');
  } finally {
    await hub.apply({ apiVersion, kind, metadata: { ...name, labels: metadata.labels }, spec });
  }
});
