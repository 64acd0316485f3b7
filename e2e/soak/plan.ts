import type { AppName } from '@beachhead/local-fleet';
import type { SeededRandom } from '../fixtures/seeded-random.ts';
import { DECLARATIONS, type Edit } from './declarations.ts';
import type { Fault } from './faults/fault.ts';
import { compaction, hubRestart, hubThrottling } from './faults/hub-faults.ts';
import { killAtWork } from './faults/kill.ts';
import { fullDisk, registryOutage, registryThrottling } from './faults/source-faults.ts';
import { APPS, PULLED } from './fleet/soak-fleet.ts';

export interface Step {
  name: string;
  fault: Fault;
  edits: Edit[];
  /** An app that is killed as the fleet recovers. */
  victim?: AppName;
}

const FAULTS: Record<string, Fault> = {
  'hub restart': hubRestart,
  'hub 429s': hubThrottling,
  'etcd compaction': compaction,
  'registry 429s': registryThrottling,
  'registry outage': registryOutage,
  'full disk': fullDisk,
};

const KILLS_AT_WORK = [
  { name: 'kill profile-deployer in mid-upgrade', fault: killAtWork('profile-deployer', 'east') },
  { name: 'kill agent in mid-upgrade', fault: killAtWork('agent', PULLED) },
];

const VERBS = ['add', 'remove', 'upgrade', 'values'] as const;

/**
 * Every fault once, and every edit once to every declaration, in a random order. So a round ends with as many releases
 * as it began with, and what the apps hold after one can be compared with what they hold after another.
 */
export function planRound(random: SeededRandom, { kills }: { kills: boolean }): Step[] {
  const victims = kills ? random.shuffle(APPS) : [];
  const faults = Object.entries(FAULTS).map(([name, fault], place) => ({ name, fault, victim: victims[place] }));
  const killings = kills ? KILLS_AT_WORK : [];
  const steps = random.shuffle([...faults, ...killings]);
  const edits = random.shuffle(DECLARATIONS.flatMap((declaration) => VERBS.map((verb) => ({ verb, declaration }))));
  return steps.map((step, place) => ({ ...step, edits: edits.filter((_, index) => index % steps.length === place) }));
}
