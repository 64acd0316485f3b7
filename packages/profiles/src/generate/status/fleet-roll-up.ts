import {
  andMore,
  clip,
  ClusterProfile,
  ClusterSummary,
  findCondition,
  keyOf,
  LONGEST_MESSAGE,
  progressing,
  stateOf,
  wait,
} from '@beachhead/core';
import type { Failure, KubeObject } from '@beachhead/core';
import { pauseOf } from '../../clusters/cluster-api.ts';
import { abandonmentOf, clusterFailureOf, UNREACHABLE } from '../../clusters/target-cluster.ts';
import { targetsCluster, type ClusterName } from '../../profile/cluster-targets.ts';
import { profileOn } from '../../profile/cluster-variants.ts';
import { isDisabledOn } from '../../profile/entry-settings.ts';
import { releaseKeyOf } from '../../profile/profile-annotations.ts';
import { entriesOf } from '../../profile/profile-entries.ts';
import { heldRemovalsIn } from '../../removals/pending-removals.ts';
import { AWAITING_ROLLOUT } from '../../rollout/rollout-gate.ts';
import { rolloutReasonOf, rolloutStateOf } from '../../rollout/rollout-record.ts';
import type { Health } from '../../summary/health.ts';
import { detailsIn, releaseReportsOf, type SummaryReports } from '../../summary/release-report.ts';
import type { WaitingCluster } from '../declared.ts';
import type { ResolvedService } from '../services/releases.ts';
import { healthOfServices, isHeld, rollUpServices, servicesFailureOf, type ServiceRollUp } from './roll-up.ts';

/** The state of a MultiClusterService's services on one cluster. */
export interface ClusterRollUp {
  cluster: ClusterName;
  /** False for a cluster that is no longer selected, and still has releases to remove. */
  selected: boolean;
  state: ServiceRollUp['state'];
  failure?: Failure;
  services: ServiceRollUp[];
  health?: Health;
  paused?: boolean;
}

interface FleetEvidence {
  services: readonly ResolvedService[];
  /** By `namespace/name`, where clusters have templates of their own. */
  servicesByCluster?: ReadonlyMap<string, readonly ResolvedService[]>;
  waiting?: readonly WaitingCluster[];
  /** As it is stored now. */
  profile: ClusterProfile;
  /** All the hub's clusters. */
  clusters: readonly KubeObject[];
  /** The profile's summaries. */
  summaries: readonly ClusterSummary[];
}

const WORST_FIRST: ServiceRollUp['state'][] = [
  'Failed',
  'Conflict',
  'Unreachable',
  'Held',
  'Pending',
  'Removing',
  'Deployed',
];
const KEPT = 'it stays as it is until its entry resolves; see status.releases';
const VARIANT_UNHEEDED = wait(
  'VariantUnheeded',
  'its templates differ from those of other clusters, but Sveltos deploys the same to all. Run profile-deployer in its ' +
    'place, or give this cluster a MultiClusterService of its own.',
);

/** Every cluster that is selected or still has releases to remove, the failing ones first. */
export function rollUpClusters(evidence: FleetEvidence): ClusterRollUp[] {
  const { servicesByCluster, waiting = [], profile, clusters, summaries } = evidence;
  const byCluster = new Map(summaries.map((summary) => [idOf(summarisedCluster(summary)), summary]));
  const settings = new Map(entriesOf(profile).map((entry) => [releaseKeyOf(entry), entry.settings]));
  const unreported = profileFailureOf(profile, undefined, { fresh: false, releases: [] });
  return clusters
    .filter((object) => !object.metadata.deletionTimestamp && !abandonmentOf(object))
    .flatMap((object): ClusterRollUp[] => {
      const { namespace = '', name } = object.metadata;
      const cluster = { kind: object.kind as ClusterName['kind'], namespace, name };
      const summary = byCluster.get(idOf(cluster));
      if (!targetsCluster(profile, object)) return summary ? [leaving(cluster, summary, profile)] : [];
      const reports = releaseReportsOf(profile, summary);
      const obstacle =
        clusterFailureOf(object, summary && [summary]) ??
        (reports.fresh ? profileFailureOf(profile, summary, reports) : unreported);
      const { labels } = object.metadata;
      const own = servicesByCluster?.get(keyOf(cluster));
      const enabled = (own ?? evidence.services).filter(
        (service) => !isDisabledOn(settings.get(releaseKeyOf(service)), labels),
      );
      const isSveltoss = summary?.status?.featureSummaries?.length && !detailsIn(summary).profile;
      const unheeded = isSveltoss && profileOn(profile, cluster) !== profile ? VARIANT_UNHEEDED : undefined;
      // An error in the declaration is reported once, not per cluster. Here only the profile's entry counts.
      const entries = enabled.map((service) => ({ ...service, failure: undefined }));
      const statuses = rollUpServices({ services: entries, profile, reports, obstacle, labels, cluster }).map(
        (rolledUp, index) => unresolved(rolledUp, enabled[index]?.failure ?? unheeded, own !== undefined),
      );
      const failure = servicesFailureOf(statuses, obstacle);
      const [state, health, paused] = [
        overallStateOf(statuses, failure),
        healthOfServices(statuses),
        !!pauseOf(object),
      ];
      return [{ cluster, selected: true, state, failure, services: statuses, health, paused }];
    })
    .concat(waiting.map(notTargeted))
    .sort(
      (a, b) =>
        rankOf(a) - rankOf(b) || degradedFirst(a) - degradedFirst(b) || (idOf(a.cluster) < idOf(b.cluster) ? -1 : 1),
    );
}

/** Such as `deployed on 2 of 4 clusters, 1 failed, 1 held`. */
export function tallyOf(statuses: readonly ClusterRollUp[]): string {
  const { selected, deployed, ...others } = clusterCountsOf(statuses);
  const rest = Object.entries(others).flatMap(([state, count]) => (count > 0 ? `${count} ${state}` : []));
  const paused = statuses.filter((rolledUp) => rolledUp.paused).length;
  const notes = [
    ...(paused > 0 ? [`${paused} paused`] : []),
    ...(selected === 0 ? ['as spec.clusterSelector selects none'] : []),
  ];
  return [`deployed on ${deployed} of ${selected} clusters`, ...rest, ...notes].join(', ');
}

type Counted = 'selected' | Lowercase<ServiceRollUp['state']>;

export function clusterCountsOf(statuses: readonly ClusterRollUp[]): Record<Counted, number> {
  const selected = statuses.filter((rolledUp) => rolledUp.selected);
  const count = (state: ServiceRollUp['state']): number =>
    selected.filter((rolledUp) => rolledUp.state === state).length;
  return {
    selected: selected.length,
    deployed: count('Deployed'),
    failed: count('Failed'),
    conflict: count('Conflict'),
    unreachable: count('Unreachable'),
    held: count('Held'),
    pending: count('Pending'),
    removing: statuses.length - selected.length,
  };
}

/** Why a MultiClusterService is not ready. A deselected cluster counts only while its removal is held. */
export function fleetFailureOf(
  { services, profile }: Pick<FleetEvidence, 'services' | 'profile'>,
  statuses: readonly ClusterRollUp[],
): Failure | undefined {
  const faulty = services.flatMap((service) => (service.failure ? { ...service, state: 'Failed' as const } : []));
  const own = servicesFailureOf(faulty, undefined);
  if (own && !own.progressing) return own;

  const tally = tallyOf(statuses);
  const rollout = rolloutStateOf(profile);
  const stop = rollout && rolloutReasonOf(rollout);
  if (stop) return wait(stop, `${tally}; ${rollout.message}`);
  const open = statuses.filter(({ selected, state }) => (selected ? state !== 'Deployed' : state === 'Held'));
  const [first] = open;
  // Clusters report success before the rollout completes. Until it does, a cluster that degrades can still halt it.
  const ending = rollout && rollout.phase !== 'Complete' ? progressing(`${tally}; ${rollout.message}`) : undefined;
  if (!first?.failure) return own ?? ending;
  if (own && first.failure.progressing) return own;
  if (rollout && first.failure.reason === AWAITING_ROLLOUT)
    return wait(AWAITING_ROLLOUT, `${tally}; ${rollout.message}`);
  const alike = open.filter(({ state }) => state === first.state).length - 1;
  const where = `cluster ${keyOf(first.cluster)}${andMore(alike)}`;
  return wait(first.failure.reason, `${tally}; ${where}: ${clip(first.failure.message, LONGEST_MESSAGE)}`);
}

/** What blocks the removal of a deleted profile's releases. Undefined while the removal is merely in progress. */
export function removalObstacleOf(summaries: readonly ClusterSummary[]): Failure | undefined {
  const [first, ...others] = summaries
    .flatMap((summary) => {
      const failure = summaryFailureOf(summary);
      return failure && !failure.progressing ? { cluster: keyOf(summarisedCluster(summary)), failure } : [];
    })
    .sort((a, b) => (a.cluster < b.cluster ? -1 : 1));
  return (
    first && wait(first.failure.reason, `cluster ${first.cluster}${andMore(others.length)}: ${first.failure.message}`)
  );
}

/** A cluster that runs a broken service's previous entry does not match the spec, so it must not count as Deployed. */
function unresolved(rolledUp: ServiceRollUp, fault: Failure | undefined, isOwn: boolean): ServiceRollUp {
  if (!fault || !['Deployed', 'Pending'].includes(rolledUp.state)) return rolledUp;
  if (isOwn) return { ...rolledUp, state: fault.progressing ? 'Pending' : 'Failed', failure: fault };
  return { ...rolledUp, state: fault.progressing ? 'Pending' : 'Held', failure: wait(fault.reason, KEPT) };
}

function notTargeted({ cluster: { namespace = '', name }, failure }: WaitingCluster): ClusterRollUp {
  const state = failure.progressing ? 'Pending' : 'Failed';
  return { cluster: { kind: 'SveltosCluster', namespace, name }, selected: true, state, failure, services: [] };
}

function leaving(cluster: ClusterName, summary: ClusterSummary, profile: ClusterProfile): ClusterRollUp {
  const held = releaseReportsOf(profile, summary).releases.some(isHeld) || heldRemovalsIn(summary).length > 0;
  const state = held ? 'Held' : 'Removing';
  const failure = summaryFailureOf(summary) ?? progressing('its releases are being uninstalled');
  return { cluster, selected: false, state, failure, services: [] };
}

function overallStateOf(statuses: readonly ServiceRollUp[], failure: Failure | undefined): ServiceRollUp['state'] {
  if (!failure) return 'Deployed';
  if (failure.reason === UNREACHABLE) return 'Unreachable';
  if (failure.progressing) return 'Pending';
  const blamed = statuses.find((rolledUp) => rolledUp.failure?.reason === failure.reason)?.state;
  return blamed === 'Held' || blamed === 'Conflict' ? blamed : 'Failed';
}

function rankOf({ state }: ClusterRollUp): number {
  return WORST_FIRST.indexOf(state);
}

function degradedFirst({ health }: ClusterRollUp): number {
  return health?.health === 'Degraded' ? 0 : 1;
}

function summarisedCluster({ metadata: { namespace = '' }, spec }: ClusterSummary): ClusterName {
  return { kind: spec.clusterType === 'Capi' ? 'Cluster' : 'SveltosCluster', namespace, name: spec.clusterName };
}

function idOf(cluster: ClusterName): string {
  return `${keyOf(cluster)} ${cluster.kind}`;
}

/** A failure that the deployer reports for a profile as a whole, rather than for one of its releases. */
export function profileFailureOf(
  profile: ClusterProfile,
  summary: ClusterSummary | undefined,
  reports: SummaryReports,
): Failure | undefined {
  if (summary && reports.fresh) {
    // The summary's condition then repeats that one release's failure, which does not apply to the others.
    if (reports.releases.some((report) => ['Failed', 'Conflict'].includes(report.state) || isHeld(report)))
      return undefined;
    return summaryFailureOf(summary);
  }
  const { fresh, conditions } = stateOf(ClusterProfile, profile);
  const stalled = findCondition(conditions, 'Stalled');
  return fresh && stalled?.status === 'True' ? wait(stalled.reason, stalled.message) : undefined;
}

/** What a summary says is wrong, whether our deployer wrote it or Sveltos did. */
export function summaryFailureOf(summary: ClusterSummary): Failure | undefined {
  const { ready } = stateOf(ClusterSummary, summary);
  if (ready) return ready.status === 'False' ? wait(ready.reason, ready.message) : undefined;
  const { failureMessage, featureSummaries } = summary.status ?? {};
  const message = failureMessage ?? featureSummaries?.find((feature) => feature.failureMessage)?.failureMessage;
  return message ? wait('Failed', message) : undefined;
}
