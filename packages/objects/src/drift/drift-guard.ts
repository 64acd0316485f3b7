import type { AnyObject } from '@beachhead/core';
import { setMaxListeners } from 'node:events';
import { ObjectGuard, type DriftOptions, type UnrepairedDrift } from './object-guard.ts';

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

  /** The unrepaired drift of the first object that has any. */
  get unrepaired(): UnrepairedDrift | undefined {
    return this.#guards.find((guard) => guard.unrepaired)?.unrepaired;
  }

  /** Resolves when no repair is under way, and none will start. */
  async stop(): Promise<void> {
    this.#stopped.abort();
    await Promise.all(this.#guards.map((guard) => guard.close()));
  }
}
