import { asFailure, backoffDelay, type Controller, defineController, type Failure, HelmDog } from '@beachhead/core';
import { type KubeObject, LocalChart, messageOf, type Outcome, type Pass } from '@beachhead/core';
import { type CachedObjects, declarationSample, objectLabelsOf, type Sample, type StateGauge } from '@beachhead/core';
import { FINALIZER, removeHelmDog } from '../helm-dogs.ts';
import { OBJECT_OWNED } from '../objects/claim.ts';
import { inputOf } from '../render/index.ts';
import { describeChart } from './describe-chart.ts';
import { Installation, type Stores, type ChartPass } from './installation.ts';
import type { RenderQueue } from './render-queue.ts';

/** Polling for changes that no watch covers: to someone else's object, or to one that is being deleted. */
const REQUEUE_BACKOFF = { first: 500, longest: 30_000 };

const DRIFTED: StateGauge = {
  name: 'beachhead_drifted_chart_info',
  help: 'A HelmChart with an object that stays unlike its manifest',
  labels: ['group', 'kind', 'object_namespace', 'name', 'reason'],
};

interface ChartState {
  installation: Installation;
  /** The generation and input digest that the installed render is for. */
  answered?: string;
  waiting?: { for: string; looks: number };
}

/** Keeps every HelmChart's objects on the cluster. */
export class ChartOperator {
  readonly controller: Controller = defineController({
    for: LocalChart,
    reads: [HelmDog],
    backoff: { first: 500, longest: 120_000 },
    reconcile: (chart, pass) => this.#reconcile(chart, pass),
    finalizer: { name: FINALIZER, finalize: (chart, pass) => this.#finalize(chart, pass) },
    onFailure: (failure, chart) => ({ again: this.#againAfter(failure, chart) }),
    measure: (cache) => this.#measure(cache),
  });
  readonly #stores: Stores;
  readonly #renders: RenderQueue;
  /** By UID. */
  readonly #states = new Map<string | undefined, ChartState>();

  constructor(stores: Stores, renders: RenderQueue) {
    this.#stores = stores;
    this.#renders = renders;
  }

  /** Stops the background work for a HelmChart that has gone, or is no longer this operator's. */
  async drop(chart: KubeObject): Promise<void> {
    const state = this.#states.get(chart.metadata.uid);
    this.#states.delete(chart.metadata.uid);
    this.#renders.cancel(chart);
    await state?.installation.stop();
  }

  async stop(): Promise<void> {
    this.#renders.stop();
    await Promise.all([...this.#states.values()].map(({ installation }) => installation.stop()));
  }

  #measure(cache: CachedObjects): Sample[] {
    return cache
      .list(LocalChart)
      .filter(cache.selects)
      .flatMap((chart) => {
        const { reason } = this.#states.get(chart.metadata.uid)?.installation.drift ?? {};
        const labels = { ...objectLabelsOf(LocalChart, chart), reason };
        return [declarationSample(LocalChart, chart), ...(reason ? [{ gauge: DRIFTED, labels, value: 1 }] : [])];
      });
  }

  async #reconcile(chart: LocalChart, pass: Pass): Promise<Outcome<LocalChart>> {
    const [state, chartPass] = [await this.#stateFor(chart, pass), await this.#chartPass(chart, pass)];
    const { installation } = state;
    await installation.resume(chartPass);
    const blocker = (await this.#install(state, chartPass)) ?? (await installation.prune(chartPass));
    const observation = await installation.observe(chartPass);
    const again = this.#againAfter(blocker, chart);
    return { ...describeChart({ ...observation, failure: blocker ?? observation.failure }), again };
  }

  /** Installs the current spec. Returns the failure that prevents it, if any. */
  async #install(state: ChartState, chartPass: ChartPass): Promise<Failure | undefined> {
    const { installation } = state;
    const { chart, signal, log } = chartPass;
    const question = `${chart.metadata.generation} ${inputOf(chart)}`;
    if (state.answered === question) return undefined;
    state.answered = undefined;
    try {
      await installation.install(
        await this.#renders.renderOf(chart, installation.viewerFor(chartPass), chartPass),
        chartPass,
      );
      state.answered = question;
      return undefined;
    } catch (error) {
      signal.throwIfAborted();
      await this.#finishEarlier(installation, chartPass).catch((cause: unknown) => {
        log.warn('Cannot finish applying the last render', { error: messageOf(cause) });
      });
      return asFailure(error);
    }
  }

  /** Finishes an interrupted apply of an earlier render: a half-applied chart cannot be guarded against drift. */
  async #finishEarlier(installation: Installation, chartPass: ChartPass): Promise<void> {
    if (!installation.interrupted) return;
    const earlier = await this.#stores.store.lastApplied(chartPass.chart, chartPass.signal);
    if (!earlier || earlier.input === inputOf(chartPass.chart) || !this.#renders.mayApply(earlier)) return;
    await installation.install(earlier, chartPass);
  }

  async #finalize(chart: LocalChart, pass: Pass): Promise<void> {
    this.#renders.cancel(chart);
    const { installation } = await this.#stateFor(chart, pass);
    const blocker = await installation.uninstall(await this.#chartPass(chart, pass));
    if (blocker) throw blocker;
    await removeHelmDog(pass.hub, chart);
    await this.#stores.store.forget(chart, pass.signal);
    await this.#stores.inventories.forget(chart, pass.signal);
  }

  async #stateFor(chart: LocalChart, { signal }: Pass): Promise<ChartState> {
    const known = this.#states.get(chart.metadata.uid);
    if (known) return known;
    const installation = new Installation(this.#stores, await this.#stores.inventories.read(chart, signal));
    const state = { installation };
    signal.throwIfAborted();
    this.#states.set(chart.metadata.uid, state);
    return state;
  }

  async #chartPass(chart: LocalChart, pass: Pass): Promise<ChartPass> {
    const sign = await this.#stores.store.signer(pass.signal);
    return { ...pass, chart, sign, helmDogs: () => pass.hub.list(HelmDog) };
  }

  #againAfter(blocker: Failure | undefined, { metadata }: LocalChart): number | undefined {
    const state = this.#states.get(metadata.uid);
    if (!state) return undefined;
    const awaited = blocker?.progressing || blocker?.reason === OBJECT_OWNED ? blocker.message : undefined;
    const looks = awaited === state.waiting?.for ? (state.waiting?.looks ?? 0) + 1 : 1;
    state.waiting = awaited === undefined ? undefined : { for: awaited, looks };
    return state.waiting && backoffDelay(REQUEUE_BACKOFF, looks);
  }
}
