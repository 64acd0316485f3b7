import { getHeapStatistics } from 'node:v8';
import { parentPort, Worker } from 'node:worker_threads';
import { codeOf, messageOf } from '../api/failure.ts';

export type Task = (...args: unknown[]) => unknown;
type Answer = { result: unknown } | { error: { name: string; message: string; code?: unknown } };
/** With the bytes that the thread holds afterwards. */
type Reply = Answer & { held: number };

/** How long an idle thread is kept, in milliseconds. Only ending it returns the memory that its last task took. */
const IDLE = { light: 5000, heavy: 250 };
const HEAVY = 64 * 2 ** 20;

let idle: { thread: TaskThread; timer: NodeJS.Timeout } | undefined;

/** A worker thread with a limited heap, which runs one task at a time. */
export class TaskThread {
  readonly #worker: Worker;
  readonly #script: string;
  readonly #heap: number;
  #pending: { resolve(reply: Reply): void; reject(error: unknown): void } | undefined;
  #held = 0;
  #ended = false;

  private constructor(script: string, heap: number) {
    this.#script = script;
    this.#heap = heap;
    this.#worker = new Worker(script, { resourceLimits: { maxOldGenerationSizeMb: heap } })
      .on('message', (reply: Reply) => this.#pending?.resolve(reply))
      .on('messageerror', (error) => this.#pending?.reject(error))
      .on('error', (error) => this.#fail(codeOf(error) === 'ERR_WORKER_OUT_OF_MEMORY' ? tooLarge(heap) : error))
      .on('exit', () => this.#fail(new Error('the worker thread ended before its task did')));
  }

  /** The idle thread if it fits, else a new one that has loaded `script`. `heap` is in MiB. */
  static async take(script: string, heap: number): Promise<TaskThread> {
    const kept = takeIdle();
    if (kept && !kept.#ended && kept.#script === script && kept.#heap === heap) return kept;
    await kept?.end();
    const thread = new TaskThread(script, heap);
    await thread.#nextReply();
    return thread;
  }

  /** Ends the thread if the task is not done by the deadline. */
  async run(name: string, args: unknown[], deadline: number): Promise<unknown> {
    this.#worker.postMessage([name, args]);
    const timer = setTimeout(() => this.#fail(tooSlow(deadline)), deadline);
    const reply = await this.#nextReply().finally(() => clearTimeout(timer));
    this.#held = reply.held;
    if ('error' in reply) throw Object.assign(new Error(reply.error.message), reply.error);
    return reply.result;
  }

  /** Keeps the thread for a while, for the next task. */
  release(): void {
    if (this.#ended) return;
    void takeIdle()?.end();
    const timer = setTimeout(() => void takeIdle()?.end(), this.#held > HEAVY ? IDLE.heavy : IDLE.light);
    idle = { thread: this, timer };
  }

  async end(): Promise<void> {
    this.#ended = true;
    await this.#worker.terminate();
  }

  #nextReply(): Promise<Reply> {
    return new Promise<Reply>((resolve, reject) => (this.#pending = { resolve, reject })).finally(
      () => (this.#pending = undefined),
    );
  }

  #fail(error: unknown): void {
    this.#pending?.reject(error);
    void this.end();
  }
}

/** The thread's side of the exchange. Its first message says that it is ready. */
export function answerCalls(tasks: ReadonlyMap<string, Task>): void {
  const send = (answer: Answer): void => {
    const { total_heap_size: heap, external_memory: buffers } = getHeapStatistics();
    parentPort?.postMessage({ ...answer, held: heap + buffers } satisfies Reply);
  };
  const answer = async (name: string, args: unknown[]): Promise<void> => {
    try {
      send({ result: await tasks.get(name)?.(...args) });
    } catch (error) {
      const { name, code } = error as Error & { code?: unknown };
      send({ error: { name, message: messageOf(error), code } });
    }
  };
  parentPort?.on('message', ([name, args]: [string, unknown[]]) => void answer(name, args));
  send({ result: undefined });
}

function takeIdle(): TaskThread | undefined {
  const thread = idle?.thread;
  clearTimeout(idle?.timer);
  idle = undefined;
  return thread;
}

function tooSlow(deadline: number): Error {
  return Object.assign(new Error(`it takes more than the limit of ${deadline / 1000}s`), { code: 'ETIMEDOUT' });
}

function tooLarge(heap: number): Error {
  const message = `it takes more than the limit of ${heap} MiB of memory`;
  return Object.assign(new Error(message), { code: 'ERR_WORKER_OUT_OF_MEMORY' });
}
