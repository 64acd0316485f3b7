import { readdirSync, rmSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { codeOf } from '../api/failure.ts';
import { hashOf } from '../values/json.ts';

/**
 * How the path of a temporary file or folder starts. It names this process, so that `sweepScratch` can tell whether its
 * owner still runs.
 */
export function scratchPrefix(purpose: string, parent: string = tmpdir()): string {
  return join(parent, `${stemOf(purpose)}${process.pid}-`);
}

/**
 * Removes what killed processes left, since a Pod's emptyDir outlives its container. Call it before the first use of
 * `scratchPrefix`: a restarted container has the process id of the one before it.
 */
export function sweepScratch(purpose: string, parent: string = tmpdir()): void {
  const stem = stemOf(purpose);
  for (const name of unlessRefused(() => readdirSync(parent)) ?? []) {
    const owner = name.startsWith(stem) && Number(/^(\d+)-/.exec(name.slice(stem.length))?.[1]);
    if (!owner || (owner !== process.pid && isAlive(owner))) continue;
    unlessRefused(() => rmSync(join(parent, name), { recursive: true, force: true }));
  }
}

// Pods that share a volume cannot see each other's processes, but their host names differ.
function stemOf(purpose: string): string {
  return `beachhead-${purpose}-${hashOf(hostname()).slice(-8)}-`;
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== 'ESRCH';
  }
}

// Another user's files, or a folder that is not there, are no reason not to start.
function unlessRefused<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
