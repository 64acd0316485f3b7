import { runApp } from '@beachhead/core';
import { helmFlags, kustomizeFlags } from '@beachhead/releases';
import type { Duty } from './duty.ts';
import { hubFlags, Membership } from './hub/membership.ts';
import { orderDuty } from './orders/order-duty.ts';
import { syncDuty, syncFlags } from './sync/reporter.ts';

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
    const duties: Duty[] = [await orderDuty(context), syncDuty(context)];
    const membership = new Membership(context, (session) => {
      for (const duty of duties) duty.attach(session);
    });
    return {
      controllers: [],
      lead() {
        for (const duty of duties) duty.start?.();
        void membership.keep();
      },
      async stop() {
        const drain = context.leading();
        await Promise.all(duties.map(async (duty) => duty.stop?.({ drain })));
      },
    };
  },
});
