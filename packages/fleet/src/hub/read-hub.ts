import {
  CapiCluster,
  chartSourceKinds,
  ClusterProfile,
  ClusterSummary,
  HelmChart,
  HelmChartProxy,
  Informer,
  isApiError,
  LocalChart,
  ManagedCluster,
  messageOf,
  OCIRepository,
  pause,
  Profile,
  SveltosCluster,
  type Kind,
  type KubeClient,
} from '@beachhead/core';
import { SERVICE_APIS } from '@beachhead/profiles';
import { setMaxListeners } from 'node:events';
import { placeOf, Snapshot, type Listing } from './snapshot.ts';

export interface HubScope {
  client: KubeClient;
  /** What to list: one namespace, or undefined for all of them. */
  scope: string | undefined;
}

interface Sighting {
  snapshot: Snapshot;
  /** Why the snapshot may be out of date. */
  trouble?: string;
}

const FLEET_KINDS: Kind[] = [
  ...SERVICE_APIS.flatMap(({ oneCluster, fleet, template }) => [oneCluster, fleet, template]),
  HelmChartProxy,
  SveltosCluster,
  CapiCluster,
  ClusterProfile,
  Profile,
  ClusterSummary,
];
const SOURCE_KINDS: Kind[] = [HelmChart, OCIRepository, ...Object.values(chartSourceKinds)];

/** Either is enough to tell how a fleet stands. */
const TELLING_KINDS: Kind[] = [ManagedCluster, ClusterSummary];

const REFRESH = 250;
/** Longer than an informer waits between two attempts. */
const TROUBLE_LASTS = 8000;

export async function readListing(
  client: KubeClient,
  kind: Kind,
  namespace: string | undefined,
  signal?: AbortSignal,
): Promise<Listing> {
  try {
    const served = await client.locate(kind);
    if (!served) return { kind, namespace, objects: [], gap: 'missing' };
    return { kind, namespace, objects: await client.list(served, { namespace, signal }) };
  } catch (error) {
    if (!isApiError(error, 403)) throw error;
    return { kind, namespace, objects: [], gap: 'forbidden' };
  }
}

/** With `charts`, it reads chart-operator's HelmCharts too, and a cluster that has only those will do. */
export async function readHub(
  { client, scope }: HubScope,
  { sources, charts, signal }: { sources?: boolean; charts?: boolean; signal?: AbortSignal } = {},
): Promise<Snapshot> {
  const read = (kind: Kind, namespace: string | undefined): Promise<Listing> =>
    readListing(client, kind, namespace, signal);
  // Shared charts are in the system namespace, whose name only the controllers know.
  const readWidely = async (kind: Kind): Promise<Listing> => {
    const all = await read(kind, undefined);
    return all.gap === 'forbidden' && scope ? read(kind, scope) : all;
  };
  const listings = await Promise.all([
    ...FLEET_KINDS.map((kind) => read(kind, scope)),
    ...(charts ? [read(LocalChart, scope)] : []),
    ...(sources ? SOURCE_KINDS.map(readWidely) : []),
  ]);

  const snapshot = new Snapshot(listings);
  const gaps = listings.filter(({ kind }) => [...TELLING_KINDS, LocalChart].includes(kind)).map(({ gap }) => gap);
  if (gaps.includes(undefined)) return snapshot;
  if (!gaps.includes('forbidden')) {
    throw new Error(
      `${client.server} has no CRD for ManagedClusters or ClusterSummaries. Run "beachhead install", or choose the hub with --context.`,
    );
  }
  const refusal = hasFleet(snapshot) ? 'list neither ManagedClusters nor ClusterSummaries' : 'not list HelmCharts';
  throw new Error(`you may ${refusal} in ${placeOf(scope)}. Name a namespace of yours with -n, or ask for access.`);
}

/** False on a cluster that is no hub, and has only chart-operator. */
export function hasFleet({ listings }: Snapshot): boolean {
  return listings.some(({ kind, gap }) => TELLING_KINDS.includes(kind) && gap !== 'missing');
}

/** Gives the hub as it is, and again after each burst of changes, until the signal is aborted. */
export async function* watchHub(hub: HubScope, signal: AbortSignal): AsyncGenerator<Sighting> {
  // An informer tries for ever, so a plain read comes first: it finds a wrong address, and what is forbidden.
  const first = await readHub(hub, { charts: true });
  yield { snapshot: first };

  const ended = new AbortController();
  // Each kind's informer listens, and there are more than Node takes for a leak.
  setMaxListeners(0, ended.signal);
  let changed = false;
  let lastError: { message: string; at: number } | undefined;
  const onError = (error: unknown): void => void (lastError = { message: messageOf(error), at: performance.now() });
  let unfilled = 0;
  const followers = first.listings.map((listing): (() => Listing) => {
    if (listing.gap === 'forbidden') return () => listing;
    const informer = new Informer(hub.client, listing.kind, { namespace: hub.scope, onError });
    informer.onChange(() => (changed = true));
    informer.onServed(() => (changed = true));
    unfilled += 1;
    informer.start(ended.signal).then(() => (unfilled -= 1), onError);
    return () => ({ ...listing, objects: informer.store.list(), gap: informer.served ? undefined : 'missing' });
  });

  try {
    let told: string | undefined;
    while (!signal.aborted) {
      await pause(REFRESH, signal);
      const trouble = lastError && performance.now() - lastError.at < TROUBLE_LASTS ? lastError.message : undefined;
      if (trouble === told && (!changed || unfilled > 0)) continue;
      told = trouble;
      changed &&= unfilled > 0;
      yield { snapshot: unfilled > 0 ? first : new Snapshot(followers.map((follow) => follow())), trouble };
    }
  } finally {
    ended.abort();
  }
}
