import { ClusterProfile, ClusterSummary, HelmChart, ManagedCluster, Profile, stateOf } from '@beachhead/core';
import { beforeAll, expect, test } from '@jest/globals';
import { ServiceTenant } from '../../fixtures/service-tenant.ts';
import { eventually, SYSTEM_NAMESPACE, useFleet } from '../../harness/index.ts';

const fleet = useFleet();
const { hub } = fleet;
const auth = { username: 'owner', password: 'only-the-owner-knows' };
let owner, front, ownersProfile;

// The owner's chart is behind a password, and has been installed, so it is in every cache that there is.
beforeAll(async () => {
  owner = await ServiceTenant.create(fleet, fleet.workloads[1]);
  front = await fleet.addRegistryFront({ auth });
  await owner.secret('login', auth);
  const url = `oci://${front.host}/${owner.namespace}`;
  await owner.repository('hmc-templates', { type: 'oci', url, insecure: true, secretRef: { name: 'login' } });
  await owner.publish('private', '1.0.0');
  await owner.declare({ private: { template: 'private-1.0.0' } });
  ownersProfile = await hub.client.get(ClusterProfile, { name: (await owner.ready()).status.profile });
});

/** Writes a Profile for the team's own cluster that asks for the owner's chart. */
async function profileOf({ namespace }, { annotations, entry, spec }) {
  const [owners] = ownersProfile.spec.helmCharts;
  const clusterRefs = ownersProfile.spec.clusterRefs.map((ref) => ({ ...ref, namespace }));
  const helmCharts = [{ ...owners, registryCredentialsConfig: { plainHTTP: true }, ...entry }];
  const { apiVersion, kind } = Profile;
  await hub.apply(
    { apiVersion, kind, metadata: { name: 'p', annotations }, spec: { clusterRefs, helmCharts, ...spec } },
    namespace,
  );
}

const failsWith = ({ namespace }, cause) =>
  eventually(async () => {
    const [summary] = await hub.client.list(ClusterSummary, { namespace });
    expect(stateOf(ClusterSummary, summary).ready).toMatchObject({
      status: 'False',
      message: expect.stringMatching(cause),
    });
  });

test.concurrent("cannot list another namespace's template", async () => {
  const team = await ServiceTenant.create(fleet);
  await team.declare({ a: { template: 'private-1.0.0' }, b: { template: `${owner.namespace}/private-1.0.0` } });
  await team.shows(({ services }) => expect(services.map(({ state }) => state)).toEqual(['Failed', 'Failed']));
  expect(await team.releases()).toEqual([]);
});

test.concurrent("cannot refer to another namespace's HelmChart from a template", async () => {
  const team = await ServiceTenant.create(fleet);
  const [{ metadata }] = await hub.client.list(HelmChart, { namespace: owner.namespace });
  await team.template('borrowed', { chartRef: { kind: 'HelmChart', name: metadata.name, namespace: owner.namespace } });
  await team.declare({ a: { template: 'borrowed' } });
  await team.shows(({ services }) =>
    expect(services).toMatchObject([{ state: 'Failed', message: expect.stringContaining('chartRef') }]),
  );
  expect(await team.releases()).toEqual([]);
});

test.concurrent("cannot pin another namespace's archive in a Profile", async () => {
  const team = await ServiceTenant.create(fleet);
  const { 'beachhead.dev/status': _status, ...annotations } = ownersProfile.metadata.annotations;
  await profileOf(team, { annotations });
  await failsWith(team, /HelmChart/);
  expect(await team.workload.releases(owner.namespace)).toEqual([]);
});

test.concurrent("cannot log in with another namespace's Secret", async () => {
  const team = await ServiceTenant.create(fleet);
  const credentials = { name: 'login', namespace: owner.namespace };
  await profileOf(team, { entry: { registryCredentialsConfig: { plainHTTP: true, credentials } } });
  await failsWith(team, /Secret \S+\/login/);
  expect(await team.workload.releases(owner.namespace)).toEqual([]);
});

test.concurrent('cannot get from a cache what only the credentials of another namespace can pull', async () => {
  const team = await ServiceTenant.create(fleet);
  await team.repository('hmc-templates', {
    type: 'oci',
    url: `oci://${front.host}/${owner.namespace}`,
    insecure: true,
  });
  await team.template('same', { chartName: 'private', chartVersion: '1.0.0' });
  await team.declare({ a: { template: 'same' } });
  await team.shows(({ services }) =>
    expect(services).toMatchObject([{ state: 'Failed', message: expect.stringContaining('secretRef') }]),
  );

  const second = await ServiceTenant.create(fleet);
  await profileOf(second, {});
  await failsWith(second, /credentials/);
});

test.concurrent("cannot reach another namespace's cluster", async () => {
  const namespace = await hub.freshNamespace();
  await fleet.registry.push(namespace, { name: 'app' });
  const entry = { repositoryURL: fleet.registry.url(namespace), chartName: 'app', releaseName: 'uninvited' };
  await profileOf({ namespace }, { entry, spec: { clusterRefs: ownersProfile.spec.clusterRefs } });
  const { apiVersion, kind } = ManagedCluster;
  await hub.apply(
    { apiVersion, kind, metadata: { name: 'dev' }, spec: { services: [{ template: 'private-1.0.0' }] } },
    namespace,
  );

  await hub.waitFor(ManagedCluster, { namespace, name: 'dev' }, (cluster) =>
    expect(stateOf(ManagedCluster, cluster).ready.message).toContain(`${namespace}/dev`),
  );
  const profile = await hub.waitFor(Profile, { namespace, name: 'p' }, (found) => stateOf(Profile, found).fresh);
  expect(profile.status.matchingClusters ?? []).toEqual([]);
  expect(await hub.client.list(ClusterSummary, { namespace: owner.namespace })).toHaveLength(1);
  expect(await owner.releases()).toEqual(['private private-1.0.0 1 deployed']);
});

test.concurrent("gets the default repository's charts, but not its credentials", async () => {
  const namespace = await hub.freshNamespace();
  await fleet.registry.push(namespace, { name: 'shared' });
  await hub.register(fleet.workloads[0], { name: 'dev', namespace });
  await hub.apply(
    `
apiVersion: v1
kind: Secret
metadata: {name: login, namespace: ${SYSTEM_NAMESPACE}}
stringData: ${JSON.stringify(auth)}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: hmc-templates, namespace: ${SYSTEM_NAMESPACE}}
spec: {type: oci, url: 'oci://${front.host}/${namespace}', insecure: true, secretRef: {name: login}}
---
apiVersion: hmc.mirantis.com/v1alpha1
kind: ServiceTemplate
metadata: {name: shared}
spec: {helm: {chartName: shared, chartVersion: 1.0.0}}
---
apiVersion: hmc.mirantis.com/v1alpha1
kind: ManagedCluster
metadata: {name: dev}
spec: {beachHeadServices: [{serviceTemplate: shared, config: {releaseNamespace: ${namespace}}}]}`,
    namespace,
  );
  await hub.waitFor(ManagedCluster, { namespace, name: 'dev' }, ({ status }) => status?.deployed === '1/1');
  const [summary] = await hub.client.list(ClusterSummary, { namespace });
  expect(summary.spec.clusterProfileSpec.helmCharts[0].registryCredentialsConfig).toEqual({ plainHTTP: true });
  expect(await fleet.workloads[0].releases(namespace)).toMatchObject([{ chart: 'shared-1.0.0', status: 'deployed' }]);
});
