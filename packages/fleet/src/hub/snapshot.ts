import { keyOf, resourceNameOf, type Kind, type KubeObject, type ObjectName } from '@beachhead/core';

/** The result of listing one kind. */
export interface Listing {
  kind: Kind;
  objects: readonly KubeObject[];
  /** The one namespace that was read, if not all were. */
  namespace?: string;
  /** `missing` means that the hub has no such CRD. */
  gap?: 'missing' | 'forbidden';
}

/** The hub's objects at one moment. It tells an object that does not exist from one that may not be read. */
export class Snapshot {
  readonly listings: readonly Listing[];
  readonly #byName = new Map<string, KubeObject>();

  constructor(listings: readonly Listing[]) {
    this.listings = listings;
    for (const { kind, objects } of listings) {
      const resource = resourceNameOf(kind);
      for (const object of objects) this.#byName.set(`${resource} ${keyOf(object.metadata)}`, object);
    }
  }

  list<T extends KubeObject>(kind: Kind<T>): readonly T[] {
    return (this.#listingOf(kind)?.objects ?? []) as readonly T[];
  }

  get<T extends KubeObject>(kind: Kind<T>, name: ObjectName): T | undefined {
    return this.#byName.get(`${resourceNameOf(kind)} ${keyOf(name)}`) as T | undefined;
  }

  /** Whether this kind was listed for the namespace, so that an object missing from the snapshot does not exist. */
  sees(kind: Kind, namespace?: string): boolean {
    const listing = this.#listingOf(kind);
    if (!listing || listing.gap === 'forbidden') return false;
    return !kind.namespaced || (listing.namespace ?? namespace) === namespace;
  }

  #listingOf(kind: Kind): Listing | undefined {
    return this.listings.find((listing) => resourceNameOf(listing.kind) === resourceNameOf(kind));
  }
}

export function placeOf(scope: string | undefined): string {
  return scope ? `namespace ${scope}` : 'all namespaces';
}

/**
 * Caches one result for each object, for as long as that lives. Objects never change in place, so a watcher of a large
 * fleet recomputes only what a change has touched.
 */
export class Memo<T> {
  readonly #results = new WeakMap<object, { inputs: readonly unknown[]; result: T }>();

  /** `inputs` must hold everything else that `work` reads. Without an `owner`, nothing is cached. */
  of(owner: object | undefined, inputs: readonly unknown[], work: () => T): T {
    const last = owner && this.#results.get(owner);
    if (last?.inputs.length === inputs.length && last.inputs.every((input, at) => input === inputs[at])) {
      return last.result;
    }
    const result = work();
    if (owner) this.#results.set(owner, { inputs, result });
    return result;
  }
}
