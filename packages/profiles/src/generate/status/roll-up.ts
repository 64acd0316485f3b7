import { clip, Failure, groupBy, listSome, LONGEST_MESSAGE, progressing, wait } from '@beachhead/core';
import type { ClusterProfile, ObjectName, ServiceStatus } from '@beachhead/core';
import { isClusterReason, UNREACHABLE } from '../../clusters/target-cluster.ts';
import { keptReleasesOf } from '../../plan/ownership.ts';
import { isOverriddenByDesign } from '../../plan/profile-steps.ts';
import { profileOn } from '../../profile/cluster-variants.ts';
import { DISABLED, isDisabledOn } from '../../profile/entry-settings.ts';
import { releaseKeyOf, type ReleaseName } from '../../profile/profile-annotations.ts';
import { entriesOf, type ProfileEntry } from '../../profile/profile-entries.ts';
import { explainedByRollout } from '../../rollout/rollout-record.ts';
import { healthIn, worstHealthOf, type Health } from '../../summary/health.ts';
import type { ReleaseReport, SummaryReports } from '../../summary/release-report.ts';
import { UPGRADE_UNDER_WAY } from '../../templates/upgrade-paths.ts';
import type { ResolvedService } from '../services/releases.ts';

/** The state of one service, or of one release that no service lists any more. */
export interface ServiceRollUp extends ReleaseName {
  template?: string;
  version?: string;
  state: NonNullable<ServiceStatus['state']>;
  /** Absent only when it is deployed. */
  failure?: Failure;
  /** Set if it has lost to a higher priority by design, which does not keep its declaration from being Ready. */
  overridden?: true;
  /** A problem with a release that is nonetheless deployed. */
  warning?: string;
  /** The health of what runs now, even if an earlier spec deployed it. */
  health?: Health;
}

interface Evidence {
  services: readonly ResolvedService[];
  /** As it is stored now. */
  profile: ClusterProfile;
  reports: SummaryReports;
  /** A failure that blocks every release on the cluster: that of the cluster itself, or of the profile as a whole. */
  obstacle?: Failure;
  /** The cluster's labels, which select the overrides. */
  labels?: Record<string, string>;
  /** Selects the profile's variant, if it has any. */
  cluster?: ObjectName;
}

const FAILURES_SHOWN = 5;

export function rollUpServices(evidence: Evidence): ServiceRollUp[] {
  const { services, profile, reports, labels, cluster } = evidence;
  const reportOf = new Map(
    reports.releases.map((report) => [releaseKeyOf(report), explainedByRollout(profile, report)]),
  );
  const outage = isClusterReason(evidence.obstacle?.reason) ? 'its cluster cannot be reached' : undefined;
  const settled = new Set([...services.map(releaseKeyOf), ...keptReleasesOf({ profile, labels, cluster })]);
  const enabled = entriesOf(profileOn(profile, cluster)).filter(({ settings }) => !isDisabledOn(settings, labels));
  const isRemoval = ({ entry }: ProfileEntry): boolean => entry.helmChartAction === 'Uninstall';
  // An Uninstall entry has no report once its release is gone, so it counts only while the reports are stale.
  const open = enabled.filter((entry) => !isRemoval(entry) || !reports.fresh);
  const listed = new Map(open.map((entry) => [releaseKeyOf(entry), entry]));
  const leftovers = [...new Map<string, ReleaseName>([...reportOf, ...listed])].filter(([key]) => !settled.has(key));
  const ofLeftover = (key: string): ServiceOutcome => {
    const entry = listed.get(key);
    if (!entry || isRemoval(entry)) return ofRemoval(reportOf.get(key), evidence);
    // An item of the declaration's own policyRefs has no settings.
    return entry.objects && !entry.settings ? ofService({}, reportOf.get(key), evidence) : held();
  };

  const rolledUp = (name: ReleaseName, verdict: ServiceOutcome): ServiceRollUp => ({
    releaseName: name.releaseName,
    releaseNamespace: name.releaseNamespace,
    version: reportOf.get(releaseKeyOf(name))?.chartVersion,
    health: healthIn(reportOf.get(releaseKeyOf(name)), outage),
    ...(isOverriddenByDesign(profile, verdict.failure?.reason) && { overridden: true }),
    ...verdict,
  });
  return [
    ...services.map((service) => ({
      ...rolledUp(service, ofService(service, reportOf.get(releaseKeyOf(service)), evidence)),
      template: service.template,
    })),
    ...leftovers.map(([key, name]) => rolledUp(name, ofLeftover(key))),
  ];
}

/** Why the services as a whole are not ready, with real failures ahead of work in progress. Undefined when ready. */
export function servicesFailureOf(
  statuses: readonly ServiceRollUp[],
  obstacle: Failure | undefined,
): Failure | undefined {
  const outage = statuses.find(({ failure }) => isClusterReason(failure?.reason))?.failure;
  const shared = obstacle && !obstacle.progressing ? obstacle : outage;
  const own = statuses
    .filter(({ overridden }) => !overridden)
    .toSorted((a, b) => Number(a.state === 'Held') - Number(b.state === 'Held'))
    .flatMap(({ releaseName, failure }) =>
      failure && failure !== shared && !isClusterReason(failure.reason) ? { releaseName, failure } : [],
    );
  // Each cause is reported once, however many services it blocks.
  const byCause = groupBy(own, ({ failure }) => failure.message);
  const all = [
    ...(shared ? [{ failure: shared, text: shared.message }] : []),
    ...[...byCause.values()].flatMap((group) => {
      const [failure, names] = [group[0]?.failure, group.map(({ releaseName }) => releaseName)];
      return failure ? { failure, text: `${servicesNamed(names)}: ${clip(failure.message, LONGEST_MESSAGE)}` } : [];
    }),
  ];
  const real = all.filter(({ failure }) => !failure.progressing);
  const relevant = real.length > 0 ? real : all;
  const [first] = relevant;
  if (!first) return undefined;
  const texts = [...new Set(relevant.map(({ text }) => text))];
  const more = texts.length > FAILURES_SHOWN ? [`See status.services for ${texts.length - FAILURES_SHOWN} more.`] : [];
  return new Failure(
    first.failure.remedy,
    first.failure.reason,
    [...texts.slice(0, FAILURES_SHOWN), ...more].join('\n'),
  );
}

function servicesNamed(names: readonly string[]): string {
  const quoted = names.map((name) => `"${name}"`);
  return `service${names.length > 1 ? 's' : ''} ${listSome(quoted, FAILURES_SHOWN)}`;
}

/** The combined health of one cluster's services. Releases that no service lists any more do not count. */
export function healthOfServices(statuses: readonly ServiceRollUp[]): Health {
  const wanted = statuses.filter(({ template }) => template !== undefined);
  return worstHealthOf(wanted.map(({ releaseName, health }) => [`service "${releaseName}"`, health]));
}

type ServiceOutcome = Pick<ServiceRollUp, 'state' | 'failure' | 'warning'>;

function ofService(
  service: Partial<ResolvedService>,
  report: ReleaseReport | undefined,
  { reports, obstacle }: Evidence,
): ServiceOutcome {
  if (service.failure) return blockedBy(service.failure);
  const current = reports.fresh && report?.reason !== DISABLED ? report : undefined;
  if (current?.state === 'Deployed' && service.goal) {
    return blockedBy(progressing(`it has reached "${service.template}", and goes on to "${service.goal}"`));
  }
  if (current?.state === 'Deployed') return { state: 'Deployed', ...(current.warning && { warning: current.warning }) };
  if (current?.state === 'Failed' || current?.state === 'Conflict' || current?.state === 'Unreachable') {
    return { state: current.state, failure: reportedFailure(current) };
  }
  if (current && isHeld(current)) return { state: 'Held', failure: reportedFailure(current) };
  // The summary's own message is about the first release that waits, which may be another.
  if (current?.message && obstacle?.progressing) return blockedBy(progressing(current.message));
  const waiting = current ? 'the release is being deployed' : 'waiting for profile-deployer';
  return blockedBy(obstacle ?? progressing(current?.message ?? waiting));
}

function ofRemoval(report: ReleaseReport | undefined, { reports, obstacle }: Evidence): ServiceOutcome {
  if (reports.fresh && report && isHeld(report)) return { state: 'Held', failure: reportedFailure(report) };
  const failed = reports.fresh && (report?.state === 'Failed' || report?.state === 'Unreachable');
  return {
    state: 'Removing',
    failure: failed ? reportedFailure(report) : (obstacle ?? progressing('the release is being uninstalled')),
  };
}

/** The deployer could go on, but a wave, the removal guard, a dry run or the like keeps it from doing so. */
export function isHeld({ state, reason }: ReleaseReport): boolean {
  return (state === 'Progressing' || state === 'Removing') && reason !== undefined && reason !== 'Progressing';
}

function held(): ServiceOutcome {
  return blockedBy(progressing('the release is no longer listed, but stays until every listed service resolves'));
}

function blockedBy(failure: Failure): ServiceOutcome {
  if (failure.reason === UNREACHABLE) return { state: 'Unreachable', failure };
  if (failure.reason === UPGRADE_UNDER_WAY) return { state: 'Held', failure };
  return { state: failure.progressing ? 'Pending' : 'Failed', failure };
}

function reportedFailure({ state, reason, message }: ReleaseReport): Failure {
  return wait(reason ?? state, message ?? 'the release failed. See the ClusterSummary for the cause.');
}
