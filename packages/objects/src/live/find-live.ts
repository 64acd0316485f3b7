import { type AnyObject, isApiError, type Kind, type KubeClient, type KubeObject, pause } from '@beachhead/core';
import { groupOf, isSameKind, kindsDefinedBy } from '../manifest/kinds.ts';

/** A client for one cluster, and the signal that cancels its requests. */
export interface Access {
  readonly client: KubeClient;
  readonly signal: AbortSignal;
}

/** An object as the cluster has it, and where it is served. */
export interface Found {
  kind: Kind<AnyObject>;
  live: AnyObject;
}

const POLL_INTERVAL = 1000;

/** The object of that identity, in whichever version of its API is served now. */
export async function findLive(access: Access, object: KubeObject): Promise<Found | undefined> {
  const { client, signal } = access;
  const at = async (apiVersion: string): Promise<Found | undefined> => {
    const kind = await client.discover(apiVersion, object.kind, { signal });
    const live = kind && (await client.get(kind, object.metadata, { signal, exact: true }));
    return kind && live && { kind, live };
  };
  let found = await at(object.apiVersion);
  if (found || !groupOf(object)) return found;
  // A version that is no longer served answers 404 too.
  for (const apiVersion of await versionsOf(access, groupOf(object))) {
    if (apiVersion !== object.apiVersion) found ??= await at(apiVersion);
  }
  return found;
}

/**
 * Gives namespaced objects a default namespace, and clears that of cluster-scoped ones. A kind that is not served takes
 * its scope from its CRD among `objects`, or else counts as namespaced.
 */
export async function placed<T extends KubeObject>(
  access: Access,
  objects: readonly T[],
  namespace: string,
): Promise<T[]> {
  const scopes = new Map<string, boolean>();
  const result: T[] = [];
  for (const object of objects) {
    const { apiVersion, kind, metadata } = object;
    const key = `${apiVersion} ${kind}`;
    if (!scopes.has(key)) {
      const known =
        (await servedKindOf(access, object)) ??
        objects.flatMap((one) => kindsDefinedBy(one as AnyObject)).find((one) => isSameKind(one, object));
      scopes.set(key, known?.namespaced ?? true);
    }
    const home = scopes.get(key) ? metadata.namespace || namespace : undefined;
    result.push({ ...object, metadata: { ...metadata, namespace: home } });
  }
  return result;
}

/**
 * Yields an object as it was found and then in each later state, and ends when it is gone. A watch sees even the last
 * state of a Job that is deleted the moment that it ends.
 */
export async function* statesOf({ client, signal }: Access, { kind, live }: Found): AsyncGenerator<AnyObject> {
  const { name, namespace, uid } = live.metadata;
  for (let latest: AnyObject | undefined = live; latest && latest.metadata.uid === uid;) {
    yield latest;
    const { resourceVersion } = latest.metadata;
    const scope = { namespace, fieldSelector: `metadata.name=${name}`, resourceVersion, signal };
    try {
      for await (const { type, object } of client.watch(kind, scope)) {
        if (type === 'BOOKMARK') continue;
        if (object.metadata.uid !== uid) return;
        yield object;
        if (type === 'DELETED') return;
      }
    } catch (error) {
      // The version is too old to watch from, or these credentials may only get.
      if (!isApiError(error, 403, 404, 405, 410)) throw error;
    }
    await pause(POLL_INTERVAL, signal);
    latest = await client.get(kind, live.metadata, { signal });
  }
}

/** An object of an old manifest, moved to a version that is served if its own no longer is. */
export async function atServedVersion<T extends KubeObject>(access: Access, object: T): Promise<T> {
  const found = await findLive(access, object);
  if (found) return { ...object, apiVersion: found.kind.apiVersion };
  // The client remembers where a kind was served, so the group is asked which versions it has now.
  const versions = await versionsOf(access, groupOf(object));
  for (const apiVersion of versions.includes(object.apiVersion) ? [object.apiVersion, ...versions] : versions) {
    if (await access.client.discover(apiVersion, object.kind, { signal: access.signal }))
      return { ...object, apiVersion };
  }
  return object;
}

async function servedKindOf(access: Access, object: KubeObject): Promise<Kind | undefined> {
  const { client, signal } = access;
  let kind = await client.discover(object.apiVersion, object.kind, { signal });
  for (const apiVersion of kind ? [] : await versionsOf(access, groupOf(object))) {
    kind ??= await client.discover(apiVersion, object.kind, { signal });
  }
  return kind;
}

/** The versions of a group that the cluster serves, the preferred one first. */
async function versionsOf({ client, signal }: Access, group: string): Promise<string[]> {
  if (!/^[a-z0-9][a-z0-9.-]*$/.test(group)) return [];
  try {
    const path = `/apis/${group}`;
    const { versions } = await client.request<{ versions: { groupVersion: string }[] }>({ path, signal });
    return versions.map(({ groupVersion }) => groupVersion);
  } catch (error) {
    if (isApiError(error, 404)) return [];
    throw error;
  }
}
