import { fetchArchive, readChart } from '@beachhead/charts';
import { ClusterProfile, findCondition, HelmChart } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { ServiceTenant } from '../../fixtures/service-tenant.ts';
import { eventually, packChart, useFleet } from '../../harness/index.ts';
import { startBucketServer } from '../../harness/servers/bucket-server.ts';

const fleet = useFleet();
const { hub } = fleet;
const apiVersion = HelmChart.apiVersion;
const sourceRef = { kind: 'GitRepository', name: 'platform' };
const condition = (chart, type) => findCondition(chart.status?.conditions, type);
const served = async ({ status }) => readChart(await fetchArchive(status.artifact, AbortSignal.timeout(30_000)));

const web = (dependencies = [], message = 'hello') => ({
  'web/Chart.yaml': JSON.stringify({ apiVersion: 'v2', name: 'web', version: '1.0.0', dependencies }),
  'web/values.yaml': `message: ${message}`,
  'web/templates/map.yaml': configMap,
});
const configMap = `{apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ .Release.Name }}-{{ .Chart.Name }}"},
  data: {message: "{{ .Values.message }}"}}`;

/** A team with a GitRepository "platform" that holds these files. */
async function teamWith(files) {
  const team = await ServiceTenant.create(fleet);
  const { namespace } = team;
  const git = await (await fleet.addGitServer()).create('platform');
  let requests = 0;
  const apply = (kind, name, spec, annotations?) =>
    hub.apply({ apiVersion, kind, metadata: { namespace, name, annotations }, spec: { interval: '1h', ...spec } });
  const commit = async (changes) => {
    const hash = await git.commit(changes);
    await apply('GitRepository', 'platform', { url: git.url }, { 'reconcile.fluxcd.io/requestedAt': `${++requests}` });
    return hash;
  };
  return Object.assign(team, {
    commit,
    first: await commit(files),
    chart: (name, spec?) => apply('HelmChart', name, { chart: './web', sourceRef, ...spec }),
    settled: (name, reason, check = (_chart) => {}) =>
      hub.waitFor(HelmChart, { namespace, name }, (chart) => {
        expect(condition(chart, 'Ready')).toMatchObject({ reason, observedGeneration: chart.metadata.generation });
        check(chart);
      }),
  });
}

test.concurrent('a template installs a chart from Git, with its values files and aliased dependency', async () => {
  const team = await teamWith({
    ...web([{ name: 'db', alias: 'cache', version: '1.x', repository: 'file://../db' }]),
    'db/Chart.yaml': 'apiVersion: v2\nname: db\nversion: 1.2.0',
    'db/templates/map.yaml': configMap,
    'prod.yaml': 'message: prod\ncache: {message: cached}',
  });
  await team.template('web', { chartSpec: { chart: './web', sourceRef, interval: '1h', valuesFiles: ['prod.yaml'] } });
  await team.declare({ app: { template: 'web' } });
  expect((await team.ready()).status.services).toMatchObject([{ version: '1.0.0+1', state: 'Deployed' }]);
  expect((await team.installed('app-web')).data.message).toBe('prod');
  expect((await team.installed('app-cache')).data.message).toBe('cached');
  expect((await hub.client.list(ClusterProfile)).flatMap(({ spec }) => spec.helmCharts ?? [])).toContainEqual(
    expect.objectContaining({ repositoryURL: `gitrepository://${team.namespace}/platform/web` }),
  );
});

test.concurrent('an edit without a new version rebuilds under Revision, and is only reported otherwise', async () => {
  const team = await teamWith(web());
  await Promise.all([team.chart('stays'), team.chart('follows', { reconcileStrategy: 'Revision' })]);
  const before = await team.settled('stays', 'ChartPackageSucceeded');
  expect(before.status.artifact.revision).toBe('1.0.0');

  const hash = await team.commit(web([], 'edited'));
  const seen = ({ status }) => expect(status.observedSourceArtifactRevision).toContain(hash);
  const follows = await team.settled('follows', 'ChartPackageSucceeded', seen);
  expect(await served(follows)).toMatchObject({
    metadata: { version: `1.0.0+${hash.slice(0, 12)}` },
    values: { message: 'edited' },
  });
  expect((await team.settled('stays', 'ChartPackageSucceeded', seen)).status.artifact).toEqual(before.status.artifact);
  const events = { apiVersion: 'v1', kind: 'Event', plural: 'events', namespaced: true };
  await eventually(async () => {
    const reasons = (await hub.client.list(events, { namespace: team.namespace })).map(({ reason }) => reason);
    expect(reasons).toContain('ChartVersionUnchanged');
  });
});

test.concurrent('a missing values file stalls the chart and keeps its archive, until a commit adds it', async () => {
  const packed = await packChart({ name: 'web' });
  const team = await teamWith({ 'web.tgz': packed.archive });
  await team.chart('web', { chart: 'web.tgz' });
  await team.settled('web', 'ChartPullSucceeded');
  await team.chart('web', { chart: 'web.tgz', valuesFiles: ['prod.yaml'] });
  const stalled = await team.settled('web', 'ValuesFilesError');
  expect(stalled.status.artifact.digest).toBe(packed.digest);
  expect([condition(stalled, 'Stalled')?.status, condition(stalled, 'BuildFailed')?.status]).toEqual(['True', 'True']);
  await team.commit({ 'prod.yaml': 'message: prod' });
  expect(condition(await team.settled('web', 'ChartPackageSucceeded'), 'Ready').message).toBe(
    "packaged 'web' chart with version '1.0.0+2' and merged values files [prod.yaml]",
  );
});

test.concurrent("merges a repository chart's own values files, and lists those it found", async () => {
  const team = await teamWith({});
  await fleet.registry.push(team.namespace, { name: 'web', files: { 'prod.yaml': 'tier: prod' } });
  await team.chart('web', {
    chart: 'web',
    sourceRef: { kind: 'HelmRepository', name: 'hmc-templates' },
    valuesFiles: ['values.yaml', 'absent.yaml', 'prod.yaml'],
    ignoreMissingValuesFiles: true,
  });
  const chart = await team.settled('web', 'ChartPackageSucceeded');
  expect(chart.status.observedValuesFiles).toEqual(['values.yaml', 'prod.yaml']);
  expect((await served(chart)).values).toEqual({ message: 'hello', tier: 'prod' });
});

test.concurrent("resolves dependencies with the credentials of the chart's own namespace only", async () => {
  const auth = { username: 'reader', password: 'open sesame' };
  const [closed, open, other] = await Promise.all([
    fleet.addIndexRepository({ auth }),
    fleet.addIndexRepository(),
    ServiceTenant.create(fleet),
  ]);
  await Promise.all([closed.push({ name: 'db' }), open.push({ name: 'lib' }), other.push('queue', '1.0.0')]);
  const registry = fleet.registry.url(other.namespace);
  const team = await teamWith(
    web([
      { name: 'db', version: '^1', repository: `${closed.url}/` },
      { name: 'lib', version: '1.0.0', repository: open.url },
      { name: 'queue', version: '1.x', repository: registry },
    ]),
  );
  const admit = async (owner) => {
    await owner.secret('login', auth);
    await owner.repository('closed', { url: closed.url, secretRef: { name: 'login' } });
    await owner.repository('registry', { url: registry, type: 'oci', insecure: true });
  };
  await admit(other);
  await team.chart('web');
  const refused = await team.settled('web', 'DependencyBuildError');
  expect(condition(refused, 'Ready').message).toMatch(/dependency "db".*create a HelmRepository/);
  await admit(team);
  const { files } = await served(await team.settled('web', 'ChartPackageSucceeded'));
  expect([...files.keys()]).toEqual(
    expect.arrayContaining(['db', 'lib', 'queue'].map((name) => `charts/${name}/Chart.yaml`)),
  );
});

test.concurrent('a template installs a chart from a Bucket, and why names that bucket', async () => {
  const [team, server] = await Promise.all([ServiceTenant.create(fleet), startBucketServer(web())]);
  try {
    const spec = { endpoint: server.host, bucketName: 'charts', insecure: true, interval: '1h' };
    await hub.apply({ apiVersion, kind: 'Bucket', metadata: { name: 'files' }, spec }, team.namespace);
    const chartSpec = { chart: 'web', interval: '1h', reconcileStrategy: 'Revision' };
    await team.template('web', { chartSpec: { ...chartSpec, sourceRef: { kind: 'Bucket', name: 'files' } } });
    await team.declare({ app: { template: 'web' } });
    await team.ready();
    expect(await team.releases()).toEqual([expect.stringMatching(/^app web-1\.0\.0\+[0-9a-f]{12} 1 deployed$/)]);
    expect((await team.cli('why', 'dev')).stdout).toContain(`✓ Bucket ${team.namespace}/files`);
  } finally {
    server.close();
  }
});
