import { CapiCluster, ClusterProfile, Profile, SveltosCluster, titleOf, type KubeClient } from '@beachhead/core';
import { intentOf, isGone, SERVICE_APIS } from '@beachhead/profiles';
import { TemplateRenderer, ClusterValuesResolver } from '@beachhead/releases';
import PQueue from 'p-queue';
import { readHub, readListing } from '../hub/read-hub.ts';
import { Snapshot } from '../hub/snapshot.ts';
import { withScratchPool, type Programs, type Scratch } from './scratch-pool.ts';
import { ChartArchives } from './overlay/chart-archives.ts';
import { changesOn } from './cluster-changes.ts';
import { fetchCharts, type HubSettings } from './overlay/fetched-charts.ts';
import { generateProfiles, type DeclarationFault } from './overlay/generated-profiles.ts';
import { HubOverlay } from './overlay/hub-overlay.ts';
import { groupChanges, outcomeOf, type ChangeGroup } from './planned-change.ts';
import { layOver, type Proposal } from './overlay/proposal.ts';

export interface PlanSettings extends HubSettings, Programs {
  /** The objects would be deleted, not applied. */
  delete?: boolean;
}

export interface FleetPlan {
  /** How many clusters the hub would manage. */
  clusters: number;
  changes: ChangeGroup[];
}

const CLUSTERS_AT_ONCE = 32;

interface HubAccess {
  client: KubeClient;
  /** For objects that name none. */
  namespace: string;
}

export function planFleet(
  access: HubAccess,
  proposal: Proposal,
  settings: PlanSettings,
  signal: AbortSignal,
): Promise<FleetPlan> {
  return withScratchPool('plan', settings, signal, (scratch) => planWith(access, proposal, settings, scratch));
}

async function planWith(
  access: HubAccess,
  proposal: Proposal,
  settings: PlanSettings,
  { pool, directory, signal }: Scratch,
): Promise<FleetPlan> {
  const { client, namespace } = access;
  const snapshot = await readFleet(access);
  const overlay = (): HubOverlay => new HubOverlay(snapshot, client);
  const hub = overlay();
  await layOver(hub, proposal, { namespace, deleting: settings.delete });

  const archives = new ChartArchives(hub, directory, signal);
  await fetchCharts(hub, archives, settings);

  const idOf = ({ object, release, failure }: DeclarationFault): string => `${object} ${release} ${failure.message}`;
  const known = new Set(faultsOf(overlay(), settings).map(idOf));
  const faults = faultsOf(hub, settings)
    .filter((fault) => !known.has(idOf(fault)))
    .map(({ object, release, failure }) => ({ declaration: object, outcome: { release, ...outcomeOf(failure) } }));

  const resolver = new ClusterValuesResolver(new TemplateRenderer(pool, signal));
  const planner = { hub, today: overlay(), archives, resolver, pool, signal };
  const clusters = [...hub.list(SveltosCluster), ...hub.list(CapiCluster)].filter((cluster) => !isGone(cluster));
  const queue = new PQueue({ concurrency: CLUSTERS_AT_ONCE });
  const changes = await queue.addAll(clusters.map((cluster) => () => changesOn(planner, cluster)));
  return { clusters: clusters.length, changes: groupChanges([...faults, ...changes.flat()]) };
}

/** A stalled profile is named even where it has no release, as when its selector is the mistake. */
function faultsOf(hub: HubOverlay, { systemNamespace, k0rdentNamespace }: HubSettings): DeclarationFault[] {
  const generating = generateProfiles(hub, systemNamespace, k0rdentNamespace);
  const stalled = [...hub.list(ClusterProfile), ...hub.list(Profile)].flatMap((profile) => {
    const { failure } = intentOf(profile);
    return failure?.remedy === 'stall' && !profile.metadata.deletionTimestamp
      ? { object: titleOf(profile), failure }
      : [];
  });
  return [...generating, ...stalled];
}

/** Any profile may contest a release, so a plan over part of the hub would be a guess. */
async function readFleet({ client }: HubAccess): Promise<Snapshot> {
  const chains = await Promise.all(SERVICE_APIS.map(({ chain }) => readListing(client, chain, undefined)));
  const listings = [...(await readHub({ client, scope: undefined }, { sources: true })).listings, ...chains];
  const hidden = listings.filter(({ gap }) => gap === 'forbidden').map(({ kind }) => kind.plural);
  if (hidden.length > 0) {
    throw new Error(`you may not list ${hidden.join(', ')} in all namespaces, which a plan needs. Ask for access.`);
  }
  return new Snapshot(listings);
}
