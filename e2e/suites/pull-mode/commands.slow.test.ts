import { ConfigMap, SveltosCluster } from '@beachhead/core';
import { locateProgram } from '@beachhead/local-fleet';
import { beforeAll, expect, test } from '@jest/globals';
import { ServiceTenant } from '../../fixtures/service-tenant.ts';
import { beachhead, eventually, useFleet } from '../../harness/index.ts';

// One cluster goes through its life, so the tests run in order.
const fleet = useFleet();
const { hub } = fleet;
let team, agent;

beforeAll(async () => {
  team = await ServiceTenant.create(fleet, fleet.workloads[1]);
  const { namespace } = team;
  await hub.client.patch(SveltosCluster, { namespace, name: 'dev' }, { spec: { pullMode: true } });
  await team.secret('dev-sveltos-kubeconfig', { kubeconfig: 'not to be used' });
  await Promise.all([
    team.publish('app', '1.0.0'),
    team.publish('app', '2.0.0'),
    team.publish('app', '3.0.0', { 'broken.yaml': '{{ fail "no licence key" }}' }),
  ]);
  await runVersion('1.0.0');
});

const runVersion = (version) => team.declare({ app: { template: `app-${version}` } });
const listed = async () => (await team.cli('cluster', 'list')).stdout;

function whyMarks(link, state, reason, words) {
  return eventually(
    async () => {
      const { code, stdout } = await team.cli('why', 'dev', '-o', 'json');
      const [{ fault, links }] = JSON.parse(stdout).services;
      expect(fault).toEqual({ link, state, reason, message: expect.stringContaining(words) });
      expect(links.filter((one) => one.state === state)).toMatchObject([{ link }]);
      expect(code).toBe(1);
    },
    { timeout: 20_000 },
  );
}

async function planFor(services) {
  const input = JSON.stringify({
    apiVersion: 'hmc.mirantis.com/v1alpha1',
    kind: 'ManagedCluster',
    metadata: { name: 'dev' },
    spec: {
      services: services.map(([name, template, values]) => ({ name, template, values, namespace: team.namespace })),
    },
  });
  const args = ['plan', '-f', '-', '-n', team.namespace, '-o', 'json', '--helm', await locateProgram('helm')];
  const { code, stdout, stderr } = await beachhead(args, { hub, input });
  expect(stderr).toBe('');
  return { code, changes: JSON.parse(stdout).changes };
}

test('with no manager, why marks the order', async () => {
  await whyMarks('order', 'broken', 'NoAgentManager', 'agent-manager');
  expect(await listed()).toMatch(/dev +SveltosCluster +pull +NoManager/);
});

test('before the cluster has joined, why marks the agent, and wait says how to join', async () => {
  await (await fleet.addApp('agent-manager')).start();
  await whyMarks('agent', 'broken', 'AgentNotJoined', 'beachhead cluster join');
  expect(await listed()).toMatch(/pull +NotJoined/);
  const waited = await team.cli('wait', '--timeout', '0');
  expect(waited).toMatchObject({ code: 1, stderr: expect.stringContaining('beachhead cluster join') });
});

test('once it has joined, wait ends and every link is sound', async () => {
  agent = await fleet.addAgent(team.workload, { name: 'dev', namespace: team.namespace });
  expect(await team.cli('wait', '--timeout', '40s')).toMatchObject({ code: 0 });
  const { code, stdout } = await team.cli('why', 'dev');
  expect(stdout).toMatch(/✓ ReleaseOrder .*, answered\n.*✓ Agent .*last renewed.*\n.*✓ Release .*runs 1\.0\.0/);
  expect(code).toBe(0);
  expect(await listed()).toMatch(/pull +Ready +v1\./);
  const { clusters } = JSON.parse((await team.cli('status', '-o', 'json')).stdout);
  expect(clusters).toMatchObject([{ pullMode: true, state: 'Ready' }]);
});

test("plan goes by the agent's report, and renders the diff from the order that it answered", async () => {
  const notes = [expect.stringContaining('The cluster is in pull mode')];
  const diff = expect.arrayContaining(['-  version: 1.0.0', '+  version: 2.0.0']);
  const [same, newer, other, broken] = await Promise.all([
    planFor([['app', 'app-1.0.0']]),
    planFor([['app', 'app-2.0.0', { password: 'hush-hush' }]]),
    planFor([['other', 'app-1.0.0']]),
    planFor([['app', 'app-3.0.0']]),
  ]);
  expect(same).toEqual({ code: 0, changes: [] });
  expect(newer).toMatchObject({
    code: 1,
    changes: [{ action: 'Upgrade', from: '1.0.0', to: '2.0.0', notes, objects: [{ object: 'ConfigMap app', diff }] }],
  });
  expect(JSON.stringify(newer)).not.toContain('hush');
  expect(other.changes).toMatchObject([
    { action: 'Install', release: `${team.namespace}/other`, objects: [{ change: 'Create' }] },
    { action: 'Remove', release: `${team.namespace}/app`, objects: [{ change: 'Delete' }] },
  ]);
  expect(broken.changes).toMatchObject([
    { action: 'Upgrade', notes: [expect.stringMatching(/no diff.*no licence key/)] },
  ]);
});

test('while the site holds updates, why marks the agent with the reason that the site gave', async () => {
  const metadata = { namespace: agent.namespace, name: 'beachhead-hold' };
  await team.workload.apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { reason: 'stocktaking' } });
  await eventually(async () => expect(await listed()).toMatch(/pull +Held/));
  expect((await planFor([['app', 'app-2.0.0']])).changes[0].notes).toContain(
    'It would wait until the site lifts its hold.',
  );
  await runVersion('2.0.0');
  await whyMarks('agent', 'waiting', 'HeldBySite', 'stocktaking');
  expect((await team.cli('status')).stdout).toMatch(/dev +Held +… 1\.0\.0 Held/);

  await team.workload.client.delete(ConfigMap, metadata);
  await team.ready();
});

test('when helm fails, why marks the release', async () => {
  await runVersion('3.0.0');
  await whyMarks('release', 'broken', expect.any(String), 'no licence key');
});

test('when the agent stops, why marks the order that it has not taken', async () => {
  await agent.kill();
  await runVersion('1.0.0');
  await whyMarks('order', 'waiting', 'OrderNotTaken', 'check that the agent is running');
});

test('when its Lease has lapsed, why marks the agent', async () => {
  const hasty = await fleet.agentIn(team.workload, agent.namespace, { args: ['--heartbeat-interval=1s'] });
  await hasty.start();
  await team.ready();
  await hasty.kill();
  await whyMarks('agent', 'broken', 'ClusterUnreachable', 'agent');
  expect(await listed()).toMatch(/pull +Unreachable +20\d\d-/);
  expect((await team.cli('status')).stdout).toMatch(/dev +Unreachable/);
});
