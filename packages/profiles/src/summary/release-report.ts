import {
  clip,
  ClusterProfile,
  ClusterSummary,
  inputDigestOf,
  isRecord,
  LONGEST_MESSAGE,
  Profile,
  sameJson,
  stateOf,
  SveltosCluster,
} from '@beachhead/core';
import type { HelmReleaseSummary, KubeObject } from '@beachhead/core';
import { releaseKeyOf, type ReleaseName } from '../profile/profile-annotations.ts';
import { entriesOf, featureOf } from '../profile/profile-entries.ts';
import type { AnyProfile } from '../profile/profile-spec.ts';
import type { UninstallOptions } from '../steps/release-order.ts';

export type ReleaseState = 'Deployed' | 'Progressing' | 'Failed' | 'Conflict' | 'Removing' | 'Unreachable';

/** The state of one release of a profile on one cluster. */
export interface ReleaseReport extends ReleaseName {
  state: ReleaseState;
  /** The chart version of the deployed revision, which a failed upgrade does not change. */
  chartVersion?: string;
  revision?: number;
  /** One CamelCase word. */
  reason?: string;
  /** The cause and the fix. It does not name the release: whoever shows it does. */
  message?: string;
  /** A problem with a release that is nonetheless deployed, such as a patch that matches nothing. */
  warning?: string;
  /** Why an object still differs from its manifest. `warning` then names the object. */
  drift?: 'DriftNotRepaired' | 'DriftContested';
  /** The digest of the request that this report is about. */
  request?: string;
  /** The current health of its workloads and checks. Unset if they are not watched. */
  health?: HealthState;
  /** Why the release is not Healthy: the workload and the cause. */
  sickness?: string;
  /**
   * Set if the degradation is severe: the workload is down or has failed, and is not merely short of Pods for a while.
   */
  gravely?: true;
  /**
   * How often the driver has seen it turn Degraded. This reveals a degradation that came and went between two reports.
   */
  relapses?: number;
  /** Under a rollout policy, since when it has been deployed as `request` asks, and not been seen degraded. */
  healthySince?: string;
  /** Kept here so that they outlive the chart entry. */
  uninstall?: UninstallOptions;
  ties?: ReleaseTies;
}

/** Why a cluster fails its probe. */
export interface Outage {
  reason: string;
  /** The cause and the fix. */
  message: string;
  /** When the cluster last answered, if that is known. */
  lastSeen?: string;
}

/** What a ClusterSummary keeps in its state annotation. */
export interface SummaryDetails {
  /** The profile's input digest at the time of the reports. */
  profile: string;
  releases: ReleaseReport[];
  outage?: Outage;
  /** Set while the cluster is still being provisioned. */
  awaitsControlPlane?: true;
  /** The UID of the summary that this was written on. A copy restored from a backup has another. */
  uid?: string;
  /** Set if the profile reaches the cluster only because another depends on it. */
  prerequisite?: true;
  /** The UID of `kube-system` on the cluster that these releases are on. */
  clusterUid?: string;
  /** The `clusterUid` from before the cluster was rebuilt. */
  formerUid?: string;
  /** The last time at which a rollout asked whether the releases were still healthy, and they were. */
  confirmed?: string;
  /** What the deployer's gates keep, by the gate's name. */
  notes?: Record<string, unknown>;
}

export interface SummaryReports {
  /** Whether the reports reflect the profile's current spec and annotations. */
  fresh: boolean;
  /** One for each release that the profile lists, and for each that is still being removed. */
  releases: ReleaseReport[];
}

const ALL_MESSAGES = 16_000;

/** A release that a profile may have installed. */
export interface RecordedRelease extends ReleaseName {
  /** False if the profile had lost it to another. */
  held: boolean;
  uninstall?: UninstallOptions;
  ties?: ReleaseTies;
}

/** A release's dependencies and former owners. They are recorded, since they matter most once its entries are gone. */
export interface ReleaseTies {
  /** The keys of the releases of its own profile that it depends on. */
  needs?: string[];
  /** The owner IDs of the profiles that its profile depends on. */
  prerequisites?: string[];
  /** The owner IDs of the profiles that depend on its profile. One that goes but leaves its releases stays listed. */
  dependants?: string[];
  /** The owner IDs of the profiles that it was taken from. Its record may name them until it is next deployed. */
  displaced?: string[];
}

export type HealthState = 'Healthy' | 'Degraded' | 'Unknown';

/** Shortens the messages so that, however many releases fail, the annotation stays small. */
export function summaryDetails(profile: AnyProfile, reports: readonly ReleaseReport[]): SummaryDetails {
  const messages = reports
    .flatMap(({ message, sickness, warning }) => [message, sickness, warning])
    .filter(Boolean).length;
  const limit = Math.max(40, Math.min(LONGEST_MESSAGE, Math.floor(ALL_MESSAGES / messages)));
  return {
    profile: inputDigestOf(profile),
    releases: reports.map((report) => ({
      ...report,
      ...(report.message && { message: clip(report.message, limit) }),
      ...(report.warning && { warning: clip(report.warning, limit) }),
      ...(report.sickness && { sickness: clip(report.sickness, limit) }),
    })),
  };
}

/** What a profile's ClusterSummary says of its releases, whether our deployer wrote it or Sveltos did. */
export function releaseReportsOf(profile: AnyProfile, summary: ClusterSummary | undefined): SummaryReports {
  if (!summary) return { fresh: false, releases: [] };
  const details = detailsOf(summary);
  if (details) return { fresh: details.profile === inputDigestOf(profile), releases: details.releases };
  return {
    // Sveltos keeps no digest of what it acted on, so its copy of the spec is the best evidence there is.
    fresh: Boolean(summary.status?.featureSummaries?.length) && sameJson(summary.spec.clusterProfileSpec, profile.spec),
    releases: sveltosReportsOf({ ...profile, spec: summary.spec.clusterProfileSpec ?? {} }, summary),
  };
}

/** The outage on record in a ClusterSummary or a SveltosCluster. */
export function outageIn(object: ClusterSummary | SveltosCluster): Outage | undefined {
  const { details } = stateOf<KubeObject>(
    object.kind === SveltosCluster.kind ? SveltosCluster : ClusterSummary,
    object,
  );
  const { reason, message, lastSeen } = isRecord(details) && isRecord(details.outage) ? details.outage : ({} as Outage);
  if (typeof reason !== 'string' || typeof message !== 'string') return undefined;
  return { reason, message, lastSeen: typeof lastSeen === 'string' ? lastSeen : undefined };
}

/** Whether a summary knows of a release that has been deployed on its cluster. */
export function hasDeployed(summary: ClusterSummary): boolean {
  return detailsOf(summary)?.releases.some(({ revision }) => revision !== undefined) ?? false;
}

function detailsOf(summary: ClusterSummary): SummaryDetails | undefined {
  const details = stateOf(ClusterSummary, summary).details as Partial<SummaryDetails> | null | undefined;
  if (typeof details?.profile !== 'string' || !Array.isArray(details.releases)) return undefined;
  return { profile: details.profile, releases: details.releases.filter((report) => report?.releaseName) };
}

function sveltosReportsOf(actedOn: AnyProfile, summary: ClusterSummary): ReleaseReport[] {
  const owned = new Map(summary.status?.helmReleaseSummaries?.map((entry) => [releaseKeyOf(entry), entry]));
  const wanted = entriesOf(actedOn).filter(({ entry }) => entry.helmChartAction !== 'Uninstall');
  return wanted.map((listed): ReleaseReport => {
    const { releaseNamespace, releaseName, chartVersion } = listed.entry;
    const name = { releaseNamespace, releaseName };
    const feature = summary.status?.featureSummaries?.find(({ featureID }) => featureID === featureOf(listed));
    const entry = owned.get(releaseKeyOf(name));
    if (entry?.status === 'Conflict') {
      return { ...name, state: 'Conflict', reason: 'Conflict', message: entry.conflictMessage };
    }
    const failure = entry?.failureMessage ?? feature?.failureMessage ?? summary.status?.failureMessage;
    if (failure ?? feature?.status?.startsWith('Failed')) {
      return { ...name, state: 'Failed', reason: 'Failed', message: failure };
    }
    if (feature?.status?.includes('Remov')) return { ...name, state: 'Removing' };
    if (feature?.status === 'Provisioned' && (entry ?? listed.objects))
      return { ...name, state: 'Deployed', chartVersion };
    return { ...name, state: 'Progressing' };
  });
}

/** The profile that owns a summary. Undefined once it was deleted with its dependants orphaned. */
export function profileOwning({ metadata }: ClusterSummary): Pick<KubeObject, 'kind' | 'metadata'> | undefined {
  const owner = metadata.ownerReferences?.find(({ kind }) => kind === ClusterProfile.kind || kind === Profile.kind);
  const namespace = owner?.kind === Profile.kind ? metadata.namespace : undefined;
  return owner && { kind: owner.kind, metadata: { name: owner.name, namespace } };
}

/** The releases that a summary has on record. They are in Sveltos's own field, so its summaries can be taken over. */
export function releasesInStatusOf(summary: ClusterSummary): RecordedRelease[] {
  const reports = reportsIn(summary);
  return recordedReleasesOf(summary).map((entry) => {
    const { releaseNamespace, releaseName, status } = entry;
    const { uninstall, ties } = reports.find((report) => releaseKeyOf(report) === releaseKeyOf(entry)) ?? {};
    return { releaseNamespace, releaseName, held: status === 'Managing', uninstall, ties: soundTies(ties) };
  });
}

// Validates the ties, since anyone who can edit the summary can edit its annotation.
function soundTies(ties: unknown): ReleaseTies {
  const lists = Object.entries(isRecord(ties) ? ties : {}).filter(
    (entry): entry is [string, string[]] =>
      Array.isArray(entry[1]) && entry[1].every((name) => typeof name === 'string'),
  );
  return Object.fromEntries(lists);
}

/**
 * Falls back on the annotation's reports, since a restore from a backup brings back annotations, and often no status.
 */
export function recordedReleasesOf(summary: ClusterSummary): HelmReleaseSummary[] {
  return (
    summary.status?.helmReleaseSummaries ??
    reportsIn(summary).map(({ releaseName, releaseNamespace, state }) => ({
      releaseName,
      releaseNamespace,
      status: state === 'Conflict' ? 'Conflict' : 'Managing',
    }))
  );
}

export function detailsIn(summary: ClusterSummary): Partial<SummaryDetails> {
  return stateOf(ClusterSummary, summary).details ?? {};
}

/** What one of the deployer's gates has kept in a summary. Anyone who can edit the summary can have written it. */
export function noteIn(summary: ClusterSummary | undefined, gate: string): unknown {
  const notes: unknown = summary && detailsIn(summary).notes;
  return isRecord(notes) ? notes[gate] : undefined;
}

/** The UID of `kube-system` that a summary, or a SveltosCluster, has on record for its cluster. */
export function clusterUidIn(object: ClusterSummary | SveltosCluster): string | undefined {
  const { details } = stateOf<KubeObject>(
    object.kind === SveltosCluster.kind ? SveltosCluster : ClusterSummary,
    object,
  );
  return isRecord(details) && typeof details.clusterUid === 'string' ? details.clusterUid : undefined;
}

function reportsIn(summary: ClusterSummary): ReleaseReport[] {
  const { releases } = detailsIn(summary);
  return Array.isArray(releases) ? releases.filter((report) => report?.releaseName) : [];
}

/** What a Ready message adds about the warnings of some releases: the first of them, and their number. */
export function warningsOf(releases: readonly { warning?: string }[]): string {
  const [first, ...others] = new Set(releases.flatMap(({ warning }) => warning ?? []));
  const more = others.length > 0 ? ` There are ${others.length} more warnings.` : '';
  return first ? `, but ${first}${more}` : '';
}
