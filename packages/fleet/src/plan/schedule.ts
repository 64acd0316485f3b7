import { ConfigMap, Failure, groupBy, isApiError, keyOf, timestamp } from '@beachhead/core';
import {
  admitRemoval,
  approvedTicketsOf,
  chartOfStep,
  clusterKeyOf,
  clusterNameOf,
  clustersLosing,
} from '@beachhead/profiles';
import {
  hasLostItsFleet,
  pendingRemovalsOf,
  profileKeyOf,
  releaseKeyOf,
  REMOVAL_BUDGET,
  removalBudgetIn,
} from '@beachhead/profiles';
import { rolloutPolicyOf, stagesOf, targetsCluster, type Cluster, type RemovalBudget } from '@beachhead/profiles';
import type { ControllerSettings } from '../hub/controller-settings.ts';
import { byName } from '../text/phrases.ts';
import type { ClusterChange } from './cluster-changes.ts';
import type { HubOverlay } from './overlay/hub-overlay.ts';

// When the changes of a plan would be made: in which wave, after which window, and on whose approval.

export interface PlannedRollout {
  declaration: string;
  /** In their order. */
  stages: PlannedStage[];
}

export interface PlannedStage {
  name: string;
  /** How many clusters it selects, whether or not they would change. */
  size: number;
  /** Its clusters that would change, in order and as many together as may be changing at once. */
  waves: string[][];
  /** Milliseconds for which it must stay healthy before a later stage begins. */
  soak: number;
  /** It begins only when a person promotes it. */
  approval: boolean;
  /** It selects no cluster and is not optional, so later stages would keep the releases that they have. */
  blocks: boolean;
}

export interface ClosedWindow {
  /** RFC 3339. */
  opens: string;
  clusters: string[];
}

/** The removals of one chart that would wait for `beachhead approve`. */
export interface PlannedHeldRemoval {
  chart: string;
  /**
   * `Limit`: it would leave more clusters than --max-removals allows. `Selector`: an edit deselects all its clusters.
   */
  cause: 'Limit' | 'Selector';
  clusters: string[];
}

export interface Schedule {
  rollouts: PlannedRollout[];
  windows: ClosedWindow[];
  heldRemovals: PlannedHeldRemoval[];
}

interface Fleet {
  hub: HubOverlay;
  /** All the hub's clusters, since a stage's percentage and the guard's count include those that were not chosen. */
  clusters: readonly Cluster[];
  settings: ControllerSettings;
  warn(this: void, warning: string): void;
}

export async function scheduleOf(all: readonly ClusterChange[], fleet: Fleet): Promise<Schedule> {
  const changes = all.filter(
    ({ outcome }) => !outcome.dryRun && ['Install', 'Upgrade', 'Remove'].includes(outcome.action),
  );
  const removals = fleet.settings.removalGuard ? changes.filter(({ outcome }) => outcome.action === 'Remove') : [];
  return {
    rollouts: rolloutsOf(changes, fleet.clusters),
    windows: windowsOf(changes),
    heldRemovals: removals.length > 0 ? heldRemovalsOf(removals, await ledgerOn(fleet), fleet) : [],
  };
}

function rolloutsOf(changes: readonly ClusterChange[], clusters: readonly Cluster[]): PlannedRollout[] {
  // A cluster that the profile no longer targets is in no wave.
  const byProfile = groupBy(
    changes.filter(({ plan }) => plan.wanted),
    ({ plan }) => profileKeyOf(plan.profile),
  );
  const rollouts = [...byProfile.values()].flatMap((own): PlannedRollout[] => {
    const { declaration, plan } = own[0] as ClusterChange;
    const policy = rolloutPolicyOf(plan.profile);
    if (!policy || policy instanceof Failure) return [];
    const changing = new Set(own.map(({ target }) => target));
    const replacing = new Set(own.filter(({ outcome }) => outcome.action !== 'Install').map(({ target }) => target));
    const members = clusters
      .filter((cluster) => changing.has(cluster) || targetsCluster(plan.profile, cluster))
      .map((cluster) => ({ key: clusterKeyOf(clusterNameOf(cluster)), labels: cluster.metadata.labels, cluster }));
    const stages = stagesOf(policy, members).map(({ name, members, slots, soak, approval, required }, index, all) => {
      const line = members.filter(({ cluster }) => changing.has(cluster)).map(({ cluster }) => keyOf(cluster.metadata));
      const waves = Array.from({ length: Math.ceil(line.length / slots) }, (_, at) =>
        line.slice(at * slots, (at + 1) * slots),
      );
      const later = all.slice(index + 1).flatMap((stage) => stage.members);
      const blocks = required && members.length === 0 && later.some(({ cluster }) => replacing.has(cluster));
      const isWaitedFor = members.length > 0 && later.some(({ cluster }) => changing.has(cluster));
      return { name, size: members.length, waves, soak: isWaitedFor ? soak : 0, approval, blocks };
    });
    // The last stage is the one for the clusters that no other selects.
    return [{ declaration, stages: stages.at(-1)?.size ? stages : stages.slice(0, -1) }];
  });
  return rollouts.sort((a, b) => byName(a.declaration, b.declaration));
}

function windowsOf(changes: readonly ClusterChange[]): ClosedWindow[] {
  const waiting = changes.flatMap(({ cluster, opens }) =>
    opens ? { cluster, opens: timestamp(new Date(opens)) } : [],
  );
  return [...groupBy(waiting, ({ opens }) => opens)]
    .map(([opens, alike]) => ({ opens, clusters: clustersIn(alike) }))
    .sort((a, b) => byName(a.opens, b.opens));
}

/** Makes the removal guard's checks, in the same order. */
function heldRemovalsOf(
  removals: readonly ClusterChange[],
  budget: RemovalBudget,
  { hub, settings }: Fleet,
): PlannedHeldRemoval[] {
  const limit = { most: settings.maxRemovals, window: settings.removalWindow };
  const losing = new Map<string, string[]>();
  const causeOf = (
    { plan: { profile, summary, wanted }, step, target }: ClusterChange,
    chart: string,
  ): PlannedHeldRemoval['cause'] | undefined => {
    const { verdict, ticket = '', selector } = (summary && pendingRemovalsOf(summary).get(releaseKeyOf(step))) ?? {};
    if (verdict === 'cleared' || (summary && approvedTicketsOf(summary).includes(ticket))) return undefined;
    if (verdict === 'held') return selector ? 'Selector' : 'Limit';
    if (!wanted && summary && hasLostItsFleet(hub, profile, summary)) return 'Selector';
    const key = `${chart} ${step.chart ? profileKeyOf(profile) : ''}`;
    const foreseen = losing.get(key) ?? clustersLosing(hub, chart, limit.most + 1, step.chart && profile);
    losing.set(key, foreseen);
    const request = { chart, cluster: clusterKeyOf(clusterNameOf(target)), at: Date.now(), foreseen, approved: false };
    return admitRemoval(budget, request, limit) ? undefined : 'Limit';
  };
  const held = removals.flatMap((removal) => {
    const chart = chartOfStep(removal.step, removal.plan.summary);
    const cause = causeOf(removal, chart);
    return cause ? { chart, cause, cluster: removal.cluster } : [];
  });
  return [...groupBy(held, ({ chart, cause }) => `${chart} ${cause}`).values()]
    .flatMap((alike) => alike.slice(0, 1).map(({ chart, cause }) => ({ chart, cause, clusters: clustersIn(alike) })))
    .sort((a, b) => byName(a.chart, b.chart));
}

/** The removals that count against the limit already. */
async function ledgerOn({ hub, settings, warn }: Fleet): Promise<RemovalBudget> {
  const { name, key, spareNamespace } = REMOVAL_BUDGET;
  const read = (namespace: string): Promise<ConfigMap | undefined> => hub.load(ConfigMap, { namespace, name });
  try {
    return removalBudgetIn(
      ((await read(settings.deployerNamespace)) ?? (await read(spareNamespace).catch(() => undefined)))?.data?.[key],
    );
  } catch (error) {
    if (!isApiError(error, 403)) throw error;
    warn(
      `you may not read ConfigMap ${settings.deployerNamespace}/${name}, so recent removals are not counted against --max-removals.`,
    );
    return [];
  }
}

function clustersIn(items: readonly { cluster: string }[]): string[] {
  return [...new Set(items.map(({ cluster }) => cluster))].sort(byName);
}
