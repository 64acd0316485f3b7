import PQueue from 'p-queue';
import { codeOf } from '../api/failure.ts';
import { answerCalls, type Task, TaskThread } from './task-thread.ts';

export interface ThreadLimits {
  /** Milliseconds that the task may run, not counting its wait [20 s, and 3 s for each MiB of its string arguments]. */
  deadline?: number;
  /**
   * MiB of JavaScript heap [384]. A task must still bound its input: Buffers lie outside the heap, and one string or
   * array that overshoots the limit by more than 16 MiB makes V8 end the whole process.
   */
  heap?: number;
}

interface Call extends Required<ThreadLimits> {
  script: string;
  name: string;
  args: unknown[];
}

/** Milliseconds. Nearly every task is done by then, and any other goes on in the slow lane. */
const QUICK = 2000;

const tasks = new Map<string, Task>();
const quickLane = new PQueue({ concurrency: 1 });
const slowLane = new PQueue({ concurrency: 1 });
let entry: string | undefined;

/**
 * Makes a heavy function run in a worker thread, so that probes and Leases stay alive. Call it at the top of a module:
 * the thread loads the app's own bundle, and finds the function there by `name`. Outside `runApp` it runs in place,
 * without limits.
 *
 * Arguments and the result must survive `structuredClone`. An error keeps its name, message and code, not its class.
 * A task that passes a limit is ended, and rejects with the code `ETIMEDOUT` or `ERR_WORKER_OUT_OF_MEMORY`. A long
 * one may be ended and started again, so a task must change nothing outside itself.
 */
export function offThread<Args extends unknown[], Result>(
  name: string,
  task: (...args: Args) => Result | Promise<Result>,
  limits: ThreadLimits = {},
): (...args: Args) => Promise<Result> {
  tasks.set(name, task as Task);
  return async (...args) => {
    if (!entry) return task(...args);
    const { deadline = deadlineFor(args), heap = 384 } = limits;
    return schedule({ script: entry, name, args, deadline, heap }) as Promise<Result>;
  };
}

/** Whether a task was ended for its time or its memory. The message then reads "it takes more than…". */
export function isOverLimit(error: unknown): boolean {
  return ['ETIMEDOUT', 'ERR_WORKER_OUT_OF_MEMORY'].includes(codeOf(error) ?? '');
}

export function useThreadsFrom(script: string | undefined): void {
  entry = script;
}

/** What a worker thread does in place of running the app. */
export function serveTasks(): void {
  answerCalls(tasks);
}

function deadlineFor(args: readonly unknown[]): number {
  const characters = args.reduce<number>((sum, arg) => sum + (typeof arg === 'string' ? arg.length : 0), 0);
  return 20_000 + 3000 * Math.floor(characters / 2 ** 20);
}

// A slow task cannot be recognised in advance. So each starts in the quick lane, and holds it for `QUICK` at most.
async function schedule({ script, name, args, deadline, heap }: Call): Promise<unknown> {
  const runIn = (thread: TaskThread): Promise<unknown> =>
    thread.run(name, args, deadline).finally(() => thread.release());
  const { result } = await quickLane.add(async () => {
    const thread = await TaskThread.take(script, heap);
    const attempt = runIn(thread);
    if (await endsWithin(QUICK, attempt)) return { result: attempt };
    if (slowLane.pending === 0) return { result: slowLane.add(() => attempt) };
    // Two threads are all that a Pod has memory for, so this one gives way, and starts again at its turn.
    await thread.end();
    return { result: slowLane.add(async () => runIn(await TaskThread.take(script, heap))) };
  });
  return result;
}

function endsWithin(milliseconds: number, work: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, milliseconds, false);
    const ended = (): void => {
      clearTimeout(timer);
      resolve(true);
    };
    work.then(ended, ended);
  });
}
