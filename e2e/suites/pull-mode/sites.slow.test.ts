import { ConfigMap, KubeEvent, Profile, Secret, stateOf, SveltosCluster } from '@beachhead/core';
import { LocalFleet } from '@beachhead/local-fleet';
import { afterAll, expect, test } from '@jest/globals';
import { randomBytes } from 'node:crypto';
import { installValues, upgradeMark, upgradeValues } from '../../fixtures/chart-values.ts';
import { liveObjects, objectsOf } from '../../fixtures/live-objects.ts';
import { PullTenant } from '../../fixtures/pull-tenant.ts';
import { ownChart, realCharts } from '../../fixtures/upstream.ts';
import { eventually, useFleet } from '../../harness/index.ts';

const fleet = useFleet({ apps: ['agent-manager', 'profile-deployer'] });
const { hub, registry } = fleet;
const local = await LocalFleet.create();
afterAll(() => local.close());

const real = (await realCharts()).find(({ name }) => name === 'kube-prometheus-stack');
const chart = real ?? (await ownChart(local, 'examples/charts/hello'));
const syncMode = 'ContinuousWithDriftDetection';
const PATIENCE = { timeout: 200_000 };

test.concurrent(`installs, upgrades and removes ${chart.name} through an agent`, async () => {
  const { name, version, path } = chart;
  const workload = await fleet.addCluster('site', { audit: false });
  const tenant = await PullTenant.join(fleet, { workload });
  await local.helm(['push', '--plain-http', path, registry.url(tenant.namespace)]);
  async function deploy(values: object): Promise<string> {
    const fields = { chartName: name, chartVersion: version, values: JSON.stringify(values), options: { wait: true } };
    await tenant.profile('stack', {
      syncMode,
      helmCharts: [tenant.entry(name, { ...fields, releaseNamespace: name })],
    });
    const ready = { reason: 'Deployed', message: expect.not.stringContaining('0 of 0') };
    const isReady = (profile: Profile): void => expect(stateOf(Profile, profile)).toMatchObject({ fresh: true, ready });
    await hub.waitFor(Profile, tenant.named('stack'), isReady, PATIENCE);
    return JSON.stringify(objectsOf(await liveObjects(workload.client), name));
  }

  expect(await deploy(installValues(name))).not.toContain(upgradeMark(name));
  expect(await workload.releases(name)).toMatchObject([{ revision: 1, status: 'deployed' }]);
  expect(await deploy(upgradeValues(name))).toContain(upgradeMark(name));
  await hub.client.delete(Profile, tenant.named('stack'));
  await hub.waitUntilGone(Profile, tenant.named('stack'), PATIENCE);
  expect(await workload.releases(name)).toEqual([]);
});

test.concurrent('carries a chart archive of over 1 MiB, in Secrets of under 512 KiB', async () => {
  const tenant = await PullTenant.join(fleet);
  // Helm's record leaves subcharts out, and could not hold this.
  const files = {
    'charts/bulk/Chart.yaml': JSON.stringify({ apiVersion: 'v2', name: 'bulk', version: '1.0.0' }),
    'charts/bulk/ballast.txt': randomBytes(1536 * 1024).toString('base64'),
    'charts/bulk/templates/size.yaml': `
apiVersion: v1
kind: ConfigMap
metadata: {name: bulk}
data: {size: {{ .Files.Get "ballast.txt" | len | quote }} }`,
  };
  const { archive } = await registry.push(tenant.namespace, { name: 'tiny', version: '2.0.0', files });
  expect(archive.length).toBeGreaterThan(1024 * 1024);
  await tenant.profile('big', { helmCharts: [tenant.entry('big', { chartVersion: '2.0.0' })] });
  await tenant.settled('big');
  expect((await tenant.installed('bulk')).data.size).toBe(String(2048 * 1024));

  const chunks = await hub.client.list(Secret, { namespace: tenant.agent.hubNamespace });
  expect(chunks.length).toBeGreaterThan(3);
  expect(Math.max(...chunks.map((chunk) => JSON.stringify(chunk).length))).toBeLessThan(512 * 1024);
});

test.concurrent('repairs drift and removes nothing through a hub outage and a restart, then catches up', async () => {
  const proxy = await fleet.addProxy(hub);
  const tenant = await PullTenant.join(fleet, { via: proxy });
  await tenant.profile('web', { syncMode, helmCharts: [tenant.entry('a'), tenant.entry('b')] });
  await tenant.settled('web');

  proxy.cut();
  await tenant.profile('web', { syncMode, helmCharts: [tenant.entry('a', { values: 'message: later' })] });
  await tenant.repairs('a');
  await tenant.agent.stop();
  await tenant.workload.client.delete(ConfigMap, tenant.named('b'));
  await tenant.agent.start();
  await tenant.workload.waitFor(ConfigMap, tenant.named('b'));
  await tenant.repairs('a');
  expect([await tenant.history('a'), await tenant.history('b')]).toEqual([['1 deployed'], ['1 deployed']]);

  proxy.resume();
  await tenant.settled('web');
  expect([(await tenant.installed('a')).data.message, await tenant.history('b')]).toEqual(['later', []]);
  await eventually(async () => {
    const events = await hub.client.list(KubeEvent, { namespace: tenant.namespace });
    expect(events.map(({ reason }) => reason)).toContain('DriftRepaired');
  });
});

test.concurrent(
  'leaves the releases of a cluster that is removed from the hub, and goes on repairing them',
  async () => {
    const tenant = await PullTenant.join(fleet);
    await tenant.profile('web', { syncMode, helmCharts: [tenant.entry('a')] });
    await tenant.settled('web');

    await hub.client.delete(SveltosCluster, tenant.named('dev'));
    await hub.waitUntilGone(SveltosCluster, tenant.named('dev'));
    await tenant.deleteProfile('web');
    await tenant.repairs('a');
    await tenant.agent.stop();
    await tenant.agent.start();
    await tenant.repairs('a');
    expect(await tenant.history('a')).toEqual(['1 deployed']);
  },
);
