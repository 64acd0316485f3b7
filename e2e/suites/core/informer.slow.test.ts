import { ConfigMap, defineIndex, Informer, kindAt, KubeClient } from '@beachhead/core';
import { afterAll, expect, test } from '@jest/globals';
import { eventually, useFleet } from '../../harness/index.ts';
import { crdFor } from './widget.ts';

const fleet = useFleet({ apps: [] });
const { hub } = fleet;
const life = new AbortController();
afterAll(() => life.abort());

const configMap = (name, colour = 'red') => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name },
  data: { colour },
});
const namesIn = (objects) => objects.map(({ metadata }) => metadata.name).sort();

async function informerBehindProxy(options = {}) {
  const namespace = await hub.freshNamespace();
  const proxy = await fleet.addProxy(hub);
  const errors = [];
  const statuses = [];
  const client = KubeClient.fromKubeconfig(hub.kubeconfigVia(proxy.host), {
    onReply: (_, code) => statuses.push(code),
  });
  const informer = new Informer(client, ConfigMap, { namespace, onError: (error) => errors.push(error), ...options });
  const holds = (...names) => eventually(() => expect(namesIn(informer.store.list())).toEqual(names));
  return { namespace, proxy, errors, statuses, informer, holds };
}

test.concurrent('lists in pages, then keeps its indexes current', async () => {
  const { namespace, informer } = await informerBehindProxy({ pageSize: 2 });
  const byColour = defineIndex(ConfigMap, ({ data }) => [data.colour]);
  await hub.apply(
    [...'abcde'].map((name) => configMap(name)),
    namespace,
  );
  await informer.start(life.signal);
  expect(namesIn(informer.store.find(byColour, 'red'))).toEqual([...'abcde']);

  await hub.client.delete(ConfigMap, { namespace, name: 'a' });
  await hub.apply(configMap('b', 'blue'), namespace);
  await eventually(() => expect(namesIn(informer.store.find(byColour, 'blue'))).toEqual(['b']));
  expect(namesIn(informer.store.find(byColour, 'red'))).toEqual([...'cde']);
});

test.concurrent('keeps its objects through an outage, and catches up after it', async () => {
  const { namespace, proxy, errors, informer, holds } = await informerBehindProxy();
  await hub.apply(configMap('a'), namespace);
  await informer.start(life.signal);
  proxy.cut();
  await hub.client.delete(ConfigMap, { namespace, name: 'a' });
  await hub.apply(configMap('b'), namespace);
  await eventually(() => errors.length >= 2);
  await holds('a');
  proxy.resume();
  await holds('b');
});

test.concurrent('gives up a silent connection and opens another', async () => {
  const { namespace, proxy, statuses, informer, holds } = await informerBehindProxy({ idleTimeout: 1000 });
  await informer.start(life.signal);
  await hub.apply(configMap('a'), namespace);
  await holds('a');
  proxy.hang();
  statuses.length = 0;
  await hub.apply(configMap('b'), namespace);
  await eventually(() => statuses.filter((status) => status === 0).length >= 2);
  proxy.resume();
  await holds('a', 'b');
});

test.concurrent('goes on after a handler throws', async () => {
  const { namespace, errors, informer, holds } = await informerBehindProxy();
  informer.onChange(() => {
    throw new Error('handler');
  });
  await informer.start(life.signal);
  await hub.apply([configMap('a'), configMap('b')], namespace);
  await holds('a', 'b');
  expect(errors.map(({ message }) => message)).toEqual(['handler', 'handler']);
});

test.concurrent('does not let a late reply bring back a deleted object', async () => {
  const { namespace, informer, holds } = await informerBehindProxy();
  await informer.start(life.signal);
  const [reply] = await hub.apply(configMap('a'), namespace);
  await holds('a');
  await hub.client.delete(ConfigMap, reply.metadata);
  await holds();
  informer.absorb(reply);
  expect(informer.store.list()).toEqual([]);
});

test.concurrent('picks up a CRD that appears later, in whichever version it has', async () => {
  const namespace = await hub.freshNamespace();
  const group = `${namespace}.example.com`;
  const wanted = kindAt({ apiVersion: `${group}/v2`, kind: 'Widget', plural: 'widgets', namespaced: true });
  const informer = new Informer(hub.client, wanted);
  await informer.start(life.signal);
  expect(informer.served).toBeUndefined();

  await hub.apply(crdFor(group));
  await eventually(() => hub.apply({ apiVersion: `${group}/v1`, kind: 'Widget', metadata: { name: 'a' } }, namespace));
  await eventually(() => expect(namesIn(informer.store.list())).toEqual(['a']));
  expect(informer.served.version).toBe('v1');
});

test.concurrent('lists again when a restarted server no longer has its position', async () => {
  const cluster = await fleet.addCluster('restarting', { kubelet: false });
  const proxy = await fleet.addProxy(cluster);
  const client = KubeClient.fromKubeconfig(cluster.kubeconfigVia(proxy.host));
  const informer = new Informer(client, ConfigMap, { namespace: 'default' });
  const changes = [];
  await cluster.apply([configMap('gone'), configMap('same')], 'default');
  await informer.start(life.signal);
  informer.onChange((before, after) => changes.push([before?.metadata.name, after?.metadata.name]));
  const { resourceVersion } = informer.store.get({ namespace: 'default', name: 'same' }).metadata;

  proxy.cut();
  await cluster.client.delete(ConfigMap, { namespace: 'default', name: 'gone' });
  await cluster.apply(configMap('new'), 'default');
  await cluster.apiServer.kill();
  await cluster.apiServer.start();
  await expect(cluster.client.watch(ConfigMap, { resourceVersion }).next()).rejects.toMatchObject({ status: 410 });
  proxy.resume();
  await eventually(() =>
    expect(changes).toEqual([
      ['gone', undefined],
      [undefined, 'new'],
    ]),
  );
});
