import { readFile } from 'node:fs/promises';
import { availableParallelism, cpus, loadavg, totalmem } from 'node:os';
import type { Rig } from './rig.ts';
import { foldRounds, unfoldRounds } from './rounds.ts';
import { isMissed, type Figure } from './scenario.ts';

export interface Report {
  scenario: string;
  scale: number;
  /** Of the part that has had the fewest. */
  rounds: number;
  machine: string;
  parts: Record<string, Figure[]>;
}

const DECIMALS: Record<Figure['unit'], number> = { s: 2, ms: 0, MB: 0, KiB: 0, '×': 3, '': 0 };

export async function describeMachine({ fleet }: Rig): Promise<string> {
  return [
    `${availableParallelism()} × ${cpus()[0]?.model ?? process.arch}`,
    `${Math.round(totalmem() / 2 ** 30)} GiB`,
    `load ${loadavg()[0]?.toFixed(1)} at the start`,
    `Node ${process.version}`,
    `helm ${(await fleet.helm(['version', '--short'])).trim()}`,
  ].join(', ');
}

export async function readReport(path: string): Promise<Report> {
  const text = await readFile(path, 'utf8');
  if (!text.startsWith('{\n  "scenario"'))
    throw new Error(`${path} is not a report. Write one with npm run -s and --json.`);
  return JSON.parse(text) as Report;
}

/** One report of all the parts and rounds of these, as if one command had measured them. */
export function foldReports(reports: Report[]): Report {
  const [first] = reports;
  if (!first) throw new Error('fold takes the files that --json wrote.');
  const { scenario, scale, machine } = first;
  const results = new Map<string, Figure[][]>();
  for (const report of reports) {
    if (report.scenario !== scenario || report.scale !== scale) {
      throw new Error(
        `${report.scenario} at scale ${report.scale} cannot be folded into ${scenario} at scale ${scale}.`,
      );
    }
    for (const [part, figures] of Object.entries(report.parts)) {
      const rounds = [...(results.get(part) ?? []), ...unfoldRounds(figures)];
      if (new Set(rounds.map((round) => String(round.map(({ name }) => name).sort()))).size > 1) {
        throw new Error(`The rounds of ${part} have different figures. Measure each with the same sides.`);
      }
      results.set(part, rounds);
    }
  }
  const parts = Object.fromEntries([...results].map(([part, rounds]) => [part, foldRounds(rounds)]));
  return { scenario, scale, rounds: Math.min(...[...results.values()].map(({ length }) => length)), machine, parts };
}

export function formatReport({ scenario, scale, machine, parts }: Report): string {
  const title = scale === 1 ? scenario : `${scenario} at scale ${scale}, though the targets are set for scale 1`;
  const sections = Object.entries(parts).map(([name, figures]) => [name, ...figures.map(lineOf)].join('\n'));
  return [`${title}\n${machine}`, ...sections].join('\n\n');
}

function lineOf(figure: Figure): string {
  const { name, value, unit, atMost, rounds } = figure;
  const each = rounds ? `(${rounds.map((one) => one.toFixed(DECIMALS[unit])).join(', ')})` : '';
  const verdict = atMost === undefined ? '' : `${isMissed(figure) ? 'MISSED' : 'met'}: at most ${atMost} ${unit}`;
  return `  ${name.padEnd(56)}${value.toFixed(DECIMALS[unit]).padStart(9)} ${unit.padEnd(4)}${each.padEnd(28)} ${verdict}`.trimEnd();
}
