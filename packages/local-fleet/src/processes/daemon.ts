import type { ChildProcess } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { guardedSpawn } from './guard.ts';

export interface DaemonSpec {
  name: string;
  program: string;
  args: string[];
  env?: NodeJS.ProcessEnv;
  logFile: string;
  /** Asked until it is true. A rejection counts as false. */
  isReady(): Promise<boolean>;
  /** Awaited before each run. */
  beforeStart?: () => Promise<void>;
  /** Awaited before `stop` signals a running process. `kill` waits for nothing. */
  beforeStop?: () => Promise<void>;
}

/** How a process ended: with a code, or by a signal. */
export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

const START_LIMIT_MS = 120_000;
const STOP_LIMIT_MS = 30_000;

const handedOut = new Set<number>();

/** A long-running program that can be stopped and started again with the same arguments, and so the same ports. */
export class Daemon {
  readonly name: string;
  readonly logFile: string;
  readonly #spec: DaemonSpec;
  readonly #closed: AbortSignal;
  #child: ChildProcess | undefined;
  #exit: Promise<Exit> = Promise.resolve({ code: null, signal: null });

  /** Once `closed` aborts, it can no longer be started. */
  constructor(spec: DaemonSpec, closed: AbortSignal) {
    this.#closed = closed;
    this.name = spec.name;
    this.logFile = spec.logFile;
    this.#spec = spec;
  }

  /** Undefined while it is not running. */
  get pid(): number | undefined {
    return this.#child?.pid;
  }

  /** The program and its arguments. */
  get command(): string[] {
    return [this.#spec.program, ...this.#spec.args];
  }

  /** Settles when the latest run ends. */
  get exited(): Promise<Exit> {
    return this.#exit;
  }

  /** Its standard output and error over all runs, or only the last `lines` of them. */
  log(lines = Infinity): string {
    const whole = existsSync(this.logFile) ? readFileSync(this.logFile, 'utf8') : '';
    return whole.trimEnd().split('\n').slice(-lines).join('\n');
  }

  /** Starts it unless it is running, and waits until it is ready. */
  async start(): Promise<void> {
    if (!this.#child && this.#spec.beforeStart) await this.#spec.beforeStart();
    this.#closed.throwIfAborted();
    if (!this.#child) this.#spawn();
    const deadline = Date.now() + START_LIMIT_MS;
    while (!(await this.#spec.isReady().catch(() => false))) {
      if (!this.#child) throw this.#failure('ended before it was ready');
      if (Date.now() > deadline) {
        await this.kill();
        throw this.#failure(`was not ready within ${START_LIMIT_MS / 1000} s`);
      }
      await sleep(50);
    }
  }

  /** Sends SIGTERM, and SIGKILL if that goes unheeded. */
  async stop(): Promise<Exit> {
    const child = this.#child;
    if (child && this.#spec.beforeStop) await this.#spec.beforeStop();
    child?.kill('SIGTERM');
    const timer = setTimeout(() => child?.kill('SIGKILL'), STOP_LIMIT_MS);
    return this.#exit.finally(() => clearTimeout(timer));
  }

  /** Ends it and its children at once, as a crash of the machine would. */
  kill(): Promise<Exit> {
    this.#child?.kill('SIGKILL');
    return this.#exit;
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.start();
  }

  #spawn(): void {
    const child = guardedSpawn(this.#spec.program, this.#spec.args, this.#spec.env);
    const record = (output: Buffer | string): void => appendFileSync(this.logFile, output);
    child.stdin.end();
    child.stdout.on('data', record);
    child.stderr.on('data', record);
    child.on('error', (error) => record(`${error.message}\n`));
    this.#child = child;
    this.#exit = new Promise((resolve) => {
      child.once('close', (code, signal) => {
        this.#child = undefined;
        resolve({ code, signal });
      });
    });
  }

  #failure(what: string): Error {
    return new Error(`${this.name} ${what}. The end of its log:\n${this.log(20)}`);
  }
}

/** Whether a GET of `url` gives 200. */
export function answersOk(url: string, tls: Pick<https.RequestOptions, 'ca' | 'cert' | 'key'> = {}): Promise<boolean> {
  return new Promise((resolve) => {
    const options = { ...tls, allowPartialTrustChain: true, agent: false, timeout: 5000 };
    const request = (url.startsWith('https:') ? https : http).get(url, options, (response) => {
      response.resume();
      resolve(response.statusCode === 200);
    });
    request.on('timeout', () => request.destroy()).on('error', () => resolve(false));
  });
}

/**
 * A free loopback port from below the kernel's ephemeral range. One from inside it could go to an outgoing
 * connection while its server is starting or restarting.
 */
export async function freePort(): Promise<number> {
  for (let attempt = 0; attempt < 1000; attempt++) {
    const port = randomInt(12_000, 32_000);
    if (handedOut.has(port)) continue;
    handedOut.add(port);
    if (await canListen(port)) return port;
  }
  throw new Error('cannot listen on any port of 127.0.0.1. Check that the loopback interface is up.');
}

function canListen(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer().once('error', () => resolve(false));
    server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)));
  });
}
