import { runApp } from '@beachhead/core';
import { helmFlags, openHelmPool } from '@beachhead/releases';
import { ChartOperator } from './charts/chart-operator.ts';
import { RenderQueue } from './charts/render-queue.ts';
import { releaseHelmDogs } from './helm-dogs.ts';
import { InventoryStore } from './inventory/inventory-store.ts';
import { Renderer, RenderStore } from './render/index.ts';
import { webhookFlags } from './webhook/flags.ts';
import { startWebhook } from './webhook/start-webhook.ts';

const { helm, helmConcurrency, helmPerCluster } = helmFlags;

runApp({
  name: 'chart-operator',
  description: 'Installs the chart that each app.siji.io HelmChart names, on the cluster that it runs in.',
  flags: { helm, helmConcurrency, helmPerCluster, ...webhookFlags },
  concurrent: 8,
  async start(context) {
    const { client, namespace, log, signal } = context;
    const { pool } = await openHelmPool('chart-operator', context);
    const webhook = await startWebhook(context, pool);
    const store = new RenderStore({ client, namespace, log });
    const inventories = new InventoryStore({ client, namespace, signer: (signal) => store.signer(signal) });
    const renders = new RenderQueue({ store, renderer: webhook ? undefined : new Renderer({ client, pool }) });
    const operator = new ChartOperator({ store, inventories }, renders);
    return {
      controllers: [operator.controller, releaseHelmDogs],
      onChange(before, after) {
        if (before && before.metadata.uid !== after?.metadata.uid) void operator.drop(before);
      },
      lead() {
        void store.keepCollecting(signal);
        void inventories.keepCollecting(log, signal);
        webhook?.lead();
      },
      ready: webhook?.ready,
      servers: webhook && [webhook.server],
      stop: () => operator.stop(),
    };
  },
});
