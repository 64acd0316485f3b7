import { AGENT_NAME, BOOTSTRAP_SECRET, installRecordOf, readBootstrap } from '@beachhead/agents';
import { Deployment, KubeEvent, Namespace, Secret, SveltosCluster } from '@beachhead/core';
import { beforeAll, expect, test } from '@jest/globals';
import { AuditLog, isWrite } from '../../harness/audit-log.ts';
import { eventually, useFleet } from '../../harness/index.ts';
import { askForAgent, FLEET_IMAGE, installShows, startInstaller } from './installer.ts';

const fleet = useFleet({ apps: [] });
const { hub } = fleet;
const [, workload] = fleet.workloads;
let manager;
beforeAll(async () => void (manager = await startInstaller(fleet, '--concurrent=2')));

async function register(access = workload, values = {}) {
  const namespace = await hub.freshNamespace();
  await hub.register(access, { name: 'dev', namespace });
  if (values) await askForAgent(fleet, namespace, values);
  return namespace;
}
const shows = (namespace, reason, more) => installShows(fleet, namespace, { reason, ...more });
const saying = (text) => ({ message: expect.stringContaining(text) });
const agentIn = (namespace) => workload.client.get(Deployment, { namespace, name: AGENT_NAME });
const imageIn = async (namespace) => (await agentIn(namespace)).spec.template.spec.containers[0].image;
const bootstrapIn = async (namespace) =>
  readBootstrap(await workload.client.get(Secret, { namespace, name: BOOTSTRAP_SECRET }));
const patch = (namespace, change) => hub.client.patch(SveltosCluster, { namespace, name: 'dev' }, change);

test.concurrent("installs the fleet's image, then upgrades to the cluster's own with the same token", async () => {
  const namespace = await register();
  const { metadata, status } = await shows(namespace, 'Installed', { image: FLEET_IMAGE, namespace });
  expect(status).toBeUndefined();
  expect(await imageIn(namespace)).toBe(FLEET_IMAGE);
  const bootstrap = await bootstrapIn(namespace);
  expect(bootstrap).toMatchObject({ cluster: { uid: metadata.uid }, hub: { server: hub.client.server } });

  await askForAgent(fleet, namespace, { image: 'registry.example/agent:2' });
  await shows(namespace, 'Installed', { image: 'registry.example/agent:2' });
  expect(await imageIn(namespace)).toBe('registry.example/agent:2');
  expect(await bootstrapIn(namespace)).toEqual(bootstrap);
  await eventually(async () => {
    const events = await hub.client.list(KubeEvent, { namespace });
    expect(events.filter(({ reason }) => reason === 'AgentInstalled')).toHaveLength(2);
    expect(JSON.stringify(events) + manager.log()).not.toContain(bootstrap.token);
  });
});

test.concurrent('refuses bad values by name, and leaves the agent as it is', async () => {
  const namespace = await register();
  await shows(namespace, 'Installed');
  const { spec } = await agentIn(namespace);
  for (const [values, reason, words] of [
    ['{', 'InvalidAgentValues', 'beachhead.dev/agent-values is not JSON'],
    [{ image: 'new:2', replica: 2 }, 'InvalidAgentValues', 'replica is not a known field'],
    [{ image: 'new:2', resources: { requests: { memory: '9Gi' } } }, 'InvalidAgentValues', 'resources.requests'],
    [{ namespace: `${namespace}-new` }, 'AgentElsewhere', `runs in the namespace ${namespace}.`],
  ]) {
    await askForAgent(fleet, namespace, values);
    await shows(namespace, reason, { ...saying(words), image: FLEET_IMAGE });
  }
  expect((await agentIn(namespace)).spec).toEqual(spec);
  expect(await workload.client.get(Namespace, { name: `${namespace}-new` })).toBeUndefined();
});

test.concurrent('writes nothing to a new cluster that would refuse the Deployment', async () => {
  const namespace = await register(workload, { nodeSelector: { 'not a label': 'x' } });
  await shows(namespace, 'InvalidAgentValues', saying('nodeSelector'));
  expect(await workload.client.get(Namespace, { name: namespace })).toBeUndefined();
});

test.concurrent('refuses a kubeconfig that would run a program', async () => {
  const config = {
    'current-context': 'dev',
    contexts: [{ name: 'dev', context: { cluster: 'dev', user: 'dev' } }],
    clusters: [{ name: 'dev', cluster: { server: workload.client.server } }],
    users: [{ name: 'dev', user: { exec: { command: 'no-such-login-plugin' } } }],
  };
  await shows(await register({ kubeconfig: JSON.stringify(config) }), 'InvalidKubeconfig', saying('exec'));
});

test.concurrent('installs on a cluster while more clusters hang than there are workers', async () => {
  const proxy = await fleet.addProxy(workload);
  proxy.hang();
  const dead = await Promise.all([1, 2, 3].map(() => register({ kubeconfig: workload.kubeconfigVia(proxy.host) })));
  for (const namespace of dead) await shows(namespace, 'Installing');
  await shows(await register(), 'Installed');
  for (const namespace of dead) await shows(namespace, 'Installing');

  proxy.cut();
  await shows(dead[0], 'ClusterUnreachable', saying(`cannot reach the API server at https://${proxy.host}`));
  proxy.resume();
  for (const namespace of dead) await shows(namespace, 'Installed');
});

test.concurrent('takes an agent over only from a registration that is gone', async () => {
  const namespace = await register();
  await shows(namespace, 'Installed');
  const rival = await register(workload, { namespace });
  await shows(rival, 'AgentInUse', saying(`serves ${namespace}/dev`));

  await hub.client.delete(SveltosCluster, { namespace, name: 'dev' });
  await askForAgent(fleet, rival, { namespace, replicas: 2 });
  await shows(rival, 'Installed');
  expect((await bootstrapIn(namespace)).cluster.namespace).toBe(rival);
});

test.concurrent('keeps the agent of a cluster that is paused, not selected, out of reach or removed', async () => {
  const [namespace, unselected] = await Promise.all([register(), register(workload, null)]);
  await shows(namespace, 'Installed');
  await patch(namespace, { spec: { paused: true } });
  await askForAgent(fleet, namespace, { image: 'new:2' });
  await shows(namespace, 'LeftAlone', saying('is paused'));
  await patch(namespace, { metadata: { labels: { agent: null } }, spec: { paused: false } });
  await shows(namespace, 'NotSelected');
  await hub.client.delete(Secret, { namespace, name: 'dev-sveltos-kubeconfig' });
  await askForAgent(fleet, namespace);
  await shows(namespace, 'LeftAlone', saying('no kubeconfig'));
  await hub.client.delete(SveltosCluster, { namespace, name: 'dev' });

  await shows(await register(), 'Installed');
  expect(await imageIn(namespace)).toBe(FLEET_IMAGE);
  expect(installRecordOf(await hub.client.get(SveltosCluster, { namespace: unselected, name: 'dev' }))).toBeUndefined();
});

test('writes nothing after a restart, but to put back what was edited', async () => {
  const { username, kubeconfig } = await workload.addAdministrator('agent-installer');
  const [resting, edited] = await Promise.all([register({ kubeconfig }), register()]);
  const [before] = await Promise.all([shows(resting, 'Installed'), shows(edited, 'Installed')]);
  await manager.stop();
  await workload.client.patch(Deployment, { namespace: edited, name: AGENT_NAME }, { spec: { replicas: 0 } });
  const audit = new AuditLog(workload.auditLogPath);
  const requests = [];
  manager = await startInstaller(fleet, '--install-resync-period=1s');

  await workload.waitFor(Deployment, { namespace: edited, name: AGENT_NAME }, ({ spec }) => spec.replicas === 1);
  await eventually(async () => {
    requests.push(...(await audit.take(username)));
    expect(requests.filter(({ verb }) => verb === 'list').length).toBeGreaterThan(1);
  });
  expect(requests.filter(isWrite)).toEqual([]);
  expect(await hub.client.get(SveltosCluster, before.metadata)).toEqual(before);
});

test('does not start without the rights that installs need, and names them', async () => {
  await manager.kill();
  const bindings = await hub.client.discover('rbac.authorization.k8s.io/v1', 'ClusterRoleBinding');
  await hub.client.delete(bindings, { name: 'beachhead-agent-installs' });
  await expect(manager.start()).rejects.toThrow();
  expect(manager.log()).toContain('Apply deploy/agent-manager/installs');
  await fleet.takeRefusals();
});
