import { Deployment, MultiClusterService, Secret, secretData, stateOf, SveltosCluster } from '@beachhead/core';
import { HUB_APPS, LocalFleet, locateProgram, readManifests } from '@beachhead/local-fleet';
import { afterAll, expect, test } from '@jest/globals';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { addReplica, manualFor } from '../fixtures/chart-registry.ts';
import { ownChart, realCharts, upstreamCrds } from '../fixtures/upstream.ts';
import { beachhead, ROOT, SYSTEM_NAMESPACE, useFleet } from '../harness/index.ts';

// The tests are the stages of one story, in order. A real chart brings CRDs, so the clusters are this suite's own.

const fleet = useFleet({ apps: [] });
const local = await LocalFleet.create();
afterAll(() => local.close());

const NAMES = ['cert-manager', 'metallb', 'ingress-nginx'];
const found = (await realCharts()).filter(({ name }) => NAMES.includes(name));
const real = found.length === NAMES.length;
const charts = real
  ? found
  : await Promise.all(NAMES.map((name) => ownChart(local, `examples/platform/charts/${name}`)));
const MIRROR = 'mirror.example:5000';
const WAIT = { timeout: 180_000 };

// No Pod runs here that could answer a webhook.
const UNENFORCED = {
  target: { kind: '.*WebhookConfiguration' },
  patch: '[{op: remove, path: /webhooks}]',
};

let hub, origin, manifests;

async function examplesFor(host) {
  const objects = JSON.parse(
    JSON.stringify(await readManifests(`${ROOT}examples/platform`)).replaceAll('registry.example:5000', host),
  );
  for (const { spec } of objects) {
    if (spec?.helm) spec.helm.chartVersion = charts.find(({ name }) => name === spec.helm.chartName).version;
    for (const service of (real && spec?.services) || []) {
      if (NAMES.includes(service.template)) service.patches = [...(service.patches ?? []), UNENFORCED];
    }
  }
  return objects;
}

async function addSite(name, mode, { labels, annotations }) {
  const cluster = await fleet.addCluster(name);
  const as = { name, namespace: 'default' };
  await (mode === 'pull' ? fleet.addAgent(cluster, { ...as, hub }) : hub.register(cluster, as));
  await hub.client.patch(SveltosCluster, as, {
    metadata: { labels: { platform: 'standard', ...labels }, annotations },
  });
  return cluster;
}

function deployedOn(count) {
  const isReady = (service) => {
    const { fresh, ready } = stateOf(MultiClusterService, service);
    expect([fresh, ready.message]).toEqual([true, `deployed on ${count} of ${count} clusters`]);
  };
  return hub.waitFor(MultiClusterService, { name: 'platform' }, isReady, WAIT);
}

async function expectPlatform({ client, ...cluster }, { addresses, replicas }) {
  const get = async (apiVersion, kind, name) => client.get(await client.discover(apiVersion, kind), name);
  expect((await get('cert-manager.io/v1', 'ClusterIssuer', { name: 'self-signed' })).spec).toEqual({ selfSigned: {} });
  const pool = await get('metallb.io/v1beta1', 'IPAddressPool', { namespace: 'metallb-system', name: 'default' });
  expect([cluster.name, pool.spec.addresses]).toEqual([cluster.name, [addresses]]);
  for (const namespace of ['cert-manager', 'metallb-system', 'ingress-nginx']) {
    expect(secretData(await client.get(Secret, { namespace, name: 'registry-login' }))['.dockerconfigjson']).toContain(
      MIRROR,
    );
  }
  const { spec } = await client.get(Deployment, { namespace: 'ingress-nginx', name: 'ingress-nginx-controller' });
  expect(spec).toMatchObject({ replicas, template: { spec: { tolerations: [{ key: 'edge', operator: 'Exists' }] } } });
  const records = await client.list(Secret, { labelSelector: 'owner=helm', metadataOnly: true });
  expect(records.map(({ metadata: { labels } }) => `${labels.version} ${labels.status}`)).toEqual(
    Array(6).fill('1 deployed'),
  );
}

test(`examples/platform deploys ${real ? 'the real charts' : 'its own charts'} in push and in pull mode`, async () => {
  [hub, origin] = await Promise.all([
    fleet.addCluster('platform', { crds: await upstreamCrds(), controllerManager: true, kubelet: false }),
    local.addRegistry(),
  ]);
  await Promise.all(HUB_APPS.map(async (name) => (await fleet.addApp(name, { hub })).start()));
  for (const { path } of charts) await local.helm(['push', path, `oci://${origin.host}/charts`, '--plain-http']);
  const [dev, prod] = await Promise.all([
    addSite('dev', 'push', { annotations: { addresses: '192.0.2.0/28' } }),
    addSite('prod', 'pull', { labels: { env: 'prod' }, annotations: { addresses: '192.0.2.16/28' } }),
  ]);

  manifests = await examplesFor(origin.host);
  await hub.apply(manifests);
  await deployedOn(2);
  await expectPlatform(dev, { addresses: '192.0.2.0/28', replicas: 1 });
  await expectPlatform(prod, { addresses: '192.0.2.16/28', replicas: 3 });

  await hub.client.delete(MultiClusterService, { name: 'platform' });
  await hub.waitUntilGone(MultiClusterService, { name: 'platform' }, WAIT);
  for (const { client } of [dev, prod]) expect(await client.list(Secret, { labelSelector: 'owner=helm' })).toEqual([]);
  for (const name of ['dev', 'prod']) await hub.client.delete(SveltosCluster, { name, namespace: 'default' });
}, 600_000);

test("it deploys from a bundle with the origin stopped, and every image that the bundle lists is the mirror's", async () => {
  const registry = await addReplica(
    { addApp: (name, options) => fleet.addApp(name, { ...options, hub }) },
    SYSTEM_NAMESPACE,
    ['--tls-hosts=127.0.0.1'],
  );
  const [file, bundle] = [join(local.directory, 'platform.yaml'), join(registry.directory, 'site.tar')];
  await writeFile(file, manifests.map((object) => JSON.stringify(object)).join('\n---\n'));
  const tools = ['--helm', await locateProgram('helm'), '--kustomize', await locateProgram('kustomize')];
  expect(await beachhead(['bundle', 'create', '-f', file, '-o', bundle, ...tools])).toMatchObject({ code: 0 });
  const images = (await beachhead(['bundle', 'list', bundle, '--images'])).stdout.trim().split('\n');
  await Promise.all([origin.daemon.stop(), registry.start()]);

  const [, { spec }] = manualFor(SYSTEM_NAMESPACE, registry.host).examples;
  const offline = manifests.map((object) => (object.kind === 'HelmRepository' ? { ...object, spec } : object));
  const mirrors = Object.fromEntries(images.map((image) => [image.split('/')[0], MIRROR]));
  const annotations = { addresses: '192.0.2.32/28', 'beachhead.dev/image-mirrors': JSON.stringify(mirrors) };
  for (const { apiVersion, kind, metadata } of await hub.client.list(
    await hub.client.discover('source.toolkit.fluxcd.io/v1', 'HelmChart'),
  )) {
    await hub.client.delete(await hub.client.discover(apiVersion, kind), metadata);
  }
  await hub.apply(offline);
  const site = await addSite('site', 'pull', { annotations });
  await deployedOn(1);
  await expectPlatform(site, { addresses: '192.0.2.32/28', replicas: 1 });

  const rendered = await Promise.all(
    [['cert-manager'], ['metallb', 'metallb-system'], ['ingress-nginx']].flatMap(([name, namespace = name]) =>
      ['manifest', 'hooks'].map((part) => site.helm(['get', part, name, '-n', namespace])),
    ),
  );
  for (const image of images) {
    expect(rendered.join('')).not.toContain(image);
    expect(rendered.join('')).toContain(image.replace(/^[^/]+/, MIRROR));
  }
}, 600_000);
