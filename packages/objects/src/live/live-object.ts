import { type AnyObject, backoffDelay, type Kind, type KubeClient, type KubeObject } from '@beachhead/core';
import { type ObjectName, titleOf } from '@beachhead/core';
import PQueue from 'p-queue';
import { KindWatch } from './kind-watch.ts';

const READS_PER_CLUSTER = 4;
const POLL = { first: 1000, longest: 30_000 };

const reads = new WeakMap<KubeClient, PQueue>();

export interface LiveScope {
  /** The namespace of objects that have none in the manifest. */
  namespace: string;
  /** Selects the objects to watch. An object that it does not select is polled. */
  labelSelector: string;
}

/** One object on its cluster: read it, then wait until it is worth reading again. */
export class LiveObject {
  /** Undefined until a read has found where the cluster serves it. */
  kind?: Kind<AnyObject>;
  name: ObjectName;
  readonly #client: KubeClient;
  readonly #type: { apiVersion: string; kind: string };
  readonly #labelSelector: string;
  readonly #signal: AbortSignal;
  #watch?: { shared: KindWatch; wide: boolean; leave(): void };
  #version?: string;
  #failed = false;
  #stale = false;
  #polls = 0;
  #wake?: () => void;

  /** Call `close` at the end. */
  constructor(client: KubeClient, { apiVersion, kind, metadata }: KubeObject, scope: LiveScope, signal: AbortSignal) {
    this.#client = client;
    this.#type = { apiVersion, kind };
    this.#labelSelector = scope.labelSelector;
    this.#signal = signal;
    this.name = { name: metadata.name, namespace: metadata.namespace || scope.namespace };
  }

  get title(): string {
    return titleOf({ kind: this.#type.kind, metadata: this.name });
  }

  /** The object as it is now, with its managedFields. Undefined if it, or its kind, does not exist. */
  async read(): Promise<AnyObject | undefined> {
    const queue = reads.get(this.#client) ?? new PQueue({ concurrency: READS_PER_CLUSTER });
    reads.set(this.#client, queue);
    this.#failed = true;
    const object = await queue.add(() => this.#get(), { signal: this.#signal });
    this.#failed = false;
    this.#version = object?.metadata.resourceVersion;
    return object;
  }

  /**
   * Resolves when the object may differ from the last read, after `longest` milliseconds, or on `close`. An object
   * that no watch sees, such as one that is missing, is polled. The watch opens only now, as most objects that are
   * read for their health are never waited for.
   */
  async changed(longest = Infinity): Promise<void> {
    if (this.#signal.aborted) return;
    if (this.kind && !this.#watch) this.#listen(this.kind, true);
    if (this.#stale && this.#differs()) return;
    const watched = this.#isWatched();
    this.#polls = watched ? 0 : this.#polls + 1;
    const timers: NodeJS.Timeout[] = [];
    await new Promise<void>((resolve) => {
      this.#wake = resolve;
      // A watch that has just been opened will have listed the object by then, which saves the read.
      const poll = (): void => {
        if (!this.#isWatched() || this.#differs()) resolve();
      };
      if (!watched) timers.push(setTimeout(poll, backoffDelay(POLL, this.#polls)));
      if (longest < Infinity) timers.push(setTimeout(resolve, longest));
    });
    timers.forEach(clearTimeout);
  }

  close(): void {
    this.#watch?.leave();
    this.#watch = undefined;
    this.#wake?.();
  }

  async #get(): Promise<AnyObject | undefined> {
    const signal = this.#signal;
    this.kind ??= await this.#client.discover(this.#type.apiVersion, this.#type.kind, { signal });
    signal.throwIfAborted();
    if (!this.kind) return undefined;
    if (!this.kind.namespaced) this.name = { name: this.name.name };
    if (this.#isTooWide()) this.#listen(this.kind, false);
    this.#stale = false;
    return this.#client.get(this.kind, this.name, { signal, exact: true });
  }

  #listen(kind: Kind, wide: boolean): void {
    this.#watch?.leave();
    const shared = KindWatch.of(this.#client, kind, this.#labelSelector, wide ? undefined : this.name.namespace);
    const leave = shared.listen(this.name, () => {
      this.#stale = true;
      if (this.#differs()) this.#wake?.();
    });
    this.#watch = { shared, wide, leave };
    // A watch that was open already will not report what has changed since the read.
    this.#stale = shared.synced || shared.forbidden;
  }

  #isWatched(): boolean {
    return !this.#failed && this.#watch?.shared.versionOf(this.name) !== undefined;
  }

  #differs(): boolean {
    return this.#isTooWide() || this.#watch?.shared.versionOf(this.name) !== this.#version;
  }

  // Credentials that are confined to some namespaces get a watch for each.
  #isTooWide(): boolean {
    return Boolean(this.#watch?.wide && this.#watch.shared.forbidden && this.name.namespace);
  }
}
