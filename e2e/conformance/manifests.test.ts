import { ConfigMap, crdOf, CustomResourceDefinition, definedKinds, Deployment, HelmChartProxy } from '@beachhead/core';
import { ClusterSummary, HelmRepository, ManagedCluster, resourceNameOf, stateOf } from '@beachhead/core';
import { MAIN_APPS, parseManifests, readManifests } from '@beachhead/local-fleet';
import { proxyMetadataFor } from '@beachhead/profiles';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { registerCapiCluster } from '../fixtures/cluster-api.ts';
import { standInCrd } from '../fixtures/stand-in-crd.ts';
import { objectOf } from '../fixtures/reported-objects.ts';
import { corpus } from '../fixtures/upstream.ts';
import { eventually, resetHub, ROOT, SYSTEM_NAMESPACE, useFleet } from '../harness/index.ts';

// The files name real hosts. As written they go only into dry runs, which no app sees.

const PLANES = 'controlplane.cluster.x-k8s.io';
const CLUSTER = {
  clusterNetwork: { pods: { cidrBlocks: ['192.0.2.0/24'] } },
  controlPlaneEndpoint: { host: '127.0.0.1', port: 6443 },
};
/** What the templates and sources of a file make of that cluster. */
const VALUES = {
  'caaph-calico-cni.yaml': '"cidr":"192.0.2.0/24"',
  'caaph-cloud-provider-azure.yaml': '"clusterCIDR":"192.0.2.0/24"',
  'caaph-nginx-ingress.yaml': '"name":"plane-nginx"',
  'sveltos-cilium.yaml': '"k8sServicePort":"6443"',
  'sveltos-docs-valuesfrom.yaml': '"cleanup-controller":true',
  'sveltos-multiple_helm_charts.yaml': '"allowCidrs":"192.0.2.0/24"',
};

if (corpus) testManifests();
else test.skip("accepts and deploys other projects' manifests (set BEACHHEAD_CORPUS)", () => {});

function testManifests() {
  const fleet = useFleet({ apps: [] });
  const files = readdirSync(join(corpus, 'manifests')).filter((file) => /^(hmc|sveltos|caaph)-/.test(file));
  const textOf = (file) => readFileSync(join(corpus, 'manifests', file), 'utf8');
  const upstreamCrd = (file) => parseManifests(readFileSync(join(corpus, 'crds', file), 'utf8'))[0];
  const caaphCrd = upstreamCrd('addons.cluster.x-k8s.io_helmchartproxies.yaml');
  const templates = files
    .filter((file) => file.includes('servicetemplate'))
    .flatMap((file) => parseManifests(textOf(file)));
  const auth = { username: 'robot', password: 'open-sesame' };
  let hub, guarded, catalog;

  beforeAll(async () => {
    const crds = [
      ...(await readManifests(`${ROOT}crds`)),
      upstreamCrd('cluster.x-k8s.io_clusters.yaml'),
      standInCrd(PLANES, 'TestPlane'),
    ];
    hub = await fleet.addCluster('corpus', { crds, kubelet: false });
    await resetHub(hub.client);
    [guarded, catalog] = await Promise.all([fleet.addRegistryFront({ auth }), fleet.addIndexRepository()]);
    for (const { spec } of templates) {
      const { chartSpec, chartName = chartSpec.chart, chartVersion = chartSpec.version } = spec.helm;
      await catalog.push({ name: chartName, version: chartVersion });
    }
    await addTemplates(SYSTEM_NAMESPACE);
    await hub.apply([
      { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'regcred' }, stringData: auth },
      ...['cleanup-controller', 'admission-controller'].map((name) => {
        return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data: { values: `${name}: true` } };
      }),
    ]);
    await Promise.all(MAIN_APPS.map(async (name) => (await fleet.addApp(name, { hub })).start()));
  });

  function addTemplates(namespace, which = templates) {
    const repository = objectOf(HelmRepository, { name: 'hmc-templates' }, { url: catalog.url });
    return hub.apply([repository, ...which], namespace);
  }

  async function dryRun(object) {
    const kind = await hub.client.discover(object.apiVersion, object.kind);
    const metadata = { ...object.metadata, ...(kind.namespaced && { namespace: 'default' }) };
    return hub.client.apply(kind, { ...object, metadata }, { dryRun: true, fieldValidation: 'Strict' });
  }

  /** Publishes a stand-in for a chart, and gives the address to use in place of `url`. */
  async function standIn(url, namespace, chart, registryHost = fleet.registry.host) {
    if (url.startsWith('oci://')) {
      await fleet.registry.push(namespace, chart);
      return `oci://${registryHost}/${namespace}`;
    }
    const repository = await fleet.addIndexRepository();
    await repository.push(chart);
    return repository.url;
  }

  /** Points an object at loopback and keeps it apart from those of other files. Gives the releases that it asks for. */
  async function localize({ kind, metadata, spec }, namespace) {
    if (kind === 'HelmChartProxy') {
      if (spec.repoURL.startsWith('oci://')) metadata.annotations = { 'beachhead.dev/plain-http': 'true' };
      spec.repoURL = await standIn(spec.repoURL, namespace, { name: spec.chartName, version: spec.version });
      const name = spec.releaseName ?? proxyMetadataFor({ kind, metadata: { ...metadata, namespace } }).name;
      return [{ namespace: spec.namespace ?? 'default', name, version: spec.version ?? '1.0.0' }];
    }
    if (kind === 'Profile') metadata.namespace = namespace;
    if (kind === 'ClusterProfile' || kind === 'MultiClusterService') {
      metadata.name += `-${namespace}`;
      spec.dependsOn &&= spec.dependsOn.map((name) => `${name}-${namespace}`);
      spec.clusterSelector.matchLabels.file = namespace;
    }
    const releases = [];
    for (const service of spec?.services ?? []) {
      service.namespace = namespace;
      releases.push({ namespace, name: service.name, version: versionOf(service.template) });
    }
    for (const entry of spec?.helmCharts ?? []) {
      const chart = { name: entry.chartName.split('/').at(-1), version: entry.chartVersion };
      const access = entry.registryCredentialsConfig;
      if (entry.repositoryURL.startsWith('oci://')) entry.registryCredentialsConfig = { ...access, plainHTTP: true };
      entry.repositoryURL = await standIn(entry.repositoryURL, namespace, chart, access && guarded.host);
      entry.releaseNamespace = namespace;
      releases.push({ namespace, name: entry.releaseName, version: chart.version });
    }
    for (const reference of spec?.policyRefs ?? []) {
      const data = {
        object: `{apiVersion: v1, kind: ConfigMap, metadata: {name: plain, namespace: ${namespace}}, data: {version: 1.0.0, values: '"message":"hello"'}}`,
      };
      Object.assign(reference, { namespace, name: 'stand-in' });
      await hub.apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'stand-in' }, data }, namespace);
      releases.push({ namespace, name: 'plain', version: '1.0.0' });
    }
    for (const check of spec?.validateHealths ?? []) check.namespace = namespace;
    return releases;
  }

  async function objectsOf(file, namespace) {
    const objects = parseManifests(textOf(file).replaceAll('${NAMESPACE}', namespace));
    if (file === 'sveltos-istio.yaml') {
      // Sveltos's own CRD refuses this field too.
      await expect(dryRun(objects[0])).rejects.toThrow('options.createNamespace');
      delete objects[0].spec.helmCharts[0].options.createNamespace;
    }
    for (const object of objects) await dryRun(object);

    const [{ kind, metadata, spec }] = objects;
    const listed = (template) => spec?.services?.some((service) => service.template === template.metadata.name);
    if (kind === 'ManagedCluster') await addTemplates(namespace, templates.filter(listed));
    if (kind !== 'ServiceTemplate') return objects;
    await addTemplates(namespace, []);
    const services = [{ template: metadata.name, name: 'service' }];
    return [objectOf(ManagedCluster, { name: 'dev' }, { services }), ...objects];
  }

  async function check(file, workload) {
    const namespace = await hub.freshNamespace();
    const objects = await objectsOf(file, namespace);
    const releases = (await Promise.all(objects.map((object) => localize(object, namespace)))).flat();
    expect(JSON.stringify(objects)).not.toMatch(/:\/\/(?!127\.0\.0\.1:)/);

    const subject = objects.find(({ kind }) => kind !== 'ConfigMap');
    const kind = definedKinds.find((one) => one.kind === subject.kind);
    const name = kind === ManagedCluster ? subject.metadata.name : 'dev';
    const cluster = { namespace, name, labels: subject.spec.clusterSelector?.matchLabels };
    await registerCapiCluster(hub, workload, cluster, CLUSTER);
    const served = await hub.client.discover('cluster.x-k8s.io/v1beta2', 'Cluster');
    const status = { initialization: { controlPlaneInitialized: true } };
    await hub.client.patch(served, cluster, { status }, { subresource: 'status' });
    const { metadata } = (await hub.apply(objects, namespace))[objects.indexOf(subject)];
    const reports = (type, text = '') =>
      hub.waitFor(kind, metadata, (object) => {
        const condition = expect.objectContaining({ ...type, message: expect.stringContaining(text) });
        expect(stateOf(kind, object)).toMatchObject({ fresh: true, conditions: expect.arrayContaining([condition]) });
      });

    if (subject.spec.valuesTemplate?.includes('.ControlPlane')) {
      await reports({ type: 'Ready', status: 'False', reason: 'TemplateObjectUnavailable' }, '.ControlPlane');
      await hub.apply({ apiVersion: `${PLANES}/v1beta2`, kind: 'TestPlane', metadata: { namespace, name: 'plane' } });
      const controlPlaneRef = { apiGroup: PLANES, kind: 'TestPlane', name: 'plane' };
      await registerCapiCluster(hub, workload, cluster, { ...CLUSTER, controlPlaneRef });
    }
    const running = await Promise.all(releases.map((release) => workload.waitFor(ConfigMap, release)));
    expect(running.map(({ data }) => data.version)).toEqual(releases.map(({ version }) => version));
    expect(running[0].data.values).toContain(VALUES[file] ?? '"message":"hello"');
    if (subject.spec.validateHealths) {
      await eventually(async () => {
        const [summary] = await hub.client.list(ClusterSummary, { namespace });
        expect(stateOf(ClusterSummary, summary).ready?.message).toContain('it finds no Deployment');
      });
      const labels = { app: 'checked' };
      const template = { metadata: { labels }, spec: { containers: [{ name: 'main', image: 'busybox' }] } };
      await workload.apply(
        objectOf(Deployment, { name: 'checked' }, { selector: { matchLabels: labels }, template }),
        namespace,
      );
    }
    await reports({ type: 'Ready', status: 'True' });
  }

  describe("under Beachhead's CRDs", () => {
    test.concurrent.each(files)('%s is accepted, and deploys', (file) => check(file, fleet.workloads[0]));
  });

  describe("CAAPH's own CRD", () => {
    test('has the fields that ours has, of the same types and with the same defaults', () => {
      const [ours, theirs] = [crdOf(HelmChartProxy), caaphCrd].map(({ spec }) => {
        const { spec: wanted, status } = spec.versions[0].schema.openAPIV3Schema.properties;
        return { ...fieldsOf(wanted, 'spec'), ...fieldsOf(status, 'status') };
      });
      expect(ours).toEqual({ ...theirs, 'spec.reconcileStrategy': ['string', 'Continuous'] });
    });

    test('serves as well for each of its samples', async () => {
      const { metadata } = await hub.client.get(CustomResourceDefinition, { name: resourceNameOf(HelmChartProxy) });
      const { resourceVersion } = metadata;
      await hub.client.replace(CustomResourceDefinition, {
        ...caaphCrd,
        metadata: { ...caaphCrd.metadata, resourceVersion },
      });
      const [sample] = parseManifests(textOf('caaph-metallb.yaml'));
      await eventually(async () => expect((await dryRun(sample)).spec.reconcileStrategy).toBeUndefined());
      await Promise.all(
        files.filter((file) => file.startsWith('caaph')).map((file) => check(file, fleet.workloads[1])),
      );
    });
  });
}

/** The corpus names each template after its chart's version, as in `kyverno-3-2-6`. */
function versionOf(template) {
  return template.split('-').slice(-3).join('.');
}

function fieldsOf(schema, path) {
  const inner = Object.entries((schema.items ?? schema).properties ?? {});
  const nested = inner.map(([name, field]) => fieldsOf(field, `${path}.${name}`));
  return Object.assign({ [path]: [schema.type, schema.default] }, ...nested);
}
