import { counted, inert, shorten, type ChangeGroup, type FleetPlan } from '@beachhead/fleet';
import { objectEntriesOf, type Detail } from './object-lines.ts';
import { headlineOf, placesOf, planTotalOf, scheduleSectionsOf } from './plan-phrases.ts';

/** GitHub refuses a comment of over 65,536 characters. This counts bytes, and leaves room for the caller's line. */
const MOST_BYTES = 65_000;
const CLOSING_BYTES = 200;
const LONGEST_TEXT = 1000;

/**
 * A plan as one pull-request comment. All untrusted text is in code spans, where no link, image, mention or HTML can
 * begin. What does not fit is left out: diffs first, and failures last.
 */
export function planMarkdown(found: FleetPlan, detail: Detail): string {
  const plan = inert(found);
  const isTrouble = ({ action }: ChangeGroup): boolean => action === 'Fail' || action === 'Unknown';
  const [trouble, changes] = [plan.changes.filter(isTrouble), plan.changes.filter((group) => !isTrouble(group))];
  const blocks: { text: string; group?: ChangeGroup }[] = [
    { text: `### ${planTotalOf(plan)}` },
    ...trouble.map((group) => ({ text: groupText(group) })),
    ...plan.warnings.map((warning) => ({ text: `**Warning** ${code(warning)}` })),
    ...scheduleSectionsOf(plan, code).map(({ heading, items }) => ({ text: listOf(heading, items) })),
    ...changes.map((group) => ({ text: groupText(group), group })),
  ];

  let room = MOST_BYTES - CLOSING_BYTES;
  const take = (text: string): boolean => {
    const size = Buffer.byteLength(text) + 2;
    if (size <= room) room -= size;
    else return false;
    return true;
  };
  const kept = blocks.filter(({ text }) => take(text));
  let [abridged, dropped] = [false, 0];
  const texts = kept.flatMap(({ text, group }) => {
    if (!group?.objects?.length) return [text];
    for (const level of new Set([detail, 'abridged'] as const)) {
      const diff = diffText(group, level);
      if (!take(diff.text)) continue;
      abridged ||= diff.abridged;
      return [text, diff.text];
    }
    dropped += 1;
    return [text];
  });

  const missing = [
    ...(kept.length < blocks.length ? [counted(blocks.length - kept.length, 'item')] : []),
    ...(dropped > 0 ? [counted(dropped, 'diff')] : []),
  ];
  const notices = [
    ...(missing.length > 0 ? [`Left out to fit in a comment: ${missing.join(' and ')}.`] : []),
    ...(abridged ? ['Long diffs are abridged.'] : []),
  ];
  const closing = notices.length > 0 ? [`${notices.join(' ')} \`beachhead plan --full\` shows everything.`] : [];
  return [...texts, ...closing].join('\n\n');
}

function groupText(group: ChangeGroup): string {
  const { action, notes = [], objects } = group;
  const items = [
    ...placesOf(group, code),
    ...notes.map(code),
    ...(objects?.length === 0 ? ['No object changes.'] : []),
  ];
  return listOf(`**${action}** ${code(headlineOf(group))}`, items);
}

function diffText({ objects = [] }: ChangeGroup, detail: Detail): { text: string; abridged: boolean } {
  const { entries, abridged } = objectEntriesOf(objects, detail);
  const body = entries.flatMap(({ heading, diff }) => [`# ${heading}`, ...diff]).join('\n');
  const fence = ticksAround(body, 3);
  const summary = `<summary>${counted(objects.length, 'object')}</summary>`;
  return { text: `<details>${summary}\n\n${fence}diff\n${body}\n${fence}\n\n</details>`, abridged };
}

function listOf(heading: string, items: readonly string[]): string {
  return [heading, '', ...items.map((item) => `- ${item}`)].join('\n');
}

/** `text` is on one line. */
function code(text: string): string {
  const shown = shorten(text, LONGEST_TEXT);
  const ticks = ticksAround(shown, 1);
  return ticks.length > 1 || !shown ? `${ticks} ${shown} ${ticks}` : `\`${shown}\``;
}

/** More backticks than the text has in a row, so that nothing in it can end the code. */
function ticksAround(text: string, fewest: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(longest + 1, fewest));
}
