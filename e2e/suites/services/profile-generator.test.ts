import {
  ClusterProfile,
  ClusterSummary,
  findCondition,
  hashOf,
  HelmChart,
  HelmRepository,
  ManagedCluster,
  ServiceTemplate,
  SveltosCluster,
} from '@beachhead/core';
import { chartPinsOf, confinementOf, profileNameFor } from '@beachhead/profiles';
import { expect, test } from '@jest/globals';
import { objectOf, reportChart, reportedSummary, summaryFor } from '../../fixtures/reported-objects.ts';
import { SYSTEM_NAMESPACE, useFleet } from '../../harness/index.ts';

const fleet = useFleet({ apps: ['profile-generator'] });
const { hub } = fleet;

const setStatus = (kind, name, status) => hub.client.patch(kind, name, { status }, { subresource: 'status' });
const digestOf = (version) => `sha256:${hashOf(version)}`;
const versionsIn = ({ spec }) =>
  Object.fromEntries(spec.helmCharts.map((entry) => [entry.releaseName, entry.chartVersion]));

/** A namespace with the cluster `dev`, and the parts of the other three apps. */
async function tenant({ registered = true } = {}) {
  const namespace = await hub.freshNamespace();
  const dev = { namespace, name: 'dev' };
  const profileName = { name: profileNameFor({ kind: 'ManagedCluster', metadata: dev }) };
  const register = () => hub.apply(objectOf(SveltosCluster, dev, {}));
  if (registered) await register();

  return {
    namespace,
    dev,
    profileName,
    register,
    declare: (spec) => hub.apply(objectOf(ManagedCluster, dev, spec)),
    profile: (versions) =>
      hub.waitFor(ClusterProfile, profileName, (profile) => expect(versionsIn(profile)).toEqual(versions)),

    /** Waits for this Ready condition at the current generation, and gives the status. */
    async ready(status, message = '') {
      const cluster = await hub.waitFor(ManagedCluster, dev, (cluster) => {
        const expected = {
          status,
          message: expect.stringContaining(message),
          observedGeneration: cluster.metadata.generation,
        };
        expect(findCondition(cluster.status?.conditions, 'Ready')).toMatchObject(expected);
      });
      return cluster.status;
    },

    async offer(template, version, { from = namespace, labels, repository } = {}) {
      const chart = { namespace: from, name: `${template}-for-${namespace}` };
      const sourceRef = { kind: 'HelmRepository', name: namespace };
      await hub.apply([
        objectOf(
          HelmRepository,
          { namespace: from, name: namespace },
          { type: 'oci', url: 'oci://registry.invalid/charts', insecure: true, ...repository },
        ),
        objectOf(HelmChart, { ...chart, labels }, { chart: template, version, interval: '1h', sourceRef }),
        objectOf(ServiceTemplate, { namespace, name: template }, { helm: { chartName: template } }),
      ]);
      await reportChart(hub, chart, { url: 'http://fetcher.invalid/a', revision: version, digest: digestOf(version) });
      const status = { observedGeneration: 1, valid: true, validationError: null, chartVersion: version };
      await setStatus(
        ServiceTemplate,
        { namespace, name: template },
        { ...status, chartRef: { kind: 'HelmChart', ...chart } },
      );
    },

    /** Reports each release of the profile as deployed, unless `outcomes` says otherwise. */
    deploy: (profile, outcomes) => hub.apply(reportedSummary(profile, outcomes)),
  };
}

test.concurrent('turns a service into a pinned entry, and is ready only once that is deployed', async () => {
  const { namespace, dev, offer, declare, profile, deploy, ready } = await tenant();
  await setStatus(SveltosCluster, dev, { ready: true, version: 'v1.34.3' });
  await offer('nginx', '2.0.0', { repository: { secretRef: { name: 'login' }, certSecretRef: { name: 'ca' } } });
  const config = { releaseName: 'web', releaseNamespace: 'edge', createNamespace: false };
  await declare({ services: [{ template: 'nginx', install: true, config }] });

  const generated = await profile({ web: '2.0.0' });
  expect(generated.spec).toMatchObject({
    clusterRefs: [{ kind: 'SveltosCluster', ...dev }],
    continueOnError: true,
    helmCharts: [
      {
        repositoryURL: 'oci://registry.invalid/charts',
        chartName: 'nginx',
        releaseNamespace: 'edge',
        options: { installOptions: { createNamespace: false } },
        registryCredentialsConfig: {
          plainHTTP: true,
          credentials: { namespace, name: 'login' },
          ca: { namespace, name: 'ca' },
        },
      },
    ],
  });
  expect(confinementOf(generated)).toBe(namespace);
  expect(chartPinsOf(generated).get('edge/web')).toMatchObject({ namespace, digest: digestOf('2.0.0') });
  expect((await ready('False', 'waiting for profile-deployer')).services).toMatchObject([{ state: 'Pending' }]);

  await deploy(generated);
  expect(await ready('True')).toMatchObject({
    deployed: '1/1',
    k8sVersion: 'v1.34.3',
    profile: generated.metadata.name,
    services: [{ name: 'web', namespace: 'edge', template: 'nginx', version: '2.0.0', state: 'Deployed' }],
  });

  await declare({ services: [{ template: 'nginx', config, values: { on: 'yes' } }] });
  expect((await ready('False')).services).toMatchObject([{ state: 'Pending', version: '2.0.0' }]);
  const edited = await profile({ web: '2.0.0' });
  expect(JSON.parse(edited.spec.helmCharts[0].values)).toEqual({ on: 'yes' });
  await deploy(edited);
  await ready('True');
});

test.concurrent('keeps the release when its template becomes invalid, and holds back no other', async () => {
  const { namespace, offer, declare, profile, deploy, ready } = await tenant();
  await Promise.all(['dns', 'nginx', 'logs'].map((template) => offer(template, '1.0.0')));
  await declare({
    services: [{ template: 'dns' }, { template: 'logs' }],
    beachHeadServices: [{ serviceTemplate: 'nginx' }],
  });
  await deploy(await profile({ dns: '1.0.0', logs: '1.0.0', nginx: '1.0.0' }));
  await ready('True');

  await setStatus(
    ServiceTemplate,
    { namespace, name: 'dns' },
    { valid: false, validationError: 'Correct the password.' },
  );
  await ready('False', 'service "dns": Correct the password.');
  await declare({ services: [{ template: 'dns', values: 'a: 1' }, { template: 'nginx' }] });
  await offer('nginx', '2.0.0');
  const held = await profile({ dns: '1.0.0', logs: '1.0.0', nginx: '2.0.0' });
  expect(held.spec.helmCharts[0].values).toBeUndefined();
  expect(chartPinsOf(held).get('dns/dns').digest).toBe(digestOf('1.0.0'));

  await offer('dns', '1.1.0');
  const healed = await profile({ dns: '1.1.0', nginx: '2.0.0' });
  expect((await ready('False', 'service "logs": the release is being uninstalled')).services[2].state).toBe('Removing');
  await deploy(healed);
  expect((await ready('True')).services).toHaveLength(2);
});

test.concurrent.each([
  ['a missing template', { template: 'dsn' }, '/dsn does not exist. Create it'],
  ['unparsable values', { template: 'dns', values: 'a: [' }, 'spec.services[0].values cannot be parsed: line 1'],
  [
    'a service that is both on and off',
    { template: 'dns', install: true, disable: true },
    'install: true but disable: true',
  ],
  ['two names', { template: 'dns', name: 'a', config: { releaseName: 'b' } }, 'name "a" but config.releaseName "b"'],
  ['values in config', { template: 'dns', config: { replicas: 2 } }, 'spec.services[0].config has "replicas"'],
  ['a name that Helm refuses', { template: 'dns', name: 'My DNS' }, 'Helm does not accept "My DNS"'],
])('reports %s, changes nothing, and heals', async (_, entry, message) => {
  const { offer, declare, profile, deploy, ready } = await tenant();
  await offer('dns', '1.0.0');
  await declare({ services: [{ template: 'dns' }] });
  const before = await profile({ dns: '1.0.0' });
  await deploy(before);

  await declare({ services: [entry] });
  expect((await ready('False', message)).services[0].state).toBe('Failed');
  const { spec, metadata } = before;
  const { generation, annotations } = metadata;
  expect(await profile({ dns: '1.0.0' })).toMatchObject({ spec, metadata: { generation, annotations } });
  await declare({ services: [{ template: 'dns' }] });
  await ready('True');
});

test.concurrent('turns dryRun into the sync mode, and shows what the deployer holds back', async () => {
  const { offer, declare, profile, ready } = await tenant();
  await offer('dns', '1.0.0');
  await declare({ dryRun: true, services: [{ template: 'dns' }] });
  const generated = await profile({ dns: '1.0.0' });
  expect(generated.spec.syncMode).toBe('DryRun');

  await hub.apply(
    reportedSummary(generated, { dns: { state: 'Progressing', reason: 'DryRun', message: 'would install' } }),
  );
  expect((await ready('False', 'would install')).services).toMatchObject([{ state: 'Held', reason: 'DryRun' }]);
});

test.concurrent('reports a missing cluster, a release that fails, and a cluster that goes down', async () => {
  const { dev, profileName, register, offer, declare, deploy, ready } = await tenant({ registered: false });
  await Promise.all([offer('dns', '1.0.0'), offer('nginx', '1.0.0')]);
  await declare({ services: [{ template: 'dns' }, { template: 'nginx' }] });
  await ready('False', 'Register the cluster');

  await register();
  const profile = await hub.waitFor(ClusterProfile, profileName, ({ spec }) => spec.clusterRefs.length === 1);
  await deploy(profile, { dns: { state: 'Failed', reason: 'RenderFailed', message: 'Set the value zone.' } });
  const status = await ready('False', 'service "dns": Set the value zone.');
  expect(status).toMatchObject({ deployed: '1/2', services: [{ state: 'Failed' }, { state: 'Deployed' }] });

  await deploy(profile);
  await ready('True');
  await setStatus(SveltosCluster, dev, { connectionStatus: 'Down', failureMessage: 'connection refused' });
  await ready('False', 'is unavailable: connection refused');
  await setStatus(SveltosCluster, dev, { connectionStatus: 'Healthy', failureMessage: null });
  await ready('True');
});

test.concurrent("reads Sveltos's own fields of a summary", async () => {
  const { offer, declare, profile, ready } = await tenant();
  await offer('dns', '1.0.0');
  await declare({ services: [{ template: 'dns' }] });
  const [summary] = await hub.apply(summaryFor(await profile({ dns: '1.0.0' })));
  await setStatus(ClusterSummary, summary.metadata, {
    featureSummaries: [{ featureID: 'Helm', status: 'Provisioned' }],
    helmReleaseSummaries: [{ releaseName: 'dns', releaseNamespace: 'dns', status: 'Managing' }],
  });
  expect((await ready('True')).services).toMatchObject([{ state: 'Deployed', version: '1.0.0' }]);
});

test.concurrent("uses a shared chart without its credentials, and no other namespace's chart or template", async () => {
  const [{ dev, offer, declare, profile, ready }, other] = await Promise.all([tenant(), tenant()]);
  const labels = { 'beachhead.dev/shared': 'true' };
  await Promise.all([
    offer('shared', '1.0.0', { from: SYSTEM_NAMESPACE, labels, repository: { secretRef: { name: 'login' } } }),
    offer('private', '1.0.0', { from: SYSTEM_NAMESPACE }),
    offer('foreign', '1.0.0', { from: other.namespace, labels }),
    other.offer('theirs', '1.0.0'),
  ]);
  await declare({ services: ['shared', 'private', 'foreign', 'theirs'].map((template) => ({ template })) });
  await hub.waitFor(ManagedCluster, dev, ({ status }) => {
    const reasons = status.services.map(({ conditions }) => conditions[0].reason);
    expect(reasons).toEqual(['Progressing', 'ChartNotFound', 'ChartNotFound', 'TemplateNotFound']);
  });
  await ready('False', 'is not shared with namespace');
  expect((await profile({ shared: '1.0.0' })).spec.helmCharts[0].registryCredentialsConfig).toEqual({
    plainHTTP: true,
  });
});

test.concurrent('neither takes over nor deletes a profile that it did not generate', async () => {
  const { dev, profileName, declare, ready } = await tenant();
  const [theirs] = await hub.apply(objectOf(ClusterProfile, profileName, { tier: 5 }));
  await declare({ services: [] });
  await ready('False', 'was not generated from this object');
  await hub.client.delete(ManagedCluster, dev);
  await hub.waitUntilGone(ManagedCluster, dev);
  expect(await hub.client.get(ClusterProfile, profileName)).toEqual(theirs);
});

test.concurrent('undoes an edit of the profile, and generates a deleted one again', async () => {
  const { profileName, offer, declare, profile } = await tenant();
  await offer('dns', '1.0.0');
  await declare({ services: [{ template: 'dns' }] });
  await profile({ dns: '1.0.0' });
  await hub.client.patch(ClusterProfile, profileName, { spec: { helmCharts: [] } });
  await profile({ dns: '1.0.0' });
  await hub.client.delete(ClusterProfile, profileName);
  await profile({ dns: '1.0.0' });
});

test.concurrent('holds a deleted ManagedCluster until its profile is gone, and says why', async () => {
  const { dev, profileName, offer, declare, profile, ready } = await tenant();
  await offer('dns', '1.0.0');
  await declare({ services: [{ template: 'dns' }] });
  const [summary] = await hub.apply(summaryFor(await profile({ dns: '1.0.0' })));
  await hub.client.patch(ClusterProfile, profileName, { metadata: { finalizers: ['example.com/deployer'] } });

  await hub.client.delete(ManagedCluster, dev);
  await hub.waitFor(ClusterProfile, profileName, ({ metadata }) => metadata.deletionTimestamp !== undefined);
  await setStatus(ClusterSummary, summary.metadata, { failureMessage: 'the cluster does not answer' });
  await ready('False', 'to be uninstalled: the cluster does not answer');

  await hub.client.patch(ClusterProfile, profileName, { metadata: { finalizers: null } });
  await hub.waitUntilGone(ManagedCluster, dev);
});

test('keeps the entry of a deleted template across a restart', async () => {
  const { namespace, offer, declare, profile, ready } = await tenant();
  await offer('dns', '1.0.0');
  await declare({ services: [{ template: 'dns' }] });
  const before = await profile({ dns: '1.0.0' });

  await fleet.app('profile-generator').stop();
  await hub.client.delete(ServiceTemplate, { namespace, name: 'dns' });
  await fleet.app('profile-generator').start();
  await ready('False', 'does not exist');
  expect(await profile({ dns: '1.0.0' })).toEqual(before);
});
