import { hashOf, listSome, sameJson, whenAborted, withDeadline } from '@beachhead/core';
import type { AnyObject, Failure, LocalChartDetails, Pass } from '@beachhead/core';
import { identityOf } from '@beachhead/objects';
import { publishHelmDog } from '../helm-dogs.ts';
import { EMPTY_INVENTORY, everyEntryOf, intending, type Inventory, withUids } from '../inventory/inventory.ts';
import type { InventoryStore } from '../inventory/inventory-store.ts';
import { applyRender } from '../objects/apply-objects.ts';
import { mayClaim, refusalOfTaken, type ChartClaimant } from '../objects/claim.ts';
import { withOwnerMarks, type Owner } from '../objects/marks.ts';
import { preflight } from '../objects/preflight.ts';
import { prune } from '../objects/prune.ts';
import type { Render, RenderStore, Viewer } from '../render/index.ts';
import { detailsOf, type ChartObservation } from './describe-chart.ts';
import { Monitor } from './monitor.ts';

const FIRST_HEALTH_TIMEOUT = 30_000;
const NAMED = 10;

/** One pass over one HelmChart. */
export type ChartPass = Pass & ChartClaimant;

export interface Stores {
  inventories: InventoryStore;
  store: RenderStore;
}

/**
 * What one HelmChart has installed on the cluster. Each object is in the inventory from before it is written until it
 * is deleted, so the process may crash at any point.
 */
export class Installation {
  readonly #stores: Stores;
  #inventory: Inventory;
  #guarded?: { monitor: Monitor; details: LocalChartDetails };

  constructor(stores: Stores, inventory: Inventory = EMPTY_INVENTORY) {
    this.#stores = stores;
    this.#inventory = inventory;
  }

  get drift(): ChartObservation['drift'] {
    return this.#guarded?.monitor.drift;
  }

  /** An apply was started and did not finish. */
  get interrupted(): boolean {
    return this.#inventory.applied === undefined && everyEntryOf(this.#inventory).length > 0;
  }

  /** What the chart's `lookup` may see. */
  viewerFor(claimant: ChartClaimant): Viewer {
    const recorded = new Map(everyEntryOf(this.#inventory).map((entry) => [identityOf(entry), entry]));
    return { owns: (live) => mayClaim(live, claimant, recorded.get(identityOf(live))) };
  }

  /** After a restart, resumes drift repair of the applied render. Call it before anything that may be slow or fail. */
  async resume(pass: ChartPass): Promise<void> {
    if (this.#guarded || !this.#inventory.applied) return;
    const render = await this.#stores.store.lastApplied(pass.chart, pass.signal);
    if (render && hashOf(render.objects) === this.#inventory.applied) this.#guard(render, pass);
  }

  /** Applies a render, unless it is already applied, and starts its drift repair. Deletes nothing. */
  async install(render: Render, pass: ChartPass): Promise<void> {
    const { chart, hub, signal } = pass;
    const applied = hashOf(render.objects);
    if (applied === this.#inventory.applied) {
      await this.#stores.store.markApplied(chart, render, signal);
      return this.#guard(render, pass);
    }
    const entries = await preflight(render.objects, this.#withObservedUids(), pass, pass);
    await this.#record(intending(this.#withObservedUids(), entries), pass);
    await this.stop();
    await this.#stores.store.markApplied(chart, render, signal);
    await publishHelmDog(hub, chart, this.#inventory);
    const uids = await applyRender({ client: hub.client, signal }, this.#own(render, pass), entries, pass);
    await this.#record({ ...withUids(this.#inventory, uids), applied }, pass);
    this.#guard(render, pass);
  }

  /** Deletes the objects that have left the chart. Returns why that is not finished, if it is not. */
  async prune(pass: ChartPass): Promise<Failure | undefined> {
    const { chart, hub, signal } = pass;
    if (this.#inventory.leftovers.length === 0) return undefined;
    const { inventory, deleted, failure } = await prune({ client: hub.client, signal }, this.#inventory, pass);
    if (deleted.length > 0 && !chart.metadata.deletionTimestamp) {
      const message = `Deleted what has left the chart: ${listSome(deleted, NAMED)}.`;
      hub.event(chart, { type: 'Normal', reason: 'Pruned', message });
    }
    await this.#record(inventory, pass);
    return failure;
  }

  async uninstall(pass: ChartPass): Promise<Failure | undefined> {
    const inventory = this.#withObservedUids();
    await this.stop();
    if (inventory.entries.length > 0) await this.#record(intending(inventory, []), pass);
    return this.prune(pass);
  }

  /** Updates the inventory and the HelmDog with what the monitor has seen, and returns health and drift. */
  async observe(pass: ChartPass): Promise<ChartObservation> {
    await this.#record(this.#withObservedUids(), pass);
    // Until there is an inventory, the HelmDog may be the upstream operator's, whose list is needed for adoption.
    if (this.#inventory !== EMPTY_INVENTORY) await publishHelmDog(pass.hub, pass.chart, this.#inventory);
    if (!this.#guarded) return {};
    const { monitor, details } = this.#guarded;
    await withDeadline(FIRST_HEALTH_TIMEOUT, pass.signal, (limit) =>
      Promise.race([monitor.firstHealth(), whenAborted(limit)]),
    );
    const [conflict, ...others] = monitor.conflicts.values();
    return {
      details,
      health: monitor.health,
      drift: monitor.drift,
      failure: conflict && refusalOfTaken([conflict, ...others]),
    };
  }

  /** Resolves when no repair is under way. */
  async stop(): Promise<void> {
    const monitor = this.#guarded?.monitor;
    this.#guarded = undefined;
    await monitor?.stop();
  }

  #guard(render: Render, pass: ChartPass): void {
    const { chart, sign, hub, wake, signal } = pass;
    // The HelmChart may be gone by now, and then nothing would ever stop the monitor.
    signal.throwIfAborted();
    const monitor =
      this.#guarded?.monitor ??
      new Monitor(this.#own(render, pass), {
        ...{ client: hub.client, owner: { chart, sign }, entries: this.#inventory.entries },
        onEvent: (event) => hub.event(chart, event),
        onChange: wake,
      });
    this.#guarded = { monitor, details: detailsOf(render) };
  }

  /** The objects of a render as they are applied, without those that it shares with another owner. */
  #own({ objects }: Render, owner: Owner): AnyObject[] {
    const own = new Set(this.#inventory.entries.map(identityOf));
    return objects.filter((object) => own.has(identityOf(object))).map((object) => withOwnerMarks(object, owner));
  }

  #withObservedUids(): Inventory {
    return this.#guarded ? withUids(this.#inventory, this.#guarded.monitor.uids) : this.#inventory;
  }

  async #record(inventory: Inventory, { chart, signal }: ChartPass): Promise<void> {
    if (sameJson(inventory, this.#inventory)) return;
    await this.#stores.inventories.write(chart, inventory, signal);
    this.#inventory = inventory;
  }
}
