import { chunkNamesOf, chunksOf, parcelOf, stemOf, type Parcel } from '@beachhead/agents';
import { defineIndex, isApiError, Secret, type Informer, type KubeClient } from '@beachhead/core';

const BY_NAMESPACE = defineIndex(Secret, ({ metadata }) => [metadata.namespace ?? '']);

/** The parcels in one hub namespace: its order's charts and values, split into Secrets. Only metadata is cached. */
export class ParcelStore {
  readonly #client: KubeClient;
  readonly #cache: Informer<Secret>;
  readonly #namespace: string;

  constructor(client: KubeClient, cache: Informer<Secret>, namespace: string) {
    this.#client = client;
    this.#cache = cache;
    this.#namespace = namespace;
  }

  /** Whether all of a parcel's Secrets exist. True for an undefined parcel. */
  holds(parcel: Parcel | undefined): boolean {
    return !parcel || chunkNamesOf(parcel).every((name) => this.#cache.store.get({ namespace: this.#namespace, name }));
  }

  /** Stores the bytes as a parcel, creating only the Secrets that are missing. */
  async put(bytes: Buffer): Promise<Parcel> {
    const parcel = parcelOf(bytes);
    for (const chunk of chunksOf(bytes, this.#namespace, parcel)) {
      if (this.#cache.store.get(chunk.metadata)) continue;
      try {
        this.#cache.absorb(await this.#client.create(Secret, chunk, { metadataOnly: true }));
      } catch (error) {
        if (!isApiError(error, 409)) throw error;
      }
    }
    return parcel;
  }

  async keepOnly(digests: readonly string[]): Promise<void> {
    const stems = new Set(digests.map(stemOf));
    for (const { metadata } of this.#cache.store.find(BY_NAMESPACE, this.#namespace)) {
      if (stems.has(metadata.name.replace(/-\d+$/, ''))) continue;
      await this.#client.delete(Secret, metadata);
      // Removed from the cache at once, since the next order may need the parcel before the watch reports the deletion.
      this.#cache.store.delete(metadata);
    }
  }
}
