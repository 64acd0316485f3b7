import { pause } from '@beachhead/core';
import type { AppName } from '@beachhead/local-fleet';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Witness } from '../../faults/witness.ts';
import { EVERYWHERE } from '../declarations.ts';
import { appOf } from '../fleet/soak-fleet.ts';
import { PATIENCE, type Bite, type Fault, type Scene } from './fault.ts';

/** The fewest writes that take a release of the add-on to a new chart version. */
const UPGRADE_WRITES = 6;

/** Kills an app at one of the writes with which it upgrades a release. */
export function killAtWork(name: AppName, cluster: string): Fault {
  return async (scene) => {
    const witness = scene.fleet.witnesses.get(cluster);
    if (!witness) throw new Error(`The soak has no cluster ${cluster}.`);
    await scene.edit({ verb: 'upgrade', declaration: EVERYWHERE });
    await reach(witness, witness.writes + 1 + scene.dice.below(UPGRADE_WRITES));
    const bite = await kill(scene, name);
    const unfinished = [...(await witness.statuses()).values()].filter((status) => status !== 'deployed');
    return { ...bite, proof: [bite.proof, ...unfinished.map((status) => `left a release ${status}`)].join(', ') };
  };
}

/** Its temporary files stay, as when a container restarts. Half the time source-fetcher's storage goes, as with its Pod. */
export async function kill({ fleet, dice }: Scene, name: AppName): Promise<Bite> {
  const app = appOf(fleet, name);
  if (!app.pid || (await app.kill()).signal !== 'SIGKILL')
    throw new Error(`${name} had ended by itself:\n${app.log(20)}`);
  const wiped = name === 'source-fetcher' && dice.oneIn(2);
  for (const entry of wiped ? await readdir(fleet.disk.path) : [])
    await rm(join(fleet.disk.path, entry), { recursive: true });
  return { proof: `${name} died${wiped ? ' and lost its storage' : ''}`, heal: () => app.start() };
}

// `eventually` looks too seldom to stop between two writes.
async function reach(witness: Witness, write: number): Promise<void> {
  const deadline = Date.now() + (PATIENCE.timeout ?? 0);
  while (witness.writes < write) {
    if (Date.now() > deadline) throw new Error('The kill cannot bite: the app does not act on the upgrade.');
    await pause(5);
    await witness.readAuditLog();
  }
}
