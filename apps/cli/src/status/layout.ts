import { colors } from '../terminal.ts';

export type Tone = 'good' | 'bad' | 'busy' | 'quiet';

export const MARKS: Record<Tone, string> = { good: '✓', bad: '✗', busy: '…', quiet: '·' };

export function paint(tone: Tone, text: string): string {
  return { good: colors.green, bad: colors.red, busy: colors.yellow, quiet: colors.dim }[tone](text);
}

/** A pipe has no width, and its reader wants each message on one line. */
export function terminalWidth(): number {
  return process.stdout.columns || Infinity;
}

export function warn(warnings: readonly string[]): void {
  for (const warning of warnings) console.error(`warning: ${warning}`);
}

/** Breaks at spaces only, so that a name or an address can still be copied. */
export function wrap(text: string, width: number, indent: string): string[] {
  const lines: string[] = [];
  for (const word of text.split(' ')) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + 1 + word.length <= width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(indent + word);
  }
  return lines;
}

/** Items with equal keys together, in the order in which each key first came. */
export function fold<T>(items: readonly T[], keyOf: (item: T) => string): [T, ...T[]][] {
  const groups = new Map<string, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key)?.push(item);
    else groups.set(key, [item]);
  }
  return [...groups.values()];
}
