import type { Kind } from '../api/kind.ts';
import { type KubeObject, keyOf, type ObjectName } from '../api/object.ts';
import { isApiError } from '../client/api-error.ts';
import type { KubeClient, ListOptions } from '../client/client.ts';
import { withoutManagedFields } from './informer.ts';
import { reflect, type ReflectorOptions, type Sink } from './reflector.ts';

/**
 * A cache for a kind such as Secret that holds only the objects that were asked for. One watch of the kind's metadata
 * shows when they change, so memory does not grow with the objects that nothing refers to.
 */
export class ReferencedObjects<T extends KubeObject> {
  readonly #client: KubeClient;
  readonly #kind: Kind<T>;
  /** By key, then by the version of the API that it was asked for in. */
  readonly #held = new Map<string, Map<string, Promise<T | undefined>>>();
  readonly #onStale: (key: string) => void;

  constructor(client: KubeClient, kind: Kind<T>, onStale: (key: string) => void) {
    this.#client = client;
    this.#kind = kind;
    this.#onStale = onStale;
  }

  /** Whatever was read before the watch began, or across a gap in it, is reported stale. */
  start(options: ReflectorOptions, signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const sink: Sink<T> = {
        list: async (kind, scope) => {
          const resourceVersion = await this.#presentVersion(kind, scope);
          for (const key of [...this.#held.keys()]) this.#expire(key);
          resolve();
          return resourceVersion;
        },
        event: ({ object }) => this.#expire(keyOf(object.metadata)),
        missing: resolve,
      };
      const onError = (error: unknown): void => {
        options.onError?.(error);
        resolve();
      };
      void reflect(this.#client, this.#kind, sink, { ...options, metadataOnly: true, onError }, signal).then(resolve);
    });
  }

  load(name: ObjectName, kind: Kind<T> = this.#kind): Promise<T | undefined> {
    const key = keyOf(name);
    const versions = this.#held.get(key) ?? new Map<string, Promise<T | undefined>>();
    let held = versions.get(kind.apiVersion);
    if (!held) {
      this.#held.set(key, versions.set(kind.apiVersion, (held = this.#fetch(kind, name))));
      held.catch(() => this.release(key));
    }
    return held;
  }

  release(key: string): void {
    this.#held.delete(key);
  }

  async #fetch(kind: Kind<T>, name: ObjectName): Promise<T | undefined> {
    try {
      const object = await this.#client.get(kind, name);
      return object && withoutManagedFields(object);
    } catch (error) {
      // No object can have a name that is not valid.
      if (isApiError(error, 400)) return undefined;
      throw error;
    }
  }

  async #presentVersion(kind: Kind<T>, scope: ListOptions): Promise<string> {
    for await (const page of this.#client.pages(kind, { ...scope, pageSize: 1 })) return page.resourceVersion;
    return '';
  }

  #expire(key: string): void {
    if (this.#held.delete(key)) this.#onStale(key);
  }
}
