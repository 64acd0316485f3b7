import { messageOf } from '../api/failure.ts';
import { type Kind, resourceNameOf } from '../api/kind.ts';
import type { KubeObject } from '../api/object.ts';
import type { KubeClient } from '../client/client.ts';
import type { Logger } from '../logging/logger.ts';
import { Informer } from './informer.ts';
import { ReferencedObjects } from './referenced-objects.ts';
import type { ReflectorOptions } from './reflector.ts';

export interface CacheScope {
  client: KubeClient;
  /** All namespaces when left out. */
  namespace?: string;
  log: Logger;
  signal: AbortSignal;
}

/** One informer per kind, shared by an app's controllers. */
export class Caches {
  readonly #scope: CacheScope;
  readonly #informers = new Map<string, Informer<KubeObject>>();
  readonly #referenced = new Map<string, { objects: ReferencedObjects<KubeObject>; started: Promise<void> }>();
  readonly #staleHandlers: ((resource: string, key: string) => void)[] = [];

  constructor(scope: CacheScope) {
    this.#scope = scope;
  }

  get size(): number {
    return [...this.#informers.values()].reduce((sum, { store }) => sum + store.size, 0);
  }

  add(kind: Kind): Informer<KubeObject> {
    const { client } = this.#scope;
    const trim = (object: KubeObject): KubeObject => withFieldsOf(client.fieldManager, object);
    const informer = this.informerOf(kind) ?? new Informer(client, kind, { ...this.#optionsFor(kind), trim });
    this.#informers.set(resourceNameOf(kind), informer);
    return informer;
  }

  informerOf<T extends KubeObject>(kind: Kind<T>): Informer<T> | undefined {
    return this.#informers.get(resourceNameOf(kind)) as Informer<T> | undefined;
  }

  /** Resolves when every informer has synced. */
  async start(): Promise<void> {
    const { log, signal } = this.#scope;
    await Promise.all(
      [...this.#informers].map(async ([resource, informer]) => {
        await informer.start(signal);
        if (!informer.served) log.info('A CRD is not installed; it will be used when it appears', { resource });
      }),
    );
  }

  covers(namespace: string | undefined): boolean {
    return !this.#scope.namespace || this.#scope.namespace === namespace;
  }

  /** The watch starts with the first use, so an app that reads no Secret needs no right to. */
  async referenced<T extends KubeObject>(kind: Kind<T>): Promise<ReferencedObjects<T>> {
    const resource = resourceNameOf(kind);
    let entry = this.#referenced.get(resource);
    if (!entry) {
      const objects = new ReferencedObjects<KubeObject>(this.#scope.client, kind, (key) => {
        for (const handler of this.#staleHandlers) handler(resource, key);
      });
      entry = { objects, started: objects.start(this.#optionsFor(kind), this.#scope.signal) };
      this.#referenced.set(resource, entry);
    }
    await entry.started;
    return entry.objects as ReferencedObjects<T>;
  }

  onGone(handler: (object: KubeObject) => void): void {
    for (const informer of this.#informers.values()) {
      informer.onChange((before, after) => {
        if (before && before.metadata.uid !== after?.metadata.uid) handler(before);
      });
    }
  }

  /** Called when an object that was loaded through `referenced` may have changed. */
  onStale(handler: (resource: string, key: string) => void): void {
    this.#staleHandlers.push(handler);
  }

  /** Nothing refers to this object any more. */
  release(resource: string, key: string): void {
    this.#referenced.get(resource)?.objects.release(key);
  }

  #optionsFor(kind: Kind): ReflectorOptions {
    const { namespace, log } = this.#scope;
    return {
      namespace,
      onError: (error) => log.warn('A watch failed', { resource: resourceNameOf(kind), error: messageOf(error) }),
    };
  }
}

// Keeps only the app's own managedFields entry, which shows whether an apply would change anything. The other entries
// would only take memory.
function withFieldsOf(manager: string, object: KubeObject): KubeObject {
  const { managedFields, ...metadata } = object.metadata;
  const own = managedFields?.filter((entry) => entry.manager === manager && entry.operation === 'Apply');
  return { ...object, metadata: own?.length ? { ...metadata, managedFields: own } : metadata };
}
