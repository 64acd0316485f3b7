import { inert } from '@beachhead/fleet';
import type { OutputConfiguration } from 'commander';
import picocolors from 'picocolors';

/** Left to itself, picocolors also colours a pipe whenever `CI` is set. */
export const colors: ReturnType<typeof picocolors.createColors> = picocolors.createColors(
  process.stdout.isTTY === true && picocolors.isColorSupported,
);

/** Rows as lines whose columns align, as kubectl prints them. */
export function table(rows: string[][]): string[] {
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widthOf(column)))
      .join('   ')
      .trimEnd(),
  );
}

/** Sanitizes commander's errors, which quote a refused argument. A shell glob can turn any file name into one. */
export const INERT_ERRORS: OutputConfiguration = {
  outputError: (text, write) => write(inert(text.split('\n')).join('\n')),
};
