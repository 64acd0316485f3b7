import { ORDER_NAME, orderIn, orderSpecOf, parcelsOf, publishedStepsIn } from '@beachhead/agents';
import type { PublishedOrder, PublishedStep } from '@beachhead/agents';
import { Failure, isApiError, ReleaseOrder, sameJson, type KubeClient, type OrderContext } from '@beachhead/core';
import { attempt, ORDER_NOT_PUBLISHED, releaseKeyOf, type ReleaseStep } from '@beachhead/profiles';
import type { Failing, Sources } from '../driver.ts';
import type { AgentWatch } from './agent-watch.ts';
import { nextOrder, type ParcelReferences } from './next-order.ts';
import { ParcelStore } from './parcel-store.ts';
import { publishingFailureOf, ReleasePacker } from './release-packer.ts';

/** What `Driver.follow` was last given. */
export interface PublishRequest {
  steps: readonly ReleaseStep[];
  sources: Sources;
  failing: Failing;
  context: OrderContext;
}

export interface PublisherParts {
  client: KubeClient;
  watch: AgentWatch;
  namespace: string;
  /** `NAMESPACE/NAME` */
  cluster: string;
  /** Asks for a call of `publish`, after so many milliseconds. */
  schedule(this: void, delay?: number): void;
}

interface RequestFailure {
  digest: string;
  failure: Failure;
}

/** By release key. */
interface Packing {
  packed: Map<string, ParcelReferences>;
  failures: Map<string, RequestFailure>;
}

const NOTHING: PublishedOrder = { releases: [], removals: [] };
/** Charts that arrive within this many milliseconds of being asked for go out in one order. */
const GATHERING = 500;
/** Their requests share the connection's reads and writes. Each holds its archive in memory. */
const PACKED_AT_ONCE = 5;

/** Reconciles one hub namespace: writes the parcels, then the order, and then deletes unreferenced parcels. */
export class OrderPublisher {
  /** Why the order could not be written. */
  failure?: Failure;
  readonly #parts: PublisherParts;
  readonly #store: ParcelStore;
  readonly #packer: ReleasePacker;
  #failures = new Map<string, RequestFailure>();
  #read?: { spec: unknown; order: PublishedOrder; steps?: Map<string, PublishedStep> };
  /** The request that was last published in full, and the stored spec that resulted. */
  #complete?: { work: PublishRequest; spec: unknown };
  /** Counts the chart and values fetches that have ended, with or without success. Each schedules another `publish`. */
  #arrivals = 0;

  constructor(parts: PublisherParts) {
    this.#parts = parts;
    this.#store = new ParcelStore(parts.client, parts.watch.parcels, parts.namespace);
    this.#packer = new ReleasePacker(this.#store, () => {
      this.#arrivals++;
      parts.schedule();
    });
  }

  /** The last published order. It is remembered after the object is deleted, so that it is recreated as it was. */
  get published(): PublishedOrder {
    const stored = this.#stored;
    if (stored && stored.spec !== this.#read?.spec) {
      const order = attempt(() => orderIn(stored));
      this.#read = { spec: stored.spec, order: order instanceof Failure ? NOTHING : order };
    }
    return this.#read?.order ?? NOTHING;
  }

  publishedStep(key: string): PublishedStep | undefined {
    const order = this.published;
    if (!this.#read) return undefined;
    this.#read.steps ??= new Map(publishedStepsIn(order).map((step) => [releaseKeyOf(step), step]));
    return this.#read.steps.get(key);
  }

  /** Why the release is not published with this digest. */
  failureOf(key: string, digest: string): Failure | undefined {
    const known = this.#failures.get(key);
    return known?.digest === digest ? known.failure : undefined;
  }

  /** Changes whenever `failure` or a release's failure does. */
  get failureFingerprint(): string {
    return JSON.stringify([
      this.failure?.message,
      [...this.#failures].map(([key, { digest, failure }]) => [key, digest, failure.message]),
    ]);
  }

  /** Throws if it should be retried. Calls must not overlap. */
  async publish(work: PublishRequest): Promise<void> {
    if (this.#isComplete(work)) {
      // Replaces the earlier request, so that it can be garbage-collected.
      this.#complete = { work, spec: this.#stored?.spec };
      return this.#keepParcelsOf(this.published);
    }
    this.#complete = undefined;
    const [previous, arrivals] = [this.published, this.#arrivals];
    const { packed, failures } = await this.#pack(work, previous);
    if (this.#arrivals !== arrivals) return;
    const patience = this.#packer.latestUnanswered + GATHERING - performance.now();
    if (patience > 0) return this.#parts.schedule(patience);
    this.#failures = failures;

    // Drops steps whose parcels are lost for good, or an agent that lacks them could never take the whole order.
    const taken = this.#stored?.status?.parcels ?? [];
    const releases = previous.releases.filter(
      (release) =>
        this.#failures.get(releaseKeyOf(release))?.failure.progressing ||
        packed.has(releaseKeyOf(release)) ||
        parcelsOf({ releases: [release] }).every((one) => this.#store.holds(one) || taken.includes(one.digest)),
    );
    const next = nextOrder({ ...work, packed, previous: { ...previous, releases } });
    const spec = await this.#write(next);
    if (failures.size === 0) {
      this.#packer.keepOnly(new Set());
      if (sameJson(this.#stored?.spec, spec)) this.#complete = { work, spec: this.#stored?.spec };
    }
    await this.#keepParcelsOf(next);
    for (const { failure } of this.#failures.values()) if (failure.reason === ORDER_NOT_PUBLISHED) throw failure;
  }

  async withdraw(): Promise<void> {
    this.stop();
    this.failure = undefined;
    if (!this.#stored) return;
    // The parcels go first: once the agent acknowledges the withdrawal, the right to delete them may be revoked.
    await this.#store.keepOnly([]).finally(() => this.#write({ ...NOTHING, withdrawn: true }));
  }

  stop(): void {
    this.#packer.keepOnly(new Set());
    this.#failures = new Map();
    this.#complete = undefined;
  }

  get #stored(): ReleaseOrder | undefined {
    return this.#parts.watch.orderIn(this.#parts.namespace);
  }

  // A shortcut, as most calls follow a pass or report that changed nothing. Parcels are checked in place of sources.
  #isComplete({ steps, failing, context }: PublishRequest): boolean {
    if (!this.#complete || this.#complete.spec !== this.#stored?.spec) return false;
    const done = this.#complete.work;
    return (
      sameJson([steps, [...failing], context], [done.steps, [...done.failing], done.context]) &&
      parcelsOf(this.published).every((parcel) => this.#store.holds(parcel))
    );
  }

  #keepParcelsOf(order: PublishedOrder): Promise<void> {
    const taken = this.#stored?.status?.parcels ?? [];
    return this.#store.keepOnly([...parcelsOf(order).map(({ digest }) => digest), ...taken]);
  }

  async #pack({ steps, sources }: PublishRequest, previous: PublishedOrder): Promise<Packing> {
    const [packed, failures] = [new Map<string, ParcelReferences>(), new Map<string, RequestFailure>()];
    const published = new Map(previous.releases.map((release) => [releaseKeyOf(release), release]));
    const releases = steps.filter((step) => step.action !== 'Remove');
    this.#packer.keepOnly(new Set(releases.map(releaseKeyOf)));
    for (let first = 0; first < releases.length; first += PACKED_AT_ONCE) {
      const packing = releases.slice(first, first + PACKED_AT_ONCE).map(async (step) => {
        const key = releaseKeyOf(step);
        return [key, step.digest, await this.#packer.pack(step, published.get(key), sources.get(key))] as const;
      });
      for (const [key, digest, parcels] of await Promise.all(packing)) {
        if (parcels instanceof Failure) failures.set(key, { digest, failure: parcels });
        else packed.set(key, parcels);
      }
    }
    return { packed, failures };
  }

  async #write(order: PublishedOrder): Promise<ReleaseOrder['spec']> {
    const { client, watch, namespace, cluster } = this.#parts;
    const [{ apiVersion, kind }, metadata] = [ReleaseOrder, { namespace, name: ORDER_NAME }];
    try {
      const spec = orderSpecOf(cluster, order);
      if (!this.#stored) watch.orders.absorb(await client.create(ReleaseOrder, { apiVersion, kind, metadata, spec }));
      else if (!sameJson(this.#stored.spec, spec)) {
        const patch = [{ op: 'replace', path: '/spec', value: spec }];
        watch.orders.absorb(await client.patch(ReleaseOrder, metadata, patch, { type: 'json' }));
      }
      this.failure = undefined;
      return spec;
    } catch (error) {
      // A conflict only means that the cache is behind.
      if (!isApiError(error, 409)) this.failure = publishingFailureOf("the cluster's ReleaseOrder", error);
      throw error;
    }
  }
}
