import type { Limits } from '@beachhead/charts';
import { CapiCluster, SveltosCluster, type KubeClient } from '@beachhead/core';
import { isGone, SERVICE_APIS } from '@beachhead/profiles';
import { ClusterValuesResolver, TemplateRenderer } from '@beachhead/releases';
import PQueue from 'p-queue';
import { controllerSettingsOf, type ControllerSettings, type SettingOverrides } from '../hub/controller-settings.ts';
import { readHub, readListing } from '../hub/read-hub.ts';
import { Snapshot } from '../hub/snapshot.ts';
import type { Choice } from '../status/subjects.ts';
import { changesOn } from './cluster-changes.ts';
import { newFaultsOf } from './declaration-faults.ts';
import { ChartArchives } from './overlay/chart-archives.ts';
import { HubOverlay } from './overlay/hub-overlay.ts';
import { layOver, type Proposal } from './overlay/proposal.ts';
import { resolveTemplates } from './overlay/resolved-templates.ts';
import { planChoiceOf } from './plan-choice.ts';
import { groupChanges, outcomeOf, type ChangeGroup } from './planned-change.ts';
import { scheduleOf, type Schedule } from './schedule.ts';
import { withScratchPool, type Programs, type Scratch } from './scratch-pool.ts';

export interface PlanOptions extends SettingOverrides, Programs, Pick<Choice, 'names' | 'selector'> {
  /** The objects would be deleted, not applied. */
  delete?: boolean;
  /** A trusted_root.json for keyless signatures, in place of the public Sigstore's. */
  sigstoreTrustedRoot?: string;
}

export interface FleetPlan extends Schedule {
  /** How many clusters the hub would manage, or how many of them were chosen by name or by label. */
  clusters: number;
  changes: ChangeGroup[];
  /** What the plan leaves out, or has had to assume. */
  warnings: string[];
}

interface HubAccess {
  client: KubeClient;
  /** The default for objects and names that have no namespace. */
  namespace: string;
}

const CLUSTERS_AT_ONCE = 32;

/** What the proposal would do to the fleet. It writes nothing. An abort stops helm and the downloads. */
export function planFleet(
  access: HubAccess,
  proposal: Proposal,
  options: PlanOptions,
  signal: AbortSignal,
): Promise<FleetPlan> {
  return withScratchPool('plan', options, signal, (scratch) => planWith(access, proposal, options, scratch));
}

async function planWith(
  { client, namespace }: HubAccess,
  proposal: Proposal,
  options: PlanOptions,
  { pool, directory, signal }: Scratch,
): Promise<FleetPlan> {
  await pool.checkVersion(signal);
  const snapshot = await readFleet(client, signal);
  const { settings, warnings } = await controllerSettingsOf(client, options, signal);
  const overlay = (): HubOverlay => new HubOverlay(snapshot, client, signal);
  const hub = overlay();
  const given = await layOver(hub, proposal, { namespace, deleting: options.delete });
  const proposed = new Snapshot(snapshot.listings.map((listing) => ({ ...listing, objects: hub.list(listing.kind) })));
  const choice = planChoiceOf([proposed, snapshot], { names: options.names, selector: options.selector, namespace });

  const trustedRootFile = options.sigstoreTrustedRoot;
  const archives = new ChartArchives(hub, directory, signal, { limits: limitsOf(settings), trustedRootFile });
  await resolveTemplates(hub, archives, settings);
  const generated = await newFaultsOf({ hub, spare: overlay(), snapshot }, given, settings);
  for (const [title, why] of generated.unserved) warnings.push(`Beachhead would not act on ${title}, since ${why}.`);
  const faults = generated.faults
    .filter(({ object }) => choice.hasObject(object))
    .map(({ object, release, failure }) => ({ declaration: object, outcome: { release, ...outcomeOf(failure) } }));

  const resolver = new ClusterValuesResolver(new TemplateRenderer(pool, signal));
  const planner = { hub, today: overlay(), archives, resolver, pool, signal, offlineRenders: new Map() };
  const clusters = [...hub.list(SveltosCluster), ...hub.list(CapiCluster)].filter((cluster) => !isGone(cluster));
  const chosen = clusters.filter(choice.hasCluster);
  const found = await new PQueue({ concurrency: CLUSTERS_AT_ONCE }).addAll(
    chosen.map((cluster) => () => changesOn(planner, cluster, (profile) => choice.hasProfile(profile, cluster))),
    { signal },
  );
  const schedule = await scheduleOf(found.flat(), { hub, clusters, settings, warn: (text) => warnings.push(text) });
  const changes = groupChanges([...faults, ...found.flat()]);
  if (
    settings.ownTrustedRoot &&
    !trustedRootFile &&
    changes.some(({ action }) => action === 'Fail' || action === 'Unknown')
  ) {
    warnings.push(
      'profile-deployer has a --sigstore-trusted-root. Give the plan the same file for keyless signatures.',
    );
  }
  return { clusters: chosen.length, changes, ...schedule, warnings };
}

function limitsOf(settings: ControllerSettings): Limits {
  return {
    index: settings.helmIndexMaxSize,
    archive: settings.helmChartMaxSize,
    unpacked: settings.helmChartMaxUnpackedSize,
    nesting: settings.helmChartMaxNesting,
  };
}

/** Reads the whole hub: any profile may compete for a release, so a plan over part of it would be a guess. */
async function readFleet(client: KubeClient, signal: AbortSignal): Promise<Snapshot> {
  const chains = await Promise.all(SERVICE_APIS.map(({ chain }) => readListing(client, chain, undefined, signal)));
  const listings = [...(await readHub({ client, scope: undefined }, { sources: true, signal })).listings, ...chains];
  const hidden = listings.filter(({ gap }) => gap === 'forbidden').map(({ kind }) => kind.plural);
  if (hidden.length > 0) {
    throw new Error(`you may not list ${hidden.join(', ')} in all namespaces, which a plan needs. Ask for access.`);
  }
  return new Snapshot(listings);
}
