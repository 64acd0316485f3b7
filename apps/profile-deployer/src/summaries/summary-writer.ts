import { ClusterSummary, Failure, keyOf, listSome, type Hub, type KubeObject } from '@beachhead/core';
import {
  ABANDON_ANNOTATION,
  declarationOf,
  detailsIn,
  kindOfProfile,
  recordedReleasesOf,
  releaseKeyOf,
  releaseReportsOf,
  releasesInStatusOf,
  rolloutPolicyOf,
  targetsCluster,
} from '@beachhead/profiles';
import type { AnyProfile, Cluster, ProfilePlan, Step, SummaryReports } from '@beachhead/profiles';
import type { Announcer, ClusterAvailability, Statuses } from '../driver.ts';
import { kindOfDeclaration, profileFinalizerOf } from '../object-keys.ts';
import { isOfCluster, SUMMARY_FINALIZER, summaryFor } from './summary-object.ts';
import {
  confirmationOf,
  releaseSummariesOf,
  reportSteps,
  summaryOutcomeOf,
  type ReportedStep,
} from './summary-status.ts';

/** A profile's plan, and the summary that has its releases on record. */
export interface RecordedPlan {
  plan: ProfilePlan;
  summary: ClusterSummary;
  previous: SummaryReports;
  prerequisite?: true;
}

const LISTED_RELEASES = 3;
const NO_REPORTS: SummaryReports = { fresh: false, releases: [] };

/** Records what the plans may install, before they do. A profile with nothing to do on the cluster is left out. */
export async function recordPlans(hub: Hub, cluster: Cluster, plans: readonly ProfilePlan[]): Promise<RecordedPlan[]> {
  const recorded = await Promise.all(plans.map((plan) => recordPlan(hub, cluster, plan)));
  return recorded.filter((one) => one !== undefined);
}

async function recordPlan(hub: Hub, cluster: Cluster, plan: ProfilePlan): Promise<RecordedPlan | undefined> {
  const { profile, wanted, steps, summary: existing } = plan;
  const sameCluster = isOfCluster(existing, cluster);
  const previous = sameCluster ? releaseReportsOf(profile, existing) : NO_REPORTS;
  if (!wanted) return existing && { plan, summary: existing, previous };

  await hub.addFinalizer(kindOfProfile(profile), profile, profileFinalizerOf(profile));
  const summary = existing?.metadata.deletionTimestamp
    ? existing
    : await hub.apply(ClusterSummary, summaryFor(profile, cluster, existing?.metadata.name));
  const prerequisite = targetsCluster(profile, cluster) ? undefined : true;
  const recorded = new Set(releasesInStatusOf(summary).map(releaseKeyOf));
  const unrecorded = steps.filter(
    (step) => step.action === 'Deploy' && step.record && !recorded.has(releaseKeyOf(step)),
  );
  if (unrecorded.length === 0) return { plan, summary, previous, prerequisite };
  const added = releaseSummariesOf(unrecorded.map((step) => ({ step })));
  const helmReleaseSummaries = [...recordedReleasesOf(summary), ...added];
  return {
    plan,
    summary: await hub.setStatus(ClusterSummary, summary, { helmReleaseSummaries }),
    previous,
    prerequisite,
  };
}

/** Discards the new summaries whose profiles turn out to be deleted, and returns whether there were any. */
export async function undoLateStarts(hub: Hub, recorded: readonly RecordedPlan[]): Promise<boolean> {
  const begun = recorded.filter(({ plan }) => !plan.summary);
  const late = await Promise.all(
    begun.map(async ({ plan: { profile }, summary }) => {
      const live = await hub.client.get(kindOfProfile(profile), profile.metadata);
      if (live && live.metadata.uid === profile.metadata.uid && !live.metadata.deletionTimestamp) return false;
      await discardSummary(hub, summary);
      return true;
    }),
  );
  return late.includes(true);
}

/** Summaries that record ties to other profiles are written first, so that a crash between writes loses nothing. */
export async function reportPlans(
  hub: Hub,
  plans: readonly RecordedPlan[],
  driver: Statuses,
  connection: ClusterAvailability,
): Promise<void> {
  const early = plans.filter(({ plan, previous }) =>
    [...plan.steps, ...previous.releases].some(({ ties }) => ties?.displaced ?? ties?.dependants),
  );
  for (const batch of [early, plans.filter((one) => !early.includes(one))]) {
    await Promise.all(batch.map((one) => reportPlan(hub, one, driver, connection)));
  }
}

/** Reports a plan's status, or deletes the summary once it records nothing that would be lost. */
async function reportPlan(
  hub: Hub,
  { plan, summary, previous, prerequisite }: RecordedPlan,
  driver: Statuses,
  { failure, outage, awaitsControlPlane, identity }: ClusterAvailability,
): Promise<void> {
  const now = rolloutPolicyOf(plan.profile) && new Date().toISOString();
  const steps = reportSteps(plan, { statusOf: (key) => driver.statusOf(key), outage: failure, previous, now });
  const owesRemovals = steps.some(({ step }) => !step.chart);
  if (!owesRemovals && (!plan.wanted || (await wasDeletedByHand(hub, summary, plan.profile)))) {
    return discardSummary(hub, summary);
  }
  const overall = plan.failure ?? (failure && steps.length > 0 ? cutOff(failure, steps) : undefined);
  const confirmed = (!failure && confirmationOf(plan, steps, driver)) || detailsIn(summary).confirmed;
  const { uid } = summary.metadata;
  const notes = { outage, awaitsControlPlane, uid, prerequisite, notes: plan.notes, ...identity, confirmed };
  await hub.report(ClusterSummary, summary, summaryOutcomeOf(plan, steps, overall, notes));
}

/** A cluster's failure, with the last known revisions, and how to abandon a removal that waits for the cluster. */
function cutOff({ remedy, reason, message }: Failure, steps: readonly ReportedStep[]): Failure {
  const known = steps.flatMap(({ report }) =>
    report?.revision ? `${report.releaseName} ${report.chartVersion ?? 'at'} revision ${report.revision}` : [],
  );
  const revisions = known.length > 0 ? ` Last known: ${listSome(known, LISTED_RELEASES)}.` : '';
  const wayOut = steps.some(({ step }) => step.action === 'Remove')
    ? ` If it will never return, annotate the cluster with ${ABANDON_ANNOTATION}=true, which uninstalls nothing.`
    : '';
  return new Failure(remedy, reason, message + revisions + wayOut);
}

export async function discardSummary(hub: Hub, summary: ClusterSummary): Promise<void> {
  await hub.delete(ClusterSummary, await hub.removeFinalizer(ClusterSummary, summary, SUMMARY_FINALIZER));
}

// Reads the live profile: in a foreground deletion, the cache may show the summary's deletion before the profile's.
async function wasDeletedByHand(hub: Hub, summary: ClusterSummary, profile: AnyProfile): Promise<boolean> {
  if (!summary.metadata.deletionTimestamp) return false;
  const live = await hub.client.get(kindOfProfile(profile), profile.metadata);
  return !live?.metadata.deletionTimestamp;
}

/** Records a driver's events on the release's summary, and on the object that its user edits. */
export function announcerFor(hub: Hub, cluster: Cluster, plans: readonly RecordedPlan[]): Announcer {
  return (release, event) => {
    const planWith = (fits: (step: Step) => boolean): RecordedPlan | undefined =>
      plans.find(({ plan }) => plan.steps.some((step) => releaseKeyOf(step) === release && fits(step)));
    // An agent keeps repairing a release whose new values are broken, although its step is then Leave.
    const acting = planWith(({ action }) => action !== 'Leave') ?? planWith(({ record }) => record === 'Managing');
    if (!acting) return;
    const message = `release ${release} on cluster ${keyOf(cluster.metadata)}: ${event.message}`;
    hub.event(acting.summary, { ...event, message });
    void storedDeclarationOf(hub, acting.plan.profile).then((object) => hub.event(object, { ...event, message }));
  };
}

async function storedDeclarationOf(hub: Hub, profile: AnyProfile): Promise<KubeObject> {
  const declaration = declarationOf(profile);
  const kind = kindOfDeclaration(declaration);
  return (kind && (await hub.client.get(kind, declaration.metadata).catch(() => undefined))) ?? profile;
}
