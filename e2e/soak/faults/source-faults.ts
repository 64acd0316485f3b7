import { eventually } from '../../harness/eventually.ts';
import { DECLARATIONS } from '../declarations.ts';
import { appOf } from '../fleet/soak-fleet.ts';
import { expectOnlyCharts } from '../leaks/leftovers.ts';
import { PATIENCE, type InjectedFault, type Fault, type FaultContext } from './fault.ts';

export const registryThrottling: Fault = (context) => refuse(context, 429, 'HTTP 429');

export const registryOutage: Fault = (context) =>
  refuse(context, context.random.pick(['reset', 503]), 'the server is up');

export const fullDisk: Fault = async (context) => {
  const { disk } = context.fleet;
  const fetcher = appOf(context.fleet, 'source-fetcher');
  // A chart that went later would make room.
  await context.declarations.retireTemplates();
  await eventually(() => expectOnlyCharts(disk, context.declarations.templateCount), PATIENCE);
  await disk.fill(fetcher);
  return { proof: await upgradeUntilBlamed(context, disk.code), heal: () => disk.free(fetcher) };
};

async function refuse(context: FaultContext, refusal: number | 'reset', cause: string): Promise<InjectedFault> {
  const gate = Object.assign(context.fleet.gate, { refusal, refused: 0 });
  const blamed = await upgradeUntilBlamed(context, cause);
  if (gate.refused === 0) throw new Error('The fault had no effect: the registry was not asked.');
  return {
    proof: `${gate.refused} requests got ${refusal}, and ${blamed}`,
    heal: () => (context.fleet.gate.refusal = undefined),
  };
}

/** A running release moves to a chart that cannot be had, and the cause must reach the object that was edited. */
async function upgradeUntilBlamed(context: FaultContext, cause: string): Promise<string> {
  const declaration = context.random.pick(DECLARATIONS);
  await context.edit({ verb: 'upgrade', declaration });
  await eventually(async () => {
    const { message } = await context.declarations.stateOf(declaration);
    if (!message.includes(cause)) throw new Error(`${declaration} does not say "${cause}", but "${message}".`);
  }, PATIENCE);
  return `${declaration} says "${cause}"`;
}
