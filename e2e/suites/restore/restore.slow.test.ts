import {
  ClusterProfile,
  ClusterSummary,
  ConfigMap,
  HelmChart,
  HelmRepository,
  isApiError,
  ManagedCluster,
  MultiClusterService,
  pause,
  Profile,
  Secret,
  ServiceTemplate,
  stateOf,
  SveltosCluster,
  titleOf,
} from '@beachhead/core';
import { MAIN_APPS } from '@beachhead/local-fleet';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { APPS, Platform, publishTemplates, staged } from '../../fixtures/platform.ts';
import { SeededRandom } from '../../fixtures/seeded-random.ts';
import { AuditLog, eventually, isWrite, SYSTEM_NAMESPACE, useFleet } from '../../harness/index.ts';

const fleet = useFleet({ apps: APPS });
const { hub } = fleet;

const KINDS = [
  ...[Secret, ConfigMap, SveltosCluster, HelmRepository, ServiceTemplate, HelmChart, ManagedCluster, Profile],
  ...[ClusterSummary, MultiClusterService, ClusterProfile],
];
const SEED = process.env.BEACHHEAD_FAULT_SEED ?? '1';
// By default, enough for each kind to be late once.
const RUNS = Number(process.env.BEACHHEAD_RESTORE_RUNS ?? KINDS.length);

beforeAll(() => publishTemplates(fleet));

/** A team's objects. Of the `whole` hub, also those of the system namespace and those that have none. */
async function backUp(team, { whole }) {
  const lists = await Promise.all(
    KINDS.map(async (kind) => (await hub.client.list(kind)).map((object) => ({ kind, object }))),
  );
  const namespaces = whole ? [team, SYSTEM_NAMESPACE, undefined] : [team];
  return lists
    .flat()
    .filter(
      ({ object }) => namespaces.includes(object.metadata.namespace) && object.metadata.name !== 'kube-root-ca.crt',
    );
}

/** Takes the objects from the hub while no app looks, so that no finalizer runs. */
async function lose(backup) {
  await Promise.all(MAIN_APPS.map((name) => fleet.app(name).kill()));
  await Promise.all(
    backup.map(async ({ kind, object: { metadata } }) => {
      if (metadata.finalizers)
        await hub.client.patch(kind, metadata, { metadata: { finalizers: null } }).catch(unless(404));
      await hub.client.delete(kind, metadata, { propagation: 'Background' });
    }),
  );
  await Promise.all(MAIN_APPS.map((name) => fleet.app(name).start()));
}

/** As backup tools do: with a new UID and no owners, and not over what a controller has made meanwhile. */
async function bringBack({ kind, object }, { withStatus = false } = {}) {
  const { name, namespace, labels, annotations, finalizers } = object.metadata;
  const metadata = { name, namespace, labels, annotations, finalizers };
  const made = await hub.client.create(kind, { ...object, metadata }).catch(unless(409));
  if (made && withStatus && object.status) {
    await hub.client.patch(kind, metadata, { status: object.status }, { subresource: 'status' }).catch(unless(404));
  }
}

const unless = (code) => (error) => {
  if (!isApiError(error, code)) throw error;
};

/** Waits until the controllers have done all that they will with what is there. */
async function quiet(team) {
  const versions = async () =>
    (await backUp(team, { whole: true })).map(({ object }) => object.metadata.resourceVersion);
  await eventually(async () => {
    const before = await versions();
    await pause(500);
    expect(await versions()).toEqual(before);
  });
}

async function allReady(team, summaries) {
  await eventually(async () => {
    const objects = await backUp(team, { whole: true });
    const declared = objects.filter(({ kind }) => [ManagedCluster, MultiClusterService, Profile].includes(kind));
    const unready = declared.filter(
      ({ kind, object }) => !stateOf(kind, object).fresh || stateOf(kind, object).ready?.status !== 'True',
    );
    expect(unready.map(({ kind, object }) => `${titleOf(object)}: ${stateOf(kind, object).ready?.message}`)).toEqual(
      [],
    );
    expect(objects.filter(({ kind }) => kind === ClusterSummary)).toHaveLength(summaries);
  });
  await quiet(team);
}

describe('a hub with every kind of declaration', () => {
  let team = '';
  let writes;

  beforeAll(async () => {
    const platform = await Platform.create(fleet);
    team = platform.name;
    const drivers = [];
    for (const [ring, cluster] of Object.entries(platform.clusters)) {
      const driver = await cluster.addAdministrator(team);
      await hub.register(driver, { ...platform.named(ring), labels: { env: team, ring } });
      drivers.push({ log: new AuditLog(cluster.auditLogPath), username: driver.username });
    }
    writes = async () => {
      const events = await Promise.all(drivers.map(({ log, username }) => log.take(username)));
      return events
        .flat()
        .filter(isWrite)
        .map(({ verb, requestURI }) => `${verb} ${requestURI}`);
    };

    await publishTemplates(fleet, team);
    for (const name of ['needed', 'optional']) {
      await hub.apply({
        apiVersion: 'v1',
        kind: 'ConfigMap',
        metadata: platform.named(name),
        data: { values: `${name}: here` },
      });
    }
    const valuesFrom = [
      { kind: 'ConfigMap', name: 'needed' },
      { kind: 'ConfigMap', name: 'optional', optional: true },
    ];
    const services = [
      { name: 'web', namespace: team, template: 'v2' },
      { name: 'own', namespace: team, template: 'v1', valuesFrom },
    ];
    const spec = { servicesPriority: 200, services };
    await hub.apply({
      apiVersion: ManagedCluster.apiVersion,
      kind: 'ManagedCluster',
      metadata: platform.named('prod'),
      spec,
    });
    await fleet.registry.push(team, { name: 'tiny', version: '1.0.0' });
    const source = { repositoryURL: fleet.registry.url(team), registryCredentialsConfig: { plainHTTP: true } };
    const helmCharts = [
      { ...source, chartName: 'tiny', chartVersion: '1.0.0', releaseName: 'plain', releaseNamespace: team },
    ];
    const clusterSelector = { matchLabels: { ring: 'canary' } };
    await hub.apply({
      apiVersion: Profile.apiVersion,
      kind: 'Profile',
      metadata: platform.named('plain'),
      spec: { clusterSelector, helmCharts },
    });
    await platform.deploy([{}, { name: 'logs' }], staged({ soak: '1s' }));
    await allReady(team, 4);
    expect((await writes()).length).toBeGreaterThan(10);
  });

  test.each([...Array(RUNS).keys()])('is restored in random order %i, and no cluster sees a write', async (run) => {
    const backup = await backUp(team, { whole: run % 3 !== 2 });
    const order = new SeededRandom(`${SEED} ${run}`).shuffle(backup);
    // Each kind in turn is late, so that the controllers have time to draw conclusions from its absence.
    const late = order.filter(({ kind }) => kind === KINDS[run % KINDS.length]);
    await lose(backup);
    for (const [index, one] of order.filter((one) => !late.includes(one)).entries()) {
      await bringBack(one, { withStatus: run % 2 === 0 });
      if (index === run % 15) await quiet(team);
    }
    await quiet(team);
    for (const one of late) await bringBack(one, { withStatus: run % 2 === 0 });
    await allReady(team, 4);
    expect(await writes()).toEqual([]);
  });
});

test('a cluster in pull mode keeps its release while its template is not back', async () => {
  const platform = await Platform.create(fleet, 'pull');
  await publishTemplates(fleet, platform.name);
  const spec = { services: [{ name: 'web', namespace: platform.name, template: 'v1' }] };
  const name = platform.named('canary');
  await hub.apply({ apiVersion: ManagedCluster.apiVersion, kind: 'ManagedCluster', metadata: name, spec });
  const says = (reason) =>
    hub.waitFor(ManagedCluster, name, (cluster) => expect(stateOf(ManagedCluster, cluster).ready?.reason).toBe(reason));
  const { status } = await says('Succeeded');
  const release = await platform.clusters.canary.client.get(ConfigMap, platform.named('web'));

  const own = await backUp(platform.name, { whole: false });
  const [templates, others] = [[ServiceTemplate], [ClusterSummary, ManagedCluster]].map((kinds) =>
    own.filter(({ kind }) => kinds.includes(kind)),
  );
  const profile = { kind: ClusterProfile, object: await hub.client.get(ClusterProfile, { name: status.profile }) };
  await lose([...templates, ...others, profile]);
  for (const one of others) await bringBack(one);
  await says('TemplateNotFound');
  await quiet(platform.name);
  for (const one of templates) await bringBack(one);
  await says('Succeeded');
  expect(await platform.clusters.canary.client.get(ConfigMap, platform.named('web'))).toEqual(release);
  expect(await platform.revisions()).toEqual([1, 0]);
});
