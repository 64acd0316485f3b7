import { ClusterSummary, ConfigMap, GitRepository, type ChartEntry } from '@beachhead/core';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { useFleet } from '../../harness/index.ts';
import { startGitServer, type GitServer } from '../../harness/servers/git-server.ts';
import { startIndexRepository, type IndexRepository } from '../../harness/servers/index-repository.ts';
import type { Tenant } from '../profile-deployer/tenant.ts';
import { Team } from './team.ts';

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

function entryOf({ namespace }: Tenant, repositoryURL: string, releaseName = 'web'): ChartEntry {
  return { repositoryURL, releaseName, releaseNamespace: namespace };
}

/** Applies the source "code", and has it fetched now. */
function applySource(tenant: Tenant, kind: string, spec: object, labels?: object): Promise<unknown> {
  const annotations = { 'reconcile.fluxcd.io/requestedAt': String(performance.now()) };
  const metadata = { ...tenant.named('code'), annotations, ...(labels && { labels }) };
  return hub.apply({ apiVersion: GitRepository.apiVersion, kind, metadata, spec: { interval: '1h', ...spec } });
}

function shows(tenant: Tenant, name: string, data: Record<string, string>): Promise<unknown> {
  return tenant.workload.waitFor(ConfigMap, tenant.named(name), (found) => expect(found.data).toMatchObject(data));
}

test.concurrent.each(['push', 'pull'] as const)(
  'follows a chart in a GitRepository, and keeps its release while the source is missing or broken (%s)',
  async (mode) => {
    const { tenant } = await Team.create(fleet, mode);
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
    const [{ tenant }, { tenant: other }] = await Promise.all([Team.create(fleet), Team.create(fleet)]);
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
