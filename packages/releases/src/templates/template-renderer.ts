import { retry, whenAborted } from '@beachhead/core';
import { setMaxListeners } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import type { HelmPool } from '../helm/helm-pool.ts';
import { errorLineOf, type HelmExit } from '../helm/helm-process.ts';
import { withLenientKeys, withStrictKeys } from './missing-keys.ts';
import { withResourceFunctions } from './resource-functions.ts';
import { refusedFunctionIn, TemplateError, templateFaultOf } from './template-fault.ts';
import { batchOutputs, batchValues, TPL_CHART } from './tpl-chart.ts';

export interface TemplateJob {
  text: string;
  /** All that the template can read, such as `{Cluster}`. */
  data: object;
  /** Whether the text must stay out of errors. */
  secret: boolean;
  /** Whether a missing key, at any depth, is empty instead of an error. */
  lenient?: boolean;
}

interface Waiting extends TemplateJob {
  resolve(text: string): void;
  reject(error: unknown): void;
}

const GATHERING_TIME = 25;
const LARGEST_BATCH = 100;
const TIMEOUT = 20_000;

/** Renders Go templates with helm's `tpl`. A namespace shares a process with no other, and has one at a time. */
export class TemplateRenderer {
  readonly pool: HelmPool;
  readonly #queues = new Map<string, Waiting[]>();
  readonly #stopping = new AbortController();

  /** `signal` does what `stop` does. */
  constructor(pool: HelmPool, signal?: AbortSignal) {
    this.pool = pool;
    // Each namespace's batch listens, and that many listeners would set off Node's leak warning.
    setMaxListeners(0, this.signal);
    if (signal) void whenAborted(signal).then(() => this.stop());
  }

  /** Rejects with a TemplateError if the template is at fault. */
  render(namespace: string, job: TemplateJob): Promise<string> {
    return new Promise((resolve, reject) => {
      const refusal = refusedFunctionIn(job.text);
      if (refusal) return reject(refusal);
      const queue = this.#queues.get(namespace) ?? [];
      const text = withResourceFunctions((job.lenient ? withLenientKeys : withStrictKeys)(job.text));
      queue.push({ ...job, text, resolve, reject });
      if (!this.#queues.has(namespace)) void this.#drain(namespace, queue);
    });
  }

  /** Aborted by `stop`. */
  get signal(): AbortSignal {
    return this.#stopping.signal;
  }

  stop(): void {
    this.#stopping.abort();
  }

  async #drain(namespace: string, queue: Waiting[]): Promise<void> {
    this.#queues.set(namespace, queue);
    await delay(GATHERING_TIME);
    while (queue.length > 0) await this.#run(queue.splice(0, LARGEST_BATCH));
    this.#queues.delete(namespace);
  }

  async #run(batch: readonly Waiting[]): Promise<void> {
    try {
      const call = { args: ['values', './chart', '--values=-'], files: TPL_CHART, stdin: batchValues(batch), timeout: TIMEOUT };
      const exit = await this.pool.template(call, this.#stopping.signal);
      const { succeeded, stdout } = exit;
      const outputs = batchOutputs(stdout);
      if (succeeded && outputs.length === batch.length) outputs.forEach((text, index) => batch[index]?.resolve(text));
      // Helm stops at the first error, and does not say whose it was.
      else if (batch.length > 1) for (const job of batch) await this.#run([job]);
      else batch[0]?.reject(exitFailureOf(exit, batch[0]));
    } catch (error) {
      for (const job of batch) job.reject(error);
    }
  }
}

// A process that was killed, or ran out of time by the clock, may say more about the machine than about the template.
function exitFailureOf({ stderr, exceeded, killed }: HelmExit, { secret }: TemplateJob): Error {
  if (!exceeded && !killed) return templateFaultOf(stderr, secret);
  if (exceeded && exceeded !== 'deadline') return new TemplateError(errorLineOf(stderr));
  const cause = `a template was not rendered: ${errorLineOf(stderr)}`;
  return retry('TemplateFailed', `${cause}. Look for a long loop in the template.`);
}
