import { messageOf } from '@beachhead/core';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { ROOT } from '../harness/root.ts';
import { ProcessTree } from './process-tree.ts';
import { describeMachine } from './report.ts';
import { Rig } from './rig.ts';
import type { Figure, Round } from './scenario.ts';
import { scenarios } from './scenarios.ts';

const SAMPLE_PERIOD = 500;
/** In MB. A round writes up to about half of it. */
const LEAST_DISK_SPACE = 2000;
/** The fleet's guards end its daemons at once, and remove its files a second later. */
const CLEAN_UP_TIME = 10_000;

export interface Assignment {
  scenario: string;
  part: string;
  round: Round;
}

export interface Measured {
  machine: string;
  figures: Figure[];
}

/** Measures a round in a new process with a fleet of its own, and ends it if all that holds over `memoryCap` MB. */
export async function runRound(assignment: Assignment, memoryCap: number): Promise<Measured> {
  let fault = diskFault();
  if (fault) throw new Error(fault);
  const began = performance.now();
  // Standard output is kept for the report.
  const child = fork(`${ROOT}e2e/bench/run.js`, ['round', JSON.stringify(assignment)], {
    stdio: ['ignore', 2, 2, 'ipc'],
    serialization: 'advanced',
  });
  let measured: Measured | undefined;
  child.on('message', (message: Measured | string) => {
    if (typeof message === 'string') fault ??= `The round failed: ${message}`;
    else measured = message;
  });
  await once(child, 'spawn');
  const tree = new ProcessTree(child.pid ?? NaN);
  let peak = 0;
  const timer = setInterval(() => {
    peak = Math.max(peak, tree.residentMemory());
    fault ??= peak > memoryCap ? memoryFault(peak, memoryCap) : diskFault();
    if (fault) child.kill('SIGKILL');
  }, SAMPLE_PERIOD);
  await once(child, 'close').finally(() => clearInterval(timer));
  await tree.end(CLEAN_UP_TIME);
  if (fault) throw new Error(fault);
  if (!measured) throw new Error(`The round ended with ${child.signalCode ?? `code ${child.exitCode}`}.`);
  const whole: Figure[] = [
    { name: 'whole round: time', value: (performance.now() - began) / 1000, unit: 's' },
    { name: 'whole round: peak RSS', value: peak, unit: 'MB' },
  ];
  return { ...measured, figures: [...measured.figures, ...whole] };
}

/** What the process of `runRound` does. It sends its figures or why it failed, and does not outlive its parent. */
export async function serveRound(assignment: Assignment): Promise<number> {
  process.once('disconnect', () => process.exit());
  const outcome = await measureRound(assignment).catch(messageOf);
  process.send?.(outcome, () => process.disconnect());
  return 0;
}

async function measureRound({ scenario, part, round }: Assignment): Promise<Measured> {
  const measure = scenarios[scenario]?.[part];
  if (!measure) throw new Error(`${scenario} has no part "${part}"`);
  const rig = await Rig.start();
  try {
    const machine = await describeMachine(rig);
    // A part may fold repetitions of its own, which are not rounds.
    return { machine, figures: (await measure(rig, round)).map((figure) => ({ ...figure, rounds: undefined })) };
  } finally {
    await rig.close();
  }
}

function memoryFault(held: number, cap: number): string {
  const fix = 'Lower --scale, or raise --memory-cap if the machine has the room.';
  return `The round was ended, as its processes held ${Math.round(held)} MB and the cap is ${cap} MB. ${fix}`;
}

function diskFault(): string | undefined {
  const { bavail, bsize } = statfsSync(tmpdir());
  const free = Math.floor((bavail * bsize) / 1e6);
  if (free >= LEAST_DISK_SPACE) return undefined;
  return `${tmpdir()} has ${free} MB free, and a round needs ${LEAST_DISK_SPACE}. Make room, or set TMPDIR to another disk.`;
}
