import { type Kind, resourceNameOf } from '../api/kind.ts';
import { type KubeObject, keyOf, type ObjectName } from '../api/object.ts';
import type { EventReport, Outcome } from '../api/outcome.ts';
import { type LabelSelector, matchesSelector } from '../api/selector.ts';
import type { Caches } from '../cache/caches.ts';
import type { Informer } from '../cache/informer.ts';
import type { Index } from '../cache/store.ts';
import { isApiError } from '../client/api-error.ts';
import type { KubeClient } from '../client/client.ts';
import type { FirstReports } from '../status/first-reports.ts';
import { STATE_ANNOTATION } from '../status/object-input.ts';
import type { ObjectWriter } from '../status/object-writer.ts';
import { settle } from '../status/settle.ts';
import { stateOf } from '../status/state.ts';
import type { EventRecorder } from '../telemetry/events.ts';
import type { Dependency, WakeFilter } from './dependencies.ts';
import type { Hub, ReadOptions } from './hub.ts';

/** What the passes of one app share. */
export interface HubParts {
  client: KubeClient;
  caches: Caches;
  writer: ObjectWriter;
  firstReports: FirstReports;
  events: EventRecorder;
  selector: LabelSelector;
}

export interface PassRecord {
  read(read: Dependency, filter?: WakeFilter): void;
  wrote(object: KubeObject): void;
  wake(this: void): void;
}

/** The Hub of one pass: it notes what the pass reads and writes. */
export class PassHub implements Hub {
  readonly client: KubeClient;
  /** How many objects its lists and look-ups have returned. */
  breadth = 0;
  readonly #parts: HubParts;
  readonly #record: PassRecord;

  constructor(parts: HubParts, record: PassRecord) {
    this.client = parts.client;
    this.#parts = parts;
    this.#record = record;
  }

  get<T extends KubeObject>(kind: Kind<T>, { namespace, name }: ObjectName, options?: ReadOptions<T>): T | undefined {
    const scoped = kind.namespaced ? { namespace, name } : { name };
    this.#read({ resource: resourceNameOf(kind), key: keyOf(scoped) }, options);
    return this.#informer(kind).store.get(scoped);
  }

  list<T extends KubeObject>(kind: Kind<T>, options?: ReadOptions<T>): T[] {
    this.#read({ resource: resourceNameOf(kind), whole: 'list' }, options);
    return this.#counted(this.#informer(kind).store.list());
  }

  find<T extends KubeObject>(index: Index<T>, value: string, options?: ReadOptions<T>): T[] {
    this.#read({ resource: resourceNameOf(index.kind), index, value }, options);
    return this.#counted(this.#informer(index.kind).store.find(index, value));
  }

  async load<T extends KubeObject>(kind: Kind<T>, name: ObjectName): Promise<T | undefined> {
    if (!this.#parts.caches.covers(name.namespace)) return undefined;
    const objects = await this.#parts.caches.referenced(kind);
    this.#record.read({ resource: resourceNameOf(kind), key: keyOf(name) });
    return objects.load(name, kind);
  }

  serves(kind: Kind): boolean {
    this.#record.read({ resource: resourceNameOf(kind), whole: 'served' });
    return this.#informer(kind).served !== undefined;
  }

  selects(object: KubeObject): boolean {
    return matchesSelector(this.#parts.selector, object.metadata.labels);
  }

  apply<T extends KubeObject>(kind: Kind<T>, object: T): Promise<T> {
    this.#follow(kind, object);
    return this.#noting(this.#parts.writer.apply(kind, object));
  }

  create<T extends KubeObject>(kind: Kind<T>, object: T): Promise<T> {
    this.#follow(kind, object);
    return this.#noting(this.#parts.writer.create(kind, object));
  }

  patch<T extends KubeObject>(kind: Kind<T>, object: T, patch: object): Promise<T> {
    return this.#update(kind, object, () => patch);
  }

  delete<T extends KubeObject>(kind: Kind<T>, object: T): Promise<void> {
    return this.#parts.writer.delete(kind, object);
  }

  addFinalizer<T extends KubeObject>(kind: Kind<T>, object: T, finalizer: string): Promise<T> {
    return this.#update(kind, object, ({ metadata: { finalizers = [], deletionTimestamp } }) =>
      finalizers.includes(finalizer) || deletionTimestamp
        ? undefined
        : { metadata: { finalizers: [...finalizers, finalizer] } },
    );
  }

  async removeFinalizer<T extends KubeObject>(kind: Kind<T>, object: T, finalizer: string): Promise<T> {
    try {
      return await this.#update(kind, object, ({ metadata: { finalizers = [] } }) =>
        finalizers.includes(finalizer)
          ? { metadata: { finalizers: finalizers.filter((other) => other !== finalizer) } }
          : undefined,
      );
    } catch (error) {
      if (isApiError(error, 404)) return object;
      throw error;
    }
  }

  setStatus<T extends KubeObject>(kind: Kind<T>, object: T, status: object): Promise<T> {
    return this.#noting(this.#parts.writer.setStatus(kind, object, status));
  }

  async report<T extends KubeObject>(kind: Kind<T>, object: T, outcome: Outcome<T>): Promise<T> {
    const { firstReports } = this.#parts;
    if (!outcome.interim) firstReports.forget(object);
    else if (!stateOf(kind, object).ready && firstReports.putsOff(object, this.#record.wake)) return object;
    const { status, annotation, event } = settle(kind, object, outcome);
    // The annotation goes last, since it is what tells readers that the status is fresh.
    const updated = outcome.annotationOnly ? object : await this.setStatus(kind, object, status);
    const reported = await this.#update(kind, updated, ({ metadata }) =>
      annotation === undefined || metadata.annotations?.[STATE_ANNOTATION] === annotation
        ? undefined
        : { metadata: { annotations: { [STATE_ANNOTATION]: annotation } } },
    );
    for (const one of outcome.events ?? (event ? [event] : [])) this.event(object, one);
    return reported;
  }

  event(object: KubeObject, event: EventReport): void {
    this.#parts.events.record(object, event);
  }

  #read<T>(read: Dependency, options?: ReadOptions<T>): void {
    this.#record.read(read, options?.wakeOn as WakeFilter | undefined);
  }

  #counted<T>(objects: T[]): T[] {
    this.breadth += objects.length;
    return objects;
  }

  // A pass that creates an object is requeued when that object changes, or when its missing CRD appears.
  #follow<T extends KubeObject>(kind: Kind<T>, object: T): void {
    if (this.#parts.caches.informerOf(kind) && this.serves(kind)) this.get(kind, object.metadata);
  }

  #update<T extends KubeObject>(kind: Kind<T>, object: T, patchFor: (current: T) => object | undefined): Promise<T> {
    return this.#noting(this.#parts.writer.update(kind, object, patchFor));
  }

  async #noting<T extends KubeObject>(write: Promise<T>): Promise<T> {
    const written = await write;
    if (this.#parts.writer.isReply(written)) this.#record.wrote(written);
    return written;
  }

  #informer<T extends KubeObject>(kind: Kind<T>): Informer<T> {
    const informer = this.#parts.caches.informerOf(kind);
    if (!informer) throw new Error(`${kind.kind} is not cached. Add it to the controller's "reads".`);
    return informer;
  }
}
