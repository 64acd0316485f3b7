import { asFailure, backoffDelay, type Controller, defineController, type Failure, HelmDog } from '@beachhead/core';
import { type KubeObject, LocalChart, messageOf, type Outcome, type Pass } from '@beachhead/core';
import { type CachedObjects, declarationSample, objectLabelsOf, type Sample, type StateGauge } from '@beachhead/core';
import { FINALIZER, removeDog } from '../helm-dogs.ts';
import { OBJECT_OWNED } from '../objects/claim.ts';
import { inputOf } from '../render/index.ts';
import { describeChart } from './describe-chart.ts';
import { Installation, type Stores, type Visit } from './installation.ts';
import type { RenderSupply } from './render-supply.ts';

/** For what no watch of ours sees: someone else's object, or one that is being deleted. */
const LOOK_AGAIN = { first: 500, longest: 30_000 };

const DRIFTED: StateGauge = {
  name: 'beachhead_drifted_chart_info',
  help: 'A HelmChart with an object that stays unlike its manifest',
};

interface Tenancy {
  installation: Installation;
  /** The generation and input that the installed render answers. */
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
  readonly #supply: RenderSupply;
  /** By UID. */
  readonly #tenancies = new Map<string | undefined, Tenancy>();

  constructor(stores: Stores, supply: RenderSupply) {
    this.#stores = stores;
    this.#supply = supply;
  }

  /** Stops the background work for a HelmChart that has gone, or is no longer this operator's. */
  async drop(chart: KubeObject): Promise<void> {
    const tenancy = this.#tenancies.get(chart.metadata.uid);
    this.#tenancies.delete(chart.metadata.uid);
    this.#supply.cancel(chart);
    await tenancy?.installation.stop();
  }

  async stop(): Promise<void> {
    this.#supply.stop();
    await Promise.all([...this.#tenancies.values()].map(({ installation }) => installation.stop()));
  }

  #measure(cache: CachedObjects): Sample[] {
    return cache
      .list(LocalChart)
      .filter(cache.selects)
      .flatMap((chart) => {
        const { reason } = this.#tenancies.get(chart.metadata.uid)?.installation.drift ?? {};
        const labels = { ...objectLabelsOf(LocalChart, chart), reason };
        return [declarationSample(LocalChart, chart), ...(reason ? [{ gauge: DRIFTED, labels, value: 1 }] : [])];
      });
  }

  async #reconcile(chart: LocalChart, pass: Pass): Promise<Outcome<LocalChart>> {
    const [tenancy, visit] = [await this.#tenancyOf(chart, pass), await this.#visit(chart, pass)];
    const { installation } = tenancy;
    await installation.resume(visit);
    const obstacle = (await this.#install(tenancy, visit)) ?? (await installation.prune(visit));
    const standing = await installation.takeStock(visit);
    const again = this.#againAfter(obstacle, chart);
    return { ...describeChart({ ...standing, failure: obstacle ?? standing.failure }), again };
  }

  /** Returns why the present spec is not installed. */
  async #install(tenancy: Tenancy, visit: Visit): Promise<Failure | undefined> {
    const { installation } = tenancy;
    const { chart, signal, log } = visit;
    const question = `${chart.metadata.generation} ${inputOf(chart)}`;
    if (tenancy.answered === question) return undefined;
    tenancy.answered = undefined;
    try {
      await installation.install(await this.#supply.renderOf(chart, installation.viewerFor(visit), visit), visit);
      tenancy.answered = question;
      return undefined;
    } catch (error) {
      signal.throwIfAborted();
      await this.#finishEarlier(installation, visit).catch((cause: unknown) => {
        log.warn('Cannot finish applying the last render', { error: messageOf(cause) });
      });
      return asFailure(error);
    }
  }

  /** Half of an earlier render is no state to wait in, and cannot be guarded. */
  async #finishEarlier(installation: Installation, visit: Visit): Promise<void> {
    if (!installation.interrupted) return;
    const earlier = await this.#stores.store.lastApplied(visit.chart, visit.signal);
    if (!earlier || earlier.input === inputOf(visit.chart) || !this.#supply.mayApply(earlier)) return;
    await installation.install(earlier, visit);
  }

  async #finalize(chart: LocalChart, pass: Pass): Promise<void> {
    this.#supply.cancel(chart);
    const { installation } = await this.#tenancyOf(chart, pass);
    const obstacle = await installation.uninstall(await this.#visit(chart, pass));
    if (obstacle) throw obstacle;
    await removeDog(pass.hub, chart);
    await this.#stores.store.forget(chart, pass.signal);
    await this.#stores.ledgers.forget(chart, pass.signal);
  }

  async #tenancyOf(chart: LocalChart, { signal }: Pass): Promise<Tenancy> {
    const known = this.#tenancies.get(chart.metadata.uid);
    if (known) return known;
    const installation = new Installation(this.#stores, await this.#stores.ledgers.read(chart, signal));
    const tenancy = { installation };
    signal.throwIfAborted();
    this.#tenancies.set(chart.metadata.uid, tenancy);
    return tenancy;
  }

  async #visit(chart: LocalChart, pass: Pass): Promise<Visit> {
    const sign = await this.#stores.store.signer(pass.signal);
    return { ...pass, chart, sign, dogs: () => pass.hub.list(HelmDog) };
  }

  #againAfter(obstacle: Failure | undefined, { metadata }: LocalChart): number | undefined {
    const tenancy = this.#tenancies.get(metadata.uid);
    if (!tenancy) return undefined;
    const awaited = obstacle?.progressing || obstacle?.reason === OBJECT_OWNED ? obstacle.message : undefined;
    const looks = awaited === tenancy.waiting?.for ? (tenancy.waiting?.looks ?? 0) + 1 : 1;
    tenancy.waiting = awaited === undefined ? undefined : { for: awaited, looks };
    return tenancy.waiting && backoffDelay(LOOK_AGAIN, looks);
  }
}
