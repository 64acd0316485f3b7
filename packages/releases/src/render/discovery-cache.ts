import { unlessAborted, type KubeClient } from '@beachhead/core';
import type { Access } from '@beachhead/objects';

/** A server before Kubernetes 1.27 answers with `groups`, and lists the resources of each apart. */
export interface GroupList {
  kind?: string;
  apiVersion?: string;
  items?: Group[];
  groups?: { name: string; versions: { groupVersion: string; version: string }[] }[];
}

interface Group {
  metadata: { name?: string };
  versions: { version: string; resources?: Resource[]; freshness?: string }[];
}

interface Resource {
  resource: string;
  responseKind?: { kind: string };
  scope: string;
  subresources?: { subresource: string; responseKind?: { kind: string } }[];
}

/** One of a cluster's two lists of API groups. */
export interface ListText {
  text: string;
  /** Only an aggregated list, which names every kind, has one. */
  contentType?: string;
  etag?: string;
}

/** What helm asks of every cluster. */
export interface DiscoveryDocuments {
  version: { gitVersion?: string; major?: string; minor?: string };
  api: ListText;
  apis: ListText;
  readAt: number;
}

/** Kept short, since the helm process holds its place in the pool while it waits. */
export const READ_TIMEOUT = 10_000;

/**
 * The version and the core group change only with the server itself. They are cached this long, unless the other groups
 * change.
 */
const SERVER_LIFETIME = 10_000;

const aggregated = (version: string): string =>
  `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList`;
const ACCEPT = [aggregated('v2'), aggregated('v2beta1'), 'application/json'].join();

const caches = new WeakMap<
  KubeClient,
  { known?: DiscoveryDocuments; running?: Promise<unknown>; next?: Promise<DiscoveryDocuments> }
>();

/**
 * A cluster's discovery as it is now. The release before may just have brought a CRD, so the server is asked each time
 * whether anything has changed, and the callers that arrive during one request share the next.
 */
export function currentDiscoveryOf({ client, signal }: Access): Promise<DiscoveryDocuments> {
  const cache = caches.get(client) ?? {};
  caches.set(client, cache);
  cache.next ??= Promise.allSettled([cache.running]).then(async () => {
    const reading = read(client, cache.known);
    [cache.running, cache.next] = [reading, undefined];
    return (cache.known = await reading);
  });
  return unlessAborted(cache.next, signal);
}

async function read(client: KubeClient, known: DiscoveryDocuments | undefined): Promise<DiscoveryDocuments> {
  const list = async (root: 'api' | 'apis'): Promise<ListText> => {
    const request = { path: `/${root}`, accept: ACCEPT, timeout: READ_TIMEOUT };
    const changed = await client.revalidate<GroupList>(request, known?.[root].etag);
    return changed ? { ...trimmedListOf(changed.body), etag: changed.etag } : (known as DiscoveryDocuments)[root];
  };
  const groups = list('apis');
  if (known && performance.now() - known.readAt < SERVER_LIFETIME && (await groups) === known.apis) return known;
  const readAt = performance.now();
  const reading = client.request<DiscoveryDocuments['version']>({ path: '/version', timeout: READ_TIMEOUT });
  const [version, api, apis] = await Promise.all([reading, list('api'), groups]);
  return { version, api, apis, readAt };
}

/**
 * Helm reads the lists anew for each object that it renders, so they are cut down to what decides its Capabilities and
 * finds a kind. They are sorted, so that two clusters with the same APIs have the same text.
 */
export function trimmedListOf(list: GroupList): ListText {
  const version = list.kind === 'APIGroupDiscoveryList' && list.apiVersion?.split('/')[1];
  if (!version) return { text: JSON.stringify(list) };
  const items = sortedBy(list.items ?? [], ({ metadata }) => metadata.name ?? '').map(({ metadata, versions }) => ({
    metadata: { name: metadata.name },
    versions: versions.map(({ version, resources = [], freshness }) => ({
      version,
      resources: sortedBy(resources, ({ resource }) => resource).map(essenceOf),
      freshness,
    })),
  }));
  const text = JSON.stringify({ kind: list.kind, apiVersion: list.apiVersion, items });
  return { text, contentType: aggregated(version) };
}

function essenceOf({ resource, responseKind, scope, subresources = [] }: Resource): Resource {
  const kindIn = (response: Resource['responseKind']): Resource['responseKind'] => response && { kind: response.kind };
  // Capabilities have the kind of a subresource too, such as apps/v1/Scale.
  const others = subresources
    .filter((sub) => sub.responseKind?.kind !== responseKind?.kind)
    .map((sub) => ({ subresource: sub.subresource, responseKind: kindIn(sub.responseKind) }));
  return { resource, responseKind: kindIn(responseKind), scope, ...(others.length > 0 && { subresources: others }) };
}

function sortedBy<T>(items: readonly T[], nameOf: (item: T) => string): T[] {
  return items.toSorted((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1));
}
