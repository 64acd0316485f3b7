import { ClusterSummary, ConfigMap, ManagedCluster, Profile, stateOf } from '@beachhead/core';
import { heldRemovalsIn } from '@beachhead/profiles';
import { expect, test } from '@jest/globals';
import { ProfileTenant } from '../../fixtures/profile-tenant.ts';
import { ServiceTenant } from '../../fixtures/service-tenant.ts';
import { beachhead, eventually, useFleet } from '../../harness/index.ts';

const fleet = useFleet({ args: { 'profile-deployer': ['--max-removals=1'] } });
const { hub, registry } = fleet;
const [workload] = fleet.workloads;

const cli = (...args: string[]) => beachhead(args, { hub });

async function heldIn(namespace: string) {
  return (await hub.client.list(ClusterSummary, { namespace })).flatMap(heldRemovalsIn);
}

/** One profile on two clusters. They are one API server, so they share the release. */
async function twoClusters(chartName: string) {
  const tenant = await ProfileTenant.create(fleet);
  const { namespace } = tenant;
  await registry.push(namespace, { name: chartName, version: '1.0.0' });
  const helmCharts = [tenant.entry('web', { chartName })];
  await tenant.profile('web', { helmCharts });
  await tenant.settled('web');
  await hub.register(workload, { name: 'prod', namespace, labels: { tenant: namespace } });
  await tenant.settled('web', 'Deployed', /2 of 2/);
  const held = (count: number) => eventually(async () => expect(await heldIn(namespace)).toHaveLength(count));
  return { tenant, namespace, helmCharts, held };
}

test.concurrent('holds every removal of a bad selector or an Uninstall entry, until the edit is undone', async () => {
  const { tenant, namespace, helmCharts, held } = await twoClusters('selected');
  await tenant.profile('web', { helmCharts, clusterSelector: { matchLabels: { tenant: 'typo' } } });
  await tenant.settled('web', 'RemovalHeld', /and 1 more.*beachhead approve selected -A/);
  const [status, wait] = await Promise.all([cli('status', '-n', namespace), cli('wait', '-n', namespace)]);
  expect(status.stdout).toMatch(/Held[^]*web is kept from removal/);
  expect(wait).toMatchObject({ code: 1, stderr: expect.stringContaining('beachhead approve selected -A') });
  await tenant.profile('web', { helmCharts });
  await held(0);

  await tenant.profile('web', { helmCharts: [tenant.entry('web', { helmChartAction: 'Uninstall' })] });
  await tenant.settled('web', 'RemovalHeld', /and 1 more.*beachhead approve selected -A/);
  await tenant.profile('web', { helmCharts });
  await tenant.settled('web', 'Deployed', /2 of 2/);
  expect(await heldIn(namespace)).toEqual([]);
  expect(await tenant.history('web')).toEqual(['1 deployed']);
});

test.concurrent('holds a foreground deletion, which keep ends with nothing reinstalled', async () => {
  const { tenant, namespace, helmCharts } = await twoClusters('deleted');
  await hub.client.delete(Profile, tenant.named('web'), { propagation: 'Foreground' });
  await tenant.settled('web', 'RemovalHeld', /and 1 more.*beachhead keep deleted -A/);
  expect(await cli('keep', 'deleted', '-n', namespace)).toMatchObject({ code: 0 });
  await hub.waitUntilGone(Profile, tenant.named('web'));
  await tenant.profile('web', { helmCharts });
  await tenant.settled('web', 'Deployed', /2 of 2/);
  expect(await tenant.history('web')).toEqual(['1 deployed']);
});

const teams: ServiceTenant[] = [];

test.concurrent('lets an ordinary removal go, and holds the next of that chart', async () => {
  teams.push(
    ...(await Promise.all([ServiceTenant.create(fleet), ServiceTenant.create(fleet), ServiceTenant.create(fleet)])),
  );
  await Promise.all(
    teams.map(async (team) => {
      await team.publish('pruned', '1.0.0');
      await team.declare({ web: { template: 'pruned-1.0.0' } });
      await team.ready();
    }),
  );
  const [first, second] = teams as [ServiceTenant, ServiceTenant];
  await hub.client.delete(ManagedCluster, { namespace: first.namespace, name: 'dev' });
  await workload.waitUntilGone(ConfigMap, { namespace: first.namespace, name: 'web' });
  await second.declare({});
  await second.shows((_, message) => expect(message).toContain('beachhead approve pruned -A'));
});

test('keeps its count and its holds through a restart, and an approval covers only what it listed', async () => {
  const [, second, third] = teams as [ServiceTenant, ServiceTenant, ServiceTenant];
  const [earlier] = await heldIn(second.namespace);
  await second.declare({ web: { template: 'pruned-1.0.0' } });
  await second.ready();
  await fleet.app('profile-deployer').restart();
  await hub.client.delete(ManagedCluster, { namespace: third.namespace, name: 'dev' });
  await hub.waitFor(ManagedCluster, { namespace: third.namespace, name: 'dev' }, (cluster) =>
    expect(stateOf(ManagedCluster, cluster).ready?.message).toContain('beachhead approve pruned -A'),
  );
  await second.declare({});
  await eventually(async () => expect(await heldIn(second.namespace)).toHaveLength(1));
  expect(await heldIn(second.namespace)).not.toEqual([earlier]);

  // With no window, nothing counts any more.
  await fleet.app('profile-deployer').stop();
  await (await fleet.addApp('profile-deployer', { args: ['--removal-window=0s'] })).start();
  const { stdout } = await cli('approve', 'pruned', '-A', '--cluster', `${third.namespace}/dev`);
  expect(stdout).toMatch(new RegExp(`^CHART.*\npruned +${third.namespace}/dev .*\n\nApproved 1 removal.\n$`));
  await hub.waitUntilGone(ManagedCluster, { namespace: third.namespace, name: 'dev' });
  expect(await third.installed('web')).toBeUndefined();
  expect(await heldIn(second.namespace)).toHaveLength(1);
  expect(await second.releases()).toEqual(['web pruned-1.0.0 1 deployed']);
});
