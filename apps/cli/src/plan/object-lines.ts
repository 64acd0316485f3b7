import { groupBy } from '@beachhead/core';
import { counted, nameSome, shorten, type ObjectDiff } from '@beachhead/fleet';

/** How much is shown of the objects of a release. */
export type Detail = 'full' | 'abridged' | 'none';

/** A line about one or more objects, and the diff under it. */
export interface ObjectEntry {
  heading: string;
  diff: string[];
}

/** A real chart renders thousands of lines. Up to this many for one release are shown as they are. */
const MOST_LINES = 60;
const MOST_FOR_ONE = 20;
const WIDTH = 160;

const FATES: Record<ObjectDiff['change'], [one: string, many: string]> = {
  Create: ['is created', 'are created'],
  Update: ['changes', 'change'],
  Delete: ['is deleted', 'are deleted'],
  Keep: ['stays behind', 'stay behind'],
};

/** The objects of one release, and whether anything about them is left out. */
export function objectEntriesOf(
  objects: readonly ObjectDiff[],
  detail: Detail,
): { entries: ObjectEntry[]; abridged: boolean } {
  if (detail === 'none') return { entries: [], abridged: false };
  const whole = objects.map(({ object, change, diff = [] }) => ({ heading: `${object} ${FATES[change][0]}`, diff }));
  const lines = whole.flatMap(({ heading, diff }) => [heading, ...diff]);
  if (detail === 'full' || (lines.length <= MOST_LINES && lines.every(({ length }) => length <= WIDTH))) {
    return { entries: whole, abridged: false };
  }
  const of = (wanted: ObjectDiff['change']): ObjectDiff[] => objects.filter(({ change }) => change === wanted);
  const entries = [
    ...tallyOf(of('Create')),
    ...tallyOf(of('Delete')),
    ...tallyOf(of('Keep')),
    ...updatesOf(of('Update')),
  ];
  return { entries, abridged: true };
}

/** One line for each kind. */
function tallyOf(objects: readonly ObjectDiff[]): ObjectEntry[] {
  return [...groupBy(objects, ({ object }) => object.replace(/ .*/, ''))].map(([kind, alike]) => {
    const names = alike.map(({ object }) => object.slice(kind.length + 1));
    const [one, many] = FATES[alike[0]?.change ?? 'Create'];
    const heading =
      alike.length === 1
        ? `${kind} ${names[0]} ${one}`
        : `${alike.length} ${kind} objects ${many}: ${nameSome(names, WIDTH / 2)}`;
    return { heading, diff: [] };
  });
}

/** A new chart changes the same labels on every object, so those that change alike are shown once, and last. */
function updatesOf(objects: readonly ObjectDiff[]): ObjectEntry[] {
  const editsOf = ({ diff = [] }: ObjectDiff): string =>
    [...new Set(diff.filter(isEdit).map((line) => line.replace(/^(.)\s*/, '$1')))].join('\n');
  const groups = [...groupBy(objects, editsOf).values()].sort((a, b) => a.length - b.length);
  const entries: ObjectEntry[] = [];
  const unshown: ObjectDiff[] = [];
  let room = MOST_LINES;
  for (const alike of groups) {
    const { object, diff: whole = [] } = alike[0] as ObjectDiff;
    const diff = whole.length > MOST_FOR_ONE ? withLessContext(whole) : whole;
    if (room <= 0) {
      unshown.push(...alike);
      continue;
    }
    const shown = diff.slice(0, MOST_FOR_ONE).map((line) => shorten(line, WIDTH));
    const rest = diff.length > shown.length ? [`… and ${counted(diff.length - shown.length, 'more line')}`] : [];
    const others =
      alike.length > 1
        ? `, as ${alike.length === 2 ? 'does' : 'do'} ${counted(alike.length - 1, 'other object')} in the same way`
        : '';
    entries.push({ heading: `${object} changes${others}`, diff: [...shown, ...rest] });
    room -= shown.length;
  }
  return [...entries, ...tallyOf(unshown)];
}

/** Keeps one line of context before each run of edits, so that context is cut before edits are. */
function withLessContext(diff: readonly string[]): string[] {
  return diff.flatMap((line, index) => {
    if (isEdit(line)) return line;
    return isEdit(diff[index + 1]) && !line.startsWith('@') ? ['@@', line] : [];
  });
}

function isEdit(line = ''): boolean {
  return /^[+-]/.test(line);
}
