import { ConfigMap, pause } from '@beachhead/core';
import type { AppName } from '@beachhead/local-fleet';
import { randomUUID } from 'node:crypto';
import { eventually } from '../../harness/eventually.ts';
import type { HubFront, Mishap } from '../fleet/hub-front.ts';
import { APPS, TEAM } from '../fleet/soak-fleet.ts';
import { PATIENCE, type Fault } from './fault.ts';

/** The API server dies while the edits are on their way down. */
export const hubRestart: Fault = async (context) => {
  const { apiServer, front } = context.fleet;
  await context.edit();
  await pause(context.random.below(500));
  const felt = follow(front, 'unanswered');
  await apiServer.kill();
  return { proof: `${await felt(APPS)} requests found no server`, heal: () => apiServer.start() };
};

/** At first open watches go on, so that writes are refused. Then they end, and are refused too. */
export const hubThrottling: Fault = async (context) => {
  const { front } = context.fleet;
  const felt = follow(front, 'throttled');
  front.state = 'throttling';
  await context.edit();
  await felt(['profile-generator']);
  // One time in three it outlasts the client's own attempts, so that passes fail.
  await pause(context.random.oneIn(3) ? 6000 : 0);
  front.dropConnections();
  return { proof: `${await felt(APPS)} requests got 429`, heal: () => (front.state = 'open') };
};

/** The apps miss the edits, and etcd then forgets them, so that no watch can go on where it was. */
export const compaction: Fault = async (context) => {
  const { front, hub, local } = context.fleet;
  front.state = 'cut';
  front.dropConnections();
  await context.edit();
  const mark = { apiVersion: 'v1', kind: ConfigMap.kind, metadata: { name: 'compaction', namespace: TEAM } };
  const [written] = await hub.apply({ ...mark, data: { mark: randomUUID() } });
  await local.compactEtcd(Number(written?.metadata.resourceVersion));
  const felt = follow(front, 'expired');
  front.state = 'open';
  return { proof: `${await felt(APPS)} watches got 410`, heal: () => undefined };
};

/** Returns a wait until each of some apps has met the mishap since now, which gives the number of requests that did. */
function follow(front: HubFront, mishap: Mishap): (apps: readonly AppName[]) => Promise<number> {
  const seen = front.seen[mishap];
  seen.length = 0;
  return (apps) =>
    eventually(() => {
      const spared = apps.filter((app) => !seen.includes(`beachhead-${app}`));
      if (spared.length > 0)
        throw new Error(`The fault had no effect: no request of ${spared.join(', ')} was ${mishap}.`);
      return seen.length;
    }, PATIENCE);
}
