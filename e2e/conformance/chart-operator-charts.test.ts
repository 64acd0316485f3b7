import { HelmDog, LocalChart, ownerReferenceTo, Secret, secretData, stateOf } from '@beachhead/core';
import { installCrds, LocalFleet, parseManifests, readManifests } from '@beachhead/local-fleet';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { upgradeMark, upgradeValues } from '../fixtures/chart-values.ts';
import { liveObjects } from '../fixtures/live-objects.ts';
import { corpus, ownChart, realCharts } from '../fixtures/upstream.ts';
import { AuditLog, beachhead, eventually, isWrite, ROOT, SYSTEM_NAMESPACE, useFleet } from '../harness/index.ts';
import { startServer } from '../harness/servers/loopback-server.ts';

// Under each set of CRDs, the tests are the stages of one story. Each HelmChart has the name and namespace of its chart.
const fleet = useFleet({ apps: [] });
const local = await LocalFleet.create();
afterAll(() => local.close());

const WANTED = ['podinfo', 'metrics-server', 'redis'];
const OPERATOR = `system:serviceaccount:${SYSTEM_NAMESPACE}:beachhead-chart-operator`;
const real = (await realCharts()).filter(({ name }) => WANTED.includes(name));
const own = ['examples/charts/hello', 'e2e/charts/workloads'];
const charts = real.length > 0 ? real : await Promise.all(own.map((path) => ownChart(local, path)));
const names = charts.map(({ name }) => name);
const addressOf = (name) => ({ namespace: name, name });

const archives = await startServer({}, ({ url }, response) => {
  const chart = charts.find(({ path }) => url === `/${basename(path)}`);
  response.writeHead(chart ? 200 : 404).end(chart && readFileSync(chart.path));
});
afterAll(() => archives.close());

async function crdsIn(folder) {
  return (await readManifests(folder)).filter(({ spec }) => spec?.group === LocalChart.group);
}

async function renderOf({ name, path }) {
  const text = await local.helm(['template', name, path, '--namespace', name, '--no-hooks']);
  // As Kubernetes reads YAML, where 0755 is octal.
  return parseAllDocuments(text, { version: '1.1' }).flatMap((document) => document.toJS() ?? []);
}

if (!corpus) test.skip("runs charts under helm-operator's own CRDs (set BEACHHEAD_CORPUS)", () => {});

describe.each([['Beachhead', `${ROOT}crds`], ...(corpus ? [['helm-operator', join(corpus, 'crds')]] : [])])(
  "under %s's CRDs",
  (owner, folder) => {
    let cluster, operator, before, passwords;

    beforeAll(async () => {
      const crds = await crdsIn(folder);
      cluster = await fleet.addCluster(owner.toLowerCase(), { crds, controllerManager: true });
      await cluster.apply(names.map((name) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } })));
      operator = await fleet.addApp('chart-operator', { hub: cluster });
      await operator.start();
      before = await liveObjects(cluster.client);
    });
    afterAll(async () => {
      await operator.stop();
      await cluster.apiServer.stop();
    });

    async function declare({ name, path }, values, metadata = {}) {
      const { apiVersion, kind } = LocalChart;
      const spec = { chart: { path: `${archives.url}/${basename(path)}` }, values };
      return (await cluster.apply({ apiVersion, kind, metadata: { ...addressOf(name), ...metadata }, spec }))[0];
    }

    /** Leaves a chart as helm-operator would, which does not run here. Gives the UIDs of its objects. */
    async function installAsUpstream(chart) {
      const finalizers = ['app.siji.io/finalizer'];
      const declared = await declare(chart, {}, { finalizers });
      const [uids, resources] = [[], []];
      for (const object of await renderOf(chart)) {
        const kind = await cluster.client.discover(object.apiVersion, object.kind);
        const { name, namespace = kind.namespaced ? chart.name : undefined } = object.metadata;
        const ownerReferences = namespace === chart.name ? [ownerReferenceTo(declared)] : undefined;
        if (!ownerReferences)
          resources.push({ group: kind.group, version: kind.version, kind: kind.kind, name, namespace });
        const metadata = { ...object.metadata, namespace, ownerReferences };
        const applied = await cluster.client.apply(
          kind,
          { ...object, metadata },
          { fieldManager: 'helmchart-controller' },
        );
        uids.push(applied.metadata.uid);
      }
      const { apiVersion, kind } = HelmDog;
      const dog = { apiVersion, kind, metadata: { ...addressOf(chart.name), finalizers }, spec: { resources } };
      if (resources.length > 0) await cluster.apply(dog);
      return uids.sort();
    }

    async function declareAll(valuesOf) {
      for (const chart of charts) await declare(chart, valuesOf(chart.name));
      await untilReady();
    }

    async function deleteAll() {
      await Promise.all(names.map((name) => cluster.client.delete(LocalChart, addressOf(name))));
      await Promise.all(names.map((name) => cluster.waitUntilGone(LocalChart, addressOf(name))));
      const isExpected = (key) =>
        /^(ServiceAccount \S+\/default|ConfigMap \S+\/kube-root-ca\.crt|Secret \S+-key)$/.test(key);
      await eventually(async () => {
        const added = [...(await liveObjects(cluster.client)).keys()].filter((key) => !before.has(key));
        expect(added.filter((key) => !isExpected(key))).toEqual([]);
      });
    }

    async function untilReady() {
      const isReady = (chart) =>
        expect(stateOf(LocalChart, chart)).toMatchObject({ fresh: true, ready: { status: 'True' } });
      await Promise.all(names.map((name) => cluster.waitFor(LocalChart, addressOf(name), isReady)));
    }

    async function objectsByChart() {
      const live = [...(await liveObjects(cluster.client)).values()].filter(({ object }) =>
        object.metadata.managedFields?.some(({ operation }) => operation === 'Apply'),
      );
      return names.map((name) =>
        live.filter(({ object }) => object.metadata.annotations?.['beachhead.dev/chart'] === `${name}/${name}`),
      );
    }

    async function generatedSecrets() {
      return names.includes('redis') ? secretData(await cluster.waitFor(Secret, addressOf('redis'))) : {};
    }

    /** Silence proves nothing by itself, so each chart loses an object, and those repairs must be the only writes. */
    async function expectOnlyRepairs(log) {
      const baits = (await objectsByChart()).map(
        (objects) =>
          objects.find(({ kind }) => kind.kind === 'Secret') ?? objects.find(({ kind }) => kind.kind === 'Service'),
      );
      const writes = async () =>
        (await log.take(OPERATOR))
          .filter((event) => isWrite(event) && event.user.username === OPERATOR)
          .map(({ objectRef }) => objectRef)
          .filter(({ resource }) => resource !== 'leases');
      // Under a CRD that prunes the status, a new process sends it once, to no effect.
      const kept = ({ subresource }) => owner === 'Beachhead' || subresource !== 'status';
      expect((await writes()).filter(kept)).toEqual([]);

      await Promise.all(baits.map(({ kind, object }) => cluster.client.delete(kind, object.metadata)));
      await Promise.all(baits.map(({ kind, object }) => cluster.waitFor(kind, object.metadata)));
      await untilReady();
      const repaired = new Set();
      const isRecordKeeping = ({ resource, apiGroup, namespace }) =>
        resource === 'events' || apiGroup === LocalChart.group || namespace === SYSTEM_NAMESPACE;
      await eventually(async () => {
        for (const write of await writes())
          if (!isRecordKeeping(write)) repaired.add(`${write.resource}/${write.name}`);
        return repaired.size >= baits.length;
      });
      expect([...repaired].sort()).toEqual(
        baits.map(({ kind, object }) => `${kind.plural}/${object.metadata.name}`).sort(),
      );
    }

    // The sample names a real host, so it goes only into a dry run, which the operator never sees.
    (corpus ? test : test.skip)("accepts helm-operator's sample as written", async () => {
      const path = join(corpus, 'manifests/siji-helmchart.yaml');
      const [sample] = parseManifests(readFileSync(path, 'utf8'));
      const object = { ...sample, metadata: { ...sample.metadata, namespace: 'default' } };
      const stored = await cluster.client.apply(LocalChart, object, { dryRun: true, fieldValidation: 'Strict' });
      expect(stored.spec).toEqual(sample.spec);
      expect(await beachhead(['validate', path])).toMatchObject({ code: 0, stdout: 'Checked 1 object: no errors.\n' });
    });

    test(`installs the objects that helm renders, and no hook or release, for ${names.join(', ')}`, async () => {
      await declareAll(() => ({}));
      const installed = await objectsByChart();
      const titles = (objects) => objects.map(({ kind, metadata }) => `${kind} ${metadata.name}`).sort();
      for (const [index, chart] of charts.entries()) {
        expect(titles(installed[index].map(({ object }) => object))).toEqual(titles(await renderOf(chart)));
      }
      expect(JSON.parse(await cluster.helm(['list', '--all-namespaces', '--output=json']))).toEqual([]);
      passwords = await generatedSecrets();
      if (names.includes('redis')) expect(passwords['redis-password']).toMatch(/^\w{10}$/);
    });

    test('shows each chart, its version and its objects in beachhead status', async () => {
      const { stdout, stderr } = await beachhead(['status', '-A', '-o', 'json'], { hub: cluster });
      const counts = (await objectsByChart()).map(({ length }) => length);
      const expected = charts.map(({ name, version }, index) =>
        expect.objectContaining({ name, chart: name, version, state: 'Ready', objects: counts[index] }),
      );
      expect({ ...JSON.parse(stdout), stderr }).toMatchObject({ charts: expect.arrayContaining(expected), stderr: '' });
    });

    test('lists in a HelmDog exactly what lies outside the namespace', async () => {
      for (const [index, objects] of (await objectsByChart()).entries()) {
        const outside = objects.filter(({ object }) => object.metadata.namespace !== names[index]);
        const listed = (await cluster.client.get(HelmDog, addressOf(names[index])))?.spec.resources ?? [];
        expect(listed.map(({ kind, name }) => `${kind} ${name}`).sort()).toEqual(
          outside.map(({ object }) => `${object.kind} ${object.metadata.name}`).sort(),
        );
      }
    });

    test('writes and fetches nothing on a restart, and repairs with the same passwords', async () => {
      const log = new AuditLog(cluster.auditLogPath);
      const fetches = archives.requests.length;
      await operator.restart();
      await eventually(async () => {
        const metrics = await (await fetch(operator.metricsUrl)).text();
        const passes = [...metrics.matchAll(/^controller_runtime_reconcile_total\{.*helmchart.*\} (\d+)/gim)];
        expect(passes.reduce((sum, [, count]) => sum + Number(count), 0)).toBeGreaterThanOrEqual(names.length);
      });
      await expectOnlyRepairs(log);
      expect(archives.requests).toHaveLength(fetches);
      expect(await generatedSecrets()).toEqual(passwords);
    });

    test('upgrades, and keeps the passwords', async () => {
      await declareAll(upgradeValues);
      const upgraded = await objectsByChart();
      expect(names.filter((name, index) => JSON.stringify(upgraded[index]).includes(upgradeMark(name)))).toEqual(names);
      expect(await generatedSecrets()).toEqual(passwords);
    });

    test('leaves nothing behind a deletion, but its own key', deleteAll);

    test("takes over helm-operator's objects in place, with their passwords", async () => {
      await operator.stop();
      const uids = await Promise.all(charts.map(installAsUpstream));
      const inherited = await generatedSecrets();
      await operator.start();
      await untilReady();
      const taken = await objectsByChart();
      expect(taken.map((objects) => objects.map(({ object }) => object.metadata.uid).sort())).toEqual(uids);
      expect(await generatedSecrets()).toEqual(inherited);
    });

    test("has a status once Beachhead's CRDs are applied, and then deletes what it took over", async () => {
      await installCrds(cluster.client, await crdsIn(`${ROOT}crds`));
      await operator.restart();
      for (const { name, version } of charts) {
        await cluster.waitFor(LocalChart, addressOf(name), ({ status }) => expect(status.chart.version).toBe(version));
      }
      await deleteAll();
    });
  },
);
