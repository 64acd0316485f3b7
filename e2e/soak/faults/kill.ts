import { pause } from '@beachhead/core';
import type { AppName } from '@beachhead/local-fleet';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { InvariantChecker } from '../../faults/invariant-checker.ts';
import { EVERYWHERE } from '../declarations.ts';
import { appOf } from '../fleet/soak-fleet.ts';
import { PATIENCE, type InjectedFault, type Fault, type FaultContext } from './fault.ts';

/** The fewest writes that take a release of the add-on to a new chart version. */
const UPGRADE_WRITES = 6;

/** Kills an app at one of the writes with which it upgrades a release. */
export function killAtWork(name: AppName, cluster: string): Fault {
  return async (context) => {
    const checker = context.fleet.checkers.get(cluster);
    if (!checker) throw new Error(`The soak has no cluster ${cluster}.`);
    await context.edit({ verb: 'upgrade', declaration: EVERYWHERE });
    await reach(checker, checker.writes + 1 + context.random.below(UPGRADE_WRITES));
    const injected = await kill(context, name);
    const unfinished = [...(await checker.statuses()).values()].filter((status) => status !== 'deployed');
    return {
      ...injected,
      proof: [injected.proof, ...unfinished.map((status) => `left a release ${status}`)].join(', '),
    };
  };
}

/** Its temporary files stay, as when a container restarts. Half the time source-fetcher's storage goes, as with its Pod. */
export async function kill({ fleet, random }: FaultContext, name: AppName): Promise<InjectedFault> {
  const app = appOf(fleet, name);
  if (!app.pid || (await app.kill()).signal !== 'SIGKILL')
    throw new Error(`${name} had ended by itself:\n${app.log(20)}`);
  const wiped = name === 'source-fetcher' && random.oneIn(2);
  for (const entry of wiped ? await readdir(fleet.disk.path) : [])
    await rm(join(fleet.disk.path, entry), { recursive: true });
  return { proof: `${name} died${wiped ? ' and lost its storage' : ''}`, heal: () => app.start() };
}

// `eventually` looks too seldom to stop between two writes.
async function reach(checker: InvariantChecker, write: number): Promise<void> {
  const deadline = Date.now() + (PATIENCE.timeout ?? 0);
  while (checker.writes < write) {
    if (Date.now() > deadline) throw new Error('The kill can have no effect: the app does not act on the upgrade.');
    await pause(5);
    await checker.readAuditLog();
  }
}
