import { HelmRepository, KubeEvent, ServiceTemplate } from '@beachhead/core';
import { MAIN_APPS } from '@beachhead/local-fleet';
import { expect, test } from '@jest/globals';
import { ServiceTenant } from '../../fixtures/service-tenant.ts';
import { eventually, useFleet } from '../../harness/index.ts';
import { badInputs, PASSWORD, SECRET_VALUE, WRONG_PASSWORD } from './bad-inputs.ts';

const fleet = useFleet();
const states = ({ services }) => services.map(({ name, version, state }) => `${name} ${version} ${state}`);

async function teamRunningApp(cluster?) {
  const team = await ServiceTenant.create(fleet);
  if (cluster) await team.register(cluster);
  await Promise.all([team.publish('app', '1.0.0'), team.publish('other', '1.0.0')]);
  await team.declare({ app: { template: 'app-1.0.0' } });
  await team.ready();
  return team;
}

/** Asks again while a retry is under way, and returns all that `why` printed. */
function expectBrokenLink(team, link, fix) {
  return eventually(async () => {
    const { code, stdout } = await team.cli('why', 'dev', 'app', '-o', 'json');
    const [{ links, fault }] = JSON.parse(stdout).services;
    expect(links.filter(({ state }) => state === 'broken')).toMatchObject([{ link }]);
    expect([code, fault.message]).toEqual([1, expect.stringMatching(fix)]);
    return stdout;
  });
}

test.concurrent.each(badInputs)(
  '$name shows its cause and fix, harms nothing, and heals',
  async ({ make, cause, fix, link }) => {
    const team = await teamRunningApp();
    const running = await team.installed('app');
    const other = { template: 'other-1.0.0' };
    const { entry, mend } = await make(team);

    await team.declare({ app: entry, other });
    const failing = await team.shows((status, message) => {
      expect(states(status)).toEqual(['app 1.0.0 Failed', 'other 1.0.0 Deployed']);
      expect(message).toMatch(/^service "app": /);
      expect(message).toMatch(cause);
      expect(message).toMatch(fix);
    });
    expect(await team.installed('app')).toEqual(running);
    const why = await expectBrokenLink(team, link, fix);

    await team.declare({ app: (await mend()) ?? entry, other });
    expect(states((await team.ready()).status)).toEqual(['app 2.0.0 Deployed', 'other 1.0.0 Deployed']);
    expect(await team.installed('app')).toMatchObject({
      metadata: { uid: running.metadata.uid },
      data: { version: '2.0.0' },
    });

    const events = await fleet.hub.client.list(KubeEvent, { namespace: team.namespace });
    const shown = JSON.stringify([failing.status, why, events, MAIN_APPS.map((name) => fleet.app(name).log())]);
    for (const secret of [PASSWORD, WRONG_PASSWORD, SECRET_VALUE]) expect(shown).not.toContain(secret);
  },
);

test.concurrent('an unreachable cluster shows its cause and fix, and catches up when it returns', async () => {
  const [workload] = fleet.workloads;
  const proxy = await fleet.addProxy(workload);
  const team = await teamRunningApp({ kubeconfig: workload.kubeconfigVia(proxy.host) });
  await team.publish('app', '2.0.0');

  proxy.cut();
  await team.declare({ app: { template: 'app-2.0.0' } });
  await team.shows((_, message) => {
    expect(message).toContain(proxy.host);
    expect(message.match(/Check that the cluster is up/g)).toHaveLength(1);
  });
  await expectBrokenLink(team, 'cluster', /Check that the cluster is up/);
  expect(await team.releases()).toEqual(['app app-1.0.0 1 deployed']);

  proxy.resume();
  await team.ready();
  expect(await team.releases()).toEqual(['app app-2.0.0 2 deployed']);
});

test.concurrent('keeps a release whose repository is deleted, and whose template is deleted by force', async () => {
  const team = await teamRunningApp();
  const { client } = fleet.hub;
  const { namespace } = team;
  const template = { namespace, name: 'app-1.0.0' };
  await fleet.hub.waitFor(ServiceTemplate, template, ({ status }) => expect(status.usedBy.count).toBe(1));
  await client.delete(ServiceTemplate, template);
  await client.patch(ServiceTemplate, template, { metadata: { finalizers: null } });
  await client.delete(HelmRepository, { namespace, name: 'hmc-templates' });
  await team.shows((status) => expect(states(status)).toEqual(['app 1.0.0 Failed']));
  expect(await team.releases()).toEqual(['app app-1.0.0 1 deployed']);
});
