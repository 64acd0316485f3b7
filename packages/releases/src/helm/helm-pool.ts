import { codeOf, withDeadline } from '@beachhead/core';
import { execFile } from 'node:child_process';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import PQueue from 'p-queue';
import { runHelmProcess, type HelmCall, type HelmExit } from './helm-process.ts';

export interface HelmPoolOptions {
  /** A path, or a name to find in PATH. */
  program: string;
  /** Likewise [kustomize]. It is looked for only when a kustomization or a patch needs it. */
  kustomize?: string;
  /** A private directory, for kubeconfigs and helm's caches. */
  directory: string;
  /** How many processes may run at once. */
  busy: number;
  /** How many processes may run for one cluster at once. */
  perCluster: number;
  onStart?(command: string): void;
  onShared?(): void;
}

interface PooledCall extends HelmCall {
  /** Milliseconds from the start of the process. */
  timeout: number;
  /** Called when its turn has come. It may throw, and then no process starts. */
  onStart?(): void;
}

/** A run of `helm template`. `args` follow that word, and may name a chart that is among `files`. */
export type TemplateCall = Pick<PooledCall, 'args' | 'stdin' | 'files' | 'timeout'>;

/** Runs helm against one cluster. */
export type Helm = (call: PooledCall, signal: AbortSignal) => Promise<HelmExit>;

/** Shares the processors and the memory among the helm and kustomize processes of all clusters. */
export class HelmPool {
  readonly #options: HelmPoolOptions & { kustomize: string };
  readonly #cpu: PQueue;

  constructor(options: HelmPoolOptions) {
    const located = (program: string): string => (program.includes('/') ? resolve(program) : program);
    this.#options = {
      ...options,
      program: located(options.program),
      kustomize: located(options.kustomize ?? 'kustomize'),
    };
    this.#cpu = new PQueue({ concurrency: options.busy });
  }

  /** Throws unless the program is Helm 4. */
  async checkVersion(signal?: AbortSignal): Promise<void> {
    const { program } = this.#options;
    const fix = 'Put Helm 4 in PATH, or name it with --helm.';
    const { stdout } = await promisify(execFile)(program, ['version', '--short'], { timeout: 30_000, signal }).catch(
      (error: unknown) => {
        signal?.throwIfAborted();
        throw new Error(`cannot run ${program} (${codeOf(error) ?? 'it failed'}). ${fix}`, { cause: error });
      },
    );
    if (!/^v?4\./.test(stdout)) throw new Error(`${program} is version ${stdout.trim()}. ${fix}`);
  }

  /** Whether a process waits for its turn. */
  get hasBacklog(): boolean {
    return this.#cpu.size > 0;
  }

  /** Counts a render that took no process, since a cluster was given another's. */
  noteShared(): void {
    this.#options.onShared?.();
  }

  /** Resolves once no process runs or waits. */
  idle(): Promise<void> {
    return this.#cpu.onIdle();
  }

  /** Runs `helm template` with no cluster to reach, and captures what it prints. */
  template(call: TemplateCall, signal: AbortSignal): Promise<HelmExit> {
    return this.#run(
      { ...call, args: ['template', ...call.args], kubeconfig: '', capture: true, limited: true },
      signal,
    );
  }

  /** Runs `helm verify` on a chart, a provenance file and a keyring that are among `files`. */
  verify(call: TemplateCall, signal: AbortSignal): Promise<HelmExit> {
    return this.#run({ ...call, args: ['verify', ...call.args], kubeconfig: '', limited: true }, signal);
  }

  /** Runs `kustomize build` on files that are known to name nothing outside themselves. */
  kustomize(call: TemplateCall, signal: AbortSignal): Promise<HelmExit> {
    const args = ['build', ...call.args];
    return this.#run({ ...call, args, tool: 'kustomize', kubeconfig: '', capture: true, limited: true }, signal);
  }

  /** Call it once per cluster. */
  forCluster(): Helm {
    const cluster = new PQueue({ concurrency: this.#options.perCluster });
    return async (call, signal) => {
      const leave = await enter(cluster, signal);
      try {
        return await this.#run(call, signal, -cluster.pending);
      } finally {
        leave();
      }
    };
  }

  // A cluster's first process goes before another's second, so that a long list of releases holds up nobody else.
  async #run(call: PooledCall, signal: AbortSignal, priority = -1): Promise<HelmExit> {
    const { tool = 'helm' } = call;
    const { directory, [tool === 'helm' ? 'program' : tool]: program } = this.#options;
    const leave = await enter(this.#cpu, signal, priority);
    try {
      call.onStart?.();
      this.#options.onStart?.(tool === 'helm' ? (call.args[0] ?? '') : tool);
      return await withDeadline(call.timeout, signal, (limit) => runHelmProcess(program, directory, call, limit));
    } catch (error) {
      if (codeOf(error) !== 'ETIMEDOUT') throw error;
      const stderr = `Error: ${tool} did not finish within its time limit of ${call.timeout / 1000}s`;
      return { succeeded: false, stdout: '', stderr, exceeded: 'deadline' };
    } finally {
      leave();
    }
  }
}

/** Waits for a place, and returns the function that gives it up. A running task is never abandoned by the queue. */
function enter(queue: PQueue, signal: AbortSignal, priority = 0): Promise<() => void> {
  signal.throwIfAborted();
  return new Promise((admit, reject) => {
    const giveUp = (): void => reject(signal.reason as Error);
    signal.addEventListener('abort', giveUp, { once: true });
    void queue.add(
      () => {
        signal.removeEventListener('abort', giveUp);
        return new Promise<void>((leave) => (signal.aborted ? leave() : admit(leave)));
      },
      { priority },
    );
  });
}
