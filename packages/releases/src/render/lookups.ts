import { type AnyObject, ApiError, exactJson, isApiError, secretData, stall } from '@beachhead/core';
import { type Access, isSecret } from '@beachhead/objects';
import type { Lookup } from './api-path.ts';
import { READ_TIMEOUT } from './discovery-cache.ts';

/** Narrows what `lookup` sees. */
export interface LookupPolicy {
  /** Throws a Failure for a lookup that is not allowed. */
  authorize?(lookup: Lookup): Promise<void>;
  /** An object that is not shown looks absent. */
  shows?(object: AnyObject): boolean | Promise<boolean>;
}

interface ObjectList {
  apiVersion: string;
  kind: string;
  metadata: { continue?: string };
  items: AnyObject[] | null;
}

const MOST_LOOKUPS = 1000;
const MOST_MIB = 64;
const PAGE_SIZE = 100;

/** Answers the `lookup` calls of one run of helm from the cluster. */
export class Lookups {
  /** The values of the Secrets that were shown, which an error must not repeat. */
  readonly secrets: string[] = [];
  /** The lookups that showed nothing, or a list that the policy may have shortened. */
  readonly partial: Lookup[] = [];
  readonly #access: Access;
  readonly #policy: LookupPolicy;
  #count = 0;
  #size = 0;

  constructor(access: Access, policy: LookupPolicy = {}) {
    this.#access = access;
    this.#policy = policy;
  }

  /** Whether the render depends on what the cluster holds. */
  get consulted(): boolean {
    return this.#count > 0;
  }

  /** Throws a 404 for what is absent or hidden. */
  async read(lookup: Lookup): Promise<unknown> {
    if (++this.#count > MOST_LOOKUPS) throw tooMuch(`makes more than ${MOST_LOOKUPS} lookups`);
    await this.#policy.authorize?.(lookup);
    return lookup.name === undefined ? this.#list(lookup) : this.#get(lookup);
  }

  async #get(lookup: Lookup): Promise<AnyObject> {
    const object = await this.#fetch<AnyObject>(lookup).catch((error: unknown) => {
      if (isApiError(error, 404)) return undefined;
      throw error;
    });
    if (object && (await this.#shows(object))) return object;
    this.partial.push(lookup);
    throw new ApiError(404, { reason: 'NotFound' });
  }

  async #list(lookup: Lookup): Promise<ObjectList> {
    this.partial.push(lookup);
    const items: AnyObject[] = [];
    for (let token: string | undefined; ;) {
      const page = await this.#fetch<ObjectList>(lookup, { limit: PAGE_SIZE, continue: token });
      const { apiVersion, kind } = page;
      for (const item of page.items ?? []) {
        const object = { ...item, apiVersion, kind: kind.replace(/List$/, '') };
        if (await this.#shows(object)) items.push(object);
      }
      token = page.metadata.continue;
      if (!token) return { apiVersion, kind, metadata: {}, items };
    }
  }

  async #shows(object: AnyObject): Promise<boolean> {
    if ((await this.#policy.shows?.(object)) === false) return false;
    this.#size += exactJson(object).length;
    if (this.#size > MOST_MIB * 2 ** 20) throw tooMuch(`looks up more than ${MOST_MIB} MiB`);
    if (isSecret(object)) this.secrets.push(...Object.values(secretData(object)));
    return true;
  }

  // The path is made anew from the parts that were judged, so that the server cannot read it another way.
  #fetch<T>(lookup: Lookup, query?: Record<string, string | number | undefined>): Promise<T> {
    const { group, version, namespace, resource, name } = lookup;
    const parts = [group ? 'apis' : 'api', group, version, namespace && 'namespaces', namespace, resource, name];
    const path = parts.map((part) => (part ? `/${encodeURIComponent(part)}` : '')).join('');
    const { client, signal } = this.#access;
    return client.request<T>({ path, query, signal, exact: true, timeout: READ_TIMEOUT });
  }
}

function tooMuch(what: string): Error {
  return stall('RenderTooLarge', `the chart ${what}. Set its values so that it looks up less.`);
}
