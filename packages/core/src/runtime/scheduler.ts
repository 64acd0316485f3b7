import { asFailure } from '../api/failure.ts';
import { type Kind, resourceNameOf } from '../api/kind.ts';
import { type KubeObject, keyOf } from '../api/object.ts';
import type { Logger } from '../logging/logger.ts';
import { type Deadline, deadline } from '../queue/deadline.ts';
import { WorkQueue } from '../queue/work-queue.ts';
import { sameInput } from '../status/object-input.ts';
import type { Metrics } from '../telemetry/metrics.ts';
import type { KeyController, Pass } from './controller.ts';
import { Dependencies, type Dependency } from './dependencies.ts';
import { Interruption, Unfinished } from './object-lifecycle.ts';
import { type HubParts, PassHub } from './pass-hub.ts';

export interface SchedulerParts extends HubParts {
  concurrency: number;
  log: Logger;
  metrics: Metrics;
  /** Aborts the passes in progress. */
  signal: AbortSignal;
}

interface RunningPass {
  limit: Deadline;
  /**
   * The object revisions that the pass wrote. `wakes` are the changes seen during the pass, each with its requeue
   * delay.
   */
  wrote: Set<string>;
  wakes: { revision: string | undefined; delay: number }[];
}

/** Decides when each key of one controller gets a pass, and gives it one. */
export class Scheduler {
  readonly #controller: KeyController;
  readonly #parts: SchedulerParts;
  readonly #queue: WorkQueue;
  readonly #dependencies = new Dependencies<string>();
  readonly #running = new Map<string, RunningPass>();
  /**
   * The keys with a longer delay than the controller's `debounce`: their last pass asked for it, or listed many
   * objects.
   */
  readonly #debounces = new Map<string, number>();
  /** By key, the `isOver` that the last pass gave to `gather`. */
  readonly #burstEnds = new Map<string, () => boolean>();
  readonly #onUnread: (read: Dependency) => void;
  #started = false;

  /** `subject` is the kind whose objects the keys name, if they do. A new spec interrupts the pass over the old one. */
  constructor(controller: KeyController, parts: SchedulerParts, onUnread: (read: Dependency) => void, subject?: Kind) {
    const { name, triggers, reads = [], backoff, spareWorkers } = controller;
    this.#controller = controller;
    this.#parts = parts;
    this.#onUnread = onUnread;
    this.#queue = new WorkQueue({
      concurrency: parts.concurrency,
      spareWorkers,
      backoff,
      run: (key) => this.#run(key),
      groupOf: (key) => controller.groupOf?.(key) ?? key,
      observer: parts.metrics.observerFor(name),
    });
    parts.metrics.trackQueue(name, this.#queue, parts.concurrency);

    const kinds = new Map([...triggers.map(({ kind }) => kind), ...reads].map((kind) => [resourceNameOf(kind), kind]));
    for (const [resource, kind] of kinds) {
      const informer = parts.caches.add(kind);
      const interrupts = subject !== undefined && resourceNameOf(subject) === resource;
      informer.onChange((before, after) => this.#changed(resource, before, after, interrupts));
      informer.onServed(() => this.#wakeReaders({ resource, whole: 'served' }));
    }
    parts.caches.onStale((resource, key) => this.#wakeReaders({ resource, key }));
  }

  /** Gives every key a first pass. The caches must have synced. */
  start(): void {
    this.#started = true;
    for (const trigger of this.#controller.triggers) {
      for (const object of this.#parts.caches.informerOf(trigger.kind)?.store.list() ?? []) {
        for (const key of trigger.keysOf(object)) this.#queue.add(key);
      }
    }
  }

  stop(): Promise<void> {
    return this.#queue.stop();
  }

  hasReadersOf(read: Dependency): boolean {
    return this.#dependencies.readersOf(read).length > 0;
  }

  #changed(resource: string, before: KubeObject | undefined, after: KubeObject | undefined, interrupts: boolean): void {
    if (!this.#started) return;
    const revision = after && revisionOf(after);
    if (!before || !after || !sameInput(before.metadata, after.metadata)) {
      const triggers = this.#controller.triggers.filter(({ kind }) => resourceNameOf(kind) === resource);
      const keys = triggers.flatMap((trigger) => [before, after].flatMap((one) => (one ? trigger.keysOf(one) : [])));
      const respecified = before?.metadata.generation !== after?.metadata.generation;
      for (const key of new Set(keys)) {
        if (interrupts && respecified) this.#running.get(key)?.limit.abort(new Interruption('the spec changed'));
        if (respecified) this.#queue.forgetFailures(key);
        this.#wake(key, 0, revision);
      }
    }
    const { debounce = 0 } = this.#controller;
    for (const key of this.#dependencies.concernedBy(resource, before, after)) {
      this.#wake(key, this.#burstEnds.get(key)?.() ? 0 : (this.#debounces.get(key) ?? debounce), revision);
    }
  }

  #wakeReaders(read: Dependency): void {
    for (const key of this.#dependencies.readersOf(read)) this.#wake(key, 0);
  }

  // Only when a pass ends is it known which changes were its own: a watch can outrun the reply to a write.
  #wake(key: string, delay: number, revision?: string): void {
    const running = this.#running.get(key);
    if (running) running.wakes.push({ revision, delay });
    else this.#queue.addAfter(key, delay);
  }

  async #run(key: string): Promise<void> {
    const { name, deadline: allowed = 300_000, debounce = 0 } = this.#controller;
    const { metrics, signal } = this.#parts;
    const log = this.#parts.log.child({ controller: name, key });
    const earlierReads = this.#dependencies.clear(key);
    const pass: RunningPass = { limit: deadline(allowed, signal), wrote: new Set(), wakes: [] };
    const wake = this.#wakerOf(key);
    const hub = new PassHub(this.#parts, {
      wake,
      read: (read, filter) => this.#dependencies.add(key, read, filter),
      wrote: (object) => pass.wrote.add(revisionOf(object)),
    });
    let gathering = 0;
    this.#burstEnds.delete(key);
    const gather: Pass['gather'] = (milliseconds, isOver) => {
      gathering = milliseconds;
      if (isOver) this.#burstEnds.set(key, isOver);
    };
    this.#running.set(key, pass);
    try {
      const again = await this.#controller.reconcile(key, { hub, log, signal: pass.limit.signal, wake, gather });
      if (again !== undefined) this.#queue.addAfter(key, again);
      metrics.countPass(name, again === undefined ? 'success' : 'requeue_after');
    } catch (error) {
      if (error instanceof Interruption) this.#queue.add(key);
      else this.#failed(key, error, log);
    } finally {
      pass.limit.release();
      this.#running.delete(key);
      const patience = Math.max(gathering, debounce ? hub.breadth : 0);
      if (patience > debounce) this.#debounces.set(key, patience);
      else this.#debounces.delete(key);
      for (const { revision = '', delay } of pass.wakes)
        if (!pass.wrote.has(revision)) this.#queue.addAfter(key, delay);
      for (const read of earlierReads) this.#onUnread(read);
    }
  }

  // Created outside `#run`, or whoever keeps `wake` would keep all of the pass's closures in memory.
  #wakerOf(key: string): () => void {
    return () => this.#queue.add(key);
  }

  /** Throws to have the queue retry. */
  #failed(key: string, error: unknown, log: Logger): void {
    const { failure, again } = error instanceof Unfinished ? error : new Unfinished(asFailure(error));
    const { remedy, reason, message, cause } = failure;
    const result = ({ retry: 'error', stall: 'terminal', wait: 'success' } as const)[remedy];
    const stack = cause instanceof TypeError ? cause.stack : undefined;
    this.#parts.metrics.countPass(this.#controller.name, result);
    if (remedy === 'wait') log.debug('Waiting', { reason, detail: message });
    else log.error(remedy === 'stall' ? 'Stalled' : 'Failed; will retry', { reason, error: message, stack });
    if (again !== undefined) this.#queue.addAfter(key, again);
    if (remedy === 'retry') throw failure;
  }
}

function revisionOf({ metadata }: KubeObject): string {
  return `${keyOf(metadata)} ${metadata.uid} ${metadata.resourceVersion}`;
}
