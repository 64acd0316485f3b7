import {
  asFailure,
  BackgroundTasks,
  chartLocationOf,
  Failure,
  hashOf,
  inputDigestOf,
  progressing,
  Secret,
  stall,
} from '@beachhead/core';
import type { BackgroundTask, KubeObject, LocalChart, Pass } from '@beachhead/core';
import PQueue from 'p-queue';
import type { Render, Renderer, RenderOptions, RenderStore, Viewer } from '../render/index.ts';

/** One fewer than the helm processes that may run by default, so that no namespace takes them all. */
const PER_NAMESPACE = 3;

interface RenderQueueOptions {
  store: RenderStore;
  /** Without a renderer, only renders that the webhook approved are supplied, and nothing is fetched. */
  renderer?: Renderer;
}

/** Gets each HelmChart its render. A missing one is made in the background, so that a slow chart holds no worker. */
export class RenderQueue {
  readonly #options: RenderQueueOptions;
  /** By the HelmChart's UID. */
  readonly #tasks = new BackgroundTasks<void>();
  /** Keeps a fetched chart from one retry to the next. */
  readonly #pulls = new WeakMap<BackgroundTask<void>, RenderOptions['pull']>();
  readonly #queues = new Map<string | undefined, PQueue>();

  constructor(options: RenderQueueOptions) {
    this.#options = options;
  }

  mayApply(render: Render): boolean {
    return this.#options.renderer !== undefined || render.approvedFor !== undefined;
  }

  /** The HelmChart's render. Throws a Failure until there is one, and requeues the HelmChart when an attempt ends. */
  async renderOf(chart: LocalChart, viewer: Viewer, pass: Pass): Promise<Render> {
    const { store, renderer } = this.#options;
    // Checked before the load: an attempt may end during the load, which then misses its render.
    const { uid = '' } = chart.metadata;
    const wasRunning = this.#tasks.get(uid)?.running;
    const stored = await store.load(chart, pass.signal);
    if (stored && this.mayApply(stored)) {
      this.cancel(chart);
      return stored;
    }
    if (!renderer) {
      const fix = 'Set the annotation beachhead.dev/render to a new value, as a user who may install the chart.';
      throw stall('NotAdmitted', `the webhook has approved no render of this spec, so nothing is changed. ${fix}`);
    }

    const digest = hashOf([inputDigestOf(chart), await secretVersionsOf(chart, pass)]);
    pass.signal.throwIfAborted();
    const task = this.#tasks.get(uid, digest);
    const failure = task?.outcome instanceof Failure ? task.outcome : undefined;
    if (task && failure && !task.running && !task.reported) task.reported = true;
    else if (!task || (!wasRunning && failure?.remedy !== 'stall')) {
      const run = (signal: AbortSignal, started: BackgroundTask<void>): Promise<void> =>
        this.#render(started, renderer, chart, { viewer, signal });
      this.#tasks.start(uid, { digest, run, onEnd: pass.wake });
    }
    throw failure ?? progressing('the chart is being fetched and rendered.');
  }

  cancel({ metadata }: KubeObject): void {
    this.#tasks.forget(metadata.uid ?? '');
  }

  stop(): void {
    this.#tasks.stop();
  }

  async #render(
    task: BackgroundTask<void>,
    renderer: Renderer,
    chart: LocalChart,
    { viewer, signal }: Pick<RenderOptions, 'viewer' | 'signal'>,
  ): Promise<void> {
    const { store } = this.#options;
    const pull = this.#pulls.get(task) ?? {};
    this.#pulls.set(task, pull);
    const { namespace } = chart.metadata;
    const queue = this.#queues.get(namespace) ?? new PQueue({ concurrency: PER_NAMESPACE });
    if (!this.#queues.has(namespace))
      this.#queues.set(
        namespace,
        queue.once('idle', () => this.#queues.delete(namespace)),
      );
    const make = async (): Promise<void> => {
      const earlier = await store.lastApplied(chart, signal);
      await store.save(chart, await renderer.render(chart, { viewer, earlier, signal, pull }), signal);
    };
    await queue.add(make, { signal }).catch((error: unknown) => {
      if (asFailure(error).remedy === 'stall') this.#pulls.delete(task);
      throw error;
    });
  }
}

// Reading the Secrets through `hub` requeues the HelmChart when a wrong password is corrected.
function secretVersionsOf(chart: LocalChart, { hub }: Pass): Promise<(string | undefined)[]> {
  const { secretRef, certSecretRef } = chartLocationOf(chart);
  const { namespace } = chart.metadata;
  const versionOf = async (name?: string): Promise<string | undefined> =>
    name && (await hub.load(Secret, { namespace, name }))?.metadata.resourceVersion;
  return Promise.all([versionOf(secretRef?.name), versionOf(certSecretRef?.name)]);
}
