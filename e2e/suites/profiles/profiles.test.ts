import { ClusterProfile, ClusterSummary, Profile, stateOf, SveltosCluster } from '@beachhead/core';
import { releaseReportsOf } from '@beachhead/profiles';
import { expect, test } from '@jest/globals';
import { HOOK, ProfileTenant } from '../../fixtures/profile-tenant.ts';
import { eventually, useFleet } from '../../harness/index.ts';

const fleet = useFleet({ apps: ['profile-deployer'] });
const { hub, registry } = fleet;

test.concurrent('installs, upgrades and uninstalls what a Profile lists', async () => {
  const tenant = await ProfileTenant.create(fleet);
  await registry.push(tenant.namespace, { name: 'tiny', version: '1.1.0+b2' });
  await tenant.profile('web', { helmCharts: [tenant.entry('a', { values: 'message: "yes"' }), tenant.entry('b')] });
  await tenant.settled('web');
  expect((await tenant.installed('a')).data).toMatchObject({ version: '1.0.0', message: 'yes' });

  await tenant.profile('web', { helmCharts: [tenant.entry('a', { chartVersion: '1.1.0+b2' })] });
  await tenant.settled('web');
  expect((await tenant.installed('a')).data).toMatchObject({ version: '1.1.0+b2', message: 'hello' });
  expect(await tenant.workload.releases(tenant.namespace)).toMatchObject([{ name: 'a', revision: 2 }]);
  const summary = await tenant.summary('web');
  expect(summary.status.featureSummaries).toEqual([{ featureID: 'Helm', status: 'Provisioned' }]);
  expect(releaseReportsOf(await hub.client.get(Profile, tenant.named('web')), summary)).toMatchObject({
    fresh: true,
    releases: [{ releaseName: 'a', state: 'Deployed', chartVersion: '1.1.0+b2', revision: 2 }],
  });

  await tenant.deleteProfile('web', 'Foreground');
  expect(await tenant.history('a')).toEqual([]);
  await hub.waitUntilGone(ClusterSummary, summary.metadata);
});

test.concurrent('follows a ClusterProfile onto the clusters it selects, and off one that stops matching', async () => {
  const tenant = await ProfileTenant.create(fleet);
  const { namespace } = tenant;
  const labels = { tenant: namespace };
  await hub.register(fleet.workloads[1], { name: 'edge', namespace, labels });
  const spec = { clusterSelector: { matchLabels: labels }, helmCharts: [tenant.entry('a')] };
  await hub.apply({
    apiVersion: ClusterProfile.apiVersion,
    kind: 'ClusterProfile',
    metadata: { name: namespace },
    spec,
  });
  const deployedOn = (message) =>
    hub.waitFor(ClusterProfile, { name: namespace }, (p) => stateOf(ClusterProfile, p).ready?.message === message);
  await deployedOn('deployed on 2 of 2 clusters');
  expect(await fleet.workloads[1].releases(namespace)).toHaveLength(1);

  await hub.client.patch(SveltosCluster, tenant.named('edge'), { metadata: { labels: { tenant: null } } });
  const profile = await deployedOn('deployed on 1 of 1 clusters');
  expect(profile.status.matchingClusters).toMatchObject([{ kind: 'SveltosCluster', name: 'dev' }]);
  expect(await fleet.workloads[1].releases(namespace)).toEqual([]);
  expect(await tenant.history('a')).toEqual(['1 deployed']);
});

test.concurrent('hands a release to the lower tier by upgrade, and back when that profile goes', async () => {
  const tenant = await ProfileTenant.create(fleet);
  await tenant.profile('base', { helmCharts: [tenant.entry('a', { values: 'message: base' })] });
  await tenant.settled('base');
  const { uid } = (await tenant.installed('a')).metadata;

  const helmCharts = [tenant.entry('a', { values: 'message: special' })];
  await tenant.profile('special', { helmCharts });
  await tenant.settled('special', 'Conflict', /Profile .*\/base holds it/);
  await tenant.profile('special', { helmCharts, tier: 50 });
  await tenant.settled('special');
  await tenant.settled('base', 'Conflict', /special holds it, at tier 50/);
  expect((await tenant.installed('a')).data.message).toBe('special');

  await tenant.deleteProfile('special');
  await tenant.settled('base');
  expect(await tenant.installed('a')).toMatchObject({ metadata: { uid }, data: { message: 'base' } });
});

test.concurrent('leaves a release with the owner on its record when the hub has forgotten who held it', async () => {
  const tenant = await ProfileTenant.create(fleet);
  const holder = { helmCharts: [tenant.entry('a', { values: 'message: holder' })] };
  await tenant.profile('holder', { ...holder, stopMatchingBehavior: 'LeavePolicies' });
  await tenant.settled('holder');
  await hub.client.delete(SveltosCluster, tenant.named('dev'));
  await tenant.deleteProfile('holder');

  await tenant.profile('earlier', { helmCharts: [tenant.entry('a', { values: 'message: earlier' })] });
  await tenant.profile('holder', holder);
  await tenant.settled('holder', 'Deployed', /0 of 0/);
  await hub.register(tenant.workload, { ...tenant.named('dev'), labels: { tenant: tenant.namespace } });
  await tenant.settled('earlier', 'Conflict');
  await tenant.settled('holder', 'Deployed', /1 of 1/);
  expect(await tenant.history('a')).toEqual(['1 deployed']);
});

test.concurrent('makes no revision for a mirror, a comment, or a summary that was deleted', async () => {
  const tenant = await ProfileTenant.create(fleet);
  await tenant.profile('web', { helmCharts: [tenant.entry('a', { values: 'message: hi' })] });
  await tenant.settled('web');
  const mirror = await fleet.addIndexRepository();
  await mirror.push({ name: 'tiny', version: '1.0.0' });
  const moved = { repositoryURL: mirror.url, chartName: 'test/tiny', values: '# Moved\nmessage: "hi"' };
  await tenant.profile('web', { helmCharts: [tenant.entry('a', moved)] });
  await tenant.settled('web');

  const { metadata } = await tenant.summary('web');
  await hub.client.delete(ClusterSummary, metadata);
  await tenant.summary(
    'web',
    (s) => s.metadata.uid !== metadata.uid && stateOf(ClusterSummary, s).ready?.status === 'True',
  );
  expect(await tenant.history('a')).toEqual(['1 deployed']);
});

test.concurrent('passes the options of an entry to helm, and its uninstall options outlive it', async () => {
  const tenant = await ProfileTenant.create(fleet);
  await registry.push(tenant.namespace, { name: 'hooked', templates: HOOK });
  const options = {
    disableHooks: true,
    description: 'by, "the" book',
    labels: { team: 'net' },
    upgradeOptions: { force: true, reuseValues: true },
    uninstallOptions: { keepHistory: true },
  };
  for (const values of ['{hook: failed, message: kept}', 'more: 1']) {
    await tenant.profile('web', { helmCharts: [tenant.entry('a', { chartName: 'hooked', values, options })] });
    await tenant.settled('web');
  }
  expect((await tenant.installed('a')).data.message).toBe('kept');
  const listed = await tenant.workload.helm(['history', 'a', '-n', tenant.namespace, '-o', 'json']);
  expect(JSON.parse(listed).at(-1).description).toBe('by, "the" book');

  await tenant.profile('web', { helmCharts: [] });
  await tenant.settled('web');
  expect(await tenant.history('a')).toEqual(['1 superseded', '2 uninstalled']);
});

test.concurrent('removes a release that is not its own only when told to uninstall it', async () => {
  const tenant = await ProfileTenant.create(fleet);
  const chart = `${registry.url(tenant.namespace)}/tiny`;
  await tenant.workload.helm(['install', 'a', chart, '--plain-http', '-n', tenant.namespace, '--create-namespace']);
  await tenant.profile('web', { helmCharts: [tenant.entry('a', { chartVersion: '9.0.0' })] });
  await tenant.settled('web', 'ChartUnavailable');
  await tenant.deleteProfile('web');
  expect(await tenant.history('a')).toEqual(['1 deployed']);

  await tenant.profile('web', { helmCharts: [tenant.entry('a', { helmChartAction: 'Uninstall' })] });
  await tenant.settled('web');
  expect(await tenant.history('a')).toEqual([]);
});

test.concurrent('installs once and never upgrades under OneTime, and leaves its release when asked to', async () => {
  const tenant = await ProfileTenant.create(fleet);
  for (const values of ['message: first', 'message: second']) {
    const helmCharts = [tenant.entry('a', { values })];
    await tenant.profile('web', { syncMode: 'OneTime', stopMatchingBehavior: 'LeavePolicies', helmCharts });
    await tenant.settled('web');
  }
  await tenant.deleteProfile('web');
  expect((await tenant.installed('a')).data.message).toBe('first');
});

test.concurrent('drops a stuck attempt for new values, and serves other releases meanwhile', async () => {
  const tenant = await ProfileTenant.create(fleet);
  await registry.push(tenant.namespace, { name: 'hooked', templates: HOOK });
  const spec = (hook) => ({
    continueOnError: true,
    helmCharts: [tenant.entry('a', { chartName: 'hooked', values: `hook: ${hook}` }), tenant.entry('b')],
  });
  await tenant.profile('web', spec('pending'));
  await eventually(async () => {
    expect([await tenant.history('a'), await tenant.history('b')]).toEqual([['1 pending-install'], ['1 deployed']]);
  });
  await tenant.profile('web', spec('ready'));
  await tenant.settled('web');
  expect(await tenant.history('a')).toContain('2 deployed');
});

test.concurrent(
  'gives up after maxConsecutiveFailures, with bounded history, and holds back later charts',
  async () => {
    const tenant = await ProfileTenant.create(fleet);
    await registry.push(tenant.namespace, { name: 'hooked', templates: HOOK });
    const helmCharts = [tenant.entry('a', { chartName: 'hooked', values: 'hook: failed' }), tenant.entry('b')];
    await tenant.profile('web', { helmCharts, maxConsecutiveFailures: 3 });
    await tenant.settled('web', 'InstallFailed', /maxConsecutiveFailures is 3/);
    expect([await tenant.history('a'), await tenant.history('b')]).toEqual([['2 failed', '3 failed'], []]);
  },
);
