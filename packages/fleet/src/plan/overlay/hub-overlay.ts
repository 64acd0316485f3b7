import { keyOf, resourceNameOf, sameJson } from '@beachhead/core';
import type { Kind, KubeClient, KubeObject, ObjectName } from '@beachhead/core';
import type { Snapshot } from '../../hub/snapshot.ts';

/** The hub as it would be: its snapshot, under objects that exist only in this process. */
export class HubOverlay {
  /** For reads only. */
  readonly client: KubeClient;
  readonly #snapshot: Snapshot;
  /** By kind, then by key. Undefined stands for an object that is deleted. */
  readonly #laid = new Map<string, Map<string, KubeObject | undefined>>();
  readonly #loaded = new Map<string, Promise<KubeObject | undefined>>();

  constructor(snapshot: Snapshot, client: KubeClient) {
    this.#snapshot = snapshot;
    this.client = client;
  }

  readonly get = <T extends KubeObject>(kind: Kind<T>, name: ObjectName): T | undefined => {
    const laid = this.#laidOf(kind);
    return laid.has(keyOf(name)) ? laid.get(keyOf(name)) : this.#snapshot.get(kind, name);
  };

  list<T extends KubeObject>(kind: Kind<T>): T[] {
    const laid = this.#laidOf(kind);
    const untouched = this.#snapshot.list(kind).filter(({ metadata }) => !laid.has(keyOf(metadata)));
    return [...untouched, ...laid.values()].filter((object) => object !== undefined);
  }

  /** Also reads kinds that the snapshot lacks, such as Secrets, each object once. */
  async load<T extends KubeObject>(kind: Kind<T>, name: ObjectName): Promise<T | undefined> {
    if (this.#laidOf(kind).has(keyOf(name)) || this.#snapshot.sees(kind, name.namespace)) return this.get(kind, name);
    const address = `${resourceNameOf(kind)} ${keyOf(name)}`;
    const loading = this.#loaded.get(address) ?? this.client.get(kind, name);
    this.#loaded.set(address, loading);
    return loading as Promise<T | undefined>;
  }

  put<T extends KubeObject>(kind: Kind<T>, object: T): T {
    this.#laidOf(kind).set(keyOf(object.metadata), object);
    return object;
  }

  remove(kind: Kind, name: ObjectName): void {
    this.#laidOf(kind).set(keyOf(name), undefined);
  }

  /** Whether an object's spec is not the one on the hub. */
  differs<T extends KubeObject & { spec?: unknown }>(kind: Kind<T>, name: ObjectName): boolean {
    return !sameJson(this.#snapshot.get(kind, name)?.spec ?? null, this.get(kind, name)?.spec ?? null);
  }

  #laidOf<T extends KubeObject>(kind: Kind<T>): Map<string, T | undefined> {
    const laid = this.#laid.get(resourceNameOf(kind)) ?? new Map<string, KubeObject | undefined>();
    this.#laid.set(resourceNameOf(kind), laid);
    return laid as Map<string, T | undefined>;
  }
}
