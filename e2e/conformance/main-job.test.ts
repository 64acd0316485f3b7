import { CapiCluster, ClusterProfile, ClusterSummary, HelmChart, ManagedCluster, stateOf } from '@beachhead/core';
import { MAIN_APPS, LocalFleet } from '@beachhead/local-fleet';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { corpus, ownChart, realCharts, upstreamCrds } from '../fixtures/upstream.ts';
import { useFleet } from '../harness/index.ts';
import { startDockerRegistry } from '../harness/servers/docker-registry.ts';

const fleet = useFleet({ apps: [] });
const local = await LocalFleet.create();
afterAll(() => local.close());

const chart =
  (await realCharts()).find(({ name }) => name === 'ingress-nginx') ?? (await ownChart(local, 'examples/charts/hello'));
const edit = chart.name === 'hello' ? { message: 'edited' } : { controller: { replicaCount: 3 } };
const crds = corpus ? "upstream's CRDs" : "Beachhead's CRDs, for want of a corpus";
let hub;

beforeAll(async () => {
  hub = await fleet.addCluster('upstream', { crds: await upstreamCrds(), controllerManager: true, kubelet: false });
  await Promise.all(MAIN_APPS.map(async (name) => (await fleet.addApp(name, { hub })).start()));
});

test.concurrent.each([
  { how: 'over plain HTTP', secure: false, workload: fleet.workloads[0] },
  { how: 'with a private CA and a password', secure: true, workload: fleet.workloads[1] },
])(`installs, upgrades and removes ${chart.name} $how, under ${crds}`, async ({ secure, workload }) => {
  const namespace = await hub.freshNamespace();
  const registry = await startDockerRegistry(local, { secure });
  await registry.push(chart.path, 'charts');
  await (secure && corpus ? registerWithClusterApi : (...args) => hub.register(...args))(workload, {
    name: 'dev',
    namespace,
  });

  const { caCert, ...login } = registry.access ?? {};
  if (secure) await hub.apply([secret('login', login), secret('ca', { 'ca.crt': caCert })], namespace);
  const access = secure ? 'secretRef: {name: login}, certSecretRef: {name: ca}' : 'insecure: true';
  const declare = async (values) => {
    await hub.apply(
      `
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: hmc-templates}
spec: {type: oci, url: 'oci://${registry.host}/charts', ${access}}
---
apiVersion: hmc.mirantis.com/v1alpha1
kind: ServiceTemplate
metadata: {name: ingress-nginx}
spec:
  helm: {chartName: ${chart.name}, chartVersion: ${chart.version}}
---
apiVersion: hmc.mirantis.com/v1alpha1
kind: ManagedCluster
metadata: {name: dev}
spec:
  services:
    - template: ingress-nginx
      install: true
      config: {releaseName: ingress-nginx, releaseNamespace: ingress-nginx, createNamespace: true}
      ${values ? `values: ${JSON.stringify(values)}` : ''}`,
      namespace,
    );
    const isReady = (cluster) =>
      expect(stateOf(ManagedCluster, cluster)).toMatchObject({ fresh: true, ready: { status: 'True' } });
    return hub.waitFor(ManagedCluster, { namespace, name: 'dev' }, isReady, { timeout: 120_000 });
  };
  const released = (revision) => [{ chart: `${chart.name}-${chart.version}`, revision, status: 'deployed' }];

  const { status } = await declare();
  expect(await workload.releases('ingress-nginx')).toMatchObject(released(1));
  await expectUpstreamShapes(namespace, status.profile, secure);

  const { metadata } = await declare(edit);
  expect(await workload.releases('ingress-nginx')).toMatchObject(released(2));
  const values = await workload.helm(['get', 'values', 'ingress-nginx', '-n', 'ingress-nginx', '-o', 'json']);
  expect(JSON.parse(values)).toEqual(edit);

  await hub.client.delete(ManagedCluster, metadata);
  await hub.waitUntilGone(ManagedCluster, metadata);
  expect(await workload.releases('ingress-nginx')).toEqual([]);
});

/** What Flux's and Sveltos's own tools would read. The apps write specs with strict field validation. */
async function expectUpstreamShapes(namespace, profileName, secure) {
  const [{ status: fetched }] = await hub.client.list(HelmChart, { namespace });
  expect(fetched).toMatchObject({ observedGeneration: 1, artifact: { revision: chart.version } });

  const profile = await hub.waitFor(
    ClusterProfile,
    { name: profileName },
    ({ status }) => status?.matchingClusters?.length === 1,
  );
  expect(profile.spec.helmCharts[0].registryCredentialsConfig).toEqual(
    secure ? { credentials: { name: 'login', namespace }, ca: { name: 'ca', namespace } } : { plainHTTP: true },
  );
  const [{ status }] = await hub.client.list(ClusterSummary, { namespace });
  expect(status).toMatchObject({
    featureSummaries: [{ featureID: 'Helm', status: 'Provisioned' }],
    helmReleaseSummaries: [{ releaseName: 'ingress-nginx', status: 'Managing' }],
  });
  expect('conditions' in status).toBe(!corpus);
}

async function registerWithClusterApi({ kubeconfig }, { name, namespace }) {
  const apiVersion = 'cluster.x-k8s.io/v1beta2';
  await hub.apply(
    { ...secret(`${name}-kubeconfig`, { value: kubeconfig }), type: 'cluster.x-k8s.io/secret' },
    namespace,
  );
  await hub.apply({ apiVersion, kind: CapiCluster.kind, metadata: { name }, spec: { paused: false } }, namespace);
  const status = { initialization: { controlPlaneInitialized: true } };
  const served = await hub.client.discover(apiVersion, CapiCluster.kind);
  await hub.client.patch(served, { name, namespace }, { status }, { subresource: 'status', fieldValidation: 'Strict' });
}

function secret(name, stringData) {
  return { apiVersion: 'v1', kind: 'Secret', metadata: { name }, stringData };
}
