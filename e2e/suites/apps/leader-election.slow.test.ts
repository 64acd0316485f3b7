import { Lease, Profile } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { ProfileTenant } from '../../fixtures/profile-tenant.ts';
import { eventually, SYSTEM_NAMESPACE, useFleet } from '../../harness/index.ts';

// The tests run at once, so each takes another app.
const fleet = useFleet({ apps: [] });
const { hub } = fleet;

const leaseOf = (name) => ({ namespace: SYSTEM_NAMESPACE, name: `beachhead-${name}` });
const metricsOf = async (app) => (await fetch(app.metricsUrl).catch(() => undefined))?.text();
const hasRole = (app, leading) =>
  eventually(async () =>
    expect(await metricsOf(app)).toMatch(new RegExp(`^leader_election_master_status.* ${Number(leading)}$`, 'm')),
  );

async function replica(name, { leading }) {
  const app = await fleet.addApp(name, { args: ['--leader-election-lease-duration=6s'] });
  await app.start();
  await hasRole(app, leading);
  return app;
}

test.concurrent('a leader whose Lease is taken exits, and does not take it back', async () => {
  const leader = await replica('template-resolver', { leading: true });
  const spec = { holderIdentity: 'another', leaseDurationSeconds: 3600 };
  const taken = await hub.client.patch(Lease, leaseOf('template-resolver'), { spec });
  expect(await leader.exited).toEqual({ code: 1, signal: null });
  expect(leader.log()).toContain('The Lease was lost');
  expect(await hub.client.get(Lease, leaseOf('template-resolver'))).toEqual(taken);
});

test.concurrent('a leader that is frozen past its Lease does none of the waiting work when it resumes', async () => {
  const frozen = await replica('profile-deployer', { leading: true });
  const successor = await replica('profile-deployer', { leading: false });
  const tenant = await ProfileTenant.create(fleet);
  await tenant.profile('web', { helmCharts: [tenant.entry('a')] });
  await tenant.settled('web');

  process.kill(frozen.pid, 'SIGSTOP');
  await hasRole(successor, true);
  // With the successor dead too, any write from here on is the old leader's.
  await successor.kill();
  await tenant.profile('web', { helmCharts: [tenant.entry('b')] });
  const state = async () => [
    await hub.client.get(Profile, tenant.named('web')),
    await tenant.summary('web'),
    await hub.client.get(Lease, leaseOf('profile-deployer')),
  ];
  const before = await state();

  process.kill(frozen.pid, 'SIGCONT');
  expect(await frozen.exited).toEqual({ code: 1, signal: null });
  expect(await state()).toEqual(before);
  expect([await tenant.history('a'), await tenant.history('b')]).toEqual([['1 deployed'], []]);
});

test.concurrent('a leader that is stopped hands its Lease over', async () => {
  const leader = await replica('profile-generator', { leading: true });
  expect(await leader.stop()).toEqual({ code: 0, signal: null });
  expect((await hub.client.get(Lease, leaseOf('profile-generator'))).spec.holderIdentity).toBeFalsy();
});
