import { setMaxListeners } from 'node:events';
import { type KubeObject, nameOfKey } from '../api/object.ts';
import { type LabelSelector, matchesSelector } from '../api/selector.ts';
import { Caches } from '../cache/caches.ts';
import type { ChangeHandler } from '../cache/informer.ts';
import type { KubeClient } from '../client/client.ts';
import type { Logger } from '../logging/logger.ts';
import { whenAborted, withDeadline } from '../queue/deadline.ts';
import { FirstReports } from '../status/first-reports.ts';
import { ObjectWriter } from '../status/object-writer.ts';
import { EventRecorder } from '../telemetry/events.ts';
import { Metrics } from '../telemetry/metrics.ts';
import type { CachedObjects, Sample } from '../telemetry/state-gauges.ts';
import type { Controller } from './controller.ts';
import type { Dependency } from './dependencies.ts';
import { Interruption, withLifecycle } from './object-lifecycle.ts';
import { Scheduler, type SchedulerParts } from './scheduler.ts';

export interface ManagerOptions {
  client: KubeClient;
  log: Logger;
  controllers: readonly Controller[];
  metrics?: Metrics;
  /** Workers for each controller [4]. */
  concurrency?: number;
  namespace?: string;
  selector?: LabelSelector;
  /** Called for each change of a selected object that a controller is for, even before the controllers start. */
  onChange?: ChangeHandler<KubeObject>;
}

const GRACE = 3000;

/** Runs controllers over shared caches. */
export class Manager {
  readonly #caches: Caches;
  readonly #events: EventRecorder;
  readonly #schedulers: Scheduler[];
  readonly #metrics: Metrics;
  readonly #measure: () => Sample[];
  readonly #life = new AbortController();

  constructor(options: ManagerOptions) {
    const { client, log, namespace, metrics = new Metrics(), concurrency = 4, selector = {} } = options;
    const { signal } = this.#life;
    setMaxListeners(0, signal);
    const caches = (this.#caches = new Caches({ client, log, namespace, signal }));
    const events = (this.#events = new EventRecorder(client, log));
    const writer = new ObjectWriter(client, caches);
    const firstReports = new FirstReports();
    const shared = { client, caches, writer, firstReports, events, selector };
    const parts: SchedulerParts = { ...shared, concurrency, log, metrics, signal };
    const onUnread = (read: Dependency): void => {
      if ('key' in read && !this.#schedulers.some((one) => one.hasReadersOf(read)))
        caches.release(read.resource, read.key);
    };
    const selected = (object?: KubeObject): KubeObject | undefined =>
      object && matchesSelector(selector, object.metadata.labels) ? object : undefined;

    const cache: CachedObjects = {
      get: (kind, name) => caches.informerOf(kind)?.store.get(name),
      list: (kind) => caches.informerOf(kind)?.store.list() ?? [],
      selects: (object) => selected(object) !== undefined,
    };
    this.#metrics = metrics;
    this.#measure = () => options.controllers.flatMap(({ measure }) => measure?.(cache) ?? []);

    this.#schedulers = options.controllers.map((controller) => {
      if (!('for' in controller)) return new Scheduler(controller, parts, onUnread);
      const informer = caches.add(controller.for);
      informer.onChange((before, after) => options.onChange?.(selected(before), selected(after)));
      const keyed = withLifecycle(controller, (key) => informer.store.get(nameOfKey(key)));
      return new Scheduler(keyed, parts, onUnread, controller.for);
    });
    caches.onGone((object) => {
      writer.forget(object);
      firstReports.forget(object);
    });
  }

  /** How many objects the caches hold. */
  get cachedObjects(): number {
    return this.#caches.size;
  }

  /** Fills the caches. A replica that does not lead does this too, so that it can take over at once. */
  sync(): Promise<void> {
    return this.#caches.start();
  }

  start(): void {
    for (const scheduler of this.#schedulers) scheduler.start();
    this.#metrics.setRunning(this.#measure);
  }

  /** Gives the passes in progress a moment to end, then aborts them. */
  async stop(): Promise<void> {
    this.#metrics.setRunning(undefined);
    const drained = Promise.all(this.#schedulers.map((one) => one.stop())).then(() => this.#events.flushed());
    const drain = (): Promise<void> => withDeadline(GRACE, undefined, (up) => Promise.race([drained, whenAborted(up)]));
    await drain();
    this.#life.abort(new Interruption('shutting down'));
    await drain();
  }
}
