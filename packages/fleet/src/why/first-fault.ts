import { ClusterProfile, ClusterSummary, keyOf, titleOf } from '@beachhead/core';
import { isClusterReason, releaseKeyOf, servicesListedBy, usesHelmChart, type ReleaseName } from '@beachhead/profiles';
import type { Snapshot } from '../hub/snapshot.ts';
import { chartFaultOf, linkOfReason, type ChartTrail } from '../status/chart-trail.ts';
import type { FleetCluster } from '../status/clusters.ts';
import { declarationStateOf, statusOf } from '../status/declarations.ts';
import { faultAt, notObservedFault, type Fault } from '../status/fault.ts';
import { isSettled, type PlacedService } from '../status/placement.ts';
import { stalledConditionOf } from '../status/profile-releases.ts';

/** Everything that bears on one service of one cluster. */
export interface Evidence extends PlacedService {
  cluster: FleetCluster;
  trail?: ChartTrail;
  snapshot: Snapshot;
}

/** The deployer's reasons for not having an archive, or the objects of a source, to install. */
const CHART_REASONS = [
  ...['ChartUnavailable', 'ChartForbidden', 'SecretNotFound', 'InvalidSecret', 'VerificationFailed'],
  ...['SourceNotFound', 'SourceNotReady', 'SourceTooLarge', 'EmptySource', 'InvalidManifest', 'InvalidKustomization'],
];

/** The generator's reasons for a service that its template and chain do not allow. */
const ENTRY_REASONS = ['ChainNotFound', 'InvalidChain', 'InvalidService'];

/** Checks each link in turn, by reasons and generations, never by the text of a message. */
export function firstFaultOf(evidence: Evidence): Fault | undefined {
  const { trail, snapshot } = evidence;
  return (
    declarationFault(evidence) ??
    originFault(evidence) ??
    (trail && chartFaultOf(trail, snapshot)) ??
    relayedFault(evidence) ??
    profileFault(evidence) ??
    clusterFault(evidence) ??
    releaseFault(evidence) ??
    rollUpFault(evidence) ??
    healthFault(evidence)
  );
}

export function entryFor<T extends ReleaseName>({ service }: PlacedService, entries: readonly T[] = []): T | undefined {
  return entries.find((entry) => releaseKeyOf(entry) === `${service.namespace}/${service.name}`);
}

function declarationFault(evidence: Evidence): Fault | undefined {
  const { declaration } = evidence;
  if (!declaration) return undefined;
  const mistake = entryFor(evidence, servicesListedBy(declaration))?.failure;
  if (mistake) return faultAt('declaration', mistake);
  if (ENTRY_REASONS.includes(evidence.service.reason ?? '')) return faultAt('declaration', evidence.service);
  const { fresh, ready } = declarationStateOf(declaration);
  if (!fresh || !ready) return notObservedFault('declaration', 'profile-generator', titleOf(declaration));
  if (statusOf(declaration).services || ready.status === 'True') return undefined;
  return faultAt(ready.reason === 'NameTaken' ? 'profile' : 'declaration', ready);
}

/** What a MultiClusterService or a HelmChartProxy says of itself, or of the sources that it draws on. */
function originFault(evidence: Evidence): Fault | undefined {
  const { origin, profile, reports, snapshot, cluster } = evidence;
  if (!origin) return undefined;
  const entry = entryFor(evidence, origin.services);
  const unresolved = entry && !entryFor(evidence, reports.releases) && reports.fresh;
  const trouble = origin.trouble ?? entry?.trouble ?? (unresolved ? origin.troubleOn?.(keyOf(cluster)) : undefined);
  const link = linkOfReason(trouble?.reason);
  if (trouble) return faultAt(link === 'repository' ? 'chart' : (link ?? 'declaration'), trouble);
  const absent = !profile && !reports.fresh && snapshot.sees(ClusterProfile);
  return absent ? notObservedFault('profile', 'profile-generator', origin.title) : undefined;
}

/** What the generator found wrong with sources that this user may not read. */
function relayedFault({ service, trail, snapshot }: Evidence): Fault | undefined {
  const link = trail && linkOfReason(service.reason);
  if (!link || (trail.template && !usesHelmChart(trail.template))) return undefined;
  const mended = trail.template && trail.chart && trail.repository && snapshot.sees(ClusterProfile);
  return mended && service.reason !== 'ChartNotFound' ? undefined : faultAt(link, service);
}

function profileFault(evidence: Evidence): Fault | undefined {
  const { declaration, profile, trail, snapshot } = evidence;
  const stall = profile && stalledConditionOf(profile);
  if (stall) return faultAt('profile', stall);
  if (!declaration || !snapshot.sees(ClusterProfile)) return undefined;
  if (!profile) return notObservedFault('profile', 'profile-generator', titleOf(declaration));
  const version = trail?.template?.status?.chartVersion;
  const behind = trail?.template && version && entryFor(evidence, profile.spec.helmCharts)?.chartVersion !== version;
  return behind && trail.template
    ? notObservedFault('profile', 'profile-generator', titleOf(trail.template))
    : undefined;
}

function clusterFault(evidence: Evidence): Fault | undefined {
  const {
    cluster: { outage },
    service,
    reports,
  } = evidence;
  if (outage && (outage.state !== 'Pending' || !isSettled(service))) return faultAt('cluster', outage);
  const told = (reports.fresh ? entryFor(evidence, reports.releases) : undefined) ?? service;
  return isClusterReason(told.reason) ? faultAt('cluster', told) : undefined;
}

function releaseFault(evidence: Evidence): Fault | undefined {
  const { reports, profileTitle, snapshot, cluster } = evidence;
  if (!snapshot.sees(ClusterSummary, cluster.namespace)) return undefined;
  if (!reports.fresh) return notObservedFault('summary', 'profile-deployer', profileTitle);
  const report = entryFor(evidence, reports.releases);
  if (!report || report.state === 'Deployed' || evidence.service.overridden) return undefined;
  if (report.state === 'Failed' || report.state === 'Conflict') {
    return faultAt(CHART_REASONS.includes(report.reason ?? '') ? 'chart' : 'release', report);
  }
  const work = report.state === 'Removing' ? 'uninstalling' : 'deploying';
  const worker = cluster.pulling ? 'the agent' : 'profile-deployer';
  const message =
    report.message ?? `${worker} is ${work} it. If this lasts, check that it is running, and read its log.`;
  return { link: 'release', state: 'waiting', reason: report.reason ?? 'Progressing', message };
}

/** Every link that can be read is fine, so the only evidence left is the declaration's own status. */
function rollUpFault(evidence: Evidence): Fault | undefined {
  const { service, summary, declaration, reports } = evidence;
  if (isSettled(service)) return undefined;
  if (declaration && summary && service.template && entryFor(evidence, reports.releases) && evidence.profile) {
    return notObservedFault('declaration', 'profile-generator', titleOf(summary));
  }
  return faultAt('release', service);
}

function healthFault({ service: { health, healthMessage } }: Evidence): Fault | undefined {
  return health === 'Degraded' ? faultAt('release', { reason: health, message: healthMessage }) : undefined;
}
