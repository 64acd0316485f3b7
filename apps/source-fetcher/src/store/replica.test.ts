import { createLogger, pause } from '@beachhead/core';
import { afterAll, expect, test } from '@jest/globals';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startArchiveServer } from './archive-server.ts';
import { ArtifactStore } from './artifact-store.ts';
import { Peers } from './peers.ts';
import { Replica } from './replica.ts';

const scratch = mkdtempSync(join(tmpdir(), 'replica-'));
const life = new AbortController();
const log = createLogger({ level: 'error', format: 'json' });
const chart = { apiVersion: 'v1', kind: 'HelmChart', metadata: { namespace: 'team', name: 'web' }, spec: {} };

afterAll(() => {
  life.abort();
  rmSync(scratch, { recursive: true });
});

async function start({ leading = false, leader = () => undefined, service = undefined }) {
  const root = mkdtempSync(join(scratch, 'store-'));
  const { advertisedAddress, serve, listener } = await startArchiveServer(root, { host: '127.0.0.1', port: 0 });
  life.signal.addEventListener('abort', () => listener.close().closeAllConnections());
  const store = new ArtifactStore({ root, advertisedAddress, retention: { ttl: 0, records: 1 } });
  const replica = new Replica({ store, peers: new Peers({ leader, service }), log, leading: () => leading });
  serve((path, asker) => replica.open(path, asker));
  return {
    replica,
    address: advertisedAddress,
    put: (text) => store.put(chart, [Buffer.from(text)], () => ({ name: 'web.tgz', revision: '1' })),
    has: ({ path }) => existsSync(join(root, path)),
    get: async ({ path }) => (await fetch(`http://${advertisedAddress}/${path}`)).text(),
    /** Returns once the replica has looked for the artifact. */
    async hears(artifact) {
      const source = { ...chart, status: { artifact } };
      replica.follow(source);
      await replica.during(source, Function.prototype as never, () => undefined);
    },
  };
}

test('a standby is not ready until it reaches a leader and has its files', async () => {
  const leader = await start({ leading: true });
  const artifact = await leader.put('good');
  const lease = { address: undefined };
  const standby = await start({ leader: () => lease.address });
  await standby.hears(artifact);
  expect(standby.replica.ready).toBe(false);
  lease.address = leader.address;
  void standby.replica.patrol(10, life.signal);
  while (!standby.replica.ready) await pause(5);
  expect(standby.has(artifact)).toBe(true);
});

test('a standby keeps no copy that has another digest', async () => {
  const leader = await start({ leading: true });
  const artifact = await leader.put('good');
  await leader.put('evil');
  const standby = await start({ leader: () => leader.address });
  await standby.hears(artifact);
  expect([standby.has(artifact), standby.replica.ready]).toEqual([false, false]);
});

test('a file that the leader lacks too does not hold a standby back', async () => {
  const [leader, former] = [await start({ leading: true }), await start({})];
  const standby = await start({ leader: () => leader.address });
  await standby.hears(await former.put('good'));
  expect(standby.replica.ready).toBe(true);
});

test('a standby reads through to the leader for a file that it has not heard of', async () => {
  const leader = await start({ leading: true });
  const standby = await start({ leader: () => leader.address });
  expect(await standby.get(await leader.put('good'))).toBe('good');
});

test('a leader with an empty store gets its files from a standby, through the shared address', async () => {
  const standby = await start({});
  const artifact = await standby.put('good');
  const leader = await start({ leading: true, service: standby.address });
  await leader.hears(artifact);
  expect(leader.has(artifact)).toBe(true);
});
