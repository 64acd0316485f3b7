import {
  CapiCluster,
  chartSourceKinds,
  ClusterProfile,
  ClusterSummary,
  HelmChart,
  HelmChartProxy,
  isApiError,
  LocalChart,
  ManagedCluster,
  OCIRepository,
  Profile,
  SveltosCluster,
  type Kind,
  type KubeClient,
} from '@beachhead/core';
import { SERVICE_APIS } from '@beachhead/profiles';
import { Snapshot, type Listing } from './snapshot.ts';
import { placeOf } from './snapshot.ts';

export interface HubScope {
  client: KubeClient;
  /** What to list: one namespace, or undefined for all of them. */
  scope: string | undefined;
}

export interface HubReadOptions {
  /** Also the sources of charts, which `why` and a plan need. */
  sources?: boolean;
  /** Also chart-operator's HelmCharts. A cluster that has only those is then accepted too. */
  charts?: boolean;
  signal?: AbortSignal;
}

/** The server answered, but has no fleet to show this user. */
export class HubRefusal extends Error {
  readonly reason: 'Forbidden' | 'NotAHub';

  constructor(reason: HubRefusal['reason'], message: string) {
    super(message);
    this.reason = reason;
  }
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

/** Either kind is enough to report a fleet's status. */
const STATUS_KINDS: Kind[] = [ManagedCluster, ClusterSummary];

export async function readListing(
  client: KubeClient,
  kind: Kind,
  namespace: string | undefined,
  signal?: AbortSignal,
): Promise<Listing> {
  try {
    const served = await client.locate(kind, { signal });
    if (!served) return { kind, namespace, objects: [], gap: 'missing' };
    return { kind, namespace, objects: await client.list(served, { namespace, signal }) };
  } catch (error) {
    if (!isApiError(error, 403)) throw error;
    return { kind, namespace, objects: [], gap: 'forbidden' };
  }
}

export function readHub(hub: HubScope, options: HubReadOptions = {}): Promise<Snapshot> {
  return gatherHub(hub, options, (kind, namespace) => readListing(hub.client, kind, namespace, options.signal));
}

/** Calls `read` for each kind that the options ask for. */
export async function gatherHub(
  { client, scope }: HubScope,
  { sources, charts }: HubReadOptions,
  read: (kind: Kind, namespace: string | undefined) => Promise<Listing>,
): Promise<Snapshot> {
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
  const gaps = listings.filter(({ kind }) => [...STATUS_KINDS, LocalChart].includes(kind)).map(({ gap }) => gap);
  if (gaps.includes(undefined)) return snapshot;
  if (!gaps.includes('forbidden')) {
    throw new HubRefusal(
      'NotAHub',
      `${client.server} has no CRD for ManagedClusters or ClusterSummaries. Run "beachhead install", or choose the hub with --context.`,
    );
  }
  const refusal = hasFleet(snapshot) ? 'list neither ManagedClusters nor ClusterSummaries' : 'not list HelmCharts';
  throw new HubRefusal(
    'Forbidden',
    `you may ${refusal} in ${placeOf(scope)}. Name a namespace of yours with -n, or ask for access.`,
  );
}

/** False on a cluster that is no hub, and has only chart-operator. */
export function hasFleet({ listings }: Snapshot): boolean {
  return listings.some(({ kind, gap }) => STATUS_KINDS.includes(kind) && gap !== 'missing');
}
