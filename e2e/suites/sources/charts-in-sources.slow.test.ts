import { ClusterSummary, ConfigMap, GitRepository, Profile, stateOf, type ChartEntry } from '@beachhead/core';
import { locateProgram, readManifests } from '@beachhead/local-fleet';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { ManifestTenant, tarballOf, yamlOf } from '../../fixtures/manifest-tenant.ts';
import type { ProfileTenant } from '../../fixtures/profile-tenant.ts';
import { beachhead, ROOT, useFleet } from '../../harness/index.ts';
import { startBucketServer } from '../../harness/servers/bucket-server.ts';
import { startGitServer, type GitServer } from '../../harness/servers/git-server.ts';
import { startIndexRepository, type IndexRepository } from '../../harness/servers/index-repository.ts';

const fleet = useFleet({ apps: ['source-fetcher', 'agent-manager', 'profile-deployer'] });
const { hub } = fleet;

let git: GitServer;
let index: IndexRepository;
beforeAll(async () => {
  [git, index] = await Promise.all([startGitServer(), startIndexRepository({})]);
});
afterAll(() => [git, index].forEach((server) => server.close()));

function folderOf(message: string, more = ''): Record<string, string> {
  return {
    'charts/web/Chart.yaml': `apiVersion: v2\nname: web\nversion: 1.0.0\n${more}`,
    'charts/web/templates/one.yaml': `{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {message: ${message}}}`,
  };
}

function entryOf({ namespace }: ProfileTenant, repositoryURL: string, releaseName = 'web'): ChartEntry {
  return { repositoryURL, releaseName, releaseNamespace: namespace };
}

/** Applies the source "code", and has it fetched now. */
function applySource(tenant: ProfileTenant, kind: string, spec: object, labels?: object): Promise<unknown> {
  const annotations = { 'reconcile.fluxcd.io/requestedAt': String(performance.now()) };
  const metadata = { ...tenant.named('code'), annotations, ...(labels && { labels }) };
  return hub.apply({ apiVersion: GitRepository.apiVersion, kind, metadata, spec: { interval: '1h', ...spec } });
}

function shows(tenant: ProfileTenant, name: string, data: Record<string, string>): Promise<unknown> {
  return tenant.workload.waitFor(ConfigMap, tenant.named(name), (found) => expect(found.data).toMatchObject(data));
}

test.concurrent.each(['push', 'pull'] as const)(
  'follows a chart in a GitRepository, and keeps its release while the source is missing or broken (%s)',
  async (mode) => {
    const { tenant } = await ManifestTenant.create(fleet, mode);
    const repository = await git.create(tenant.namespace);
    const publish = async (files: Parameters<typeof repository.commit>[0]): Promise<void> => {
      await repository.commit(files);
      await applySource(tenant, 'GitRepository', { url: repository.url });
    };
    const requestOf = (summary: ClusterSummary): string | undefined =>
      /"request":"(\w+)"/.exec(summary.metadata.annotations?.['beachhead.dev/status'] ?? '')?.[1];

    await tenant.profile('web', {
      helmCharts: [entryOf(tenant, `gitrepository://${tenant.namespace}/code/charts/web`)],
    });
    await tenant.settled('web', 'SourceNotFound', /repositoryURL names GitRepository \S+\/code, which does not exist/);
    await publish(folderOf('first'));
    await tenant.settled('web');
    await shows(tenant, 'web', { message: 'first' });

    const before = requestOf(await tenant.summary('web'));
    await publish({ 'README.md': 'Words.' });
    await tenant.summary('web', (summary) => {
      expect(requestOf(summary)).not.toBe(before);
      expect(summary.status?.featureSummaries?.[0]?.status).toBe('Provisioned');
    });
    expect(await tenant.history('web')).toEqual(['1 deployed']);

    await publish({ 'charts/web/Chart.yaml': null });
    await tenant.settled('web', 'InvalidChart', /has no charts\/web\/Chart.yaml.* End repositoryURL with the path/);
    await applySource(tenant, 'GitRepository', { url: `${git.url}/missing` });
    await tenant.settled('web', 'SourceNotReady', /GitRepository \S+\/code is not ready/);
    await hub.client.delete(GitRepository, tenant.named('code'));
    await tenant.settled('web', 'SourceNotFound');
    expect(await tenant.history('web')).toEqual(['1 deployed']);

    await publish(folderOf('second'));
    await shows(tenant, 'web', { message: 'second' });
    await tenant.settled('web');
    expect(await tenant.history('web')).toEqual(['1 superseded', '2 deployed']);
  },
);

test.concurrent(
  "fetches a folder's dependencies, and uses another namespace's source only if it is shared",
  async () => {
    const [{ tenant }, { tenant: other }] = await Promise.all([
      ManifestTenant.create(fleet),
      ManifestTenant.create(fleet),
    ]);
    const repository = await git.create(other.namespace);
    await index.push({ name: 'part', version: '1.2.0' });
    const dependencies = `dependencies: [{name: part, version: ^1.0.0, repository: "${index.url}"}]`;
    await repository.commit(folderOf('shared', dependencies));
    await applySource(other, 'GitRepository', { url: repository.url });
    const url = `gitrepository://${other.namespace}/code/charts/web`;
    await tenant.profile('web', { helmCharts: [entryOf(tenant, url, 'both')] });
    await tenant.settled('web', 'ChartForbidden', /is not shared with namespace/);
    expect(await tenant.history('both')).toEqual([]);

    await applySource(other, 'GitRepository', { url: repository.url }, { 'beachhead.dev/shared': 'true' });
    await Promise.all([shows(tenant, 'web', { message: 'shared' }), shows(tenant, 'both', { version: '1.2.0' })]);
  },
);

test.concurrent('takes a chart from a Bucket, and plans the next revision of its profile', async () => {
  const { tenant } = await ManifestTenant.create(fleet);
  const server = await startBucketServer(folderOf("'{{ .Values.message }}'"));
  try {
    await applySource(tenant, 'Bucket', { endpoint: server.host, bucketName: 'charts', insecure: true });
    const entry = entryOf(tenant, `Bucket://${tenant.namespace}/code/charts/web`);
    await tenant.profile('web', { helmCharts: [{ ...entry, values: 'message: first' }] });
    await Promise.all([shows(tenant, 'web', { message: 'first' }), tenant.settled('web')]);

    const { apiVersion, kind, spec } = (await hub.client.get(Profile, tenant.named('web')))!;
    const next = { ...spec, helmCharts: [{ ...entry, values: 'message: planned' }] };
    const input = yamlOf({ apiVersion, kind, metadata: tenant.named('web'), spec: next });
    const { stdout } = await beachhead(['plan', '-f', '-', '--helm', await locateProgram('helm')], { hub, input });
    expect(stdout).toMatch(/upgraded to other values or options, at 1\.0\.0[^]*planned/);
  } finally {
    server.close();
  }
});

test.concurrent.each(['push', 'pull'] as const)(
  "takes the chart that an OCIRepository copies by any of its paths, and follows the source's range (%s)",
  async (mode) => {
    const { tenant } = await ManifestTenant.create(fleet, mode);
    const spec = {
      url: fleet.registry.url(`${tenant.namespace}/tiny`),
      insecure: true,
      ref: { semver: '1.x' },
      layerSelector: { mediaType: 'application/vnd.cncf.helm.chart.content.v1.tar+gzip', operation: 'copy' },
    };
    await applySource(tenant, 'OCIRepository', spec);
    const url = `ocirepository://${tenant.namespace}/code`;
    const paths = { bare: '', empty: '/', dot: '/.', named: '/tiny' };
    const helmCharts = Object.entries(paths).map(([name, path]) => entryOf(tenant, url + path, name));
    const allRun = (version: string): Promise<unknown> =>
      Promise.all(Object.keys(paths).map((name) => shows(tenant, name, { version })));
    await tenant.profile('web', { helmCharts });
    await allRun('1.0.0');

    await fleet.registry.push(tenant.namespace, { name: 'tiny', version: '1.1.0' });
    await applySource(tenant, 'OCIRepository', spec);
    await allRun('1.1.0');
    await tenant.profile('web', { helmCharts: [...helmCharts, entryOf(tenant, `${url}/other`, 'other')] });
    await tenant.settled('web', 'InvalidChart', /has no other\/Chart.yaml/);
  },
);

test.concurrent(
  "deploys objects and a kustomization from another namespace's OCIRepository once it is shared",
  async () => {
    const [team, { tenant: owner }] = await Promise.all([ManifestTenant.create(fleet), ManifestTenant.create(fleet)]);
    const bytes = await tarballOf({
      'plain/a.yaml': yamlOf(team.object('a')),
      'built/kustomization.yaml': 'resources: [b.yaml]',
      'built/b.yaml': yamlOf(team.object('b')),
    });
    const path = `${owner.namespace}/manifests`;
    await fleet.registry.pushArtifact(path, 'latest', [{ mediaType: 'application/tar+gzip', bytes }]);
    const spec = { url: fleet.registry.url(path), insecure: true };
    await applySource(owner, 'OCIRepository', spec);
    const source = { kind: 'OCIRepository', ...owner.named('code') } as const;
    await team.tenant.profile('web', {
      policyRefs: [{ ...source, path: 'plain' }],
      kustomizationRefs: [{ ...source, path: 'built' }],
    });
    await team.tenant.settled('web', 'InvalidSource', /only namespace \S+ is within reach.* beachhead.dev\/shared/);

    await applySource(owner, 'OCIRepository', spec, { 'beachhead.dev/shared': 'true' });
    await Promise.all([team.has('a'), team.has('b'), team.tenant.settled('web')]);
  },
);

test.concurrent('deploys the rest of a profile on a hub that lacks the OCIRepository CRD', async () => {
  const crds = (await readManifests(`${ROOT}crds`)).filter(({ metadata }) => !metadata.name.startsWith('ocirepo'));
  const [{ tenant }, older] = await Promise.all([
    ManifestTenant.create(fleet),
    fleet.addCluster('older', { crds, kubelet: false }),
  ]);
  await (await fleet.addApp('profile-deployer', { hub: older })).start();
  const namespace = await older.freshNamespace();
  await older.register(tenant.workload, { name: 'dev', namespace, labels: { env: 'dev' } });
  const helmCharts = [tenant.entry('plain'), entryOf(tenant, `ocirepository://${namespace}/code`)];
  const metadata = { namespace, name: 'web' };
  const spec = { clusterSelector: { matchLabels: { env: 'dev' } }, helmCharts };
  await older.apply({ apiVersion: Profile.apiVersion, kind: Profile.kind, metadata, spec });
  await shows(tenant, 'plain', { version: '1.0.0' });
  await older.waitFor(Profile, metadata, (profile) => stateOf(Profile, profile).ready?.reason === 'SourceNotFound');
});
