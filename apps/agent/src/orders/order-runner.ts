import { formatIdentity, orderIn, type AgentState, type PublishedOrder } from '@beachhead/agents';
import { asFailure, exportKubeconfig, messageOf, WorkQueue, type AppContext, type ReleaseOrder } from '@beachhead/core';
import { stepsIn } from '@beachhead/profiles';
import { openReleaseRuntime, type HelmFlags, type ReleaseRuntime } from '@beachhead/releases';
import type { Component, HubSession } from '../component.ts';
import { keptOrderOf, driftOnlyOrderOf } from './kept-order.ts';
import { OrderIntake } from './order-intake.ts';
import { OrderReporter } from './order-reporter.ts';
import { OrderStore } from './order-store.ts';
import { isSameOrder, OrderWatch } from './order-watch.ts';
import { OwnCluster, watchSiteHold } from './site.ts';

type Context = AppContext<HelmFlags>;
type Answer = { to: ReleaseOrder } & Pick<AgentState, 'failure' | 'stopped'>;

const PASS = 'order';
const BACKOFF = { first: 250, longest: 15_000 };

/** Carries out the hub's orders on the agent's own cluster. */
export async function orderRunner(context: Context): Promise<Component> {
  const kubeconfig = await exportKubeconfig({ kubeconfig: context.flags.kubeconfig });
  return new OrderRunner(context, await openReleaseRuntime('agent', context), kubeconfig);
}

class OrderRunner implements Component {
  readonly #context: Context;
  readonly #site: OwnCluster;
  readonly #store: OrderStore;
  readonly #intake: OrderIntake;
  readonly #reporter: OrderReporter;
  readonly #passes = new WorkQueue({ concurrency: 1, backoff: BACKOFF, run: () => this.#pass() });
  #interruption = new AbortController();
  #prepared?: Promise<unknown>;
  #watch?: OrderWatch;
  /** The last complete order, and the identity that it was given to. */
  #taken?: { object: ReleaseOrder; published: PublishedOrder; cluster: string };
  #answer?: Answer;

  constructor(context: Context, runtime: ReleaseRuntime, kubeconfig: string) {
    const { client, namespace, log } = (this.#context = context);
    this.#store = new OrderStore(client, namespace, log);
    this.#intake = new OrderIntake(runtime.archives, () => this.#watch?.session);
    this.#reporter = new OrderReporter({ log, watch: () => this.#watch, findings: (order) => this.#findings(order) });
    this.#site = new OwnCluster({
      ...{ runtime, kubeconfig, log },
      beforeWrite: context.assertLeading,
      doubtOrder: async (signal) =>
        this.#watch && this.#taken ? this.#watch.doubt(this.#taken.object, signal) : 'it stays until the hub answers',
      onChange: () => this.#reporter.wake(),
      onEvent: (release, event) => this.#reporter.announce(release, event),
    });
  }

  start(): void {
    const hold = watchSiteHold(this.#context, (reason) => this.#site.hold(reason));
    this.#prepared = Promise.all([hold, this.#store.load(this.#context.signal)]);
    this.#reconsider();
  }

  attach(session: HubSession): void {
    this.#watch = new OrderWatch(session, this.#context.log, (reordered) =>
      reordered ? this.#reconsider() : this.#reporter.wake(),
    );
    this.#reconsider();
  }

  async stop(how: { drain: boolean }): Promise<void> {
    this.#interruption.abort();
    await Promise.all([this.#reporter.stop(), this.#passes.stop()]);
    await this.#site.dropOrder(how);
  }

  #reconsider(): void {
    this.#interruption.abort();
    this.#passes.forgetFailures(PASS);
    this.#passes.add(PASS);
  }

  async #pass(): Promise<void> {
    const { signal } = (this.#interruption = new AbortController());
    try {
      // Nothing is done until the site's hold and the stored order have been read.
      await this.#prepared;
      const [session, order] = [this.#watch?.session, this.#watch?.order];
      const cluster = session && formatIdentity(session.cluster);
      const owner = this.#taken?.cluster ?? this.#store.kept?.cluster;
      if (cluster && owner && owner !== cluster) await this.#dropOrder(signal);

      const { kept } = this.#store;
      if (kept && !this.#site.driven) this.#site.follow({ steps: stepsIn(driftOnlyOrderOf(kept)), sources: new Map() });
      if (order && cluster) await this.#consider(order, cluster, signal);
    } catch (error) {
      if (signal.aborted) return;
      this.#context.log.warn('Cannot take the order', { error: messageOf(error) });
      if (asFailure(error).remedy === 'retry') throw error;
    } finally {
      this.#reporter.wake();
    }
  }

  async #consider(object: ReleaseOrder, cluster: string, signal: AbortSignal): Promise<void> {
    try {
      const published = orderIn(object);
      if (published.withdrawn) await this.#dropOrder(signal);
      else if (!isSameOrder(object, this.#taken?.object)) {
        const complete = await this.#intake.complete(published, this.#store.kept, signal);
        signal.throwIfAborted();
        this.#taken = { object, published, cluster };
        this.#site.follow(complete);
        this.#context.log.info('Took an order', { generation: object.metadata.generation });
      }
      this.#answer = { to: object, stopped: published.withdrawn };
    } catch (error) {
      if (!signal.aborted) this.#answer = { to: object, failure: asFailure(error) };
      throw error;
    }
    if (this.#taken) await this.#store.keep(keptOrderOf(cluster, this.#taken.published), signal);
  }

  /** Stops following the order and forgets it. Uninstalls nothing. */
  async #dropOrder(signal: AbortSignal): Promise<void> {
    this.#taken = this.#answer = undefined;
    await this.#site.dropOrder({ drain: true });
    this.#intake.forget();
    this.#reporter.forget();
    await this.#store.keep(undefined, signal);
  }

  #findings({ metadata }: ReleaseOrder): Omit<AgentState, 'agentVersion'> | undefined {
    const { findings } = this.#site;
    if (!findings || !this.#answer || this.#answer.to.metadata.uid !== metadata.uid) return undefined;
    const { to, ...answer } = this.#answer;
    return { ...findings, ...answer, observedGeneration: to.metadata.generation, taken: this.#taken?.published };
  }
}
