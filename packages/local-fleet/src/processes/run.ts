import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { guardedSpawn } from './guard.ts';

export interface RunOptions {
  env?: NodeJS.ProcessEnv;
  input?: string;
  timeoutMs?: number;
}

/** Runs a program to its end and returns its standard output. A failure carries its standard error. */
export async function run(program: string, args: string[], options: RunOptions = {}): Promise<string> {
  const child = guardedSpawn(program, args, options.env);
  const timer = setTimeout(() => child.kill('SIGKILL'), options.timeoutMs ?? 120_000);
  child.stdin.end(options.input);
  try {
    const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
    if (child.exitCode === 0) return stdout;
    const outcome = child.killed ? 'timed out' : `ended with ${child.signalCode ?? `code ${child.exitCode}`}`;
    throw new Error(`${basename(program)} ${args[0] ?? ''} ${outcome}: ${stderr.trim()}`);
  } finally {
    clearTimeout(timer);
  }
}

/** `{a: 1}` as `--a=1`. */
export function flags(values: Record<string, string | number | boolean>): string[] {
  return Object.entries(values).map(([name, value]) => `--${name}=${value}`);
}

/** Writes the private files that a program's flags will name, and returns their paths. */
export async function writeFiles<Name extends string>(
  directory: string,
  contents: Record<Name, string>,
): Promise<Record<Name, string>> {
  const files = Object.entries<string>(contents);
  await Promise.all(files.map(([name, text]) => writeFile(join(directory, name), text, { mode: 0o600 })));
  return Object.fromEntries(files.map(([name]) => [name, join(directory, name)])) as Record<Name, string>;
}
