import {
  applyMergePatch,
  isApiError,
  keyOf,
  resourceNameOf,
  sameJson,
  Store,
  timestamp,
  withDefaults,
} from '@beachhead/core';
import type { DefinedKind, Index, Kind, KubeClient, KubeObject, ObjectName } from '@beachhead/core';
import type { WritingPass } from '@beachhead/profiles';
import type { Snapshot } from '../../hub/snapshot.ts';
import { applied } from './applied-object.ts';

/** The hub as it would be: its snapshot, overlaid with changes that exist only in this process. */
export class HubOverlay {
  /** For reads only. */
  readonly client: KubeClient;
  readonly #snapshot: Snapshot;
  readonly #signal: AbortSignal | undefined;
  readonly #stores = new Map<string, Store<KubeObject>>();
  /** The addresses of what has been put or removed. */
  readonly #laid = new Set<string>();
  readonly #loaded = new Map<string, Promise<KubeObject | undefined>>();

  constructor(snapshot: Snapshot, client: KubeClient, signal?: AbortSignal) {
    this.#snapshot = snapshot;
    this.client = client;
    this.#signal = signal;
  }

  readonly get = <T extends KubeObject>(kind: Kind<T>, name: ObjectName): T | undefined =>
    this.#storeOf(kind).get(name);

  list<T extends KubeObject>(kind: Kind<T>): T[] {
    return this.#storeOf(kind).list();
  }

  find<T extends KubeObject>(index: Index<T>, value: string): T[] {
    return this.#storeOf(index.kind).find(index, value);
  }

  /** Also reads kinds that the snapshot lacks, such as Secrets, each object once. */
  async load<T extends KubeObject>(kind: Kind<T>, name: ObjectName): Promise<T | undefined> {
    const address = addressOf(kind, name);
    if (this.#laid.has(address) || this.#snapshot.sees(kind, name.namespace)) return this.get(kind, name);
    const loading = this.#loaded.get(address) ?? this.client.get(kind, name, { signal: this.#signal });
    this.#loaded.set(address, loading);
    return loading as Promise<T | undefined>;
  }

  put<T extends KubeObject>(kind: Kind<T>, object: T): T {
    this.#laid.add(addressOf(kind, object.metadata));
    this.#storeOf(kind).set(object);
    return object;
  }

  /** As the API server deletes: an object with finalizers is only marked. */
  delete<T extends KubeObject>(kind: Kind<T>, object: T): void {
    const { metadata } = object;
    this.put(kind, { ...object, metadata: { deletionTimestamp: timestamp(), ...metadata } });
    if (!metadata.finalizers?.length) this.#storeOf(kind).delete(metadata);
  }

  /** Whether an object's spec in the overlay differs from the one on the hub. */
  differs<T extends KubeObject & { spec?: unknown }>(kind: Kind<T>, name: ObjectName): boolean {
    return !sameJson(this.#snapshot.get(kind, name)?.spec ?? null, this.get(kind, name)?.spec ?? null);
  }

  /** The `pass` to give a controller's own function. Whatever that writes stays in the overlay. */
  get pass(): WritingPass {
    const hub: WritingPass['hub'] = {
      get: this.get,
      list: (kind) => this.list(kind),
      find: (index, value) => this.find(index, value),
      load: (kind, name) => this.load(kind, name),
      serves: (kind) => this.#snapshot.listings.some((one) => one.kind === kind && one.gap !== 'missing'),
      apply: (kind, object) => Promise.resolve(this.#apply(kind, object)),
      patch: (kind, object, patch) => Promise.resolve(this.put(kind, applyMergePatch(object, patch) as typeof object)),
      delete: (kind, object) => Promise.resolve(this.delete(kind, object)),
      // Outside the snapshot's kinds, only kcm's Lease is read. A 403 is harmless, as statuses reveal kcm too.
      client: {
        get: (kind, name) =>
          this.load(kind, name).catch((error: unknown) => {
            if (!isApiError(error, 403)) throw error;
            return undefined;
          }),
      },
    };
    return { hub, signal: this.#signal ?? new AbortController().signal };
  }

  #apply<T extends KubeObject>(kind: Kind<T>, object: T): T {
    const merged = applied(this.get(kind, object.metadata), object);
    const { ownerReferences } = object.metadata;
    const metadata = { generation: 1, creationTimestamp: timestamp(), ...merged.metadata, ownerReferences };
    return this.put(kind, withDefaults(kind as DefinedKind<T>, { ...merged, metadata }));
  }

  #storeOf<T extends KubeObject>(kind: Kind<T>): Store<T> {
    let store = this.#stores.get(resourceNameOf(kind));
    if (!store) {
      this.#stores.set(resourceNameOf(kind), (store = new Store()));
      for (const object of this.#snapshot.list(kind)) store.set(object);
    }
    return store as unknown as Store<T>;
  }
}

function addressOf(kind: Kind, name: ObjectName): string {
  return `${resourceNameOf(kind)} ${keyOf(name)}`;
}
