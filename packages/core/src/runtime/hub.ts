import type { Kind } from '../api/kind.ts';
import type { KubeObject, ObjectName } from '../api/object.ts';
import type { EventReport, Outcome } from '../api/outcome.ts';
import type { Index } from '../cache/store.ts';
import type { KubeClient } from '../client/client.ts';

/**
 * The cluster that an app runs against, as one pass sees it.
 *
 * Reads come from the caches and are remembered: the key is woken when something that its last pass read, or looked
 * for and did not find, changes. Writes show in the caches at once, and do not wake the key that made them.
 */
export interface Hub {
  get<T extends KubeObject>(kind: Kind<T>, name: ObjectName, options?: ReadOptions<T>): T | undefined;
  list<T extends KubeObject>(kind: Kind<T>, options?: ReadOptions<T>): T[];
  /** The objects that `index` files under `value`. Define an index once, at the top of a module. */
  find<T extends KubeObject>(index: Index<T>, value: string, options?: ReadOptions<T>): T[];
  /**
   * Reads an object of a kind that is not cached whole, such as a Secret. Such objects are held in memory only while
   * something refers to them.
   */
  load<T extends KubeObject>(kind: Kind<T>, name: ObjectName): Promise<T | undefined>;
  /** Whether the kind's CRD is installed. */
  serves(kind: Kind): boolean;
  /**
   * Whether `--watch-label-selector` admits the object. The runtime asks this of an object controller's own objects; a
   * key controller must ask it itself. Reads are never narrowed, or an object out of view would look deleted.
   */
  selects(object: KubeObject): boolean;

  /** Forced server-side apply. Nothing is sent when the object is already as this app applied it. */
  apply<T extends KubeObject>(kind: Kind<T>, object: T): Promise<T>;
  /** Fails with a 409 when the name is taken. */
  create<T extends KubeObject>(kind: Kind<T>, object: T): Promise<T>;
  /** A JSON merge patch. Like the writes below, it fails with a 404 or 409 if `object` was deleted or replaced. */
  patch<T extends KubeObject>(kind: Kind<T>, object: T, patch: object): Promise<T>;
  /** Deletes this very object. One that is already gone is no error. */
  delete<T extends KubeObject>(kind: Kind<T>, object: T): Promise<void>;
  addFinalizer<T extends KubeObject>(kind: Kind<T>, object: T, finalizer: string): Promise<T>;
  removeFinalizer<T extends KubeObject>(kind: Kind<T>, object: T, finalizer: string): Promise<T>;
  /** Lays `status` over the stored one and writes it if that changes anything. It sets no conditions. */
  setStatus<T extends KubeObject>(kind: Kind<T>, object: T, status: NonNullable<Outcome<T>['status']>): Promise<T>;
  /** Writes an outcome as the runtime does after `reconcile`: status, conditions, state annotation and event. */
  report<T extends KubeObject>(kind: Kind<T>, object: T, outcome: Outcome<T>): Promise<T>;
  /** Records an event in the background. Repeats are counted, not repeated. */
  event(object: KubeObject, event: EventReport): void;

  /** For reads that must not come from a cache. They wake nothing. */
  readonly client: KubeClient;
}

export interface ReadOptions<T> {
  /** Narrows the changes that wake the reader. An object that appears or goes always does. */
  wakeOn?(this: void, before: T, after: T): boolean;
}
