import {
  ClusterProfile,
  ClusterSummary,
  ConfigMap,
  crdOf,
  CustomResourceDefinition,
  HelmChart,
  HelmRepository,
  ManagedCluster,
  Profile,
  ServiceTemplate,
  stateOf,
  SveltosCluster,
} from '@beachhead/core';
import { installCrds } from '@beachhead/local-fleet';
import { profileNameFor } from '@beachhead/profiles';
import { afterEach, beforeAll, expect, test } from '@jest/globals';
import { objectOf, reportChart, reportedSummary } from '../../fixtures/reported-objects.ts';
import { eventually, resetHub, useFleet } from '../../harness/index.ts';

const fleet = useFleet({ apps: [] });
const { registry } = fleet;
const [workload] = fleet.workloads;
let hub, app;

beforeAll(async () => {
  hub = await fleet.addCluster('bare-hub', { kubelet: false });
});
afterEach(() => app?.kill());

/** Starts one app on a hub that has the CRDs of `kinds` and no others, and gives a namespace there. */
async function alone(name, kinds) {
  await resetHub(hub.client);
  const needed = kinds.map((kind) => crdOf(kind).metadata.name);
  const others = (await hub.client.list(CustomResourceDefinition)).filter((crd) => !needed.includes(crd.metadata.name));
  await Promise.all([
    serve(...kinds),
    ...others.map(async ({ metadata }) => {
      await hub.client.delete(CustomResourceDefinition, metadata);
      await hub.waitUntilGone(CustomResourceDefinition, metadata);
    }),
  ]);
  app = await fleet.addApp(name, { hub });
  await app.start();
  return hub.freshNamespace();
}

const serve = (...kinds) => installCrds(hub.client, kinds.map(crdOf));
const ready = (kind, name) =>
  hub.waitFor(kind, name, (object) =>
    expect(stateOf(kind, object)).toMatchObject({ fresh: true, ready: { status: 'True' } }),
  );
const chartSpec = {
  chart: 'dns',
  version: '1.0.0',
  interval: '1h',
  sourceRef: { kind: 'HelmRepository', name: 'dns' },
};

test('source-fetcher serves a chart, and takes up a CRD that arrives after it started', async () => {
  const dns = { namespace: await alone('source-fetcher', [HelmRepository]), name: 'dns' };
  const repository = await fleet.addIndexRepository();
  const { archive } = await repository.push({ name: 'dns' });
  await hub.apply(objectOf(HelmRepository, dns, { url: repository.url }));
  await ready(HelmRepository, dns);

  expect(app.log()).toMatch(/A CRD is not installed.*helmcharts/);
  await serve(HelmChart);
  await hub.apply(objectOf(HelmChart, dns, chartSpec));
  const { status } = await ready(HelmChart, dns);
  expect(Buffer.from(await (await fetch(status.artifact.url)).arrayBuffer())).toEqual(archive);
});

test('template-resolver validates a template from the archive that a HelmChart names', async () => {
  const dns = { namespace: await alone('template-resolver', [ServiceTemplate, HelmChart]), name: 'dns' };
  await hub.apply(objectOf(ServiceTemplate, dns, { helm: { chartSpec } }));
  expect((await hub.waitFor(HelmChart, dns)).spec).toMatchObject({ chart: 'dns', version: '1.0.0' });

  const storage = await fleet.addIndexRepository();
  const { digest } = await storage.push({ name: 'dns', values: { replicas: 2 } });
  await reportChart(hub, dns, { url: `${storage.url}/dns-1.0.0.tgz`, revision: '1.0.0', digest });
  expect((await ready(ServiceTemplate, dns)).status).toMatchObject({ valid: true, config: { replicas: 2 } });
});

test('profile-generator writes a profile, and rolls up the summary of a deployer that is installed later', async () => {
  const kinds = [ManagedCluster, ServiceTemplate, HelmChart, HelmRepository, ClusterProfile, SveltosCluster];
  const namespace = await alone('profile-generator', kinds);
  const [dns, dev] = ['dns', 'dev'].map((name) => ({ namespace, name }));
  await hub.apply([
    objectOf(SveltosCluster, dev, {}),
    objectOf(HelmRepository, dns, { type: 'oci', url: 'oci://registry.invalid/charts' }),
    objectOf(HelmChart, dns, chartSpec),
    objectOf(ServiceTemplate, dns, { helm: { chartSpec } }),
    objectOf(ManagedCluster, dev, { services: [{ template: 'dns' }] }),
  ]);
  await reportChart(hub, dns, {
    url: 'http://fetcher.invalid/a',
    revision: '1.0.0',
    digest: `sha256:${'0'.repeat(64)}`,
  });
  const chartRef = { kind: 'HelmChart', ...dns };
  const status = { observedGeneration: 1, valid: true, chartVersion: '1.0.0', chartRef };
  await hub.client.patch(ServiceTemplate, dns, { status }, { subresource: 'status' });
  const name = profileNameFor({ kind: 'ManagedCluster', metadata: dev });
  const profile = await hub.waitFor(ClusterProfile, { name }, ({ spec }) =>
    expect(spec.helmCharts).toMatchObject([{ chartName: 'dns', chartVersion: '1.0.0' }]),
  );

  expect(app.log()).toMatch(/A CRD is not installed.*clustersummaries/);
  await serve(ClusterSummary);
  await hub.apply(reportedSummary(profile));
  expect((await ready(ManagedCluster, dev)).status.services).toMatchObject([{ name: 'dns', state: 'Deployed' }]);
});

test('profile-deployer installs and removes the release of a Profile', async () => {
  const namespace = await alone('profile-deployer', [Profile, ClusterSummary, SveltosCluster]);
  const dns = { namespace, name: 'dns' };
  await registry.push(namespace, { name: 'dns' });
  await hub.register(workload, { name: 'dev', namespace, labels: { env: 'dev' } });
  const entry = {
    ...{ repositoryURL: registry.url(namespace), repositoryName: 'test', chartName: 'dns', chartVersion: '1.0.0' },
    ...{ releaseName: 'dns', releaseNamespace: namespace, registryCredentialsConfig: { plainHTTP: true } },
  };
  await hub.apply(objectOf(Profile, dns, { clusterSelector: { matchLabels: { env: 'dev' } }, helmCharts: [entry] }));
  await ready(Profile, dns);
  expect((await workload.client.get(ConfigMap, dns)).data.version).toBe('1.0.0');

  await hub.client.delete(Profile, dns);
  await hub.waitUntilGone(Profile, dns);
  expect(await workload.client.get(ConfigMap, dns)).toBeUndefined();
});

// It lives here because it needs a hub whose roles it may break.
test('an app runs under its own role, and the harness notices a refusal that fails nothing else', async () => {
  const dns = { namespace: await alone('source-fetcher', [HelmRepository]), name: 'dns' };
  const ClusterRole = await hub.client.discover('rbac.authorization.k8s.io/v1', 'ClusterRole');
  const role = await hub.client.get(ClusterRole, { name: 'beachhead-source-fetcher' });
  const rules = role.rules.filter(({ resources }) => !resources.includes('events'));
  expect(await fleet.takeRefusals()).toEqual([]);
  await hub.client.replace(ClusterRole, { ...role, rules });

  await hub.apply(objectOf(HelmRepository, dns, { url: (await fleet.addIndexRepository()).url }));
  await ready(HelmRepository, dns);
  // It sends its last events before it exits.
  await app.stop();
  const refusal = /serviceaccount:beachhead-system:beachhead-source-fetcher.*cannot create resource "events"/;
  await eventually(async () => expect((await fleet.takeRefusals()).join()).toMatch(refusal));
});
