import { escapeForHelm } from '@beachhead/charts';
import { clip, codeOf, messageOf, retry } from '@beachhead/core';
import { spawn, spawnSync, type ChildProcess } from 'node:child_process';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';

export interface HelmCall {
  /** Kustomize is run in the same way, and under the same limits [helm]. */
  tool?: 'helm' | 'kustomize';
  args: readonly string[];
  kubeconfig: string;
  stdin?: string;
  /** Written to helm's private working directory, by relative path. The paths are trusted. */
  files?: Record<string, string | Uint8Array>;
  /** Whether standard output is kept. */
  capture?: boolean;
  /** Whether the process is held to `RENDER_LIMITS`. */
  limited?: boolean;
}

export interface HelmExit {
  succeeded: boolean;
  /** The end of standard error. It may quote values. */
  stderr: string;
  /** Empty unless it was captured. */
  stdout: string;
  /** The limit that ended it. `deadline` is the time by the clock, which a busy machine can use up too. */
  exceeded?: 'memory' | 'processor' | 'deadline' | 'output';
  /** The process was killed by a signal or never started, so its input may be fine. */
  killed?: true;
}

/** A chart that renders 6 MB takes 200 MiB and 1.5 s of the processor. */
export const RENDER_LIMITS: Readonly<Record<'mebibytes' | 'processorSeconds' | 'deadline', number>> = {
  mebibytes: 512,
  processorSeconds: 15,
  deadline: 25_000,
};

const STDERR_LIMIT = 32_768;
const STDOUT_LIMIT = 64 * 1024 * 1024;
/** Milliseconds between SIGTERM and SIGKILL. Helm catches SIGTERM, and does not stop rendering a template for it. */
const TIME_TO_EXIT = 500;
/** The exit code of Go's runtime when it runs out of memory or stack. Helm's own errors exit with 1. */
const RUNTIME_FAILURE = 2;
const NOT_STARTED: (number | null)[] = [126, 127];
/** The kernel enforces these, so no template can outrun them. Not every system has both. */
const LIMITING = `ulimit -d ${RENDER_LIMITS.mebibytes * 1024} 2>&-; ulimit -t ${RENDER_LIMITS.processorSeconds}; exec "$@"`;

/**
 * Helm lives for a moment and holds little, so collecting garbage at Go's usual pace wastes a sixth of its time. The
 * limit is a soft one, near which it collects sooner. The pool gives each process one CPU.
 */
const GO_RUNTIME = { GOGC: '400', GOMEMLIMIT: '192MiB', GOMAXPROCS: '1' };

const children = new Set<ChildProcess>();
let launcher: string[] | undefined;

/** Runs helm in a private home under `directory`. Settles only when the process is gone. */
export async function runHelmProcess(
  program: string,
  directory: string,
  call: HelmCall,
  signal: AbortSignal,
): Promise<HelmExit> {
  const home = await mkdtemp(join(directory, 'helm-'));
  try {
    await writeFile(join(home, 'kubeconfig'), call.kubeconfig, { mode: 0o600 });
    for (const [path, content] of Object.entries(call.files ?? {})) {
      await mkdir(dirname(join(home, path)), { recursive: true });
      await writeFile(join(home, path), content);
    }
    signal.throwIfAborted();
    launcher ??= tieChildrenToThisProcess();
    const limits = call.limited ? ['/bin/sh', '-c', LIMITING, 'sh'] : [];
    const [command = program, ...args] = [...launcher, ...limits, program, ...call.args];
    const child = spawn(command, args, {
      cwd: home,
      env: environmentIn(home),
      stdio: ['pipe', call.capture ? 'pipe' : 'ignore', 'pipe'],
    });
    // Helm may fail before it has read its input.
    child.stdin?.on('error', () => undefined).end(call.stdin);
    const exit = await exitOf(child, call, signal).catch((error: unknown) => {
      const cause = codeOf(error) ?? messageOf(error);
      throw retry('HelmUnavailable', `cannot start ${program} (${cause}). Check the --${call.tool ?? 'helm'} flag.`);
    });
    signal.throwIfAborted();
    return exit;
  } finally {
    await rm(home, { recursive: true, force: true });
  }
}

// Without HELM_* or a service account's variables, helm can reach nothing but what the kubeconfig names.
function environmentIn(home: string): NodeJS.ProcessEnv {
  return { ...GO_RUNTIME, PATH: process.env.PATH, HOME: home, TMPDIR: home, KUBECONFIG: join(home, 'kubeconfig') };
}

function exitOf(child: ChildProcess, { limited, tool = 'helm' }: HelmCall, signal: AbortSignal): Promise<HelmExit> {
  const began = performance.now();
  let stderr = '';
  let stdout = '';
  let killer: NodeJS.Timeout | undefined;
  const terminate = (): void => {
    child.kill('SIGTERM');
    killer = setTimeout(() => child.kill('SIGKILL'), TIME_TO_EXIT);
  };
  children.add(child);
  signal.addEventListener('abort', terminate, { once: true });
  child.stderr?.setEncoding('utf8').on('data', (chunk: string) => (stderr = (stderr + chunk).slice(-STDERR_LIMIT)));
  child.stdout?.setEncoding('utf8').on('data', (chunk: string) => {
    if (stdout.length > STDOUT_LIMIT) child.kill('SIGKILL');
    else stdout += chunk;
  });
  return new Promise<HelmExit>((resolve, reject) => {
    child.on('error', reject);
    child.on('close', (code, killedBy) => {
      const failure = (cause: string, how: Partial<HelmExit>): void =>
        resolve({ succeeded: false, stdout: '', stderr: `Error: ${cause}`, ...how });
      const { mebibytes, processorSeconds } = RENDER_LIMITS;
      if (stdout.length > STDOUT_LIMIT) failure(`${tool} printed over 64 MiB`, { exceeded: 'output' });
      else if (limited && code === RUNTIME_FAILURE) {
        failure(`${tool} passed its memory limit of ${mebibytes} MiB`, { exceeded: 'memory' });
      } else if (limited && killedBy && !signal.aborted && performance.now() - began >= processorSeconds * 1000) {
        failure(`${tool} passed its time limit of ${processorSeconds}s of the processor`, { exceeded: 'processor' });
      } else if (limited && NOT_STARTED.includes(code)) failure(`${tool} cannot be started`, { killed: true });
      else if (killedBy) failure(`${tool} was ended by ${killedBy}`, { killed: true });
      else resolve({ succeeded: code === 0, stdout, stderr });
    });
  }).finally(() => {
    children.delete(child);
    signal.removeEventListener('abort', terminate);
    clearTimeout(killer);
  });
}

/**
 * An orphaned helm would go on using the processor. The exit hook misses SIGKILL, so where util-linux is installed the
 * kernel is asked to kill the child. Returns the command to put before helm's.
 */
function tieChildrenToThisProcess(): string[] {
  process.on('exit', () => children.forEach((child) => child.kill('SIGKILL')));
  const flags = ['--pdeathsig', 'KILL', '--'];
  return spawnSync('setpriv', [...flags, 'true'], { stdio: 'ignore' }).status === 0 ? ['setpriv', ...flags] : [];
}

/** Helm's error on one line. It may quote values, so mask it first. */
export function errorLineOf(stderr: string): string {
  const text = stderr.slice(Math.max(stderr.search(/^Error: /m), 0)).replace(/^Error: ([A-Z]+ FAILED: )?/, '');
  const line = text.replace('Use --debug flag to render out invalid YAML', '').replace(/\s+/g, ' ').trim();
  return clip(line.replace(/\.$/, ''), 1000) || 'it gave no reason';
}

export function flagsOf(flags: Record<string, string | number | boolean | undefined>): string[] {
  return Object.entries(flags).flatMap(([flag, value]) => {
    if (value === undefined || value === false) return [];
    return value === true ? `--${flag}` : `--${flag}=${value}`;
  });
}

/** Values for standard input. Helm reads JSON with a YAML parser. */
export function valuesInput(values: unknown): string {
  return escapeForHelm(JSON.stringify(values));
}
