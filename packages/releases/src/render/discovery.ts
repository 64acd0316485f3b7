import { isApiError, type Kind } from '@beachhead/core';
import type { Access } from '@beachhead/objects';
import type { DiscoveryPath } from './api-path.ts';

export interface Answer {
  body: unknown;
  contentType?: string;
}

/** A server before Kubernetes 1.27 answers with `groups`, and lists the resources of each apart. */
interface GroupList {
  kind?: string;
  apiVersion?: string;
  items?: {
    metadata: { name?: string };
    versions: { version: string; resources?: { resource: string; [field: string]: unknown }[]; freshness?: string }[];
  }[];
  groups?: { name: string; versions: { groupVersion: string; version: string }[] }[];
}

const aggregated = (version: string): string =>
  `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList`;
const ACCEPT = [aggregated('v2'), aggregated('v2beta1'), 'application/json'].join();
const VERBS = ['get', 'list'];
/** Helm's process holds its place in the pool while it waits. */
export const READ_TIMEOUT = 10_000;

/** One cluster's discovery, read once for each render. */
export class Discovery {
  readonly #access: Access;
  readonly #documents = new Map<string, Promise<unknown>>();

  constructor(access: Access) {
    this.#access = access;
  }

  /** Reads what helm always asks for, so that a cluster which does not answer holds up no process. */
  async prefetch(): Promise<void> {
    await Promise.all([this.#read('/version'), this.#read('/api', ACCEPT), this.#read('/apis', ACCEPT)]);
  }

  /** The answer as it will be once the `promised` kinds are served. */
  async answer(asked: DiscoveryPath, promised: readonly Kind[]): Promise<Answer> {
    if (asked.type === 'version') return { body: await this.#read('/version') };
    if (asked.type === 'groups') {
      const list = await this.#read<GroupList>(`/${asked.root}`, ACCEPT);
      const body = asked.root === 'apis' && promised.length > 0 ? withKinds(structuredClone(list), promised) : list;
      const version = list.kind === 'APIGroupDiscoveryList' && list.apiVersion?.split('/')[1];
      return { body, contentType: version ? aggregated(version) : undefined };
    }
    const { apiVersion } = asked;
    const added = promised.filter((kind) => kind.apiVersion === apiVersion);
    const path = `${apiVersion.includes('/') ? '/apis' : '/api'}/${apiVersion}`;
    const { resources } = await this.#read<{ resources: { kind: string }[] }>(path).catch((error: unknown) => {
      if (added.length > 0 && isApiError(error, 404)) return { resources: [] };
      throw error;
    });
    const more = added
      .filter(({ kind }) => !resources.some((served) => served.kind === kind))
      .map(({ plural, kind, namespaced }) => ({ name: plural, kind, namespaced, verbs: VERBS }));
    return {
      body: { kind: 'APIResourceList', apiVersion: 'v1', groupVersion: apiVersion, resources: [...resources, ...more] },
    };
  }

  #read<T>(path: string, accept?: string): Promise<T> {
    const { client, signal } = this.#access;
    const document = this.#documents.get(path) ?? client.request({ path, accept, signal, timeout: READ_TIMEOUT });
    this.#documents.set(path, document);
    return document as Promise<T>;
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
      singularResource: kind.toLowerCase(),
      responseKind: { group, version, kind },
      scope: namespaced ? 'Namespaced' : 'Cluster',
      verbs: VERBS,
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
