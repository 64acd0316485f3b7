import { type AnyObject, type Failure, hashOf, type LocalChartDetails, type Pass, sameJson } from '@beachhead/core';
import { whenAborted, withDeadline } from '@beachhead/core';
import { identityOf } from '@beachhead/objects';
import { publishDog } from '../helm-dogs.ts';
import { EMPTY_LEDGER, everyEntryOf, intending, type Ledger, withUids } from '../ledger/ledger.ts';
import type { Ledgers } from '../ledger/ledgers.ts';
import { applyObjects } from '../objects/apply-objects.ts';
import { type Claimant, mayClaim, refusalOfTaken } from '../objects/claim.ts';
import { marked, type Owner } from '../objects/marks.ts';
import { prune } from '../objects/prune.ts';
import { survey } from '../objects/survey.ts';
import type { Render, RenderStore, Viewer } from '../render/index.ts';
import { detailsOf, type Standing } from './describe-chart.ts';
import { Vigil } from './vigil.ts';

const FIRST_LOOK = 30_000;
const NAMED = 10;

/** One pass over one HelmChart. */
export type Visit = Pass & Claimant;

export interface Stores {
  ledgers: Ledgers;
  store: RenderStore;
}

/**
 * What one HelmChart has on the cluster. Each object is in the ledger before it is written and until it is deleted, so
 * the process may end at any point.
 */
export class Installation {
  readonly #stores: Stores;
  #ledger: Ledger;
  #guarded?: { vigil: Vigil; details: LocalChartDetails };

  constructor(stores: Stores, ledger: Ledger = EMPTY_LEDGER) {
    this.#stores = stores;
    this.#ledger = ledger;
  }

  get drift(): Standing['drift'] {
    return this.#guarded?.vigil.drift;
  }

  /** An apply was begun, and has not come to its end. */
  get interrupted(): boolean {
    return this.#ledger.applied === undefined && everyEntryOf(this.#ledger).length > 0;
  }

  /** What the chart's `lookup` may see. */
  viewerFor(claimant: Claimant): Viewer {
    const recorded = new Map(everyEntryOf(this.#ledger).map((entry) => [identityOf(entry), entry]));
    return { owns: (live) => mayClaim(live, claimant, recorded.get(identityOf(live))) };
  }

  /** Guards what an earlier process applied, before anything that may be slow or fail. */
  async resume(visit: Visit): Promise<void> {
    if (this.#guarded || !this.#ledger.applied) return;
    const render = await this.#stores.store.lastApplied(visit.chart, visit.signal);
    if (render && hashOf(render.objects) === this.#ledger.applied) this.#guard(render, visit);
  }

  /** Applies a render, unless its objects are applied already, and guards it. It deletes nothing. */
  async install(render: Render, visit: Visit): Promise<void> {
    const { chart, hub, signal } = visit;
    const applied = hashOf(render.objects);
    if (applied === this.#ledger.applied) {
      await this.#stores.store.markApplied(chart, render, signal);
      return this.#guard(render, visit);
    }
    const entries = await survey(render.objects, this.#withSightings(), visit, visit);
    await this.#record(intending(this.#withSightings(), entries), visit);
    await this.stop();
    await this.#stores.store.markApplied(chart, render, signal);
    await publishDog(hub, chart, this.#ledger);
    const uids = await applyObjects({ client: hub.client, signal }, this.#own(render, visit), entries, visit);
    await this.#record({ ...withUids(this.#ledger, uids), applied }, visit);
    this.#guard(render, visit);
  }

  /** Deletes what has left the chart. Returns why that is not finished. */
  async prune(visit: Visit): Promise<Failure | undefined> {
    const { chart, hub, signal } = visit;
    if (this.#ledger.leftovers.length === 0) return undefined;
    const { ledger, deleted, failure } = await prune({ client: hub.client, signal }, this.#ledger, visit);
    if (deleted.length > 0 && !chart.metadata.deletionTimestamp) {
      const more = deleted.length > NAMED ? ` and ${deleted.length - NAMED} more` : '';
      const message = `Deleted what has left the chart: ${deleted.slice(0, NAMED).join(', ')}${more}.`;
      hub.event(chart, { type: 'Normal', reason: 'Pruned', message });
    }
    await this.#record(ledger, visit);
    return failure;
  }

  async uninstall(visit: Visit): Promise<Failure | undefined> {
    const ledger = this.#withSightings();
    await this.stop();
    if (ledger.entries.length > 0) await this.#record(intending(ledger, []), visit);
    return this.prune(visit);
  }

  /** Brings the ledger and the HelmDog up to date with what the guard has seen, and says how things stand. */
  async takeStock(visit: Visit): Promise<Standing> {
    await this.#record(this.#withSightings(), visit);
    // Until then, the HelmDog may be upstream's, and its list is needed.
    if (this.#ledger !== EMPTY_LEDGER) await publishDog(visit.hub, visit.chart, this.#ledger);
    if (!this.#guarded) return {};
    const { vigil, details } = this.#guarded;
    await withDeadline(FIRST_LOOK, visit.signal, (limit) => Promise.race([vigil.examined(), whenAborted(limit)]));
    const [usurper, ...others] = vigil.usurpers.values();
    return {
      details,
      health: vigil.health,
      drift: vigil.drift,
      failure: usurper && refusalOfTaken([usurper, ...others]),
    };
  }

  /** Resolves when no repair is under way. */
  async stop(): Promise<void> {
    const vigil = this.#guarded?.vigil;
    this.#guarded = undefined;
    await vigil?.stop();
  }

  #guard(render: Render, visit: Visit): void {
    const { chart, sign, hub, wake, signal } = visit;
    // The HelmChart may be gone, and then nobody would end the vigil.
    signal.throwIfAborted();
    const vigil =
      this.#guarded?.vigil ??
      new Vigil(this.#own(render, visit), {
        ...{ client: hub.client, owner: { chart, sign }, entries: this.#ledger.entries },
        onEvent: (event) => hub.event(chart, event),
        onChange: wake,
      });
    this.#guarded = { vigil, details: detailsOf(render) };
  }

  /** The objects of a render as they are applied, without those that it shares with another owner. */
  #own({ objects }: Render, owner: Owner): AnyObject[] {
    const own = new Set(this.#ledger.entries.map(identityOf));
    return objects.filter((object) => own.has(identityOf(object))).map((object) => marked(object, owner));
  }

  #withSightings(): Ledger {
    return this.#guarded ? withUids(this.#ledger, this.#guarded.vigil.uids) : this.#ledger;
  }

  async #record(ledger: Ledger, { chart, signal }: Visit): Promise<void> {
    if (sameJson(ledger, this.#ledger)) return;
    await this.#stores.ledgers.write(chart, ledger, signal);
    this.#ledger = ledger;
  }
}
