import { Informer, isApiError, keyOf, type Kind, type KubeClient, type KubeObject } from '@beachhead/core';
import type { ObjectName } from '@beachhead/core';

const watches = new WeakMap<KubeClient, Map<string, KindWatch>>();

/**
 * One watch of a kind's metadata on one cluster, shared by all its listeners and closed with the last. It stores the
 * objects' resourceVersions and none of their content.
 */
export class KindWatch {
  /** The credentials may not list the kind in this watch's scope. */
  forbidden = false;
  /** The first list is done. Listeners that were added earlier are called at that moment. */
  synced = false;
  readonly #informer: Informer<KubeObject>;
  readonly #listeners = new Map<string, Set<() => void>>();
  readonly #stopped = new AbortController();

  /** The watch of one namespace, or of all. Call `listen` at once, since only the last listener's leaving stops it. */
  static of(client: KubeClient, kind: Kind, labelSelector: string, namespace?: string): KindWatch {
    const open = watches.get(client) ?? new Map<string, KindWatch>();
    const key = `${kind.apiVersion} ${kind.kind} ${labelSelector} ${namespace ?? ''}`;
    const watch = open.get(key) ?? new KindWatch(client, kind, { namespace, labelSelector }, () => open.delete(key));
    watches.set(client, open.set(key, watch));
    return watch;
  }

  private constructor(
    client: KubeClient,
    kind: Kind,
    scope: { namespace?: string; labelSelector: string },
    onStop: () => void,
  ) {
    const onError = (error: unknown): void => {
      if (this.forbidden || !isApiError(error, 403)) return;
      this.forbidden = true;
      this.#tellAll();
    };
    this.#informer = new Informer(client, kind, { ...scope, metadataOnly: true, trim, onError });
    this.#informer.onChange((before, after) => {
      this.forbidden = false;
      const object = after ?? before;
      if (object) for (const listener of this.#listeners.get(keyOf(object.metadata)) ?? []) listener();
    });
    this.#stopped.signal.addEventListener('abort', onStop);
    this.#informer.start(this.#stopped.signal).then(
      () => {
        this.synced = true;
        this.#tellAll();
      },
      () => undefined,
    );
  }

  /** Undefined for an object whose changes this watch does not see. */
  versionOf(name: ObjectName): string | undefined {
    return this.forbidden ? undefined : this.#informer.store.get(name)?.metadata.resourceVersion;
  }

  /** Returns a function to stop listening. */
  listen(name: ObjectName, listener: () => void): () => void {
    const key = keyOf(name);
    const listeners = this.#listeners.get(key) ?? new Set();
    this.#listeners.set(key, listeners.add(listener));
    return () => {
      if (listeners.delete(listener) && listeners.size === 0) this.#listeners.delete(key);
      if (this.#listeners.size === 0) this.#stopped.abort();
    };
  }

  #tellAll(): void {
    for (const listener of [...this.#listeners.values()].flatMap((listeners) => [...listeners])) listener();
  }
}

function trim({ apiVersion, kind, metadata: { name, namespace, resourceVersion } }: KubeObject): KubeObject {
  return { apiVersion, kind, metadata: { name, namespace, resourceVersion } };
}
