import {
  CapiCluster,
  HelmChart,
  HelmChartProxy,
  ClusterProfile,
  ClusterSummary,
  findCondition,
  LocalChart,
  MultiClusterService,
  OCIRepository,
  Profile,
  resourceNameOf,
  stateOf,
  titleOf,
  type Kind,
} from '@beachhead/core';
import { declarationOf, isClusterReason, K0RDENT, REMOVAL_HELD } from '@beachhead/profiles';
import { hasFleet } from '../hub/read-hub.ts';
import type { Snapshot } from '../hub/snapshot.ts';
import { inert } from '../text/inert.ts';
import { chartReportOf, type ChartReport } from './chart-report.ts';
import type { FleetCluster } from './clusters.ts';
import { declarationStateOf, kcmWarningsOf } from './declarations.ts';
import { declarationFailureOf } from './declared-services.ts';
import { fleetDeclarationsOf } from './fleet-declarations.ts';
import { declarationReportOf, type DeclarationReport } from './named-objects.ts';
import {
  isSettled,
  statusFailureFrom,
  type ServiceReport,
  type ServiceState,
  type StatusFailure,
} from './placement.ts';
import { stalledConditionOf } from './profile-releases.ts';
import { chooseSubjects, type Choice } from './subjects.ts';

export interface ClusterReport {
  namespace: string;
  name: string;
  kubernetesVersion?: string;
  /** Set if an agent on the cluster fetches its work. */
  pullMode?: true;
  /** `Degraded` and `Paused` apply only to a cluster on which everything is deployed. */
  state: 'Ready' | 'Degraded' | 'Paused' | StatusFailure['state'];
  /** Which object is paused, the cluster or one that declares its services, and how to resume it. */
  pause?: string;
  /** When it last answered, if it no longer does. */
  lastSeen?: string;
  /** Whether it has a failure that only an edit can end, or a removal that waits for approval. */
  stalled: boolean;
  /** What is wrong with the cluster as a whole. */
  trouble?: StatusFailure;
  services: ServiceReport[];
}

/** What `status` and `wait` print, in any format. */
export interface FleetReport {
  clusters: ClusterReport[];
  /** chart-operator's HelmCharts. */
  charts: ChartReport[];
  /** The MultiClusterServices, HelmChartProxies and profiles that were named, if any were. */
  declarations?: DeclarationReport[];
  warnings: string[];
}

export function fleetReportOf(snapshot: Snapshot, scope: string | undefined, choice: Choice = {}): FleetReport {
  const chosen = chooseSubjects(snapshot, scope, choice);
  const [clusters, charts] = [chosen.clusters.map(clusterReportOf), chosen.charts.map(chartReportOf)];
  const selecting = Boolean(choice.selector?.trim());
  const everything = !choice.names?.length && !choice.chart && !selecting;
  const declarations = chosen.objects.flatMap((named) => {
    const some = selecting || (scope !== undefined && !named.kind.namespaced);
    return declarationReportOf(named, snapshot, { some }) ?? [];
  });
  if (!everything && clusters.length === 0) return inert({ clusters, charts, warnings: [] });
  return inert({
    clusters,
    charts,
    declarations: declarations.length > 0 ? declarations : undefined,
    warnings: warningsOf(snapshot, everything ? clusters : undefined),
  });
}

/**
 * Warnings that belong to no cluster. Given all `clusters`, it also names the stalled declarations that are on none.
 */
export function warningsOf(snapshot: Snapshot, clusters: readonly ClusterReport[] | undefined): string[] {
  return [
    ...new Set([
      ...gapsOf(snapshot),
      ...kcmWarningsOf(snapshot),
      ...(clusters ? stalledWithoutCluster(snapshot, clusters) : []),
    ]),
  ];
}

function stalledWithoutCluster(snapshot: Snapshot, clusters: readonly ClusterReport[]): string[] {
  const shown = new Set(clusters.flatMap(({ services }) => services.map(({ declaredBy }) => declaredBy)));
  const origins = fleetDeclarationsOf(snapshot);
  for (const { title, profileTitle } of origins) if (shown.has(title)) shown.add(profileTitle);
  // A profile whose targets are wrong is on no cluster, and so in no row.
  const astray = [...snapshot.list(ClusterProfile), ...snapshot.list(Profile)].flatMap((profile) => {
    const stall = !shown.has(titleOf(profile)) && stalledConditionOf(profile);
    return stall ? `${titleOf(declarationOf(profile))} is stalled: ${stall.message}` : [];
  });
  const refused = origins.flatMap(({ title, stalled, trouble }) =>
    !shown.has(title) && stalled && trouble ? `${title} is stalled: ${trouble.message}` : [],
  );
  return [...astray, ...refused];
}

export function isEmpty({ clusters, charts }: FleetReport): boolean {
  return clusters.length + charts.length === 0;
}

export function hasFailed(state: ServiceState | ClusterReport['state']): boolean {
  return state === 'Failed' || state === 'Conflict';
}

/**
 * Warnings about the kinds that could not be read. There is none for a hub without Cluster API, k0rdent's kinds or
 * chart-operator, or for declarations whose profiles can be shown instead.
 */
export function gapsOf(snapshot: Snapshot): string[] {
  if (!hasFleet(snapshot)) return [];
  const spared: Kind[] = [MultiClusterService, HelmChartProxy, LocalChart, OCIRepository];
  const kinds = (wanted: string): Kind[] =>
    snapshot.listings
      .filter(({ kind, gap }) => gap === wanted && used(kind) && !spared.includes(kind) && kind.group !== K0RDENT.group)
      .map(({ kind }) => kind);
  const used = (kind: Kind): boolean =>
    !['GitRepository', 'Bucket'].includes(kind.kind) ||
    snapshot.list(HelmChart).some(({ spec }) => spec.sourceRef.kind === kind.kind);
  const forbidden = kinds('forbidden').map(resourceNameOf).join(', ');
  const missing = kinds('missing')
    .filter((kind) => kind !== CapiCluster)
    .map(resourceNameOf)
    .join(', ');
  return [
    ...(forbidden ? [`you may not list ${forbidden}, so this goes by what other objects say of them`] : []),
    ...(missing ? [`the hub has no CRD for ${missing}`] : []),
  ];
}

export function clusterReportOf(cluster: FleetCluster): ClusterReport {
  const { namespace, name, kubernetesVersion, lastSeen } = cluster;
  const services = cluster.placements.map(({ service }) => service);
  const trouble = troubleOf(cluster, services);
  const counted = services.filter(({ overridden }) => !overridden);
  const deployment = overallStateOf([...counted, ...(trouble ? [trouble] : [])].map(({ state }) => state));
  const pause =
    cluster.pause ?? cluster.placements.map(({ summary }) => summary?.status?.suspensionReason).find(Boolean);
  const degraded = services.some(({ health }) => health === 'Degraded');
  const state = deployment !== 'Ready' ? deployment : degraded ? 'Degraded' : pause ? 'Paused' : 'Ready';
  return {
    namespace,
    name,
    kubernetesVersion,
    pullMode: cluster.pulling && true,
    state,
    pause,
    lastSeen,
    stalled: (state === 'Failed' && isStalled(cluster)) || services.some(({ reason }) => reason === REMOVAL_HELD),
    trouble,
    services,
  };
}

function overallStateOf(states: readonly ServiceState[]): ClusterReport['state'] {
  if (states.some(hasFailed)) return 'Failed';
  if (states.includes('Unreachable')) return 'Unreachable';
  if (states.includes('Held')) return 'Held';
  if (states.includes('Pending') || states.includes('Removing')) return 'Pending';
  return states.includes('DryRun') ? 'DryRun' : 'Ready';
}

function troubleOf({ outage, declarations }: FleetCluster, services: ServiceReport[]): StatusFailure | undefined {
  if (outage && outage.state !== 'Pending') return outage;
  const unfinished = services.filter((service) => !isSettled(service));
  const { reason, message } = unfinished.find((service) => isClusterReason(service.reason)) ?? {};
  if (reason && message) return statusFailureFrom({ reason, message });
  if (unfinished.length > 0) return outage;
  return declarations.map(declarationFailureOf).find(Boolean);
}

function isStalled({ declarations, placements }: FleetCluster): boolean {
  const failed = placements.filter(({ service }) => service.state === 'Failed');
  const states = [
    ...declarations.map(declarationStateOf),
    ...failed.flatMap(({ summary, reports, declaration: declared }) =>
      summary && reports.fresh && !declared ? stateOf(ClusterSummary, summary) : [],
    ),
  ];
  return (
    failed.some(({ profile, origin }) => origin?.stalled || (profile && stalledConditionOf(profile))) ||
    states.some(({ fresh, conditions }) => fresh && findCondition(conditions, 'Stalled')?.status === 'True')
  );
}

/**
 * Whether `wait` can stop: all is `deployed`, a stall makes it `hopeless`, or it is still `open`. With `failFast`, a
 * failure that might still recover is `hopeless` too.
 */
export function verdictOn(
  { clusters, charts, declarations = [] }: FleetReport,
  { failFast }: { failFast?: boolean },
): 'deployed' | 'hopeless' | 'open' {
  const all = [...clusters, ...charts, ...declarations];
  if (all.every(({ state }) => ['Ready', 'Paused', 'DryRun'].includes(state))) return 'deployed';
  const broken = all.some(({ state }) => ['Failed', 'Unreachable', 'Degraded'].includes(state));
  return all.some(({ stalled }) => stalled) || (failFast && broken) ? 'hopeless' : 'open';
}
