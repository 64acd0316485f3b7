import {
  ClusterProfile,
  ClusterSummary,
  findCondition,
  stateOf,
  titleOf,
  type Condition,
  type ObjectName,
} from '@beachhead/core';
import {
  type AnyProfile,
  DISABLED,
  entriesOf,
  explainedByRollout,
  healthIn,
  isDisabledOn,
  isOverriddenByDesign,
  isUnnamed,
  type ProfileEntry,
  profileOn,
  profileOwning,
  releaseKeyOf,
  type ReleaseName,
  releaseReportsOf,
  type SummaryReports,
} from '@beachhead/profiles';
import { driftIn, notActedOn, shownStateOf, type PlacedService, type ServiceReport } from './placement.ts';

/** The title of the profile that a summary belongs to. */
export function profileTitleOf(summary: ClusterSummary): string | undefined {
  const owner = profileOwning(summary);
  return owner && titleOf(owner);
}

/** If the user may not read the profile, this falls back on the summary's copy of its spec. */
export function reportsOf(profile: AnyProfile | undefined, summary: ClusterSummary | undefined): SummaryReports {
  if (!summary) return { fresh: false, releases: [] };
  if (profile) {
    const { fresh, releases } = releaseReportsOf(profile, summary);
    return { fresh, releases: releases.map((report) => explainedByRollout(profile, report)) };
  }
  const { apiVersion, kind } = ClusterProfile;
  const copy = { apiVersion, kind, metadata: { name: '' }, spec: summary.spec.clusterProfileSpec ?? {} };
  const reports = releaseReportsOf(copy, summary);
  return { ...reports, fresh: reports.fresh || stateOf(ClusterSummary, summary).fresh };
}

/** A summary's copy lacks the annotation that names the releases of plain objects, so it stands in for charts alone. */
export function listedIn(
  profile: AnyProfile | undefined,
  summary: ClusterSummary | undefined,
  cluster?: ObjectName,
): ProfileEntry[] {
  const { apiVersion, kind } = ClusterProfile;
  const spec = { helmCharts: summary?.spec.clusterProfileSpec?.helmCharts };
  return entriesOf(profile ? profileOn(profile, cluster) : { apiVersion, kind, metadata: { name: '' }, spec });
}

/** The Stalled condition of a profile as it is now, which only an edit can end. */
export function stalledConditionOf(profile: AnyProfile): Condition | undefined {
  const { fresh, conditions } = stateOf(ClusterProfile, profile);
  const stalled = findCondition(conditions, 'Stalled');
  return fresh && stalled?.status === 'True' ? stalled : undefined;
}

/** The releases that a profile lists for a cluster, then those that it is still removing from it. */
export function profileReleases(
  profileTitle: string,
  profile: AnyProfile | undefined,
  summary: ClusterSummary | undefined,
  labels?: Record<string, string>,
  cluster?: ObjectName,
): PlacedService[] {
  const reports = reportsOf(profile, summary);
  const spec = profile ? profile.spec : summary?.spec.clusterProfileSpec;
  const wanted = listedIn(profile, summary, cluster).filter((listed) => {
    // Only the reports show what a templated name rendered to, or whether an optional source exists.
    const isOpen = isUnnamed(listed) || listed.objects?.ref.optional;
    return (
      listed.entry.helmChartAction !== 'Uninstall' &&
      !isDisabledOn(listed.settings, labels) &&
      !(isOpen && reports.fresh)
    );
  });
  const names = new Map<string, ReleaseName>(
    [...wanted, ...reports.releases].map((name) => [releaseKeyOf(name), name]),
  );

  return [...names].map(([key, { releaseName, releaseNamespace }]) => {
    const report = reports.releases.find((candidate) => releaseKeyOf(candidate) === key);
    const current = reports.fresh ? report : undefined;
    const stall = profile && !current ? stalledConditionOf(profile) : undefined;
    const { reason, message } = current ??
      stall ?? { reason: 'Progressing', message: notActedOn('profile-deployer', profileTitle) };
    const state = current?.state ?? (stall ? 'Failed' : 'Progressing');
    const { health, healthMessage } = healthIn(report);
    const service: ServiceReport = {
      name: releaseName,
      namespace: releaseNamespace,
      declaredBy: profileTitle,
      version: report?.chartVersion,
      revision: report?.revision,
      state: shownStateOf(state, reason),
      reason,
      message: reason === DISABLED ? 'its service is disabled, so it stays as it is' : (message ?? current?.warning),
      overridden: isOverriddenByDesign({ spec }, reason) || undefined,
      health,
      healthMessage,
      drift: driftIn(report),
    };
    return { service, profileTitle, profile, summary, reports };
  });
}
