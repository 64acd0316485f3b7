import { hashOf, isApiError, type Kind } from '@beachhead/core';
import type { Access } from '@beachhead/objects';
import type { DiscoveryPath } from './api-path.ts';
import {
  currentDiscoveryOf,
  READ_TIMEOUT,
  trimmedListOf,
  type DiscoveryDocuments,
  type GroupList,
} from './discovery-cache.ts';

export interface DiscoveryAnswer {
  /** JSON. */
  text: string;
  contentType?: string;
  /** Lets helm cache the answer, which it would otherwise request for each object. Its cache ends with the run. */
  cacheable?: true;
}

const VERBS = ['get', 'list'];

/** One cluster's discovery for one render, as it will be once the promised kinds are served. */
export class RenderDiscovery {
  /** The same for clusters that give a chart the same Capabilities. Missing where the lists do not name the kinds. */
  readonly digest: string | undefined;
  readonly #access: Access;
  readonly #documents: DiscoveryDocuments;
  readonly #promised: readonly Kind[];
  readonly #resources = new Map<string, Promise<{ resources: { kind: string }[] }>>();

  private constructor(access: Access, documents: DiscoveryDocuments, promised: readonly Kind[]) {
    this.#access = access;
    this.#documents = documents;
    this.#promised = promised;
    const { version, api, apis } = documents;
    const shown = [version.gitVersion, version.major, version.minor, api.text, apis.text];
    this.digest = api.contentType && apis.contentType && hashOf(shown);
  }

  /** Reads what helm always asks for, so that a cluster which does not answer holds up no process. */
  static async of(access: Access, promised: readonly Kind[] = []): Promise<RenderDiscovery> {
    const served = await currentDiscoveryOf(access);
    if (promised.length === 0) return new RenderDiscovery(access, served, promised);
    const apis = trimmedListOf(withKinds(JSON.parse(served.apis.text) as GroupList, promised));
    return new RenderDiscovery(access, { ...served, apis }, promised);
  }

  async answer(asked: DiscoveryPath): Promise<DiscoveryAnswer> {
    if (asked.type === 'version') return { text: JSON.stringify(this.#documents.version) };
    if (asked.type === 'groups') return { ...this.#documents[asked.root], cacheable: true };
    const { apiVersion } = asked;
    const added = this.#promised.filter((kind) => kind.apiVersion === apiVersion);
    const { resources: served } = await this.#resourcesOf(apiVersion).catch((error: unknown) => {
      if (added.length > 0 && isApiError(error, 404)) return { resources: [] };
      throw error;
    });
    const more = added
      .filter(({ kind }) => !served.some((one) => one.kind === kind))
      .map(({ plural, kind, namespaced }) => ({ name: plural, kind, namespaced, verbs: VERBS }));
    const resources = [...served, ...more];
    return { text: JSON.stringify({ kind: 'APIResourceList', apiVersion: 'v1', groupVersion: apiVersion, resources }) };
  }

  #resourcesOf(apiVersion: string): Promise<{ resources: { kind: string }[] }> {
    const { client, signal } = this.#access;
    const path = `${apiVersion.includes('/') ? '/apis' : '/api'}/${apiVersion}`;
    const reading = this.#resources.get(path) ?? client.request({ path, signal, timeout: READ_TIMEOUT });
    this.#resources.set(path, reading);
    return reading;
  }
}

function withKinds(list: GroupList, kinds: readonly Kind[]): GroupList {
  for (const { apiVersion, group, version, kind, plural, namespaced } of kinds) {
    if (list.groups) {
      const { versions } = entryOf(list.groups, ({ name }) => name === group, { name: group, versions: [] });
      entryOf(versions, (each) => each.version === version, { groupVersion: apiVersion, version });
      continue;
    }
    const newGroup = { metadata: { name: group }, versions: [] };
    const { versions } = entryOf((list.items ??= []), ({ metadata }) => metadata.name === group, newGroup);
    const served = entryOf(versions, (each) => each.version === version, { version, freshness: 'Current' });
    entryOf((served.resources ??= []), ({ resource }) => resource === plural, {
      resource: plural,
      responseKind: { kind },
      scope: namespaced ? 'Namespaced' : 'Cluster',
    });
  }
  return list;
}

/** The item that fits, or else `missing`, which is added. */
function entryOf<T>(list: T[], fits: (item: T) => boolean, missing: NoInfer<T>): T {
  const found = list.find(fits);
  if (!found) list.push(missing);
  return found ?? missing;
}
