import type { AnyObject, EventReport, KubeClient } from '@beachhead/core';
import { setMaxListeners } from 'node:events';
import { ObjectGuard } from './object-guard.ts';
import type { Marks } from './wanted-object.ts';

/** Whoever applied the objects that a guard keeps. Repairs are made in its name. */
export interface Keeper {
  fieldManager: string;
  /** Selects all that it applies. An object that loses the label leaves the watch, which is a change like any other. */
  labelSelector: string;
  /** For objects that name none. */
  namespace: string;
  /** They are put back whatever is excluded. */
  marks?: Marks;
  /** How a user has an object or a field left alone, in the imperative: `add it to driftExclusions`. */
  wayOut: string;
  /** Asked before each repair. While the answer is no, it is asked again every few seconds. */
  isInForce(signal: AbortSignal): Promise<boolean>;
  /** Asked after each read. An object that is not its own is left alone [all are]. */
  owns?(live: AnyObject): boolean;
}

/** An object that stays unlike its manifest. The message names the object and its fields, and no value. */
export interface UnrepairedDrift {
  reason: 'DriftNotRepaired' | 'DriftContested';
  message: string;
}

export interface DriftOptions {
  client: KubeClient;
  keeper: Keeper;
  /** JSON pointers to the fields of an object that are left alone. The empty one stands for all of it [none]. */
  excludedPaths?(this: void, object: AnyObject): string[];
  /** The reasons are DriftRepaired, DriftNotRepaired, DriftContested and ForeignFields. */
  onEvent(this: void, event: Required<Pick<EventReport, 'type' | 'reason' | 'message'>>): void;
  /** Called when `unrepaired` may have changed. */
  onChange?(this: void): void;
}

/** Puts the objects of one manifest back when they are edited or deleted, from its construction until `stop`. */
export class DriftGuard {
  readonly #stopped = new AbortController();
  readonly #guards: ObjectGuard[] = [];

  constructor(objects: AnyObject[], options: DriftOptions) {
    setMaxListeners(0, this.#stopped.signal);
    // Of an object that is listed twice, the last was applied.
    const byName = new Map<string, AnyObject>();
    for (const object of objects) {
      const { name, namespace } = object.metadata;
      byName.set(`${object.apiVersion} ${object.kind} ${namespace || options.keeper.namespace} ${name}`, object);
    }
    for (const object of byName.values()) this.#guards.push(new ObjectGuard(object, options, this.#stopped.signal));
  }

  /** That of the first object that has any. */
  get unrepaired(): UnrepairedDrift | undefined {
    return this.#guards.find((guard) => guard.unrepaired)?.unrepaired;
  }

  /** Resolves when no repair is under way, and none will start. */
  async stop(): Promise<void> {
    this.#stopped.abort();
    await Promise.all(this.#guards.map((guard) => guard.close()));
  }
}
