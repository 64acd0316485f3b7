import { ClusterSummary, ConfigMap, Profile, ReleaseOrder, Secret, stateOf, SveltosCluster } from '@beachhead/core';
import { readManifests } from '@beachhead/local-fleet';
import { heldRemovalsIn, rolloutStateOf } from '@beachhead/profiles';
import { expect, test } from '@jest/globals';
import { DEPLOYMENT } from '../../fixtures/platform.ts';
import { ProfileTenant } from '../../fixtures/profile-tenant.ts';
import { PullTenant } from '../../fixtures/pull-tenant.ts';
import { beachhead, eventually, ROOT, useFleet } from '../../harness/index.ts';
import { FakeSite } from './fake-site.ts';

const fleet = useFleet({
  apps: ['profile-deployer', 'agent-manager'],
  args: { 'profile-deployer': ['--max-removals=1'] },
});
const { hub, registry, workloads } = fleet;

/** The clusters "dev" and "canary", each with an agent. */
async function twoSites(): Promise<PullTenant> {
  const namespace = await hub.freshNamespace();
  const labels = { tenant: namespace, ring: 'canary' };
  const [tenant] = await Promise.all([
    PullTenant.join(fleet, { namespace }),
    fleet.addAgent(workloads[1], { name: 'canary', namespace, labels }),
  ]);
  for (const name of ['dev', 'canary']) {
    await hub.waitFor(SveltosCluster, { namespace, name }, ({ status }) => status?.ready === true);
  }
  return tenant;
}

function versionsOf(tenant: ProfileTenant, release: string): Promise<(string | undefined)[]> {
  return Promise.all(
    workloads.map(async ({ client }) => (await client.get(ConfigMap, tenant.named(release)))?.data?.version),
  );
}

test.concurrent(
  'takes a change through agents in waves, and rolls the canary back when a later site fails',
  async () => {
    const tenant = await twoSites();
    for (const version of ['1.0.0', '2.0.0']) {
      await registry.push(tenant.namespace, { name: 'waves', version, templates: { 'deployment.yaml': DEPLOYMENT } });
    }
    const roll = async (chartVersion: string, values: string, soak: string, phase: string) => {
      const stages = [{ name: 'canary', clusterSelector: { matchLabels: { ring: 'canary' } }, soak }];
      const policy = { 'beachhead.dev/rollout': JSON.stringify({ rollbackOnFailure: true, stages }) };
      await tenant.profile(
        'web',
        { helmCharts: [tenant.entry('web', { chartName: 'waves', chartVersion, values })] },
        policy,
      );
      await hub.waitFor(Profile, tenant.named('web'), (profile) => {
        expect([stateOf(Profile, profile).fresh, rolloutStateOf(profile)]).toMatchObject([true, { phase }]);
      });
    };
    await roll('1.0.0', 'outcome: ready', '0s', 'Complete');

    const badOnDev = 'outcome: {{ eq .Cluster.metadata.name "dev" | ternary "failed" "ready" }}';
    await roll('2.0.0', badOnDev, '1h', 'Soaking');
    expect(await versionsOf(tenant, 'web')).toEqual(['1.0.0', '2.0.0']);
    await roll('2.0.0', badOnDev, '0s', 'RolledBack');
    expect(await versionsOf(tenant, 'web')).toEqual(['1.0.0', '1.0.0']);
    expect((await tenant.history('web')).at(-1)).toBe('3 deployed');
  },
);

test.concurrent('holds a removal from too many pull-mode clusters until it is approved', async () => {
  const tenant = await twoSites();
  const { namespace } = tenant;
  await registry.push(namespace, { name: 'guarded' });
  await tenant.profile('web', { helmCharts: [tenant.entry('web', { chartName: 'guarded' })] });
  await tenant.settled('web', 'Deployed', /2 of 2/);

  await hub.client.delete(Profile, tenant.named('web'));
  await eventually(async () => {
    expect((await hub.client.list(ClusterSummary, { namespace })).flatMap(heldRemovalsIn)).toHaveLength(2);
  });
  await tenant.reported();
  expect(await versionsOf(tenant, 'web')).toEqual(['1.0.0', '1.0.0']);
  expect(await beachhead(['approve', 'guarded', '-n', namespace], { hub })).toMatchObject({ code: 0 });
  await hub.waitUntilGone(Profile, tenant.named('web'));
  expect(await versionsOf(tenant, 'web')).toEqual([undefined, undefined]);
});

test.concurrent('keeps to dry runs, dependencies and takeovers through an agent', async () => {
  const tenant = await PullTenant.join(fleet);
  await tenant.profile('app', { syncMode: 'DryRun', helmCharts: [tenant.entry('app')] });
  await tenant.settled('app', 'DryRun', /it would be installed/);
  await tenant.profile('base', { helmCharts: [tenant.entry('base', { chartVersion: '9.9.9' })] });
  await tenant.profile('app', { dependsOn: ['base'], helmCharts: [tenant.entry('app')] });
  await tenant.settled('base', 'ChartUnavailable');
  await tenant.summary('app', (summary) =>
    expect(stateOf(ClusterSummary, summary).ready?.message).toMatch(/depends on/),
  );
  expect(await tenant.history('app')).toEqual([]);

  await tenant.profile('base', { helmCharts: [tenant.entry('base')] });
  await tenant.settled('app');
  await tenant.profile('rival', { tier: 1, helmCharts: [tenant.entry('app', { values: 'message: taken' })] });
  await Promise.all([tenant.settled('rival'), tenant.settled('app', 'Conflict')]);
  expect(await tenant.history('app')).toEqual(['1 superseded', '2 deployed']);
});

test.concurrent('moves from push to pull and back with the same revision, random values included', async () => {
  const tenant = await ProfileTenant.create(fleet);
  const { namespace, workload } = tenant;
  await tenant.profile('web', { helmCharts: [tenant.entry('web', { values: 'message: {{ randAlphaNum 16 }}' })] });
  await tenant.settled('web');
  const record = () => workload.client.get(Secret, tenant.named('sh.helm.release.v1.web.v1'));
  const before = [await record(), await tenant.installed('web')];
  const mode = (pulling: boolean) =>
    hub.waitFor(SveltosCluster, tenant.named('dev'), ({ status }) =>
      expect([status?.ready, status?.agentLastReportTime !== undefined]).toEqual([true, pulling]),
    );

  const agent = await fleet.addAgent(workload, { name: 'dev', namespace, labels: { tenant: namespace } });
  await new PullTenant(fleet, namespace, workload, agent).reported({ releases: [{ state: 'Done' }] });
  await mode(true);
  await tenant.settled('web');

  await hub.client.patch(SveltosCluster, tenant.named('dev'), { spec: { pullMode: false } });
  await mode(false);
  await agent.stop();
  await tenant.settled('web');
  expect([await record(), await tenant.installed('web')]).toEqual(before);
  expect(await tenant.history('web')).toEqual(['1 deployed']);
  await tenant.deleteProfile('web');
  expect(await tenant.installed('web')).toBeUndefined();
});

test('starts without the ReleaseOrder CRD, names it, and takes it up when it comes', async () => {
  const crds = await readManifests(`${ROOT}crds`);
  const isOrders = ({ metadata }: (typeof crds)[number]) => metadata.name.startsWith(`${ReleaseOrder.plural}.`);
  const bare = await fleet.addCluster('bare', { kubelet: false, crds: crds.filter((crd) => !isOrders(crd)) });
  await (await fleet.addApp('profile-deployer', { hub: bare })).start();
  await bare.register(workloads[0], { name: 'pushed', namespace: 'default' });
  await bare.waitFor(SveltosCluster, { name: 'pushed', namespace: 'default' }, ({ status }) => status?.ready === true);

  const site = await FakeSite.register(bare, 'default');
  await site.says('OrderNotPublished', /lacks the CRD releaseorders/);
  await bare.apply(crds.filter(isOrders));
  await site.join();
  await site.says('Reachable');
});
