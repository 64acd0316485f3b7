import { inert, type ChangeGroup, type FleetPlan, type Outcome } from '@beachhead/fleet';
import { colors } from '../terminal.ts';
import { objectEntriesOf, type Detail, type ObjectEntry } from './object-lines.ts';
import { ACTIONS, headlineOf, placesOf, planTotalOf, scheduleSectionsOf } from './plan-phrases.ts';

type Paint = (text: string) => string;

const { green, yellow, red, cyan, bold } = colors;
const PAINTS: Record<Outcome['action'], Paint> = {
  Install: green,
  Upgrade: yellow,
  TakeOver: yellow,
  Remove: red,
  Conflict: red,
  Hold: yellow,
  Fail: red,
  Unknown: red,
};
const DIFF_PAINTS: Record<string, Paint> = { '+': green, '-': red, '@': cyan };

export function planLines(found: FleetPlan, detail: Detail): string[] {
  const plan = inert(found);
  if (plan.changes.length === 0) return [planTotalOf(plan)];
  const groups = plan.changes.map((group) => ({ group, ...objectEntriesOf(group.objects ?? [], detail) }));
  return [
    ...groups.flatMap(({ group, entries }) => groupLines(group, entries)),
    ...scheduleSectionsOf(plan, String).flatMap(({ heading, items }) => [
      yellow(heading),
      ...items.map((item) => `  ${item}`),
      '',
    ]),
    ...(groups.some(({ abridged }) => abridged) ? ['Long diffs are abridged. Add --full to see them whole.'] : []),
    bold(planTotalOf(plan)),
  ];
}

function groupLines(group: ChangeGroup, entries: readonly ObjectEntry[]): string[] {
  const { action, notes = [], objects } = group;
  return [
    PAINTS[action](`${ACTIONS[action].mark} ${headlineOf(group)}`),
    ...[...placesOf(group, String), ...notes, ...(objects?.length === 0 ? ['No object changes.'] : [])].map(
      (line) => `  ${line}`,
    ),
    ...entries.flatMap(({ heading, diff }) => [
      `  ${bold(heading)}`,
      ...diff.map((line) => `    ${DIFF_PAINTS[line.charAt(0)]?.(line) ?? line}`),
    ]),
    '',
  ];
}
