import { CapiCluster, ClusterSummary, CustomResourceDefinition, Profile, SveltosCluster } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { execFileSync } from 'node:child_process';
import { HOOK, ProfileTenant } from '../../fixtures/profile-tenant.ts';
import { eventually, useFleet } from '../../harness/index.ts';

const args = ['--concurrent=1', '--helm-concurrency=1'];
const fleet = useFleet({ apps: ['profile-deployer'], args: { 'profile-deployer': args } });
const { hub, registry } = fleet;

const helmRuns = async () => {
  const metrics = await (await fetch(fleet.app('profile-deployer').metricsUrl)).text();
  return metrics.match(/^beachhead_helm_runs_total.*/gm) ?? [];
};

test('starts no helm process, pulls no chart and writes nothing after a restart', async () => {
  const tenant = await ProfileTenant.create(fleet);
  const front = await fleet.addRegistryFront({});
  const repositoryURL = `oci://${front.host}/${tenant.namespace}`;
  await tenant.profile('web', { helmCharts: [tenant.entry('a', { repositoryURL })] });
  await tenant.settled('web');
  const versions = async () => [
    (await tenant.summary('web')).metadata.resourceVersion,
    (await hub.client.get(Profile, tenant.named('web'))).metadata.resourceVersion,
    (await hub.client.get(SveltosCluster, tenant.named('dev'))).metadata.resourceVersion,
  ];
  const [before, pulls] = [await versions(), front.requests.length];

  await fleet.app('profile-deployer').restart();
  // By the time that a later release is installed, the first has been looked at.
  await tenant.profile('later', { helmCharts: [tenant.entry('b')] });
  await tenant.settled('later');
  expect(await helmRuns()).toEqual(['beachhead_helm_runs_total{command="upgrade"} 1']);
  expect([await versions(), front.requests.length]).toEqual([before, pulls]);
  expect(await tenant.history('a')).toEqual(['1 deployed']);
});

test('undoes an upgrade by hand, though helm copied its labels', async () => {
  const tenant = await ProfileTenant.create(fleet);
  await tenant.profile('web', { helmCharts: [tenant.entry('a')] });
  await tenant.settled('web');
  const chart = `${registry.url(tenant.namespace)}/tiny`;
  await tenant.workload.helm(['upgrade', 'a', chart, '--plain-http', '-n', tenant.namespace, '--set', 'message=mine']);
  await fleet.app('profile-deployer').restart();
  await eventually(async () => expect(await tenant.history('a')).toContain('3 deployed'));
  expect((await tenant.installed('a')).data.message).toBe('hello');
});

test('takes helm down with it when killed, and then recovers the pending revision', async () => {
  const [waiting, rendering] = await Promise.all([ProfileTenant.create(fleet), ProfileTenant.create(fleet)]);
  const loop = '{{ $all := until 100000 }}{{ range $all }}{{ range $all }}{{ range $all }}{{ end }}{{ end }}{{ end }}';
  await registry.push(waiting.namespace, { name: 'hooked', templates: HOOK });
  await registry.push(rendering.namespace, { name: 'looping', templates: { 'loop.yaml': loop } });
  const spec = (hook) => ({ helmCharts: [waiting.entry('a', { chartName: 'hooked', values: `hook: ${hook}` })] });
  const helmIsRunning = () =>
    execFileSync('ps', ['-axww', '-o', 'args']).includes(`--namespace=${rendering.namespace}`);
  await waiting.profile('web', spec('pending'));
  await eventually(async () => expect(await waiting.history('a')).toEqual(['1 pending-install']));
  await rendering.profile('web', { helmCharts: [rendering.entry('a', { chartName: 'looping' })] });
  await eventually(helmIsRunning);

  await fleet.app('profile-deployer').kill();
  // Only Linux can tie a child's life to its parent's.
  if (process.platform === 'linux') await eventually(() => !helmIsRunning(), { timeout: 5000 });
  await rendering.profile('web', { helmCharts: [] });
  await waiting.profile('web', spec('ready'));
  await fleet.app('profile-deployer').start();
  await waiting.settled('web');
  expect(await waiting.history('a')).toContain('2 deployed');
});

test('serves a healthy cluster while more clusters hang, and more hooks are stuck, than it has workers', async () => {
  const proxy = await fleet.addProxy(fleet.workloads[0]);
  proxy.hang();
  const hanging = await ProfileTenant.create(fleet, { kubeconfig: fleet.workloads[0].kubeconfigVia(proxy.host) });
  await hanging.profile('web', { helmCharts: [hanging.entry('a')] });
  const stuck = await ProfileTenant.create(fleet);
  await registry.push(stuck.namespace, { name: 'hooked', templates: HOOK });
  await stuck.profile('web', { helmCharts: [stuck.entry('a', { chartName: 'hooked', values: 'hook: pending' })] });
  await eventually(async () => expect(await stuck.history('a')).toEqual(['1 pending-install']));

  const healthy = await ProfileTenant.create(fleet);
  await healthy.profile('web', { helmCharts: [healthy.entry('a')] });
  await healthy.settled('web');
  expect(await stuck.history('a')).toEqual(['1 pending-install']);
  await stuck.deleteProfile('web');
});

test('deploys to a Cluster API cluster whose CRD appears later, in an older version', async () => {
  const tenant = await ProfileTenant.create(fleet);
  const clusterRefs = [{ kind: 'Cluster', name: 'capi' }];
  await tenant.profile('web', { clusterSelector: {}, clusterRefs, helmCharts: [tenant.entry('a')] });
  await tenant.settled('web', 'ClusterNotFound');

  const name = `clusters.${CapiCluster.group}`;
  await hub.apply(`
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: ${name}}
    spec:
      group: ${CapiCluster.group}
      scope: Namespaced
      names: {kind: Cluster, plural: clusters}
      versions: [{name: v1beta1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]`);
  try {
    const cluster = { apiVersion: `${CapiCluster.group}/v1beta1`, kind: 'Cluster', metadata: tenant.named('capi') };
    await eventually(() => hub.apply(cluster));
    await tenant.secret('capi-kubeconfig', { value: tenant.workload.kubeconfig });
    await tenant.settled('web');
    await hub.waitFor(ClusterSummary, tenant.named('p--web-capi-capi'));
  } finally {
    await hub.client.delete(CustomResourceDefinition, { name });
    await hub.waitUntilGone(CustomResourceDefinition, { name });
  }
  await hub.waitUntilGone(ClusterSummary, tenant.named('p--web-capi-capi'));
  expect(await tenant.history('a')).toEqual(['1 deployed']);
});
