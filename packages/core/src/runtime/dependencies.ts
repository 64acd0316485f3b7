import { type KubeObject, keyOf } from '../api/object.ts';
import type { Index } from '../cache/store.ts';

export type WakeFilter = (before: KubeObject, after: KubeObject) => boolean;

/** What a pass read: one object, the objects under an index value, a whole kind, or whether the kind is served. */
export type Dependency =
  | { resource: string; key: string }
  | { resource: string; index: Index<KubeObject>; value: string }
  | { resource: string; whole: 'list' | 'served' };

const ALWAYS: WakeFilter = () => true;

/** Remembers what each reader read, and tells which readers a change concerns. */
export class Dependencies<Reader> {
  readonly #readers = new Map<string, Map<Reader, Set<WakeFilter>>>();
  readonly #reads = new Map<Reader, Map<string, Dependency>>();
  readonly #indexes = new Map<string, Index<KubeObject>[]>();

  add(reader: Reader, read: Dependency, filter: WakeFilter = ALWAYS): void {
    const topic = this.#topicOf(read);
    const readers = this.#readers.get(topic) ?? new Map<Reader, Set<WakeFilter>>();
    this.#readers.set(topic, readers.set(reader, (readers.get(reader) ?? new Set<WakeFilter>()).add(filter)));
    this.#reads.set(reader, (this.#reads.get(reader) ?? new Map<string, Dependency>()).set(topic, read));
  }

  /** Forgets a reader, and returns what it had read. */
  clear(reader: Reader): Dependency[] {
    const reads = this.#reads.get(reader) ?? new Map<string, Dependency>();
    this.#reads.delete(reader);
    for (const topic of reads.keys()) {
      this.#readers.get(topic)?.delete(reader);
      if (this.#readers.get(topic)?.size === 0) this.#readers.delete(topic);
    }
    return [...reads.values()];
  }

  readersOf(read: Dependency): Reader[] {
    return [...(this.#readers.get(this.#topicOf(read))?.keys() ?? [])];
  }

  concernedBy(resource: string, before: KubeObject | undefined, after: KubeObject | undefined): Set<Reader> {
    const [was, is] = [this.#topicsOf(resource, before), this.#topicsOf(resource, after)];
    const edited = before && after && before.metadata.uid === after.metadata.uid;
    const concerned = new Set<Reader>();
    // A thousand readers of one object tend to share one filter.
    const verdicts = new Map<WakeFilter, boolean>();
    const wakes = (filter: WakeFilter): boolean => {
      if (!verdicts.has(filter)) verdicts.set(filter, !before || !after || filter(before, after));
      return verdicts.get(filter) === true;
    };
    for (const topic of new Set([...was, ...is])) {
      const stayed = edited && was.includes(topic) && is.includes(topic);
      for (const [reader, filters] of this.#readers.get(topic) ?? []) {
        if (!stayed || [...filters].some(wakes)) concerned.add(reader);
      }
    }
    return concerned;
  }

  #topicsOf(resource: string, object: KubeObject | undefined): string[] {
    if (!object) return [];
    const indexed = (this.#indexes.get(resource) ?? []).flatMap((index) =>
      index.valuesOf(object).map((value) => ({ resource, index, value })),
    );
    const reads: Dependency[] = [{ resource, key: keyOf(object.metadata) }, { resource, whole: 'list' }, ...indexed];
    return reads.map((read) => this.#topicOf(read));
  }

  #topicOf(read: Dependency): string {
    if ('key' in read) return `${read.resource} key ${read.key}`;
    if ('whole' in read) return `${read.resource} ${read.whole}`;
    const indexes = this.#indexes.get(read.resource) ?? [];
    if (!indexes.includes(read.index)) indexes.push(read.index);
    this.#indexes.set(read.resource, indexes);
    return `${read.resource} index${indexes.indexOf(read.index)} ${read.value}`;
  }
}
