import { type Kind, kindAt } from '../api/kind.ts';
import type { AnyObject, KubeObject } from '../api/object.ts';
import { unlessAborted } from '../queue/deadline.ts';
import { ConnectionError, isApiError } from './api-error.ts';
import type { CallOptions, Requester } from './requester.ts';

interface ResourceList {
  resources: { name: string; kind: string; namespaced: boolean }[];
}

/** Finds where kinds are served. It remembers what it found, but not what it missed: a CRD may arrive later. */
export class Discovery {
  readonly #requester: Requester;
  readonly #found = new Map<string, Kind<AnyObject>>();
  readonly #reading = new Map<string, Promise<void>>();

  constructor(requester: Requester) {
    this.#requester = requester;
  }

  async find(apiVersion: string, kind: string, options?: CallOptions): Promise<Kind<AnyObject> | undefined> {
    const key = `${apiVersion} ${kind}`;
    // Another caller's read is trusted only for what it finds, since it may have begun before a CRD arrived.
    const earlier = this.#found.has(key) ? undefined : this.#reading.get(apiVersion)?.catch(throwIfUnanswered);
    if (earlier) await (options?.signal ? unlessAborted(earlier, options.signal) : earlier);
    if (!this.#found.has(key)) {
      const reading = this.#learn(apiVersion, options).finally(() => this.#reading.delete(apiVersion));
      this.#reading.set(apiVersion, reading);
      await reading;
    }
    return this.#found.get(key);
  }

  async locate<T extends KubeObject>(kind: Kind<T>, options?: CallOptions): Promise<Kind<T> | undefined> {
    const serves = async (apiVersion: string): Promise<boolean> =>
      (await this.#kindsAt(apiVersion, options)).some(({ plural }) => plural === kind.plural);
    if (await serves(kind.apiVersion)) return kind;
    const group = await this.#read<{ versions: { version: string }[] }>(`/apis/${kind.group}`, options);
    for (const { version } of group?.versions ?? []) {
      const apiVersion = `${kind.group}/${version}`;
      if (version !== kind.version && (await serves(apiVersion))) return { ...kind, version, apiVersion };
    }
    return undefined;
  }

  async #learn(apiVersion: string, options?: CallOptions): Promise<void> {
    for (const served of await this.#kindsAt(apiVersion, options))
      this.#found.set(`${apiVersion} ${served.kind}`, served);
  }

  async #kindsAt(apiVersion: string, options?: CallOptions): Promise<Kind<AnyObject>[]> {
    if (!/^([a-z0-9][a-z0-9.-]*\/)?[a-z0-9]+$/.test(apiVersion)) return [];
    const list = await this.#read<ResourceList>(groupPath(apiVersion), options);
    return (list?.resources ?? [])
      .filter(({ name }) => !name.includes('/'))
      .map(({ name, kind, namespaced }) => kindAt({ apiVersion, kind, plural: name, namespaced }));
  }

  async #read<T>(path: string, options?: CallOptions): Promise<T | undefined> {
    try {
      return await this.#requester.json<T>({ ...options, path });
    } catch (error) {
      if (isApiError(error, 404)) return undefined;
      throw error;
    }
  }
}

function throwIfUnanswered(error: unknown): void {
  if (error instanceof ConnectionError) throw error;
}

export function groupPath(apiVersion: string): string {
  return apiVersion.includes('/') ? `/apis/${apiVersion}` : `/api/${apiVersion}`;
}
