import { messageOf } from '@beachhead/core';
import { totalmem } from 'node:os';
import { parseArgs } from 'node:util';
import { plotOf } from './plot.ts';
import { foldReports, formatReport, readReport, type Report } from './report.ts';
import { SIDES } from './rollout/sides.ts';
import { runRound, serveRound, type Assignment } from './round-process.ts';
import { unfoldRounds } from './rounds.ts';
import { isMissed } from './scenario.ts';
import { scenarios } from './scenarios.ts';

const USAGE = `Usage: npm run bench -- SCENARIO [--json] [--part NAME]... [--side NAME]... [--scale FACTOR] [--rounds N]
                        [--after REPORT.json]... [--memory-cap MB]
${Object.entries(scenarios)
  .map(([name, parts]) => `  ${name}: ${Object.keys(parts).join(', ')}`)
  .join('\n')}
  The sides of rollout: ${Object.keys(SIDES).join(', ')}
Or: npm run -s bench -- fold [--json] REPORT.json...
Or: npm run -s bench -- plot REPORT.json... > FILE.svg`;

const OPTIONS = {
  json: { type: 'boolean', default: false },
  part: { type: 'string', multiple: true },
  side: { type: 'string', multiple: true },
  scale: { type: 'string', default: '1' },
  rounds: { type: 'string', default: '3' },
  after: { type: 'string', multiple: true },
  'memory-cap': { type: 'string', default: String(Math.floor(totalmem() / 2e6)) },
} as const;

interface Plan {
  scenario: string;
  parts: string[];
  sides?: string[];
  scale: number;
  rounds: number;
  memoryCap: number;
  /** Saved rounds, which the new ones follow. */
  earlier: Report[];
  json: boolean;
}

/** Returns the exit code: 1 for a missed target or a failed round, 2 for a mistake in the arguments. */
export async function main([command = '', ...rest]: string[]): Promise<number> {
  let plan: Plan;
  try {
    if (command === 'round' && process.connected) return await serveRound(JSON.parse(rest.join()) as Assignment);
    if (command === 'plot') return await plot(rest);
    if (command === 'fold') return await fold(rest);
    plan = await planOf([command, ...rest].filter(Boolean));
  } catch (error) {
    console.error(`${messageOf(error)}\n${USAGE}`);
    return 2;
  }
  try {
    return print(await measure(plan), plan.json);
  } catch (error) {
    console.error(messageOf(error));
    return 1;
  }
}

async function measure({ scenario, parts, sides, scale, rounds, memoryCap, earlier }: Plan): Promise<Report> {
  const reports = [...earlier];
  for (const part of parts) {
    const before = (): Report['parts'][string][] =>
      reports.flatMap(({ parts }) => (parts[part] ? unfoldRounds(parts[part]) : []));
    const last = before().length + rounds;
    for (let number = before().length; number < last; number++) {
      console.error(`Measuring ${part}, round ${number + 1} of ${last}`);
      const round = { scale, number, sides, first: before()[0] };
      const { machine, figures } = await runRound({ scenario, part, round }, memoryCap);
      reports.push({ scenario, scale, rounds: 1, machine, parts: { [part]: figures } });
    }
  }
  return foldReports(reports);
}

function print(report: Report, json: boolean): number {
  const met = !Object.values(report.parts).flat().some(isMissed);
  console.log(json ? JSON.stringify({ ...report, met }, null, 2) : formatReport(report));
  return met ? 0 : 1;
}

async function fold(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, allowPositionals: true, options: { json: OPTIONS.json } });
  return print(foldReports(await Promise.all(positionals.map(readReport))), values.json);
}

async function plot(paths: string[]): Promise<number> {
  if (paths.length === 0) throw new Error('plot takes the files that --json wrote.');
  process.stdout.write(plotOf(await Promise.all(paths.map(readReport))));
  return 0;
}

async function planOf(args: string[]): Promise<Plan> {
  const { values, positionals } = parseArgs({ args, allowPositionals: true, options: OPTIONS });
  const scenario = oneOf(scenarios, positionals.join(' '), 'scenario');
  const all = scenarios[scenario] ?? {};
  const isRollout = scenario === 'rollout';
  const parts = (values.part ?? Object.keys(all)).map((name) =>
    oneOf(all, isRollout && name === 'releases' ? 'per-cluster-values' : name, 'part'),
  );
  if (values.side && !isRollout) throw new Error('--side works only with rollout.');
  const sides = values.side?.map((name) => oneOf(SIDES, name, 'side'));
  const [scale, rounds, memoryCap] = [Number(values.scale), Number(values.rounds), Number(values['memory-cap'])];
  if (!(scale > 0 && Number.isFinite(scale))) throw new Error('--scale takes a number above 0, such as 0.1.');
  if (!(Number.isInteger(rounds) && rounds > 0)) throw new Error('--rounds takes a whole number above 0, such as 3.');
  if (!(memoryCap > 0)) throw new Error('--memory-cap takes a number of MB, such as 8000.');
  const earlier = await Promise.all((values.after ?? []).map(readReport));
  if (earlier.some((report) => report.scenario !== scenario || report.scale !== scale)) {
    throw new Error(`--after takes reports of ${scenario} at scale ${scale}.`);
  }
  return { scenario, parts: [...new Set(parts)], sides, scale, rounds, memoryCap, earlier, json: values.json };
}

function oneOf(choices: object, name: string, what: string): string {
  if (!Object.hasOwn(choices, name)) throw new Error(`There is no ${what} "${name}".`);
  return name;
}
