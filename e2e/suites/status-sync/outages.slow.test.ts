import { agentBindingName } from '@beachhead/agents';
import { crdOf, CustomResourceDefinition, StatusReport, StatusSync } from '@beachhead/core';
import { installCrds } from '@beachhead/local-fleet';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { AuditLog, eventually, isWrite, useFleet } from '../../harness/index.ts';
import { shown, stalled, syncOf, workflow, workflowCrd } from './workflows.ts';

const fleet = useFleet({ apps: ['agent-manager', 'profile-deployer'] });
const { hub } = fleet;
const [, workload] = fleet.workloads;
const GROUP = 'sync.example';
const WORKFLOWS = { apiVersion: `${GROUP}/v1alpha1`, kind: 'Workflow' };
const QUICK = '--status-sync-interval=100ms';

beforeAll(() => installCrds(workload.client, [workflowCrd(GROUP)]));
afterAll(() => workload.client.delete(CustomResourceDefinition, workflowCrd(GROUP).metadata));

/** A cluster with an agent, and a StatusSync that has reported its one Workflow as Pending. */
async function site(options) {
  const namespace = await hub.freshNamespace();
  const agent = await fleet.addAgent(workload, { name: 'edge-1', namespace, ...options });
  const sync = { namespace, name: 'runs' };
  const run = (phase, name = 'run') => workload.apply(workflow(GROUP, { namespace: agent.namespace, name }, { phase }));
  const reports = (phase) => shown(hub, sync, { state: 'Reporting', objects: [{ values: { phase } }] });
  await run('Pending');
  await hub.apply(syncOf(sync, { ...WORKFLOWS, namespace: agent.namespace }));
  await reports('Pending');
  return { namespace, agent, sync, run, reports };
}

test.concurrent('shows the last report while an agent is cut off, and the present state once it is back', async () => {
  const via = await fleet.addProxy(hub);
  const { sync, run, reports } = await site({ via, args: [QUICK, '--heartbeat-interval=1s'] });
  via.cut();
  await run('Running');
  await shown(hub, sync, { state: 'Offline', objects: [{ values: { phase: 'Pending' } }] });
  await run('Succeeded');
  via.resume();
  await reports('Succeeded');
});

test.concurrent('picks a kind up when its CRD arrives, and says when it goes', async () => {
  const { namespace } = await site({ args: [QUICK] });
  const [sync, group] = [{ namespace, name: 'late' }, `${namespace}.example`];
  await hub.apply(syncOf(sync, { apiVersion: `${group}/v1alpha1`, kind: 'Workflow' }));
  await shown(hub, sync, { state: 'KindNotServed', message: expect.stringContaining('Install its CRD') });
  await installCrds(workload.client, [workflowCrd(group, 'Cluster')]);
  await workload.apply(workflow(group, { name: 'first' }, { phase: 'Running' }));
  await shown(hub, sync, { state: 'Reporting', objects: [{ name: 'first', values: { phase: 'Running' } }] });
  await workload.client.delete(CustomResourceDefinition, workflowCrd(group).metadata);
  await shown(hub, sync, { state: 'KindNotServed' });
});

test.concurrent(
  'holds changes back until the interval is over, and serves no more StatusSyncs than it may',
  async () => {
    const { namespace, agent, sync, run } = await site({ args: ['--status-sync-interval=1h', '--max-status-syncs=2'] });
    for (const phase of ['Running', 'Failed', 'Succeeded']) await run(phase);
    // A later StatusSync has a pace of its own, so its answer shows that the agent has had time to see those.
    const later = (name) => hub.apply(syncOf({ namespace, name }, { ...WORKFLOWS, namespace: agent.namespace }));
    await later('second');
    await shown(hub, { namespace, name: 'second' }, { objects: [{ values: { phase: 'Succeeded' } }] });
    await later('third');
    await shown(hub, { namespace, name: 'third' }, { state: 'Refused', message: expect.stringContaining('at most 2') });
    await shown(hub, sync, { objects: [{ values: { phase: 'Pending' } }] });
  },
);

test.concurrent('says that the agent may not read a kind, and reports it once it may', async () => {
  const { namespace, agent } = await site({ args: [QUICK] });
  const bindings = await workload.client.discover('rbac.authorization.k8s.io/v1', 'ClusterRoleBinding');
  const binding = await workload.client.get(bindings, { name: agentBindingName(agent.namespace) });
  const grant = (where) =>
    workload.apply({ ...binding, kind: 'RoleBinding', metadata: { namespace: where, name: 'agent' } });
  await grant(agent.namespace);
  await workload.client.delete(bindings, binding.metadata);

  const [sync, elsewhere] = [{ namespace, name: 'forbidden' }, await workload.freshNamespace()];
  await hub.apply(syncOf(sync, { ...WORKFLOWS, namespace: elsewhere }));
  await shown(hub, sync, {
    state: 'Unreadable',
    message: expect.stringContaining("Let the agent's ServiceAccount list"),
  });
  await grant(elsewhere);
  await shown(hub, sync, { state: 'Reporting', matched: 0 });
});

test('writes no report or status after a restart, and removes the reports of a StatusSync deleted meanwhile', async () => {
  const { namespace, agent, run, reports } = await site({ args: [QUICK] });
  const query = { ...WORKFLOWS, namespace: agent.namespace };
  const [quiet, doomed] = ['quiet', 'doomed'].map((name) => ({ namespace, name }));
  await hub.apply([
    syncOf(quiet, query, { fields: [{ name: 'name', jsonPath: '.metadata.name' }] }),
    syncOf(doomed, query),
  ]);
  for (const sync of [quiet, doomed]) await shown(hub, sync, { state: 'Reporting' });

  const manager = fleet.app('agent-manager');
  await Promise.all([agent.stop(), manager.stop()]);
  const audit = new AuditLog(hub.auditLogPath);
  await hub.client.delete(StatusSync, doomed);
  await Promise.all([agent.start(), manager.start()]);
  await hub.waitUntilGone(StatusReport, { namespace: agent.hubNamespace, name: 'doomed' });
  for (const phase of ['Running', 'Succeeded']) await Promise.all([run(phase), reports(phase)]);

  const written = (await audit.take('/status')).filter(isWrite).map(({ objectRef }) => objectRef.name);
  expect(written).toContain('runs');
  expect(written).not.toContain('quiet');
});

test('the manager and the agent each refuse Secrets under CRDs that let them through', async () => {
  const { namespace, agent } = await site({ args: [QUICK] });
  const crds = [StatusSync, StatusReport].map(crdOf);
  const lax = JSON.parse(
    JSON.stringify(crds, (key, value) => (key === 'x-kubernetes-validations' ? undefined : value)),
  );
  const sync = syncOf({ namespace, name: 'secrets' }, { apiVersion: 'v1', kind: 'Secret' });
  const direct = { namespace: agent.hubNamespace, name: 'direct' };
  const setVersions = (list) =>
    Promise.all(list.map(({ metadata, spec }) => hub.client.patch(CustomResourceDefinition, metadata, { spec })));
  await setVersions(lax);
  try {
    await eventually(() =>
      hub.apply([sync, { ...sync, kind: 'StatusReport', metadata: direct, spec: { ...sync.spec, cluster: 'edge-1' } }]),
    );
    await stalled(hub, sync.metadata, 'spec.resource.kind names Secrets');
    expect(await hub.client.get(StatusReport, { ...direct, name: 'secrets' })).toBeUndefined();
    const { status } = await hub.waitFor(StatusReport, direct, (report) => report.status !== undefined);
    expect(status).toEqual({
      observedGeneration: 1,
      problem: { reason: 'Refused', message: expect.stringContaining('names Secrets') },
    });
  } finally {
    await setVersions(crds);
  }
});

test('the manager starts without these CRDs, and names the one that is missing', async () => {
  const bare = await fleet.addCluster('bare-hub', { kubelet: false });
  await (await fleet.addApp('agent-manager', { hub: bare })).start();
  await installCrds(bare.client, [crdOf(StatusSync)]);
  const [{ metadata }] = await bare.apply(syncOf({ namespace: 'default', name: 'runs' }, WORKFLOWS));
  const says = (reason) =>
    bare.waitFor(StatusSync, metadata, ({ status }) => expect(status.conditions[0]).toMatchObject({ reason }));
  await says('CRDMissing');
  await installCrds(bare.client, [crdOf(StatusReport)]);
  await says('NoClusters');
});
