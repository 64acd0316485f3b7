import {
  counted,
  inert,
  nameSome,
  type ChangeGroup,
  type FleetPlan,
  type ObjectDiff,
  type Outcome,
} from '@beachhead/fleet';
import { colors } from '../terminal.ts';

const NAMES_WIDTH = 100;

const STYLES: Record<Outcome['action'], { mark: string; tally: string; paint: (text: string) => string }> = {
  Install: { mark: '+', tally: 'to install', paint: colors.green },
  Upgrade: { mark: '~', tally: 'to upgrade', paint: colors.yellow },
  TakeOver: { mark: '>', tally: 'to take over', paint: colors.yellow },
  Remove: { mark: '-', tally: 'to remove', paint: colors.red },
  Conflict: { mark: '!', tally: 'lost in a conflict', paint: colors.red },
  Hold: { mark: '…', tally: 'held', paint: colors.yellow },
  Fail: { mark: '✗', tally: 'failing', paint: colors.red },
  Unknown: { mark: '?', tally: 'unknown', paint: colors.red },
};

const FATES: Record<ObjectDiff['change'], string> = {
  Create: 'is created',
  Update: 'changes',
  Delete: 'is deleted',
  Keep: 'stays behind',
};

export function planLines(plan: FleetPlan): string[] {
  const { clusters, changes } = inert(plan);
  const fleet = counted(clusters, 'cluster');
  if (changes.length === 0) return [`No changes on ${fleet}.`];
  const tally = new Map<string, number>();
  for (const { action, dryRun, clusters: where, declarations } of changes) {
    const words = dryRun ? 'in a dry run' : STYLES[action].tally;
    tally.set(words, (tally.get(words) ?? 0) + (where.length || declarations.length));
  }
  const counts = [...tally].map(([words, count]) => `${count} ${words}`);
  return [...changes.flatMap(groupLines), colors.bold(`Plan for ${fleet}: ${counts.join(', ')}.`)];
}

function groupLines(group: ChangeGroup): string[] {
  const { action, release, message, dryRun, clusters, declarations, notes = [], objects } = group;
  const { mark, paint } = STYLES[action];
  return [
    paint(`${mark} ${release ? `${release}: ` : ''}${message}${dryRun ? ', but this is a dry run' : ''}`),
    ...(clusters.length > 0 ? [`  on ${counted(clusters.length, 'cluster')}: ${nameSome(clusters, NAMES_WIDTH)}`] : []),
    `  by ${nameSome(declarations, NAMES_WIDTH)}`,
    ...notes.map((note) => `  ${note}`),
    ...(objects?.length === 0 ? ['  No object changes.'] : (objects ?? []).flatMap(objectLines)),
    '',
  ];
}

function objectLines({ object, change, diff = [] }: ObjectDiff): string[] {
  const paints: Record<string, (text: string) => string> = { '+': colors.green, '-': colors.red, '@': colors.cyan };
  return [
    `  ${colors.bold(object)} ${FATES[change]}`,
    ...diff.map((line) => `    ${paints[line.charAt(0)]?.(line) ?? line}`),
  ];
}
