import { asFailure, chartLocationOf, hashOf, inputDigestOf, progressing, Secret, stall } from '@beachhead/core';
import type { Failure, KubeObject, LocalChart, Pass } from '@beachhead/core';
import PQueue from 'p-queue';
import type { Render, Renderer, RenderRequest, RenderStore, Viewer } from '../render/index.ts';

/** One fewer than the helm processes that may run by default, so that no namespace takes them all. */
const PER_NAMESPACE = 3;

interface Attempt {
  /** Of all that could change its outcome. */
  digest: string;
  cancel: AbortController;
  state: 'running' | 'ended' | 'reported';
  /** Its own or, while it runs, that of the attempt before. */
  failure?: Failure;
  /** Handed on from one retry to the next. */
  pull: RenderRequest['pull'];
}

interface RenderQueueOptions {
  store: RenderStore;
  /** Left out, only what the webhook approved is supplied, and nothing is fetched. */
  renderer?: Renderer;
}

/** Gets each HelmChart its render. A missing one is made in the background, so that a slow chart holds no worker. */
export class RenderQueue {
  readonly #options: RenderQueueOptions;
  readonly #attempts = new Map<string | undefined, Attempt>();
  readonly #queues = new Map<string | undefined, PQueue>();

  constructor(options: RenderQueueOptions) {
    this.#options = options;
  }

  mayApply(render: Render): boolean {
    return this.#options.renderer !== undefined || render.approvedFor !== undefined;
  }

  /** Throws a Failure until there is one. The HelmChart is woken when that changes. */
  async renderOf(chart: LocalChart, viewer: Viewer, pass: Pass): Promise<Render> {
    const { store, renderer } = this.#options;
    // An attempt may end during the load, which has then missed its render.
    const wasRunning = this.#attempts.get(chart.metadata.uid)?.state === 'running';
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
    const last = this.#attempts.get(chart.metadata.uid);
    let attempt = last?.digest === digest ? last : undefined;
    if (attempt?.state === 'ended' && attempt.failure) attempt.state = 'reported';
    else if (!attempt || (!wasRunning && attempt.failure?.remedy !== 'stall')) {
      this.cancel(chart);
      attempt = {
        digest,
        cancel: new AbortController(),
        state: 'running',
        failure: attempt?.failure,
        pull: attempt?.pull ?? {},
      };
      this.#attempts.set(chart.metadata.uid, attempt);
      void this.#run(attempt, renderer, chart, viewer).then(pass.wake);
    }
    throw attempt.failure ?? progressing('the chart is being fetched and rendered.');
  }

  cancel({ metadata }: KubeObject): void {
    this.#attempts.get(metadata.uid)?.cancel.abort();
    this.#attempts.delete(metadata.uid);
  }

  stop(): void {
    for (const { cancel } of this.#attempts.values()) cancel.abort();
  }

  async #run(attempt: Attempt, renderer: Renderer, chart: LocalChart, viewer: Viewer): Promise<void> {
    const { store } = this.#options;
    const { signal } = attempt.cancel;
    const { namespace } = chart.metadata;
    const queue = this.#queues.get(namespace) ?? new PQueue({ concurrency: PER_NAMESPACE });
    if (!this.#queues.has(namespace))
      this.#queues.set(
        namespace,
        queue.once('idle', () => this.#queues.delete(namespace)),
      );
    const make = async (): Promise<void> => {
      const earlier = await store.lastApplied(chart, signal);
      await store.save(chart, await renderer.render(chart, { viewer, earlier, signal, pull: attempt.pull }), signal);
    };
    attempt.failure = await queue.add(make, { signal }).then(() => undefined, asFailure);
    if (attempt.failure?.remedy === 'stall') attempt.pull = {};
    attempt.state = 'ended';
  }
}

// Reading them has the HelmChart woken when a wrong password is corrected.
function secretVersionsOf(chart: LocalChart, { hub }: Pass): Promise<(string | undefined)[]> {
  const { secretRef, certSecretRef } = chartLocationOf(chart);
  const { namespace } = chart.metadata;
  const versionOf = async (name?: string): Promise<string | undefined> =>
    name && (await hub.load(Secret, { namespace, name }))?.metadata.resourceVersion;
  return Promise.all([versionOf(secretRef?.name), versionOf(certSecretRef?.name)]);
}
