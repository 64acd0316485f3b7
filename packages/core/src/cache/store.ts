import type { Kind } from '../api/kind.ts';
import { type KubeObject, keyOf, type ObjectName } from '../api/object.ts';

/** A way to look objects up by something other than their name. */
export interface Index<T extends KubeObject> {
  readonly kind: Kind<T>;
  valuesOf(object: T): readonly string[];
}

export function defineIndex<T extends KubeObject>(kind: Kind<T>, valuesOf: (object: T) => readonly string[]): Index<T> {
  return { kind, valuesOf };
}

/** The objects of one kind. They are shared between readers, so nobody may change them. */
export class Store<T extends KubeObject> {
  readonly #objects = new Map<string, T>();
  readonly #indexes = new Map<Index<T>, Map<string, Set<T>>>();

  get size(): number {
    return this.#objects.size;
  }

  get(name: ObjectName): T | undefined {
    return this.#objects.get(keyOf(name));
  }

  list(): T[] {
    return [...this.#objects.values()];
  }

  /** An index is built when it is first used, and kept current from then on. */
  find(index: Index<T>, value: string): T[] {
    let entries = this.#indexes.get(index);
    if (!entries) {
      this.#indexes.set(index, (entries = new Map<string, Set<T>>()));
      for (const object of this.#objects.values()) file(entries, index, object);
    }
    return [...(entries.get(value) ?? [])];
  }

  set(object: T): void {
    this.delete(object.metadata);
    this.#objects.set(keyOf(object.metadata), object);
    for (const [index, entries] of this.#indexes) file(entries, index, object);
  }

  delete(name: ObjectName): void {
    const object = this.get(name);
    if (!object) return;
    this.#objects.delete(keyOf(name));
    for (const [index, entries] of this.#indexes) {
      for (const value of index.valuesOf(object)) {
        entries.get(value)?.delete(object);
        if (entries.get(value)?.size === 0) entries.delete(value);
      }
    }
  }
}

function file<T extends KubeObject>(entries: Map<string, Set<T>>, index: Index<T>, object: T): void {
  for (const value of index.valuesOf(object)) entries.set(value, (entries.get(value) ?? new Set<T>()).add(object));
}
