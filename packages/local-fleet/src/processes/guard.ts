import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const CLEAN_UPS = {
  'process group': 'kill -s KILL -- "-$1"',
  // The pause lets the other guards end the processes that write there.
  directory: 'sleep 1; rm -rf -- "$1"',
};

/**
 * Cleans up `target` when this process ends, and returns a function that calls that off. No handler of ours runs on
 * SIGKILL, but the kernel still closes our pipes, so a tiny shell waits at the far end of one.
 */
export function guard(kind: keyof typeof CLEAN_UPS, target: string): () => void {
  const shell = spawn('/bin/sh', ['-c', `read -r _ || { ${CLEAN_UPS[kind]}; }`, 'beachhead-guard', target], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  shell.unref();
  (shell.stdin as Socket).unref().on('error', () => undefined);
  return () => void shell.stdin.end('\n');
}

/**
 * Starts a program in a process group of its own, which ends when the program or this process does. A terminal's
 * Ctrl-C does not reach the group, so we choose the order in which things stop.
 */
export function guardedSpawn(program: string, args: string[], env?: NodeJS.ProcessEnv): ChildProcessWithoutNullStreams {
  const child = spawn(program, args, { detached: true, env: { ...process.env, ...env } });
  const { pid } = child;
  // A program may exit without reading its input.
  child.stdin.on('error', () => undefined);
  if (pid === undefined) return child;
  const dismissGuard = guard('process group', String(pid));
  child.once('exit', () => {
    try {
      process.kill(-pid, 'SIGKILL');
    } catch {
      // The program left no children.
    }
    dismissGuard();
  });
  return child;
}

/** A private directory that does not outlive this process. */
export class ScratchDirectory {
  readonly path: string;
  readonly #dismissGuard: () => void;

  private constructor(path: string) {
    this.path = path;
    this.#dismissGuard = guard('directory', path);
  }

  static async create(prefix: string = join(tmpdir(), 'beachhead-')): Promise<ScratchDirectory> {
    return new ScratchDirectory(await mkdtemp(prefix));
  }

  async remove(): Promise<void> {
    await rm(this.path, { recursive: true, force: true, maxRetries: 3 });
    this.#dismissGuard();
  }
}
