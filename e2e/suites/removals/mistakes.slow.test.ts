import { ConfigMap, ManagedCluster, Namespace, Profile, stateOf, SveltosCluster } from '@beachhead/core';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { APPS, containing, MODES, Platform, publishTemplates } from '../../fixtures/platform.ts';
import { useFleet } from '../../harness/index.ts';

const fleet = useFleet({ apps: APPS });
const { hub } = fleet;

let otherHub;

beforeAll(async () => {
  [otherHub] = await Promise.all([fleet.addCluster('other-hub', { crds: true }), publishTemplates(fleet)]);
  await (await fleet.addApp('profile-deployer', { hub: otherHub })).start();
});

const uidOf = async ({ client }, kind, name) => (await client.get(kind, name))?.metadata.uid;

describe.each(MODES)('in %s mode', (mode) => {
  test.concurrent(
    'a cluster that is registered twice gets each release once, and keeps what either wants',
    async () => {
      const platform = await Platform.create(fleet, mode);
      const { canary } = platform.clusters;
      const service = { values: 'message: {{ .Cluster.metadata.name }}' };
      await platform.deploy(service);
      const uid = await uidOf(canary, ConfigMap, platform.named('web'));
      await hub.register(canary, { ...platform.named('twin'), labels: { env: platform.name } });
      const told = containing(`SveltosCluster ${platform.name}/canary, which is this very cluster`);
      await platform.shows({
        services: expect.arrayContaining([expect.objectContaining({ clusterName: 'twin', message: told })]),
      });
      expect(await platform.revisions()).toEqual([1, 1]);

      await hub.client.patch(SveltosCluster, platform.named('canary'), { metadata: { labels: { env: null } } });
      await platform.shows({ deployed: '2/2', clusters: { removing: 0 } }, { Ready: { status: 'True' } });
      expect(await canary.client.get(ConfigMap, platform.named('web'))).toMatchObject({
        metadata: { uid },
        data: { message: 'twin' },
      });
      expect(await platform.revisions()).toEqual([2, 1]);
    },
  );

  test.concurrent('two hubs that declare one release differently do not fight over it', async () => {
    const platform = await Platform.create(fleet, mode);
    const { name } = platform;
    await platform.deploy();
    await fleet.registry.push(name, { name: 'add-on', version: '9.0.0' });
    await otherHub.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
    await otherHub.register(platform.clusters.canary, { ...platform.named('edge'), labels: { env: name } });
    const source = { repositoryURL: fleet.registry.url(name), registryCredentialsConfig: { plainHTTP: true } };
    const entry = { ...source, chartName: 'add-on', chartVersion: '9.0.0', releaseName: 'web', releaseNamespace: name };
    const spec = { clusterSelector: { matchLabels: { env: name } }, helmCharts: [entry] };
    await otherHub.apply({ apiVersion: Profile.apiVersion, kind: 'Profile', metadata: platform.named('web'), spec });

    const side = `${await uidOf(otherHub, Namespace, { name: 'kube-system' })}) declares it differently, for its cluster ${name}/edge`;
    await platform.shows({}, { Ready: { reason: 'Conflict', message: containing(side) } });
    await otherHub.waitFor(
      Profile,
      platform.named('web'),
      (profile) => stateOf(Profile, profile).ready?.status === 'True',
    );
    expect(await platform.revisions()).toEqual([2, 1]);

    await platform.steer('retry');
    await otherHub.waitFor(Profile, platform.named('web'), (profile) =>
      expect(stateOf(Profile, profile).ready).toMatchObject({
        reason: 'Conflict',
        message: containing(`${name}/canary`),
      }),
    );
    expect(await platform.revisions()).toEqual([3, 1]);
  });

  test.concurrent('a release stays until the one that replaces it is known to be installable', async () => {
    const platform = await Platform.create(fleet, mode);
    await platform.deploy();
    for (const [mistake, cause] of [
      [{ namespace: 'defualt', config: { createNamespace: false } }, 'defualt'],
      [{ name: 'renamed', values: 'reject: true' }, 'these values are rejected'],
    ] as const) {
      await platform.declare(mistake);
      await platform.shows({ services: [{ message: containing(cause) }, { message: containing(cause) }] });
      expect(await platform.versions()).toEqual(['1.0.0', '1.0.0']);
    }
    await platform.deploy({ name: 'renamed' });
    await platform.runs([undefined, undefined]);
    expect(await platform.versions('renamed')).toEqual(['1.0.0', '1.0.0']);
  });

  test.concurrent('a renamed release whose objects keep their names takes the place of the old one', async () => {
    const platform = await Platform.create(fleet, mode);
    const values = JSON.stringify({ more: '{apiVersion: v1, kind: ConfigMap, metadata: {name: fixed}}' });
    await platform.deploy({ values });
    await platform.deploy({ name: 'renamed', values });
    expect(await platform.versions()).toEqual([undefined, undefined]);
    expect(await platform.versions('renamed')).toEqual(['1.0.0', '1.0.0']);
  });

  test.concurrent('a selector that an edit has left with none of its clusters removes nothing', async () => {
    const platform = await Platform.create(fleet, mode);
    await platform.deploy();
    const misspelt = { clusterSelector: { matchLabels: { evn: platform.name } } };
    const held = { Ready: { status: 'False', reason: 'RemovalHeld', message: containing('(and 1 more)') } };
    await platform.declare({}, misspelt);
    await platform.shows({}, held);
    await platform.shows({}, { Ready: { message: containing('left clusterSelector with none of its clusters') } });
    await platform.deploy();
    expect(await platform.revisions()).toEqual([1, 1]);

    await platform.declare({}, misspelt);
    await platform.shows({}, held);
    expect(await platform.cli('approve', 'add-on', '--yes')).toMatchObject({ code: 0 });
    await platform.runs([undefined, undefined]);
  });

  test.concurrent('an override by a higher priority is no failure, unless stopOnConflict is set', async () => {
    const platform = await Platform.create(fleet, mode);
    await Promise.all([platform.deploy(), publishTemplates(fleet, platform.name)]);
    const spec = { servicesPriority: 200, services: [{ name: 'web', namespace: platform.name, template: 'v2' }] };
    await hub.apply({
      apiVersion: ManagedCluster.apiVersion,
      kind: 'ManagedCluster',
      metadata: platform.named('canary'),
      spec,
    });
    await platform.runs(['2.0.0', '1.0.0']);
    await platform.shows({}, { Ready: { status: 'True' } });
    expect(await platform.cli('wait')).toMatchObject({ code: 0 });
    const message = `ManagedCluster ${platform.name}/canary overrides it, at priority 200`;
    const { clusters } = JSON.parse((await platform.cli('status', '--output', 'json')).output);
    expect(clusters[0].state).toBe('Ready');
    expect(clusters[0].services).toContainEqual(
      expect.objectContaining({ state: 'Conflict', reason: 'Overridden', message: containing(message) }),
    );

    await platform.declare({}, { stopOnConflict: true });
    await platform.shows({}, { Ready: { status: 'False', reason: 'Overridden', message: containing(message) } });
  });
});

describe.each(MODES)('a registration in %s mode', (mode) => {
  test.concurrent("that comes to lead to another's cluster does nothing there", async () => {
    const platform = await Platform.create(fleet, mode);
    const { prod } = platform.clusters;
    const service = { values: 'message: {{ .Cluster.metadata.name }}' };
    await platform.deploy(service);
    const as = { ...platform.named('canary'), labels: { env: platform.name, ring: 'canary' } };
    await platform.agent?.kill();
    await (mode === 'pull' ? fleet.addAgent(prod, as) : hub.register(prod, as));

    const uid = await uidOf(prod, Namespace, { name: 'kube-system' });
    const wrong = { reason: 'WrongCluster', message: containing(`beachhead.dev/kube-system-uid=${uid}`) };
    await platform.shows({}, { Ready: wrong });
    await platform.declare([service, { name: 'extra', values: service.values }]);
    await platform.shows({ deployed: '1/2' }, { Ready: wrong });
    for (const name of ['web', 'extra']) {
      expect((await prod.client.get(ConfigMap, platform.named(name)))?.data?.message).toBe('prod');
    }
    expect(await platform.revisions()).toEqual([1, 1]);

    const annotations = { 'beachhead.dev/kube-system-uid': uid };
    await hub.client.patch(SveltosCluster, platform.named('canary'), { metadata: { annotations } });
    await platform.shows({}, { Ready: { reason: 'SameCluster' } });
  });
});
