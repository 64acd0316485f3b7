import { messageOf, pause } from '@beachhead/core';
import { LocalFleet } from '@beachhead/local-fleet';
import { copyFile, mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { SeededRandom } from '../fixtures/seeded-random.ts';
import { evidence } from '../harness/evidence.ts';
import { startSoakFleet } from './fleet/soak-fleet.ts';
import { Soak } from './soak.ts';

const USAGE = 'Usage: npm run soak -- [--seed TEXT] [--rounds N] [--logs FOLDER]';
/** Many times what a round takes on an idle machine. */
const MINUTES_PER_ROUND = 8;

interface Options {
  random: SeededRandom;
  rounds: number;
  logs?: string;
}

/** Returns the exit code: 1 for a failed run, 2 for a mistake in the arguments. */
export async function main(args: string[]): Promise<number> {
  let options: Options;
  try {
    options = optionsOf(args);
  } catch (error) {
    console.error(`${messageOf(error)}\n${USAGE}`);
    return 2;
  }
  const { random, rounds, logs } = options;
  const repeat = `To repeat these choices: npm run soak -- --seed ${random.seed} --rounds ${rounds}`;
  say(repeat);
  const local = await LocalFleet.create();
  try {
    await Promise.race([soak(local, options), giveUpAfter((2 * rounds + 1) * MINUTES_PER_ROUND)]);
    say(
      'Passed: every fault had its effect, every cluster matches its declaration, nothing wanted was lost, and nothing grew.',
    );
    return 0;
  } catch (error) {
    say(`Failed: ${messageOf(error)}\n${repeat}`);
    return 1;
  } finally {
    await (logs ? keepLogs(logs) : Promise.resolve()).finally(() => local.close());
  }
}

async function soak(local: LocalFleet, { random, rounds }: Options): Promise<void> {
  const fleet = await startSoakFleet(local);
  say(`The fleet is up. Its full disk is ${fleet.disk.description}.`);
  await new Soak(fleet, random, say).run(rounds);
}

async function giveUpAfter(minutes: number): Promise<never> {
  for (let minute = 0; minute < minutes; minute++) await pause(60_000);
  throw new Error(`The run has not ended after ${minutes} minutes.`);
}

async function keepLogs(folder: string): Promise<void> {
  await mkdir(folder, { recursive: true });
  for (const { name, logFile } of evidence.apps) await copyFile(logFile, join(folder, `${name}.log`));
}

function optionsOf(args: string[]): Options {
  const { values } = parseArgs({
    args,
    options: {
      seed: { type: 'string' },
      rounds: { type: 'string', default: process.env.BEACHHEAD_SOAK_ROUNDS || '5' },
      logs: { type: 'string' },
    },
  });
  if (!/^[1-9]\d*$/.test(values.rounds)) {
    throw new Error(`--rounds or BEACHHEAD_SOAK_ROUNDS is "${values.rounds}". Use a whole number from 1.`);
  }
  return { random: new SeededRandom(values.seed), rounds: Number(values.rounds), logs: values.logs };
}

function say(line: string): void {
  console.log(`${process.uptime().toFixed(0).padStart(4)} s  ${line}`);
}
