import * as core from '@beachhead/core';
import { afterAll, expect, test } from '@jest/globals';
import { PassThrough } from 'node:stream';
import { eventually, useFleet } from '../../harness/index.ts';
import { crdFor } from './widget.ts';

const { ConfigMap, KubeClient, KubeEvent, Secret, retry, secretData, stall, stateOf, wait } = core;
const { hub } = useFleet({ apps: [] });
const log = core.createLogger({ level: 'error', format: 'json', stream: new PassThrough().resume() });
const managers = [];
afterAll(() => Promise.all(managers.map((manager) => manager.stop())));

/** Runs a controller for a kind of its own, in a namespace of its own. */
async function running(controller, { kind = {}, statusSchema, ...options } = {}) {
  const namespace = await hub.freshNamespace();
  const apiVersion = `${namespace}.example.com/v1`;
  const Widget = { ...core.kindAt({ apiVersion, kind: 'Widget', plural: 'widgets', namespaced: true }), ...kind };
  await hub.apply(crdFor(Widget.group, statusSchema));
  await eventually(async () => Boolean(await hub.client.locate(Widget)));
  const writes = [];
  const onReply = (method) => ['PATCH', 'PUT'].includes(method) && writes.push(method);
  const start = async () => {
    const client = KubeClient.fromKubeconfig(hub.kubeconfig, { fieldManager: 'widgets', onReply });
    const controllers = [core.defineController({ for: Widget, ...controller })];
    const manager = new core.Manager({ client, log, namespace, controllers, ...options });
    managers.push(manager);
    await manager.sync();
    manager.start();
    return manager;
  };
  const put = (spec, metadata = {}) =>
    hub.apply({ apiVersion, kind: 'Widget', metadata: { name: 'w', ...metadata }, spec }, namespace);
  const shows = (ready, name = 'w') =>
    hub.waitFor(Widget, { namespace, name }, (widget) =>
      expect(stateOf(Widget, widget)).toMatchObject({ fresh: true, ready }),
    );
  return { namespace, Widget, writes, put, shows, start, manager: await start() };
}

const secret = (word) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 's' }, stringData: { word } });

test.concurrent('wakes an object when a Secret that it looked for appears, changes or goes', async () => {
  const { namespace, put, shows } = await running({
    async reconcile({ metadata }, pass) {
      const found = await pass.hub.load(Secret, { namespace: metadata.namespace, name: 's' });
      if (!found) throw wait('NoSecret', 'it is missing');
      return { ready: { message: secretData(found).word } };
    },
  });
  await put({});
  await shows({ status: 'False', reason: 'NoSecret' });
  for (const word of ['one', 'two']) {
    await hub.apply(secret(word), namespace);
    await shows({ status: 'True', message: word });
  }
  await hub.client.delete(Secret, { namespace, name: 's' });
  await shows({ status: 'False', reason: 'NoSecret' });
});

test.concurrent('wakes an object when another enters or leaves an index value that it read', async () => {
  const byColour = core.defineIndex(ConfigMap, ({ data }) => [data?.colour ?? '']);
  const { namespace, put, shows } = await running({
    reads: [ConfigMap],
    reconcile: (_, pass) => ({
      ready: { message: `${pass.hub.find(byColour, 'red', { wakeOn: () => false }).length}` },
    }),
  });
  await put({});
  await shows({ message: '0' });
  for (const [colour, message] of Object.entries({ red: '1', blue: '0' })) {
    await hub.apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'c' }, data: { colour } }, namespace);
    await shows({ message });
  }
});

test.concurrent(
  'after a pass that gathers, other objects wait, a new spec does not, and the next pass ends it',
  async () => {
    const seen = [];
    const { namespace, put, shows } = await running({
      reads: [ConfigMap],
      reconcile({ metadata, spec }, pass) {
        if (spec.size === 1) pass.gather(3_600_000);
        seen.push(`${spec.size} ${pass.hub.get(ConfigMap, { ...metadata, name: 'c' })?.data.word}`);
        return { ready: { message: seen.at(-1) } };
      },
    });
    const say = (word) =>
      hub.apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'c' }, data: { word } }, namespace);
    await put({ size: 1 });
    await shows({ message: '1 undefined' });
    for (const word of ['one', 'two', 'three']) await say(word);
    await put({ size: 2 });
    await shows({ message: '2 three' });
    await say('four');
    await shows({ message: '2 four' });
    expect(seen.filter((pass) => pass.startsWith('1'))).toEqual(['1 undefined']);
  },
);

test.concurrent('the change that a pass was gathering for ends the wait', async () => {
  const seen = [];
  const { namespace, put, shows } = await running({
    reads: [ConfigMap],
    reconcile({ metadata }, pass) {
      const word = () => pass.hub.get(ConfigMap, { ...metadata, name: 'c' })?.data.word;
      pass.gather(3_600_000, () => word() === 'last');
      seen.push(`${word()}`);
      return { ready: { message: seen.at(-1) } };
    },
  });
  await put({});
  await shows({ message: 'undefined' });
  for (const word of ['first', 'second', 'last']) {
    await hub.apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'c' }, data: { word } }, namespace);
  }
  await shows({ message: 'last' });
  expect(seen).toEqual(['undefined', 'last']);
});

test.concurrent('retries a failure, with one event for it and one for the recovery', async () => {
  let attempts = 0;
  const { namespace, put, shows } = await running({
    backoff: { first: 10, longest: 20 },
    reconcile: () => (++attempts < 4 ? Promise.reject(retry('Down', 'it is down')) : {}),
  });
  await put({});
  await shows({ status: 'True' });
  await eventually(async () => {
    const events = await hub.client.list(KubeEvent, { namespace });
    expect(events.map(({ type, reason, count }) => `${type} ${reason} ${count}`).sort()).toEqual([
      'Normal Succeeded 1',
      'Warning Down 1',
    ]);
  });
});

test.concurrent('gives a stalled object one pass per spec, though it wrote a finalizer and a status', async () => {
  const seen = [];
  const { put, shows } = await running({
    backoff: { first: 1, longest: 1 },
    finalizer: { name: 'example.com/f', finalize() {} },
    reconcile({ spec }) {
      seen.push(spec.size);
      throw stall('TooBig', `size ${spec.size}`);
    },
  });
  for (const size of [1, 2, 3]) {
    await put({ size });
    await shows({ reason: 'TooBig', message: `size ${size}` });
  }
  expect(seen).toEqual([1, 2, 3]);
});

test.concurrent('stalls on a refused field without calling the reconciler', async () => {
  const kind = { refusedFields: ({ spec }) => (spec.verify ? ['spec.verify'] : []) };
  const { put, shows } = await running({ reconcile: () => ({}) }, { kind });
  await put({ verify: true });
  await shows({ status: 'False', reason: 'UnsupportedField', message: expect.stringContaining('spec.verify') });
  await put({ verify: false });
  await shows({ status: 'True' });
});

test.concurrent('holds a deleted object until its finalizer succeeds, and says why', async () => {
  const finalize = async ({ metadata }, pass) => {
    if (!(await pass.hub.load(Secret, { ...metadata, name: 's' }))) throw wait('Held', 'not yet');
  };
  const { namespace, Widget, put, shows } = await running({
    finalizer: { name: 'example.com/f', finalize },
    reconcile: () => ({}),
  });
  await put({});
  await shows({ status: 'True' });
  await hub.client.delete(Widget, { namespace, name: 'w' });
  await shows({ reason: 'Held' });
  await hub.apply(secret('go'), namespace);
  await hub.waitUntilGone(Widget, { namespace, name: 'w' });
});

test.concurrent('interrupts a hanging pass when the spec changes', async () => {
  let hanging = false;
  const { put, shows } = await running({
    async reconcile({ spec }, { signal }) {
      hanging = spec.hang;
      if (hanging) await core.whenAborted(signal);
      signal.throwIfAborted();
      return {};
    },
  });
  await put({ hang: true });
  await eventually(() => hanging);
  await put({ hang: false });
  await shows({ status: 'True' });
});

test.concurrent('reports a pass that outlives its deadline', async () => {
  const reconcile = (_, { signal }) => core.whenAborted(signal).then(() => signal.throwIfAborted());
  const { put, shows } = await running({ deadline: 50, reconcile });
  await put({});
  await shows({ status: 'False', message: 'timed out after 0.05s' });
});

test.concurrent('writes nothing after a restart when nothing changed', async () => {
  let passes = 0;
  const { put, shows, start, manager, writes } = await running({
    reads: [ConfigMap],
    async reconcile({ metadata: { namespace } }, pass) {
      passes++;
      await pass.hub.apply(ConfigMap, { metadata: { namespace, name: 'child' }, data: { a: 'b' } });
      return { status: { size: 1 } };
    },
  });
  await put({});
  await shows({ status: 'True' });
  await manager.stop();
  [passes, writes.length] = [0, 0];
  const restarted = await start();
  await eventually(() => passes > 0);
  await restarted.stop();
  expect(writes).toEqual([]);
});

test.concurrent('keeps state in an annotation, and does not rewrite it, when the CRD prunes conditions', async () => {
  let passes = 0;
  const { put, shows, writes, manager } = await running(
    { reconcile: () => (passes++, { status: { size: 1 }, details: 'kept', again: 5 }) },
    { kind: { state: 'annotation' }, statusSchema: { properties: { size: { type: 'integer' } } } },
  );
  await put({});
  expect((await shows({ status: 'True' })).status).toEqual({ size: 1 });
  await eventually(() => passes > 10);
  await manager.stop();
  expect(writes).toHaveLength(2);
});

test.concurrent('in a burst of new objects, says that work is under way only on those that stay so', async () => {
  const seen = new Set();
  const { put, shows, writes, manager } = await running({
    reconcile: ({ metadata, spec }) => (
      seen.add(metadata.name),
      spec.done ? {} : { failure: core.progressing('soon'), interim: true }
    ),
  });
  await Promise.all(Array.from({ length: 30 }, (_, index) => put({}, { name: `early-${index}` })));
  await eventually(() => seen.size === 30);
  await Promise.all(['quick', 'slow'].map((name) => put({}, { name })));
  await eventually(() => seen.size === 32);
  await put({ done: true }, { name: 'quick' });
  await shows({ status: 'True' }, 'quick');
  await shows({ reason: 'Progressing' }, 'slow');
  await manager.stop();
  expect(writes).toHaveLength(32);
});

test.concurrent('leaves alone what the label selector excludes, and what is suspended', async () => {
  const seen = [];
  const { put, shows } = await running(
    { suspended: ({ spec }) => spec.suspend, reconcile: ({ metadata }) => (seen.push(metadata.name), {}) },
    { selector: core.parseSelector('shard=a'), concurrency: 1 },
  );
  await put({}, { name: 'elsewhere', labels: { shard: 'b' } });
  await put({ suspend: true }, { name: 'suspended', labels: { shard: 'a' } });
  await put({}, { name: 'mine', labels: { shard: 'a' } });
  await shows({ status: 'True' }, 'mine');
  expect(seen).toEqual(['mine']);
});

test.concurrent('lets one replica lead at a time, and hands over on release and on silence', async () => {
  const lease = { namespace: await hub.freshNamespace(), name: 'lease' };
  const [a, b] = [1, 2].map(() => new core.LeaderElection({ client: hub.client, lease, duration: 2000, log }));
  const { signal } = new AbortController();
  await a.acquire(signal);
  await b.acquire(signal);
  expect([a.leading, b.leading]).toEqual([false, true]);
  await b.release();
  expect((await hub.client.get(core.Lease, lease)).spec).toMatchObject({ holderIdentity: '', leaseTransitions: 1 });
  await a.acquire(signal);
  expect([a.leading, b.leading]).toEqual([true, false]);
});

test.concurrent.each(['first claim', 'renewal'])('gives up a Lease when told to stop in mid-%s', async (moment) => {
  const lease = { namespace: await hub.freshNamespace(), name: 'lease' };
  const stop = new AbortController();
  let writes = 0;
  // The signal comes just after the write has left.
  const beforeWrite = () => {
    if (++writes === (moment === 'renewal' ? 2 : 1)) setImmediate(() => stop.abort());
  };
  const client = core.KubeClient.fromKubeconfig(hub.kubeconfig, { beforeWrite });
  const election = new core.LeaderElection({ client, lease, duration: 9000, log });
  await election.acquire(stop.signal);
  await election.hold(stop.signal);
  await election.release();
  expect((await hub.waitFor(core.Lease, lease)).spec.holderIdentity).toBe('');
  client.close();
});
