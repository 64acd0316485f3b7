import { codeOf, messageOf, scratchPrefix, sweepScratch } from '@beachhead/core';
import { spawn } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { GitError } from './git-error.ts';

export interface ChildProgram {
  stdin: Writable;
  stdout: Readable;
  /** Resolves when it has ended, with the error if it failed. */
  ended: Promise<GitError | undefined>;
  kill(): void;
}

const PURPOSE = 'git-work';
const LONGEST_OUTPUT = 64 * 1024 * 1024;
const LONGEST_STDERR = 600;

/** A private folder that is the home of the programs of one pass. They inherit nothing but PATH. */
export class GitHome {
  readonly folder: string;
  readonly #signal: AbortSignal;
  readonly #running = new Set<ChildProgram>();
  readonly #secrets: string[] = [];

  private constructor(folder: string, signal: AbortSignal) {
    this.folder = folder;
    this.#signal = signal;
  }

  static async use<T>(signal: AbortSignal, work: (home: GitHome) => Promise<T>): Promise<T> {
    const folder = await mkdtemp(scratchPrefix(PURPOSE)).catch((error: unknown) => {
      const cause = `source-fetcher cannot write to ${tmpdir()} (${codeOf(error)})`;
      throw new GitError('failed', cause, 'Mount a volume there, or set its TMPDIR');
    });
    const home = new GitHome(folder, signal);
    const killAll = (): void => home.#running.forEach((program) => program.kill());
    signal.addEventListener('abort', killAll);
    try {
      return await work(home);
    } finally {
      signal.removeEventListener('abort', killAll);
      killAll();
      await Promise.all([...home.#running].map(({ ended }) => ended));
      await rm(folder, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  /** Removes what killed processes left, which may hold credentials. Call it before the first `use`. */
  static sweep(): void {
    sweepScratch(PURPOSE);
  }

  async write(name: string, text: string, mode = 0o600): Promise<string> {
    await writeFile(join(this.folder, name), text, { mode });
    return join(this.folder, name);
  }

  /** Keeps these out of errors, since git repeats what a server says. */
  conceal(...secrets: (string | undefined)[]): void {
    this.#secrets.push(...secrets.flatMap((secret) => (secret ? [secret, encodeURIComponent(secret)] : [])));
  }

  start(command: string, args: string[], env: NodeJS.ProcessEnv): ChildProgram {
    if (this.#signal.aborted) throw this.#interruption();
    const child = spawn(command, args, {
      cwd: this.folder,
      env: { PATH: process.env.PATH, HOME: this.folder, LC_ALL: 'C', ...env },
      // In a group of its own, so that git's helpers and ssh end with it.
      detached: true,
    });
    let stderr = '';
    child.stdin.on('error', () => undefined);
    child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr = (stderr + text).slice(-65_536)));
    const ended = new Promise<GitError | undefined>((resolve) => {
      child.on('error', (error) => {
        resolve(new GitError('failed', `cannot run ${command} (${codeOf(error)})`, 'Put it on the PATH'));
      });
      child.on('close', (code) => {
        if (code === 0) resolve(undefined);
        else if (this.#signal.aborted) resolve(this.#interruption());
        else resolve(new GitError('failed', `${command} failed: ${this.#summary(stderr)}`));
      });
    }).finally(() => this.#running.delete(program));
    const kill = (): void => {
      child.stdout.destroy();
      try {
        if (child.pid && this.#running.has(program)) process.kill(-child.pid, 'SIGKILL');
      } catch {
        // The process has just exited by itself.
      }
    };
    const program: ChildProgram = { stdin: child.stdin, stdout: child.stdout, ended, kill };
    this.#running.add(program);
    return program;
  }

  #interruption(): GitError {
    const cause = `git was stopped: ${messageOf(this.#signal.reason)}`;
    return new GitError('failed', cause, 'Check that the server answers, or raise spec.timeout');
  }

  #summary(stderr: string): string {
    const concealed = this.#secrets.reduce((text, secret) => text.replaceAll(secret, '***'), stderr);
    return concealed
      .replaceAll(`${this.folder}/`, '')
      .replace(/Please make sure you have the correct[^]*|^(fatal|error): |^@.*$/gm, '')
      .replace(/[\s\p{Cc}]+/gu, ' ')
      .replace(/[. ]{1,4}$/, '')
      .trim()
      .slice(-LONGEST_STDERR);
  }
}

/** All that a program prints, if it succeeds. */
export async function outputOf(program: ChildProgram): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  program.stdin.end();
  program.stdout.on('data', (chunk: Buffer) => {
    chunks.push(chunk);
    if ((size += chunk.length) > LONGEST_OUTPUT) program.kill();
  });
  const error = await program.ended;
  if (size > LONGEST_OUTPUT) {
    throw new GitError('failed', 'its list of references or files is larger than 64 MiB', 'Use a smaller repository');
  }
  if (error) throw error;
  return Buffer.concat(chunks).toString();
}
