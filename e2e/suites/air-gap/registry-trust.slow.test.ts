import { pause } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { addReplica, caIn, manualFor } from '../../fixtures/chart-registry.ts';
import { eventually, useFleet } from '../../harness/index.ts';

const fleet = useFleet({ apps: [] });
const { hub } = fleet;

test.concurrent(
  'two replicas renew the certificate and the CA, and no handshake with the published CA fails',
  async () => {
    const [home, team] = [await hub.freshNamespace(), await hub.freshNamespace()];
    await hub.apply(manualFor(home).grant, team);
    const args = ['--certificate-lifetime=12s', '--ca-lifetime=30s', `--ca-namespaces=${team}`];
    const replicas = [await addReplica(fleet, home, args), await addReplica(fleet, home, args)];
    await Promise.all(replicas.map((replica) => replica.start()));

    const first = await caIn(hub, team);
    const seen = [];
    for (let ca = first; ca.includes(first); await pause(100)) {
      ca = await caIn(hub, team);
      seen.push(...(await Promise.all(replicas.map((replica) => replica.handshake(ca)))));
    }
    expect(new Set(seen.map(({ issuer }) => issuer)).size).toBe(2);
    expect(new Set(seen.map(({ serialNumber }) => serialNumber)).size).toBeGreaterThan(2);
    await expect(replicas[0].handshake(first)).rejects.toThrow('unable to verify');
  },
  120_000,
);

test.concurrent('a namespace that has not granted the role is told so, and gets the CA once it has', async () => {
  const [home, team] = [await hub.freshNamespace(), await hub.freshNamespace()];
  const app = await addReplica(fleet, home, [`--ca-namespaces=${team}`]);
  await app.start();
  const ca = await caIn(hub, home);
  await eventually(() => app.log().includes(`Bind a role in namespace ${team}`));
  await hub.apply(manualFor(home).grant, team);
  expect(await caIn(hub, team)).toBe(ca);
  await app.stop();
  expect((await fleet.takeRefusals()).filter((refusal) => !refusal.includes(`serviceaccount:${home}:`))).toEqual([]);
});

test.concurrent('with leader election, a standby serves what the leader issues, and writes once it leads', async () => {
  const home = await hub.freshNamespace();
  const [role, binding] = manualFor(home).grant;
  const rules = [{ apiGroups: ['coordination.k8s.io'], resources: ['leases'], verbs: ['get', 'create', 'update'] }];
  await hub.apply([{ ...role, rules }, binding], home);
  const leader = await addReplica(fleet, home, ['--leader-elect']);
  const standby = await addReplica(fleet, home, ['--leader-elect', '--tls-hosts=charts.example']);
  await leader.start();
  await standby.start();
  const ca = await caIn(hub, home);
  expect(await standby.handshake(ca)).toEqual(await leader.handshake(ca));
  await expect(standby.handshake(ca, 'charts.example')).rejects.toThrow('does not match');
  await leader.stop();
  await eventually(() => standby.handshake(ca, 'charts.example'));
});

test.concurrent.each([
  [['--plain-http', '--tls-secret=a'], '--plain-http uses no certificate'],
  [['--tls-secret=a', '--tls-hosts=b'], '--tls-hosts cannot change'],
])('refuses to start with %j', async (args, message) => {
  await expect((await addReplica(fleet, await hub.freshNamespace(), args)).start()).rejects.toThrow(message);
});
