import { CustomResourceDefinition, findCondition, StatusReport, StatusSync, SveltosCluster } from '@beachhead/core';
import { installCrds, locateProgram } from '@beachhead/local-fleet';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { ROOT, useFleet } from '../../harness/index.ts';
import { shown, stalled, syncOf, workflow, workflowCrd } from './workflows.ts';

const fleet = useFleet({ apps: ['agent-manager'] });
const { hub } = fleet;
const [, workload] = fleet.workloads;
const ARGO = 'argoproj.io';
const WORKFLOWS = { apiVersion: `${ARGO}/v1alpha1`, kind: 'Workflow' };
const joined = { clusterSelector: { matchLabels: { agent: 'yes' } } };
const edge = { env: 'edge', agent: 'yes' };
let namespace;
let agent;

beforeAll(async () => {
  namespace = await hub.freshNamespace();
  [agent] = await Promise.all([
    fleet.addAgent(workload, { name: 'edge-1', namespace, labels: edge, args: ['--status-sync-interval=100ms'] }),
    hub.register(workload, { name: 'edge-2', namespace, labels: { env: 'edge' } }),
    installCrds(workload.client, [workflowCrd(ARGO)]),
    locateProgram('kubectl'),
  ]);
});
afterAll(() => workload.client.delete(CustomResourceDefinition, workflowCrd(ARGO).metadata));

async function kubectl(cluster, ...args) {
  const access = [`--kubeconfig=${cluster.kubeconfigPath}`, `--cache-dir=${agent.directory}/kubectl`];
  return (await promisify(execFile)(await locateProgram('kubectl'), [...args, ...access])).stdout;
}

const reportOf = ({ name }) => ({ namespace: agent.hubNamespace, name });

test.concurrent("follows a Workflow's phase as the manual says, and shows the cluster that has no agent", async () => {
  const manual = readFileSync(`${ROOT}docs/reference/status-sync.md`, 'utf8');
  const block = (language) => new RegExp(`\`\`\`${language}\n([^]*?)\`\`\``).exec(manual)[1];
  const nightly = (status) => workload.apply(workflow(ARGO, { namespace: 'ci', name: 'nightly' }, status));
  await workload.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'ci' } });
  await nightly({ phase: 'Running' });
  const [{ metadata: sync }] = await hub.apply(block('yaml'), namespace);
  await shown(hub, sync, { objects: [{ namespace: 'ci', name: 'nightly', values: { phase: 'Running' } }] });

  await nightly({ phase: 'Succeeded', progress: '3/3' });
  const { status } = await shown(hub, sync, { objects: [{ values: { phase: 'Succeeded' } }] });
  expect(findCondition(status.conditions, 'Ready').message).toMatch(/^1\/2 clusters report; edge-2: no agent.* join/);
  const [, words, template] = /^kubectl (.*)'(.*)'$/m.exec(block('sh'));
  expect(
    await kubectl(
      hub,
      ...`${words}TEMPLATE`.split(' ').map((word) => word.replace('TEMPLATE', template)),
      '-n',
      namespace,
    ),
  ).toBe(block('text'));

  await hub.client.delete(StatusSync, sync);
  await hub.waitUntilGone(StatusReport, reportOf(sync));
});

test.concurrent('gives each path the text that kubectl prints', async () => {
  const run = { namespace: await workload.freshNamespace(), name: 'run', labels: { 'app.kubernetes.io/name': 'ci' } };
  const steps = [1, 3, 10].map((tries) => ({
    name: `step-${tries}`,
    tries,
    done: tries < 5,
    ...(tries > 1 && { late: 'yes' }),
  }));
  await workload.apply(workflow(ARGO, run, { steps, nodes: { a: { phase: 'Failed' } } }));
  const paths = [
    ...['.metadata.labels.app\\.kubernetes\\.io/name', '.status.nodes.*.phase', ".status['nodes']", '..tries'],
    ...['', '[-1]', '[2,0].name', '[1:3].name', '[::2].done', '[*].tries'].map((rest) => `.status.steps${rest}`),
    ...['.name=="step-3"', '.name!="step-3"', '.tries>=3', '.done==true', '.late'].map(
      (filter) => `.status.steps[?(@${filter})].name`,
    ),
  ];
  const sync = { namespace, name: 'paths' };
  const fields = paths.map((jsonPath, index) => ({ name: `path${index}`, jsonPath }));
  await hub.apply(syncOf(sync, { ...WORKFLOWS, namespace: run.namespace }, { ...joined, fields }));

  const template = `jsonpath=${paths.map((path) => `{${path}}`).join('{"\\n"}')}`;
  const printed = await kubectl(workload, 'get', `workflows.${ARGO}/run`, '-n', run.namespace, '-o', template);
  const { status } = await shown(hub, sync, { state: 'Reporting' });
  expect(fields.map(({ name }) => status.clusters[0].objects[0].values[name])).toEqual(printed.split('\n'));
});

test.concurrent('reports only the objects that match, says what it cut, and drops one that goes', async () => {
  const where = await workload.freshNamespace();
  const run = (name, team) => workflow(ARGO, { namespace: where, name, labels: { team } }, { phase: 'x'.repeat(600) });
  await workload.apply([run('a', where), run('b', where), run('other', 'other')]);
  const sync = { namespace, name: 'bounded' };
  const selector = { matchExpressions: [{ key: 'team', operator: 'In', values: [where] }] };
  await hub.apply(syncOf(sync, { ...WORKFLOWS, selector }, { ...joined, maxObjects: 1 }));
  await shown(hub, sync, {
    matched: 2,
    message: expect.stringContaining('only the newest 1 of 2 objects are reported, as spec.maxObjects is 1'),
    objects: [{ values: { phase: 'x'.repeat(512) }, truncated: ['phase'] }],
  });

  await workload.apply(run('a', 'other'));
  await workload.client.delete(await workload.client.discover(WORKFLOWS.apiVersion, 'Workflow'), run('b').metadata);
  const { status } = await shown(hub, sync, { matched: 0, objects: [] });
  expect(status.clusters[0].message).toBeUndefined();
  expect(findCondition(status.conditions, 'Ready')).toMatchObject({ status: 'True', message: '1/1 clusters report' });
});

test.concurrent.each([
  ['misspelt', { apiVersion: 'v1', kind: 'configmap' }, 'KindNotServed', 'where case matters'],
  ['scoped', { apiVersion: 'v1', kind: 'Namespace', namespace: 'ci' }, 'Refused', 'Remove spec.resource.namespace'],
  ['unlisted', { apiVersion: 'v1', kind: 'Binding' }, 'Unreadable', 'Binding cannot be listed and watched'],
])('says why the cluster cannot answer the query %s', async (name, resource, state, fix) => {
  await hub.apply(syncOf({ namespace, name }, resource, joined));
  await shown(hub, { namespace, name }, { state, message: expect.stringContaining(fix) });
});

test.concurrent('stalls on a bad path with the field and the fix, and withdraws the report', async () => {
  const sync = { namespace, name: 'typo' };
  await hub.apply(syncOf(sync, WORKFLOWS, joined));
  await hub.waitFor(StatusReport, reportOf(sync));
  await hub.apply(syncOf(sync, WORKFLOWS, { ...joined, fields: [{ name: 'first', jsonPath: '.status.steps[0' }] }));
  const { status } = await stalled(hub, sync, 'spec.fields[0].jsonPath, of "first", ends too soon. Close the bracket');
  expect(status.clusters).toBeUndefined();
  await hub.waitUntilGone(StatusReport, reportOf(sync));
});

test.concurrent.each(['Secret', 'secrets', 'SECRETLIST'])(
  'the hub does not store a StatusSync for %s',
  async (kind) => {
    const sync = syncOf({ namespace, name: 'secrets' }, { apiVersion: 'v1', kind });
    await expect(hub.apply(sync)).rejects.toThrow('Secrets cannot be synced');
  },
);

test.concurrent('asks a cluster only while it is selected, and never one of another namespace', async () => {
  const [sync, foreign] = [
    { namespace, name: 'moving' },
    { namespace: await hub.freshNamespace(), name: 'foreign' },
  ];
  const label = (moving) =>
    hub.client.patch(SveltosCluster, { namespace, name: 'edge-1' }, { metadata: { labels: { moving } } });
  await hub.apply([
    syncOf(foreign, WORKFLOWS),
    syncOf(sync, WORKFLOWS, { clusterSelector: { matchLabels: { moving: 'in' } } }),
  ]);
  await label('in');
  await hub.waitFor(StatusReport, reportOf(sync));
  await label('out');
  await hub.waitUntilGone(StatusReport, reportOf(sync));
  for (const name of [sync, foreign])
    await hub.waitFor(StatusSync, name, ({ status }) => status?.selectedClusters === 0);
  expect(await hub.client.get(StatusReport, reportOf(foreign))).toBeUndefined();
});
