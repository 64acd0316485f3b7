import {
  ClusterProfile,
  HelmRepository,
  ManagedCluster,
  MultiClusterService,
  Namespace,
  ServiceTemplate,
  ServiceTemplateChain,
  stateOf,
  SveltosCluster,
} from '@beachhead/core';
import { requirementsOf } from '@beachhead/profiles';
import { beforeAll, expect, test } from '@jest/globals';
import { objectOf } from '../../fixtures/reported-objects.ts';
import { ServiceTenant } from '../../fixtures/service-tenant.ts';
import { SYSTEM_NAMESPACE, useFleet } from '../../harness/index.ts';

const fleet = useFleet();
const { hub, registry, workloads } = fleet;
const system = (name) => ({ namespace: SYSTEM_NAMESPACE, name });

beforeAll(async () => {
  const path = await hub.freshNamespace();
  await registry.push(path, { name: 'dns', version: '1.0.0' });
  const helm = { chartName: 'dns', chartVersion: '1.0.0' };
  await hub.apply([
    objectOf(HelmRepository, system('hmc-templates'), { type: 'oci', url: registry.url(path), insecure: true }),
    objectOf(ServiceTemplate, system('dns'), { helm }),
    objectOf(ServiceTemplate, system('future'), { helm, k8sConstraint: '>=9.0.0' }),
  ]);
});

function shows(kind, name, check) {
  return hub.waitFor(kind, name, (object) => {
    const { fresh, ready } = stateOf(kind, object);
    expect(fresh).toBe(true);
    check({ ...object.status, ready });
  });
}

/** A MultiClusterService for the clusters of a new namespace. */
async function fleetWide() {
  const namespace = await hub.freshNamespace();
  const name = { name: namespace };
  const clusterSelector = { matchLabels: { fleet: namespace } };
  return {
    namespace,
    join: (cluster, as) => hub.register(cluster, { name: as, namespace, labels: { fleet: namespace } }),
    deselect: (as) => hub.client.patch(SveltosCluster, { namespace, name: as }, { metadata: { labels: null } }),
    declare: (spec, services = [{ template: 'dns' }]) =>
      hub.apply(
        objectOf(MultiClusterService, name, {
          clusterSelector,
          services: services.map((entry) => ({ namespace, ...entry })),
          ...spec,
        }),
      ),
    shows: (check) => shows(MultiClusterService, name, check),
  };
}

const states = (services) => services.map(({ clusterName, state }) => `${clusterName} ${state}`);

test.concurrent('deploys to the selected clusters, lists a dead one first, and follows the selector', async () => {
  const { namespace, join, deselect, declare, shows } = await fleetWide();
  const proxy = await fleet.addProxy(workloads[1]);
  await Promise.all([join(workloads[0], 'a'), join({ kubeconfig: workloads[1].kubeconfigVia(proxy.host) }, 'b')]);
  await declare({});
  await shows((status) =>
    expect(status).toMatchObject({ ready: { status: 'True' }, releases: [{ version: '1.0.0', deployed: 2 }] }),
  );

  proxy.cut();
  await shows(({ services, clusters, ready }) => {
    expect(states(services)).toEqual(['b Unreachable', 'a Deployed']);
    expect([clusters.unreachable, ready.reason]).toEqual([1, 'ClusterUnreachable']);
  });
  await deselect('b');
  await shows((status) =>
    expect(status).toMatchObject({ ready: { status: 'True' }, deployed: '1/1', clusters: { removing: 1 } }),
  );
  await hub.client.delete(SveltosCluster, { namespace, name: 'b' });
  await shows(({ services }) => expect(states(services)).toEqual(['a Deployed']));

  await deselect('a');
  await shows(({ clusters }) => expect(clusters).toMatchObject({ selected: 0, removing: 0 }));
  expect(await workloads[0].releases(namespace)).toEqual([]);
});

test.concurrent('shows its rollout, refuses a bad one, and stays until its releases are gone', async () => {
  const { namespace, join, declare, shows } = await fleetWide();
  await join(workloads[0], 'a');
  await declare({ rollout: { stages: [{ name: 'all', soak: 'soon' }] } });
  await shows(({ ready }) => expect(ready.message).toContain('spec.rollout.stages[0].soak is no duration'));

  await declare({ rollout: { maxUpdate: 1, stages: [{ name: 'all' }] } });
  await shows((status) => expect(status).toMatchObject({ deployed: '1/1', rollout: { phase: 'Complete' } }));
  await hub.client.delete(MultiClusterService, { name: namespace });
  await hub.waitUntilGone(MultiClusterService, { name: namespace });
  expect(await workloads[0].releases(namespace)).toEqual([]);
});

test.concurrent('shows a dry run and an unmet constraint by their own reasons', async () => {
  const { namespace, join, declare, shows } = await fleetWide();
  await join(workloads[0], 'a');
  await declare({ dryRun: true });
  await shows((status) => expect(status).toMatchObject({ ready: { reason: 'DryRun' }, clusters: { held: 1 } }));

  await declare({}, [{ template: 'future' }, { template: 'dns', dependsOn: ['future'] }]);
  const { status } = await shows(({ services }) => expect(services[0].message).toContain('>=9.0.0'));
  const profile = await hub.client.get(ClusterProfile, { name: status.profile });
  expect(requirementsOf(profile).get(`${namespace}/dns`)).toEqual({ dependsOn: [`${namespace}/future`] });
  expect(await workloads[0].releases(namespace)).toEqual([]);
});

test.concurrent('holds back a jump that the chain forbids, and a template that is in use', async () => {
  const team = await ServiceTenant.create(fleet);
  const { namespace } = team;
  const [v1, v2, v3] = ['app-1.0.0', 'app-2.0.0', 'app-3.0.0'].map((name) => ({ name }));
  await Promise.all(['1.0.0', '2.0.0', '3.0.0'].map((version) => team.publish('app', version)));
  const supportedTemplates = [{ ...v1, availableUpgrades: [v2] }, { ...v2, availableUpgrades: [v3] }, v3];
  await hub.apply(objectOf(ServiceTemplateChain, { namespace, name: 'app' }, { supportedTemplates }));
  await team.declare({ app: { template: v1.name } });
  expect((await team.ready()).status.services[0].availableUpgrades).toEqual([v2.name]);

  await team.declare({ app: { template: v3.name } });
  await team.shows(({ services }, message) => {
    expect(services).toMatchObject([{ version: '1.0.0', reason: 'UpgradeForbidden' }]);
    expect(message).toContain(`no upgrade from "app-1.0.0" to "app-3.0.0" in ServiceTemplateChain ${namespace}/app`);
  });

  const old = { namespace, ...v1 };
  const usedBy = { count: 1, objects: [`ManagedCluster ${namespace}/dev`] };
  await shows(ServiceTemplate, old, (status) => expect(status.usedBy).toEqual(usedBy));
  await hub.client.delete(ServiceTemplate, old);
  await shows(ServiceTemplate, old, (status) =>
    expect(status).toMatchObject({ valid: true, ready: { reason: 'InUse' } }),
  );
  await team.declare({ app: { template: v1.name }, second: { template: v1.name } });
  await team.shows(({ services }) =>
    expect(services).toMatchObject([{ state: 'Deployed' }, { reason: 'TemplateDeleted' }]),
  );

  await team.declare({ app: { template: v2.name } });
  await hub.waitUntilGone(ServiceTemplate, old);
  await team.shows(({ services }) => expect(services).toMatchObject([{ availableUpgrades: [v3.name] }]));
  expect(await team.releases()).toEqual(['app app-2.0.0 2 deployed']);
});

test.concurrent('copies the system templates of a chain, and lets them go with their namespace', async () => {
  const namespace = await hub.freshNamespace();
  const [chain, dev, copy] = ['chain', 'dev', 'dns'].map((name) => ({ namespace, name }));
  await hub.apply([
    objectOf(ServiceTemplateChain, chain, { supportedTemplates: [{ name: 'dns' }, { name: 'absent' }] }),
    objectOf(ManagedCluster, dev, { services: [{ template: 'dns' }] }),
  ]);
  await shows(ServiceTemplateChain, chain, ({ ready }) =>
    expect(ready.message).toContain(`${namespace}/absent does not exist`),
  );
  await shows(ServiceTemplate, copy, (status) => expect(status).toMatchObject({ valid: true, usedBy: { count: 1 } }));
  const { status } = await hub.waitFor(ManagedCluster, dev, ({ status }) => expect(status.profile).toBeDefined());
  // This user outlasts the namespace, as a MultiClusterService does the system namespace.
  await hub.client.patch(ClusterProfile, { name: status.profile }, { metadata: { finalizers: ['example.com/stay'] } });

  await hub.client.delete(Namespace, { name: namespace });
  await hub.client.delete(ServiceTemplate, copy);
  await hub.waitUntilGone(ServiceTemplate, copy);
});
