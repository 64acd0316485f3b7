import { ConfigMap, Deployment, ManagedCluster, stateOf } from '@beachhead/core';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { APPS, containing, MODES, Platform, publishTemplates } from '../../fixtures/platform.ts';
import { AuditLog, eventually, isWrite, useFleet } from '../../harness/index.ts';

const fleet = useFleet({ apps: APPS });
const { hub } = fleet;

beforeAll(() => publishTemplates(fleet));

const HEALTHY = { Ready: { status: 'True' }, Healthy: { status: 'True' } };
const degraded = (cause) => ({ Ready: { status: 'True' }, Healthy: { status: 'False', message: containing(cause) } });

describe.each(MODES)('in %s mode', (mode) => {
  let platform: Platform;

  beforeAll(async () => {
    platform = await Platform.create(fleet, mode);
    await platform.deploy([{}, { name: 'other' }]);
    await platform.shows({}, HEALTHY);
  });

  test('a workload that fails after its install shows on the declaration, and in the CLI', async () => {
    await platform.make('canary', 'pending');
    const cause = `Deployment ${platform.name}/web: 0 of 1 Pods available`;
    const { status } = await platform.shows({ clusters: { deployed: 2, degraded: 1 } }, degraded(cause));
    expect(status?.releases?.map(({ name, health }) => `${name} ${health}`)).toEqual(['web Degraded', 'other Healthy']);
    expect(await platform.events()).toContainEqual(expect.stringMatching(/^Warning Degraded cluster .*canary/));

    const [shown, why, waited] = await Promise.all([
      platform.cli('status'),
      platform.cli('why', 'canary', 'web'),
      platform.cli('wait', '--fail-fast'),
    ]);
    expect(shown.output).toContain('1 of 2 clusters ready');
    for (const { output } of [shown, why, waited]) expect(output).toContain(cause);
    expect(waited.code).toBe(1);
  });

  test('it blocks no other work, removes nothing, and is healthy again when it recovers', async () => {
    await platform.deploy([{}, { name: 'other', template: 'v2' }]);
    expect(await platform.versions('other')).toEqual(['2.0.0', '2.0.0']);
    await platform.shows({}, degraded('service "web"'));

    await platform.make('canary', 'ready');
    await platform.shows({}, HEALTHY);
    expect(await platform.revisions()).toEqual([1, 1]);
  });

  test('a new process finds what failed while none ran, and watches on', async () => {
    const driver = platform.agent ?? fleet.app('profile-deployer');
    await driver.kill();
    await platform.make('canary', 'failed');
    await driver.start();
    await platform.shows({}, degraded('service "web"'));

    await platform.make('canary', 'ready');
    await platform.shows({}, HEALTHY);
    await platform.clusters.canary.client.delete(Deployment, platform.named('other'));
    await platform.shows({}, degraded(`Deployment ${platform.name}/other`));
    expect(await platform.revisions()).toEqual([1, 1]);
  });

  test('a workload that flaps causes few writes', async () => {
    const { canary } = platform.clusters;
    const log = new AuditLog(hub.auditLogPath!);
    for (let flaps = 0; flaps < 20; flaps++) {
      for (const [outcome, ready] of [
        ['pending', 0],
        ['ready', 1],
      ] as const) {
        await platform.make('canary', outcome);
        await canary.waitFor(Deployment, platform.named('web'), ({ status }) => (status?.readyReplicas ?? 0) === ready);
      }
    }
    const writes = (await log.take(platform.name)).filter(isWrite);
    expect(writes.filter(({ objectRef }) => objectRef?.resource === 'multiclusterservices').length).toBeLessThan(7);
  });
});

describe.each(MODES)('in %s mode', (mode) => {
  test.concurrent('health waits for nothing that no controller will bring about', async () => {
    const platform = await Platform.create(fleet, mode);
    const more = (image) => `
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: ${platform.name}},
 provisioner: example.com/disk, volumeBindingMode: WaitForFirstConsumer}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, annotations: {beachhead.dev/stand-in: pending}},
 spec: {storageClassName: ${platform.name}, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
---
{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: node},
 spec: {updateStrategy: {type: OnDelete}, selector: {matchLabels: {app: node}},
        template: {metadata: {labels: {app: node}}, spec: {containers: [{name: main, image: "${image}"}]}}}}`;
    await platform.deploy({ values: JSON.stringify({ more: more('busybox:1.36') }) });
    await platform.deploy({ values: JSON.stringify({ more: more('busybox:1.37') }) });
    await platform.shows({}, HEALTHY);

    // No Pod has been deleted, so none is up to date.
    const { client } = platform.clusters.canary;
    const DaemonSet = (await client.discover('apps/v1', 'DaemonSet'))!;
    const setStatus = (status) =>
      client.patch(DaemonSet, platform.named('node'), { status }, { subresource: 'status' });
    await setStatus({ updatedNumberScheduled: 0, numberReady: 0, numberAvailable: 0 });
    await platform.shows({}, degraded(`DaemonSet ${platform.name}/node`));
    await setStatus({ numberReady: 1, numberAvailable: 1 });
    await platform.shows({}, HEALTHY);
  });

  test.concurrent('a paused cluster shows as paused, with the version that was put there by hand', async () => {
    const platform = await Platform.create(fleet, mode);
    await platform.deploy();
    await platform.deploy({ template: 'v2' });
    await platform.steer('pause', 'cluster/canary');
    await platform.shows({ clusters: { paused: 1 } });
    await platform.clusters.canary.helm(['rollback', 'web', '1', '--namespace', platform.name]);

    await eventually(async () => {
      const { clusters } = JSON.parse((await platform.cli('status', '--output', 'json')).output);
      expect(clusters[0]).toMatchObject({
        name: 'canary',
        pause: containing('paused'),
        services: [{ version: '1.0.0', revision: 3 }],
      });
      expect(clusters[0].state).not.toBe('Ready');
    });
    expect((await platform.cli('why', 'canary', 'web')).output).toContain('1.0.0');
    await platform.make('canary', 'failed');
    await platform.shows({}, { Healthy: { status: 'False' } });

    await platform.make('canary', 'ready');
    await platform.steer('resume', 'cluster/canary');
    await platform.runs(['2.0.0', '2.0.0']);
  });

  test.concurrent('drift is told on the MultiClusterService', async () => {
    const platform = await Platform.create(fleet, mode);
    await platform.deploy({}, { syncMode: 'ContinuousWithDriftDetection' });
    await platform.clusters.canary.client.patch(ConfigMap, platform.named('web'), { data: { version: 'drifted' } });
    await platform.runs(['1.0.0', '1.0.0']);
    await eventually(async () =>
      expect(await platform.events()).toContainEqual(expect.stringMatching(/Drift.*canary/)),
    );
  });
});

test.concurrent('a paused MultiClusterService changes nothing, says so, and goes on when it is resumed', async () => {
  const platform = await Platform.create(fleet);
  await platform.deploy();
  await platform.steer('pause');
  await platform.declare({ template: 'v2' });
  const paused = { Ready: { reason: 'Paused', message: containing(`beachhead resume mcs/${platform.name}`) } };
  await platform.shows({}, paused);
  await platform.make('prod', 'failed');
  await platform.shows({}, { ...paused, Healthy: { status: 'False' } });
  expect(await platform.revisions()).toEqual([1, 1]);
  expect((await platform.events()).filter((event) => /^Warning (?!Degraded)/.test(event))).toEqual([]);

  await platform.make('prod', 'ready');
  await platform.steer('resume');
  await platform.runs(['2.0.0', '2.0.0']);
});

test.concurrent('a service that does not wait for health has none', async () => {
  const platform = await Platform.create(fleet);
  await platform.deploy({ template: 'v3', options: { wait: false } });
  await platform.shows({ releases: [{ health: 'Unknown' }] }, { Healthy: { status: 'Unknown', reason: 'NotWatched' } });
});

test.concurrent(
  'a ManagedCluster has the health of each service, which is unknown while its cluster is cut off',
  async () => {
    const platform = await Platform.create(fleet);
    const { prod } = platform.clusters;
    const proxy = await fleet.addProxy(prod);
    const name = platform.named('prod');
    await hub.register({ kubeconfig: prod.kubeconfigVia(proxy.host) }, name);
    await publishTemplates(fleet, platform.name);
    const services = [{ name: 'web', namespace: platform.name, template: 'v1' }];
    await hub.apply({
      apiVersion: ManagedCluster.apiVersion,
      kind: 'ManagedCluster',
      metadata: name,
      spec: { services },
    });
    const has = (health, status) =>
      hub.waitFor(ManagedCluster, name, (cluster) => {
        expect(cluster.status?.services).toMatchObject([{ health }]);
        expect(cluster.status?.conditions).toContainEqual(expect.objectContaining({ type: 'Healthy', status }));
      });
    await has('Healthy', 'True');
    await platform.make('prod', 'failed');
    expect(stateOf(ManagedCluster, await has('Degraded', 'False')).ready?.status).toBe('True');
    proxy.cut();
    await has('Unknown', 'Unknown');
  },
);

test.concurrent('one cause that stops several services is told once', async () => {
  const platform = await Platform.create(fleet);
  const front = await fleet.addRegistryFront({ tls: true });
  const [apiVersion, kind] = ['source.toolkit.fluxcd.io/v1', 'HelmRepository'];
  const spec = { type: 'oci', url: `oci://${front.host}/charts` };
  await hub.apply({ apiVersion, kind, metadata: platform.named('hmc-templates'), spec });
  const names = ['one', 'two', 'three'];
  for (const name of names) {
    const helm = { chartName: name, chartVersion: '1.0.0' };
    await hub.apply({
      apiVersion: ManagedCluster.apiVersion,
      kind: 'ServiceTemplate',
      metadata: platform.named(name),
      spec: { helm },
    });
  }
  const services = names.map((name) => ({ name, template: name }));
  for (const ring of ['canary', 'prod']) {
    await hub.apply({
      apiVersion: ManagedCluster.apiVersion,
      kind: 'ManagedCluster',
      metadata: platform.named(ring),
      spec: { services },
    });
    await hub.waitFor(ManagedCluster, platform.named(ring), ({ status }) =>
      expect(status?.services?.map(({ message }) => message)).toEqual(names.map(() => containing('certificate'))),
    );
  }
  for (const args of [['status'], ['wait', '--fail-fast']]) {
    const { output } = await platform.cli(...args);
    // `wait` tells its progress, and then on standard error why it gave up.
    for (const part of output.split('error: ')) expect([part, part.match(/certSecretRef/g)?.length]).toEqual([part, 1]);
  }
});
