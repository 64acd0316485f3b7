import { Informer, isApiError, messageOf, pause, type Kind, type KubeClient, type KubeObject } from '@beachhead/core';
import { setMaxListeners } from 'node:events';
import { gatherHub, type HubReadOptions, type HubScope } from './read-hub.ts';
import { Snapshot, type Listing } from './snapshot.ts';

export interface Sighting {
  snapshot: Snapshot;
  /** The last error in watching the hub, while it is recent. The snapshot may then be out of date. */
  trouble?: string;
}

export interface WatchOptions extends Pick<HubReadOptions, 'sources'> {
  /** Lists from the API server's cache: the first snapshot comes sooner, but may lack what was written a moment ago. */
  cached?: boolean;
}

const REFRESH = 100;
const HEARTBEAT = 3000;
/** How long an error is reported. It exceeds an informer's retry delay, and the time that a failed heartbeat takes. */
const TROUBLE_LASTS = 8000;

/**
 * Yields a snapshot of the hub, and another after each burst of changes, until the signal is aborted. It throws if the
 * first read fails. Later errors are reported as `trouble`, while it retries.
 */
export async function* watchHub(
  hub: HubScope,
  signal: AbortSignal,
  { sources, cached }: WatchOptions = {},
): AsyncGenerator<Sighting> {
  if (signal.aborted) return;
  const watches = new Watches(hub.client);
  const end = (): void => watches.end();
  signal.addEventListener('abort', end);
  try {
    const first = await gatherHub(hub, { sources, charts: true }, (kind, namespace) =>
      watches.follow(kind, namespace, cached),
    );
    watches.keep(first.listings);
    let told: string | undefined;
    for (; !signal.aborted; await pause(REFRESH, signal)) {
      const { trouble } = watches;
      if (trouble === told && !watches.changed) continue;
      told = trouble;
      yield { snapshot: watches.take(), trouble };
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    signal.removeEventListener('abort', end);
    end();
  }
}

/** An informer for each kind, and what has gone wrong with any of them lately. */
class Watches {
  changed = true;
  readonly #client: KubeClient;
  readonly #ended = new AbortController();
  readonly #informers = new Map<Listing, Informer<KubeObject>>();
  #listings: readonly Listing[] = [];
  #lastError: { message: string; at: number } | undefined;

  constructor(client: KubeClient) {
    this.#client = client;
    // Each kind's informer adds a listener, which would trigger Node's warning about a listener leak.
    setMaxListeners(0, this.#ended.signal);
  }

  get trouble(): string | undefined {
    return this.#lastError && performance.now() - this.#lastError.at < TROUBLE_LASTS
      ? this.#lastError.message
      : undefined;
  }

  /**
   * An informer retries for ever, so an error before its first list aborts it: the address is wrong, or access denied.
   */
  async follow(kind: Kind, namespace: string | undefined, cached?: boolean): Promise<Listing> {
    const own = new AbortController();
    this.#ended.signal.throwIfAborted();
    this.#ended.signal.addEventListener('abort', () => own.abort());
    let filled = false;
    const onError = (error: unknown): void => (filled ? this.#note(error) : own.abort(error));
    const informer = new Informer(this.#client, kind, { namespace, cached, onError });
    informer.onChange(() => (this.changed = true));
    informer.onServed(() => (this.changed = true));
    try {
      await informer.start(own.signal);
    } catch (error) {
      if (!isApiError(error, 403)) throw error;
      // The server also answers 403 for a kind that it does not have, so ask discovery.
      const served = await this.#client.locate(kind, { signal: this.#ended.signal });
      return { kind, namespace, objects: [], gap: served ? 'forbidden' : 'missing' };
    }
    filled = true;
    const listing: Listing = { kind, namespace, objects: [], gap: informer.served ? undefined : 'missing' };
    this.#informers.set(listing, informer);
    return listing;
  }

  keep(listings: readonly Listing[]): void {
    this.#listings = listings;
    void this.#heartbeat();
  }

  take(): Snapshot {
    this.changed = false;
    return new Snapshot(
      this.#listings.map((listing) => {
        const informer = this.#informers.get(listing);
        if (!informer) return listing;
        return { ...listing, objects: informer.store.list(), gap: informer.served ? undefined : 'missing' };
      }),
    );
  }

  end(): void {
    this.#ended.abort();
  }

  /** Polls the server, since a watch on a dead connection looks the same as one on a fleet with no changes. */
  async #heartbeat(): Promise<void> {
    const { signal } = this.#ended;
    for (await pause(HEARTBEAT, signal); !signal.aborted; await pause(HEARTBEAT, signal)) {
      await this.#client.request({ path: '/version', timeout: 4000, signal }).catch((error: unknown) => {
        if (!isApiError(error, 403)) this.#note(error);
      });
    }
  }

  #note(error: unknown): void {
    this.#lastError = { message: messageOf(error), at: performance.now() };
  }
}
