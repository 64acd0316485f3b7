import { messageOf } from '@beachhead/core';
import { readFile } from 'node:fs/promises';
import { parseArgs } from 'node:util';
import { dashboard } from './dashboard/dashboard.ts';
import { hooks } from './hooks/hooks.ts';
import { hub } from './hub/hub.ts';
import { latency } from './latency/latency.ts';
import { plotOf } from './plot.ts';
import { describeMachine, formatReport, type Report } from './report.ts';
import { rest } from './rest/rest.ts';
import { Rig } from './rig.ts';
import { rollout } from './rollout/rollout.ts';
import { roundsOf } from './rounds.ts';
import { isMissed, type Part, type Scenario } from './scenario.ts';
import { sources } from './sources/sources.ts';

const scenarios: Record<string, Scenario> = { rollout, latency, rest, hooks, hub, sources, dashboard };

const USAGE = `Usage: npm run bench -- SCENARIO [--json] [--part NAME]... [--scale FACTOR] [--rounds N]
${Object.entries(scenarios)
  .map(([name, parts]) => `  ${name}: ${Object.keys(parts).join(', ')}`)
  .join('\n')}
Or: npm run -s bench -- plot REPORT.json... > FILE.svg`;

interface Plan {
  scenario: string;
  parts: [name: string, part: Part][];
  scale: number;
  rounds: number;
  json: boolean;
}

/** Returns the exit code: 1 for a missed target, 2 for a mistake in the arguments. */
export async function main(args: string[]): Promise<number> {
  let plan: Plan;
  try {
    if (args[0] === 'plot') return await plot(args.slice(1));
    plan = planOf(args);
  } catch (error) {
    console.error(`${messageOf(error)}\n${USAGE}`);
    return 2;
  }
  const { scenario, scale, rounds } = plan;
  const rig = await Rig.start();
  try {
    const report: Report = { scenario, scale, rounds, machine: await describeMachine(rig), parts: {} };
    for (const [name, part] of plan.parts) {
      console.error(`Measuring ${name}`);
      report.parts[name] = await part(rig, scale, roundsOf(rounds)).finally(() => rig.reset());
    }
    const met = !Object.values(report.parts).flat().some(isMissed);
    console.log(plan.json ? JSON.stringify({ ...report, met }, null, 2) : formatReport(report));
    return met ? 0 : 1;
  } finally {
    await rig.close();
  }
}

async function plot(paths: string[]): Promise<number> {
  if (paths.length === 0) throw new Error('plot takes the files that --json wrote.');
  process.stdout.write(plotOf(await Promise.all(paths.map(readReport))));
  return 0;
}

async function readReport(path: string): Promise<Report> {
  const text = await readFile(path, 'utf8');
  if (!text.startsWith('{\n  "scenario"'))
    throw new Error(`${path} is not a report. Write one with npm run -s and --json.`);
  return JSON.parse(text) as Report;
}

function planOf(args: string[]): Plan {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      json: { type: 'boolean', default: false },
      part: { type: 'string', multiple: true },
      scale: { type: 'string', default: '1' },
      rounds: { type: 'string', default: '3' },
    },
  });
  const scenario = positionals.join(' ');
  const all = pick(scenarios, scenario, 'scenario');
  const scale = Number(values.scale);
  if (!(scale > 0 && Number.isFinite(scale))) throw new Error('--scale takes a number above 0, such as 0.1.');
  const rounds = Number(values.rounds);
  if (!(Number.isInteger(rounds) && rounds > 0)) throw new Error('--rounds takes a whole number above 0, such as 3.');
  const parts: Plan['parts'] = (values.part ?? Object.keys(all)).map((name) => [name, pick(all, name, 'part')]);
  return { scenario, parts, scale, rounds, json: values.json };
}

function pick<T>(choices: Record<string, T>, name: string, what: string): T {
  if (!Object.hasOwn(choices, name)) throw new Error(`There is no ${what} "${name}".`);
  return choices[name] as T;
}
