import { ClusterSummary, Profile, stateOf } from '@beachhead/core';
import { LocalFleet } from '@beachhead/local-fleet';
import { intentOf } from '@beachhead/profiles';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import PQueue from 'p-queue';
import { installValues, upgradeMark, upgradeValues } from '../fixtures/chart-values.ts';
import { differences, liveObjects, objectsOf } from '../fixtures/live-objects.ts';
import { chartsUnderTest } from '../fixtures/upstream.ts';
import { AuditLog, eventually, isWrite, useFleet } from '../harness/index.ts';
import { useEngine } from './release-engine.ts';

// The tests are the stages of one story, in order. Each release is named, and has a namespace, after its chart.
const fleet = useFleet({ apps: ['profile-deployer'], args: { 'profile-deployer': ['--resync-period=5s'] } });
const { hub, registry } = fleet;
const local = await LocalFleet.create();
afterAll(() => local.close());
const carryOut = useEngine();

const charts = await chartsUnderTest(local);
const names = charts.map(({ name }) => name);
const PATIENCE = { timeout: 240_000 };
// Of `ours` and `sibling`, the one that comes second is given the other's render where the chart allows.
let ours, sibling, twin, namespace, deployer;

beforeAll(async () => {
  [ours, sibling, twin, namespace] = await Promise.all([
    fleet.addCluster('ours'),
    fleet.addCluster('sibling', { audit: false }),
    fleet.addCluster('twin', { audit: false }),
    hub.freshNamespace(),
  ]);
  [deployer] = await Promise.all([ours, sibling, twin].map((cluster) => cluster.addAdministrator('deployer')));
  await hub.register(deployer, { name: 'dev', namespace, labels: { env: 'dev' } });
  await hub.register(sibling, { name: 'sibling', namespace, labels: { env: 'dev' } });
  await forEachChart(({ path }) => local.helm(['push', '--plain-http', path, registry.url(namespace)]));
});

test(`installs the same objects as plain helm, for ${charts.length} charts: ${names.join(', ')}`, async () => {
  const live = await deployOnBoth(installValues);
  expect(names.filter((name) => objectsOf(live, name).length === 0)).toEqual([]);
  await expectRevision(1);
});

test('makes no write and starts no helm process on a resync', async () => {
  const runs = await helmRuns();
  expect(runs).not.toEqual([]);
  await expectRest(async () => undefined);
  expect(await helmRuns()).toEqual(runs);
});

test('makes no write and starts no helm process on a restart', async () => {
  await expectRest(async (live, audit) => {
    await fleet.app('profile-deployer').stop();
    await audit();
    await fleet.app('profile-deployer').start();
    const kinds = new Set(names.flatMap((name) => objectsOf(live, name).map(({ kind }) => kind.plural)));
    await eventually(async () => {
      for (const { verb, objectRef } of await audit()) if (verb === 'watch') kinds.delete(objectRef.resource);
      expect({ unwatched: [...kinds] }).toEqual({ unwatched: [] });
    }, PATIENCE);
  });
  expect(await helmRuns()).toEqual([]);
});

test('upgrades to the same objects as plain helm, with shared renders too', async () => {
  expect(upgradedIn(await deployOnBoth(upgradeValues))).toEqual(names);
  const [, shared] = /^beachhead_shared_renders_total (\d+)/m.exec(await metrics());
  expect(Number(shared)).toBeGreaterThanOrEqual(charts.length / 2);
  await expectRevision(2);
});

test('rolls back to the same objects and records as plain helm', async () => {
  await forEachChart((chart) => declare(chart, upgradeValues, { 'profile.projectsveltos.io/paused': 'true' }));
  await forEachChart(async ({ name }) => {
    const summary = { namespace, name: `p--${name}-sveltos-dev` };
    await hub.waitFor(ClusterSummary, summary, ({ status }) => status?.reconciliationSuspended === true);
    const { owner, charts } = intentOf(await hub.client.get(Profile, { namespace, name }));
    const step = { ...charts[0].request, action: 'Rollback', revision: 1, owner, rivals: [], once: false };
    const { failure, rolledBack } = await carryOut(step, deployer);
    expect({ name, failure, rolledBack }).toEqual({ name, rolledBack: true });
    await twin.helm(['rollback', name, '1', '--namespace', name]);
  });
  expect(upgradedIn(await expectTwins())).toEqual([]);
  await expectRevision(3);
});

test('leaves releases on which helm history and helm rollback work', async () => {
  await forEachChart(async ({ name, version }) => {
    await helmOnBoth(['rollback', name, '2', '--namespace', name]);
    const history = JSON.parse(await ours.helm(['history', name, '--namespace', name, '--output=json']));
    expect(history).toMatchObject([
      { revision: 1, status: 'superseded', chart: `${name}-${version}` },
      { revision: 2, status: 'superseded' },
      { revision: 3, status: 'superseded', description: 'Rollback to 1' },
      { revision: 4, status: 'deployed', description: 'Rollback to 2' },
    ]);
  });
  expect(upgradedIn(await expectTwins())).toEqual(names);
});

test('leaves a release on which helm uninstall works, and installs it again when resumed', async () => {
  const chart = charts.find(({ name }) => name === 'ingress-nginx') ?? charts[0];
  const { name } = chart;
  await helmOnBoth(['uninstall', name, '--namespace', name]);
  expect(await ours.releases(name)).toEqual([]);
  expect(objectsOf(await liveObjects(ours.client), name).filter(isNotKept)).toEqual([]);
  await Promise.all([declare(chart, upgradeValues), deployOnTwin(chart, upgradeValues)]);
  await eventually(async () => expect(await ours.releases(name)).toMatchObject([{ status: 'deployed' }]));
});

test('uninstalls what plain helm does, but no CRD', async () => {
  // The one intended difference: helm deletes the CRDs of templates/, and with them go the server's own APIServices.
  const spared = [...(await liveObjects(ours.client))].filter(
    ([, { object }]) =>
      object.kind === 'CustomResourceDefinition' ||
      object.metadata.labels?.['kube-aggregator.kubernetes.io/automanaged'] === 'true',
  );
  await forEachChart(({ name }) => hub.client.delete(Profile, { namespace, name }));
  await forEachChart(({ name }) => twin.helm(['uninstall', name, '--namespace', name]));
  await forEachChart(({ name }) => hub.waitUntilGone(Profile, { namespace, name }, PATIENCE));
  const [live, expected] = await Promise.all([liveObjects(ours.client), liveObjects(twin.client)]);
  expect(names.flatMap((name) => objectsOf(live, name)).filter(isNotKept)).toEqual([]);
  expect([...live.keys()].sort()).toEqual([...new Map([...expected, ...spared]).keys()].sort());
  expect(differences(new Map([...live].filter(([key]) => expected.has(key))), expected)).toEqual([]);
});

async function forEachChart(act) {
  await new PQueue({ concurrency: 3 }).addAll(charts.map((chart) => () => act(chart)));
}

async function declare({ name, version }, valuesOf, annotations = {}) {
  const entry = {
    repositoryURL: registry.url(namespace),
    repositoryName: 'conformance',
    chartName: name,
    chartVersion: version,
    releaseName: name,
    releaseNamespace: name,
    registryCredentialsConfig: { plainHTTP: true },
    values: JSON.stringify(valuesOf(name)),
    // Helm keeps ten revisions.
    options: { wait: true, waitForJobs: true, upgradeOptions: { maxHistory: 10 } },
  };
  const clusterSelector = { matchLabels: { env: 'dev' } };
  const spec = { clusterSelector, syncMode: 'ContinuousWithDriftDetection', helmCharts: [entry] };
  await hub.apply({
    apiVersion: Profile.apiVersion,
    kind: 'Profile',
    metadata: { namespace, name, annotations },
    spec,
  });
}

function helmOnBoth(args) {
  return Promise.all([ours.helm(args), twin.helm(args)]);
}

function deployOnTwin({ name, path }, valuesOf) {
  const args = ['upgrade', '--install', name, path, '--namespace', name, '--create-namespace', '--values=-'];
  return twin.helm(args, JSON.stringify(valuesOf(name)));
}

async function deployOnBoth(valuesOf) {
  await forEachChart((chart) => declare(chart, valuesOf));
  await forEachChart((chart) => deployOnTwin(chart, valuesOf));
  const isReady = (profile) =>
    expect(stateOf(Profile, profile)).toMatchObject({ fresh: true, ready: { status: 'True' } });
  await forEachChart(({ name }) => hub.waitFor(Profile, { namespace, name }, isReady, PATIENCE));
  await expectTwins(sibling);
  return expectTwins();
}

/** Returns our cluster's objects, once they and Helm's records among them are known to equal the twin's. */
async function expectTwins(cluster = ours) {
  const [live, expected] = await Promise.all([liveObjects(cluster.client), liveObjects(twin.client)]);
  expect(differences(live, expected)).toEqual([]);
  return live;
}

/**
 * Silence proves nothing by itself. So the deployer must be seen to read each release's records twice, which spans one
 * whole check, and then to repair an object of each. Those repairs must be the only writes.
 */
async function expectRest(disturb) {
  const live = await liveObjects(ours.client);
  const log = new AuditLog(ours.auditLogPath);
  const writes = [];
  const audit = async () => {
    const events = await log.take(deployer.username);
    writes.push(...events.filter(isWrite).map(({ objectRef }) => `${objectRef.resource}/${objectRef.name}`));
    return events;
  };
  await disturb(live, audit);
  for (let check = 0; check < 2; check++) {
    const unread = new Set(names);
    await eventually(async () => {
      for (const { verb, requestURI } of await audit()) {
        const selector = new URLSearchParams(requestURI.split('?')[1]).get('labelSelector');
        if (verb === 'list') unread.delete(selector?.replace('owner=helm,name=', ''));
      }
      expect({ unread: [...unread] }).toEqual({ unread: [] });
    }, PATIENCE);
  }
  expect(writes).toEqual([]);

  const baits = names.map((name) => baitOf(objectsOf(live, name)));
  await Promise.all(baits.map(({ kind, object }) => ours.client.delete(kind, object.metadata)));
  await Promise.all(baits.map(({ kind, object }) => ours.waitFor(kind, object.metadata)));
  await eventually(async () => (await audit(), writes.length >= baits.length));
  expect(writes.sort()).toEqual(baits.map(({ kind, object }) => `${kind.plural}/${object.metadata.name}`).sort());
}

/** An object to delete. Its repair is also held to the twin, by the comparison after the upgrade. */
function baitOf(objects) {
  return objects.find(({ kind }) => /^(Deployment|StatefulSet|DaemonSet)$/.test(kind.kind)) ?? objects[0];
}

async function expectRevision(revision) {
  const listed = JSON.parse(await ours.helm(['list', '--all-namespaces', '--output=json']));
  expect(listed.map(({ name, revision, status }) => `${name} ${revision} ${status}`).sort()).toEqual(
    names.map((name) => `${name} ${revision} deployed`).sort(),
  );
}

async function metrics() {
  return (await fetch(fleet.app('profile-deployer').metricsUrl)).text();
}

async function helmRuns() {
  return (await metrics()).match(/^beachhead_helm_runs_total.*/gm) ?? [];
}

function upgradedIn(live) {
  return names.filter((name) => JSON.stringify(objectsOf(live, name)).includes(upgradeMark(name)));
}

// No controller finishes deleting a namespace here, and CRDs outlive their release.
function isNotKept({ object: { kind, metadata } }) {
  const kept = kind === 'CustomResourceDefinition' || metadata.annotations['helm.sh/resource-policy'] === 'keep';
  return !kept && !metadata.deletionTimestamp;
}
