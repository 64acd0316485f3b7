import type { Failure } from '../api/failure.ts';
import type { Kind } from '../api/kind.ts';
import type { KubeObject } from '../api/object.ts';
import type { Outcome } from '../api/outcome.ts';
import type { Logger } from '../logging/logger.ts';
import type { CachedObjects, Sample } from '../telemetry/state-gauges.ts';
import type { Hub } from './hub.ts';

/** What a reconciler is given for one pass. */
export interface Pass {
  /** Reads and writes objects. Whatever a pass reads through it wakes the same key when it changes. */
  readonly hub: Hub;
  /** Aborted at the pass's deadline, on shutdown, and when the object's spec changes under the pass. */
  readonly signal: AbortSignal;
  readonly log: Logger;
  /** Asks for another pass of this key. It stays usable after the pass, for work that goes on in the background. */
  readonly wake: () => void;
  /**
   * Raises `debounce` until the next pass, when this pass expects a burst of changes. `isOver` is called at each
   * change, and returning true ends the wait at once.
   */
  readonly gather: (milliseconds: number, isOver?: () => boolean) => void;
}

interface Scheduling {
  /** Kinds that passes read, besides their own. One whose CRD is missing reads as empty until it appears. */
  reads?: readonly Kind[];
  /** Milliseconds that one pass may take [5 minutes]. */
  deadline?: number;
  /**
   * Milliseconds to gather changes of other objects before a pass, for status roll-ups [0]. It grows to 1 ms for each
   * object that the last pass listed, so that a roll-up takes the same share of the processor in a fleet of any size.
   */
  debounce?: number;
  /** Workers beyond `--concurrent`, one for each group that has none while other passes are slow [`--concurrent`]. */
  spareWorkers?: number;
  /** The shortest and longest delay between retries, in milliseconds [250 ms to 5 minutes]. */
  backoff?: { first: number; longest: number };
  /** What `/metrics` says of its objects. It is called at each scrape, and never on a standby. */
  measure?(this: void, cache: CachedObjects): Sample[];
}

/** Reconciles the objects of one kind. The runtime owns their finalizer, conditions, events and retries. */
export interface ObjectController<T extends KubeObject> extends Scheduling {
  for: Kind<T>;
  /** For logs and metrics, where two kinds share a name [the kind's, in lower case]. */
  name?: string;
  /** Keys of one group share a part of the workers, so that no group can hold them all [the namespace]. */
  groupOf?(object: T): string;
  /** A suspended object is not reconciled, but can still be deleted. */
  suspended?(object: T): boolean;
  /**
   * Returns a Failure if another project's controller manages the object. The object then gets no finalizer and no
   * status, only the state annotation and an event. The check is repeated from time to time.
   */
  managedElsewhere?(object: T, pass: Pass): Promise<Failure | undefined>;
  /** Returns what is true, or throws a Failure. */
  reconcile(object: T, pass: Pass): Outcome<T> | Promise<Outcome<T>>;
  /** The status and conditions that go with a thrown failure. */
  onFailure?(failure: Failure, object: T): Pick<Outcome<T>, 'status' | 'conditions' | 'details' | 'again'>;
  finalizer?: {
    name: string;
    /** Which objects need it [all]. */
    when?(object: T): boolean;
    /** The finalizer is removed once this returns. Throw a Failure to hold the object and say why. */
    finalize(object: T, pass: Pass): void | Promise<void>;
  };
}

/**
 * Reconciles something that is not one object, such as everything that one cluster should run. It writes its own
 * status.
 */
export interface KeyController extends Scheduling {
  name: string;
  /** Which keys a change concerns. Each mapping sees the object before and after the change. */
  triggers: readonly Trigger[];
  groupOf?(key: string): string;
  /** May return the milliseconds until the next pass. A thrown error is retried with backoff. */
  reconcile(key: string, pass: Pass): Promise<number | undefined>;
}

export interface Trigger {
  readonly kind: Kind;
  keysOf(object: KubeObject): readonly string[];
}

export type Controller = ObjectController<KubeObject> | KeyController;

export function defineController<T extends KubeObject>(controller: ObjectController<T>): Controller {
  return controller;
}

export function defineKeyController(controller: KeyController): Controller {
  return controller;
}

/** Fires when an object appears, goes, or changes in anything but its status. */
export function trigger<T extends KubeObject>(kind: Kind<T>, keysOf: (object: T) => readonly string[]): Trigger {
  return { kind, keysOf };
}
