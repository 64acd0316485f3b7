import { runApp } from '@beachhead/core';
import { helmFlags, kustomizeFlags } from '@beachhead/releases';
import type { Component } from './component.ts';
import { hubFlags, HubConnection } from './hub/hub-connection.ts';
import { orderRunner } from './orders/order-runner.ts';
import { statusSyncer, syncFlags } from './sync/status-syncer.ts';

runApp({
  name: 'agent',
  description: 'Runs in a cluster that the hub cannot reach, and carries out the orders that it finds there.',
  flags: {
    ...hubFlags,
    ...helmFlags,
    ...kustomizeFlags,
    ...syncFlags,
  },
  async start(context) {
    const components: Component[] = [await orderRunner(context), statusSyncer(context)];
    const connection = new HubConnection(context, (session) => {
      for (const component of components) component.attach(session);
    });
    return {
      controllers: [],
      lead() {
        for (const component of components) component.start?.();
        void connection.keep();
      },
      async stop() {
        const drain = context.leading();
        await Promise.all(components.map(async (component) => component.stop?.({ drain })));
      },
    };
  },
});
