import { readParcel, unpackExtras, unpackRelease, type Parcel, type PublishedOrder } from '@beachhead/agents';
import { Failure, isApiError, retry, type OrderContext } from '@beachhead/core';
import { releaseKeyOf, stepsIn, type OrderedRelease, type ReleaseStep } from '@beachhead/profiles';
import { archiveSource, type ArchiveStore, type ReleaseSource } from '@beachhead/releases';
import type { HubSession } from '../component.ts';
import type { KeptOrder } from './kept-order.ts';

/** An order with its parcels resolved, in the form that a driver takes. */
export interface CompleteOrder {
  steps: ReleaseStep[];
  sources: ReadonlyMap<string, ReleaseSource>;
  context?: OrderContext;
}

/** Downloads an order's parcels from the hub: the charts and values that are stored there in Secrets. */
export class OrderIntake {
  readonly #archives: ArchiveStore;
  readonly #session: () => HubSession | undefined;
  /** By digest, the values and extras of the last complete order. */
  #values = new Map<string, Buffer>();

  constructor(archives: ArchiveStore, session: () => HubSession | undefined) {
    this.#archives = archives;
    this.#session = session;
  }

  /**
   * Downloads and verifies all values, and the chart of each release that is new or changed since `before`, or throws.
   * Any other chart is downloaded later, if its release turns out to differ from the order.
   */
  async complete(
    published: PublishedOrder,
    before: KeptOrder | undefined,
    signal: AbortSignal,
  ): Promise<CompleteOrder> {
    const known = new Map(before?.releases.map((release) => [releaseKeyOf(release), release.digest]));
    const charts = published.releases.map(({ archive }) => archive.digest);
    this.#archives.keep('next', charts);

    const values = new Map<string, Buffer>();
    const bytesOf = async (parcel: Parcel): Promise<Buffer> => {
      const bytes = values.get(parcel.digest) ?? this.#values.get(parcel.digest) ?? (await this.#read(parcel, signal));
      values.set(parcel.digest, bytes);
      return bytes;
    };
    const releases: OrderedRelease[] = [];
    const sources = new Map<string, ReleaseSource>();
    for (const release of published.releases) {
      const key = releaseKeyOf(release);
      const unpacked = unpackRelease(release, release.values && (await bytesOf(release.values)));
      const extras = release.extras && unpackExtras(release, await bytesOf(release.extras));
      releases.push(unpacked);
      const all = { values: unpacked.values, secretPaths: unpacked.secretPaths, extras };
      const source = { ...this.#sourceOf(release.archive), ...(extras && { values: () => Promise.resolve(all) }) };
      sources.set(key, source);
      if (known.get(key) !== release.digest) await source.chart(signal);
    }

    this.#values = values;
    this.#archives.keep('taken', charts);
    return { steps: stepsIn({ releases, removals: published.removals }), sources, context: published.context };
  }

  forget(): void {
    this.#values.clear();
    for (const order of ['next', 'taken']) this.#archives.keep(order, []);
  }

  #sourceOf(archive: Parcel): ReleaseSource {
    const { digest } = archive;
    const fetch = (signal: AbortSignal): Promise<Buffer> => this.#read(archive, signal);
    return archiveSource(this.#archives, { grant: digest, fingerprint: digest, lifetime: Infinity, fetch });
  }

  async #read(parcel: Parcel, signal: AbortSignal): Promise<Buffer> {
    try {
      const session = this.#session();
      if (!session) throw new Error('there is no session');
      return await readParcel(session.client, session.namespace, parcel, signal);
    } catch (error) {
      if (error instanceof Failure) throw error;
      // Keeps the message stable: a bad link fails in varying ways, and each new wording would be a write to the hub.
      const cause = isApiError(error)
        ? `the hub answered with HTTP ${error.status}. Check that agent-manager runs, which grants the agent its access`
        : 'the connection failed or was too slow. Check the link from the site to the hub';
      throw retry('ParcelUnreadable', `cannot download parcel ${parcel.digest}: ${cause}.`, { cause: error });
    }
  }
}
