import { groupBy } from '@beachhead/core';
import wrapAnsi from 'wrap-ansi';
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
  const lines = wrapAnsi(text, width - indent.length, { hard: false }).split('\n');
  return lines.map((line) => indent + line);
}

/** Items with equal keys together, in the order in which each key first came. */
export function fold<T>(items: readonly T[], keyOf: (item: T) => string): [T, ...T[]][] {
  return [...groupBy(items, keyOf).values()] as [T, ...T[]][];
}
