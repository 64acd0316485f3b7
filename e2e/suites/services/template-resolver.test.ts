import { crdOf, findCondition, HelmChart, HelmRepository, ServiceTemplate, timestamp } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { objectOf } from '../../fixtures/reported-objects.ts';
import { eventually, packChart, SYSTEM_NAMESPACE, useFleet } from '../../harness/index.ts';

const fleet = useFleet({ apps: ['template-resolver'] });
const { hub } = fleet;

const chartSpec = {
  chart: 'dns',
  version: '1.0.0',
  interval: '1h',
  sourceRef: { kind: 'HelmRepository', name: 'other' },
};
const addRepository = (namespace, on = hub) =>
  on.apply(
    objectOf(HelmRepository, { namespace, name: 'hmc-templates' }, { type: 'oci', url: 'oci://registry.invalid' }),
  );
const freshName = async () => ({ namespace: await hub.freshNamespace(), name: 'dns' });
const setTemplate = (name, helm, on = hub) => on.apply(objectOf(ServiceTemplate, name, { helm }));
const valid = (name, on = hub) => on.waitFor(ServiceTemplate, name, ({ status }) => status?.valid === true);
const invalid = (name, message, on = hub) =>
  on.waitFor(ServiceTemplate, name, ({ status }) => {
    expect(status).toMatchObject({ valid: false, validationError: expect.stringContaining(message) });
  });

/** Plays source-fetcher. */
async function report(name, ready, artifact, on = hub) {
  const { generation } = (await on.waitFor(HelmChart, name)).metadata;
  const condition = { type: 'Ready', reason: 'Succeeded', message: '', lastTransitionTime: timestamp(), ...ready };
  const status = {
    observedGeneration: generation,
    conditions: [{ ...condition, observedGeneration: generation }],
    artifact,
  };
  await on.client.patch(HelmChart, name, { status }, { subresource: 'status' });
}

async function publish(name, chart = {}, on = hub) {
  const storage = await fleet.addIndexRepository();
  const { metadata, digest } = await storage.push({ name: 'dns', ...chart });
  const path = `dns-${metadata.version}.tgz`;
  const artifact = {
    path,
    url: `${storage.url}/${path}`,
    revision: metadata.version,
    digest,
    lastUpdateTime: timestamp(),
  };
  await report(name, { status: 'True' }, artifact, on);
  return storage;
}

test.concurrent("looks a chartName up in the namespace's default repository, and describes the chart", async () => {
  const name = await freshName();
  await addRepository(name.namespace);
  await setTemplate(name, { chartName: 'dns', chartVersion: '^1.0.0' });
  const annotations = { 'hmc.mirantis.com/k8s-version-constraint': '>=1.29' };
  await publish(name, { version: '1.2.0', values: { replicas: 2 }, metadata: { annotations } });

  const { status } = await valid(name);
  expect(status).toEqual({
    observedGeneration: 1,
    conditions: [expect.objectContaining({ type: 'Ready', status: 'True' })],
    valid: true,
    chartRef: { kind: 'HelmChart', ...name },
    chartVersion: '1.2.0',
    description: 'The dns test chart',
    config: { replicas: 2 },
    k8sConstraint: '>=1.29',
  });
  const chart = await hub.client.get(HelmChart, name);
  expect(chart.spec).toMatchObject({ chart: 'dns', version: '^1.0.0', sourceRef: { name: 'hmc-templates' } });
  expect(chart.metadata.labels).not.toHaveProperty(['beachhead.dev/shared']);
  expect(chart.metadata.ownerReferences).toMatchObject([{ kind: 'ServiceTemplate', name: 'dns', controller: true }]);
});

test.concurrent('copies a chartSpec, and is not valid after an edit until the new archive is there', async () => {
  const name = await freshName();
  await setTemplate(name, { chartSpec });
  await publish(name, { values: { old: true } });
  await valid(name);

  await setTemplate(name, { chartSpec: { ...chartSpec, version: '2.0.0' } });
  const waiting = await hub.waitFor(ServiceTemplate, name, ({ status }) => status.observedGeneration === 2);
  expect(waiting.status.valid).toBe(false);
  expect(waiting.status.validationError).toBeUndefined();
  expect((await hub.client.get(HelmChart, name)).spec).toMatchObject({ ...chartSpec, version: '2.0.0' });

  await publish(name, { version: '2.0.0', values: { new: true } });
  const { status } = await valid(name);
  expect([status.chartVersion, status.config]).toEqual(['2.0.0', { new: true }]);
});

test.concurrent('follows a chartRef once the chart exists, and deletes the chart that it made before', async () => {
  const name = await freshName();
  const mine = { ...name, name: 'mine' };
  await setTemplate(name, { chartSpec });
  await hub.waitFor(HelmChart, name);
  await setTemplate(name, { chartRef: { kind: 'HelmChart', name: 'mine' } });
  await invalid(name, `HelmChart ${name.namespace}/mine does not exist`);

  await hub.apply(objectOf(HelmChart, mine, chartSpec));
  await publish(mine);
  expect((await valid(name)).status.chartRef).toMatchObject(mine);
  await hub.waitUntilGone(HelmChart, name);
});

test.concurrent("passes on the HelmChart's own failure, and heals", async () => {
  const name = await freshName();
  await setTemplate(name, { chartSpec });
  await report(name, { status: 'False', reason: 'AuthenticationFailed', message: 'Correct the password.' });
  const { status } = await invalid(name, 'Correct the password.');
  expect(findCondition(status.conditions, 'Ready')).toMatchObject({ status: 'False', reason: 'AuthenticationFailed' });

  await publish(name);
  expect((await valid(name)).status.validationError).toBeUndefined();
});

test.concurrent('keeps trying an archive that cannot be downloaded', async () => {
  const name = await freshName();
  const storage = await fleet.addIndexRepository();
  const { digest } = await packChart({ name: 'dns' });
  await setTemplate(name, { chartSpec });
  const url = `${storage.url}/dns-1.0.0.tgz`;
  await report(name, { status: 'True' }, { path: 'dns', url, revision: '1.0.0', digest, lastUpdateTime: timestamp() });
  await invalid(name, 'Check that source-fetcher is running');

  await storage.push({ name: 'dns' });
  await valid(name);
});

test.concurrent.each([
  ['a library', { metadata: { type: 'library' } }, 'is a library'],
  ['a chart with broken default values', { files: { 'values.yaml': 'a: [' } }, 'values.yaml cannot be read'],
])('refuses %s', async (_, chart, message) => {
  const name = await freshName();
  await setTemplate(name, { chartSpec });
  await publish(name, chart);
  await invalid(name, message);
});

test.concurrent('never takes over a HelmChart that it did not make', async () => {
  const name = await freshName();
  const [theirs] = await hub.apply(objectOf(HelmChart, name, { ...chartSpec, chart: 'theirs' }));
  await setTemplate(name, { chartSpec });
  await invalid(name, 'already exists and was not made for this template');
  expect(await hub.client.get(HelmChart, name)).toEqual(theirs);

  await hub.client.delete(HelmChart, name);
  await hub.waitFor(HelmChart, name, ({ spec }) => spec.chart === 'dns');
});

test.concurrent.each([
  ['another tenant, even one labelled as shared', () => hub.freshNamespace(), { 'beachhead.dev/shared': 'true' }],
  ['the system namespace that is not shared', () => SYSTEM_NAMESPACE, {}],
])('does not use a chart of %s', async (_, namespaceOf, labels) => {
  const name = await freshName();
  const theirs = { namespace: await namespaceOf(), name: name.namespace };
  await hub.apply(objectOf(HelmChart, { ...theirs, labels }, chartSpec));
  const storage = await publish(theirs);
  await setTemplate(name, { chartRef: { kind: 'HelmChart', ...theirs } });
  await invalid(name, `neither in namespace ${name.namespace} nor a shared chart`);
  expect(storage.requests).toEqual([]);
});

test.concurrent('shares one chart of the system namespace for as long as a template needs it', async () => {
  const [one, two, three] = await Promise.all([freshName(), freshName(), freshName()]);
  for (const name of [one, two]) await setTemplate(name, { chartName: 'shared', chartVersion: '1.0.0' });
  await invalid(one, `there is no HelmRepository "hmc-templates" in namespace ${one.namespace} or ${SYSTEM_NAMESPACE}`);

  await addRepository(SYSTEM_NAMESPACE);
  const { metadata } = await eventually(async () => {
    const charts = await hub.client.list(HelmChart, {
      namespace: SYSTEM_NAMESPACE,
      labelSelector: 'beachhead.dev/shared=true',
    });
    expect(charts).toHaveLength(1);
    return charts[0];
  });
  const shared = { namespace: SYSTEM_NAMESPACE, name: metadata.name };
  await publish(shared);
  await setTemplate(three, { chartRef: { kind: 'HelmChart', ...shared } });
  for (const name of [one, two, three]) expect((await valid(name)).status.chartRef).toMatchObject(shared);

  await hub.client.delete(ServiceTemplate, one);
  await addRepository(two.namespace);
  await publish(two);
  await hub.waitFor(ServiceTemplate, two, ({ status }) => status.chartRef?.namespace === two.namespace);
  expect((await hub.client.get(HelmChart, shared)).metadata.uid).toBe(metadata.uid);

  await hub.client.delete(ServiceTemplate, three);
  await hub.waitUntilGone(HelmChart, shared);
});

test.concurrent.each([
  ['no chart', {}, 'exactly one of'],
  ['two charts', { chartName: 'dns', chartSpec }, 'exactly one of'],
  ['a stray chartVersion', { chartVersion: '1.0.0', chartSpec }, 'chartVersion goes with chartName'],
])('the API server refuses a template with %s', async (_, helm, message) => {
  await expect(setTemplate({ namespace: 'default', name: 'refused' }, helm)).rejects.toThrow(message);
});

test.concurrent('stays valid through a restart that finds its archive gone, until the chart moves on', async () => {
  const own = await fleet.addCluster('own-hub', { crds: [ServiceTemplate, HelmChart, HelmRepository].map(crdOf) });
  const resolver = await fleet.addApp('template-resolver', { hub: own });
  await resolver.start();
  const name = { namespace: 'default', name: 'dns' };
  await setTemplate(name, { chartSpec }, own);
  await publish(name, { values: { replicas: 2 } }, own);
  const before = await valid(name, own);

  const { artifact } = (await own.client.get(HelmChart, name)).status;
  const gone = { ...artifact, url: `${artifact.url}.gone` };
  await resolver.stop();
  await report(name, { status: 'True' }, gone, own);
  await resolver.start();
  await eventually(async () => {
    const metrics = await (await fetch(resolver.metricsUrl)).text();
    expect(metrics).toMatch(/^controller_runtime_reconcile_total\{.*"servicetemplate".*"requeue_after".*\} [1-9]/m);
  });
  expect(await own.client.get(ServiceTemplate, name)).toEqual(before);

  await report(name, { status: 'True' }, { ...gone, revision: '1.0.1' }, own);
  await invalid(name, 'Check that source-fetcher is running', own);
});

test.concurrent('comes to rest under a CRD that prunes conditions', async () => {
  const crd = structuredClone(crdOf(ServiceTemplate));
  const { status } = crd.spec.versions[0].schema.openAPIV3Schema.properties;
  delete status.properties.conditions;
  status.required = ['valid'];
  const old = await fleet.addCluster('old-hub', { crds: [crd, crdOf(HelmChart), crdOf(HelmRepository)] });
  const resolver = await fleet.addApp('template-resolver', { hub: old });
  await resolver.start();

  const [name, checker] = ['dns', 'witness'].map((name) => ({ namespace: 'default', name }));
  await setTemplate(name, { chartSpec }, old);
  await report(name, { status: 'False', reason: 'ChartPullError', message: 'No such version.' }, undefined, old);
  await invalid(name, 'No such version.', old);
  await publish(name, {}, old);
  const settled = await valid(name, old);
  expect(settled.status.conditions).toBeUndefined();

  // A loop would show in the passes that are counted while another template goes the whole way.
  await setTemplate(checker, { chartSpec }, old);
  await publish(checker, {}, old);
  await valid(checker, old);
  const metrics = await (await fetch(resolver.metricsUrl)).text();
  const passes = [...metrics.matchAll(/^controller_runtime_reconcile_total\{.*"servicetemplate".*\} (\d+)$/gm)];
  const total = passes.reduce((sum, [, count]) => sum + Number(count), 0);
  expect(total).toBeGreaterThanOrEqual(3);
  expect(total).toBeLessThanOrEqual(10);
  expect(await old.client.get(ServiceTemplate, name)).toEqual(settled);
});
