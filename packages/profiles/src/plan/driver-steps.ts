import type { ObjectTerms, ObservedRelease } from '@beachhead/core';
import { removalChecksOf } from '../intent/checks.ts';
import { driftOf } from '../intent/drift-settings.ts';
import { reachableFrom } from '../intent/graph.ts';
import { intentOf } from '../intent/profile-intent.ts';
import { retryTokenOf } from '../profile/controls.ts';
import { releaseKeyOf } from '../profile/profile-annotations.ts';
import type { ObjectSource } from '../profile/profile-entries.ts';
import { isDryRun, specOf, type AnyProfile } from '../profile/profile-spec.ts';
import { hasRolloutAnnotation } from '../profile/rollout-policy.ts';
import type { DeployStep, Hold, ReleaseStep, RemoveStep } from '../steps/release-step.ts';
import { tierOf } from './ownership.ts';
import { previousIn, type ClusterPlan, type ProfilePlan, type Step } from './profile-steps.ts';

/** What a driver must do to carry out the plans of a cluster's profiles. */
export function releaseStepsOf(profiles: readonly ProfilePlan[]): ReleaseStep[] {
  const sorted = profiles.toSorted((a, b) => (intentOf(a.profile).owner < intentOf(b.profile).owner ? -1 : 1));
  const listed = sorted.flatMap(listedStepsOf);
  const awaited = new Set(listed.flatMap(({ awaits = [] }) => awaits));
  const releases = listed
    .filter((step) => step.action !== 'Remove')
    .map((step): ReleaseStep =>
      awaited.has(releaseKeyOf(step)) ? { ...step, options: { ...step.options, wait: true } } : step,
    );
  const removals = [...listed.filter((step) => step.action === 'Remove'), ...removalsOf(sorted)];
  return [...releases, ...sorted.reduce(withTeardownChecks, withoutCycles(removals, releases))];
}

/** The releases that the driver must not change, but must still observe to keep their status current. */
export function observedIn({ profiles, steps }: Pick<ClusterPlan, 'profiles' | 'steps'>): ObservedRelease[] {
  const driven = new Set(steps.map(releaseKeyOf));
  const observed = new Map<string, ObservedRelease>();
  for (const { profile, steps: planned } of profiles) {
    for (const step of planned) {
      const { releaseName, releaseNamespace, record, chart } = step;
      if (record !== 'Managing' || step.kept || driven.has(releaseKeyOf(step))) continue;
      const { wait, atomic } = chart?.entry.options ?? {};
      const watched = wait || atomic || chart?.objects !== undefined || hasRolloutAnnotation(profile);
      observed.set(releaseKeyOf(step), {
        releaseName,
        releaseNamespace,
        wait: watched || undefined,
        checks: chart?.checks,
      });
    }
  }
  return [...observed].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, release]) => release);
}

/**
 * When a whole profile leaves a cluster, its pre-delete checks run before each removal, and its post-delete checks
 * after the last.
 */
function withTeardownChecks(removals: RemoveStep[], { profile, wanted }: ProfilePlan): RemoveStep[] {
  const { checksBefore = [], checksAfter = [] } = wanted ? {} : removalChecksOf(specOf(profile));
  if (checksBefore.length + checksAfter.length === 0) return removals;
  const own = removals.filter(({ owners }) => owners !== 'any' && owners.includes(intentOf(profile).owner));
  const edges = new Map(removals.map((step) => [releaseKeyOf(step), [step.after ?? [], step.awaits ?? []].flat()]));
  const awaited = new Set(own.flatMap((step) => reachableFrom(releaseKeyOf(step), (key) => edges.get(key) ?? [])));
  const last = own.findLast((step) => !awaited.has(releaseKeyOf(step)));
  return removals.map((step) => {
    if (!own.includes(step)) return step;
    const before = [...checksBefore, ...(step.options.checksBefore ?? [])];
    const options = { ...step.options, ...(before.length > 0 && { checksBefore: before }) };
    if (step !== last || checksAfter.length === 0) return { ...step, options };
    const awaits = [...new Set([...(step.awaits ?? []), ...own.filter((one) => one !== step).map(releaseKeyOf)])];
    return {
      ...step,
      awaits,
      options: { ...options, checksAfter: [...(step.options.checksAfter ?? []), ...checksAfter] },
    };
  });
}

/**
 * Drops each wait that would close a cycle, so that a teardown always ends. Dependencies take precedence over list
 * order.
 */
function withoutCycles(removals: readonly RemoveStep[], releases: readonly ReleaseStep[]): RemoveStep[] {
  const edges = new Map(releases.map((step) => [releaseKeyOf(step), [step.after ?? [], step.awaits ?? []].flat()]));
  const edgesOf = (key: string): string[] => edges.get(key) ?? [];
  const admit = (removal: RemoveStep, first: string): boolean => {
    const key = releaseKeyOf(removal);
    if (reachableFrom(first, edgesOf).includes(key)) return false;
    edges.set(key, [...edgesOf(key), first]);
    return true;
  };
  return removals
    .map((removal) => ({ ...removal, awaits: removal.awaits?.filter((first) => admit(removal, first)) }))
    .map((removal) =>
      removal.after === undefined || admit(removal, removal.after) ? removal : { ...removal, after: undefined },
    );
}

function listedStepsOf({ profile, steps }: ProfilePlan): ReleaseStep[] {
  const acting = steps.filter(({ action, chart }) => chart && action !== 'Leave');
  return acting.map((step, index): ReleaseStep => {
    const { releaseName, releaseNamespace, chart, uninstall, awaits } = step;
    const after = keyToAwait(profile, previousIn(acting, index));
    const [hold, dryRun] = [holdOf(step), isDryRun(profile) || undefined];
    if (!chart?.request) {
      return {
        action: 'Remove',
        releaseName,
        releaseNamespace,
        owners: 'any',
        options: uninstall,
        after,
        awaits,
        hold,
        dryRun,
        ...termsOf(profile, step),
      };
    }
    const deploy: DeployStep = {
      action: 'Deploy',
      ...chart.request,
      owner: intentOf(profile).owner,
      rivals: step.rivals ?? [],
      once: specOf(profile).syncMode === 'OneTime',
      maxFailures: specOf(profile).maxConsecutiveFailures,
      drift: driftOf(specOf(profile), step),
      after,
      awaits,
      displaced: step.ties?.displaced,
      hold,
      dryRun,
      keepRevision: step.keepRevision,
      checks: chart.checks,
      ...(chart.objects && { objects: objectTermsOf(profile, chart.objects, steps) }),
      contested: step.contested,
      twins: step.twins,
      ...termsOf(profile, step),
    };
    return step.returnTo === undefined ? deploy : { ...deploy, action: 'Rollback', revision: step.returnTo };
  });
}

function objectTermsOf(profile: AnyProfile, { feature, ref }: ObjectSource, steps: readonly Step[]): ObjectTerms {
  const unread = steps.find(({ chart, action }) => chart?.objects && chart.failure && action === 'Leave');
  return {
    feature,
    tier: ref.tier ?? 100,
    profile: `${profile.kind}/${profile.metadata.name}`,
    source: `${ref.kind}/${ref.name}`,
    continueOnConflict: specOf(profile).continueOnConflict || undefined,
    recreate: ref.force || undefined,
    noNamespaces: ref.skipNamespaceCreation || undefined,
    unread: unread && releaseKeyOf(unread),
  };
}

// Several profiles can have the same release on record after a conflict, so their removals are merged.
function removalsOf(plans: readonly ProfilePlan[]): RemoveStep[] {
  const removals = new Map<string, RemoveStep & { owners: string[] }>();
  for (const { profile, steps } of plans) {
    const dropped = steps.filter(({ action, chart }) => !chart && action === 'Remove').reverse();
    dropped.forEach((step, index) => {
      const { releaseName, releaseNamespace, uninstall: options } = step;
      const after = keyToAwait(profile, dropped[index - 1]);
      const removal = removals.get(releaseKeyOf(step)) ?? {
        action: 'Remove',
        releaseName,
        releaseNamespace,
        owners: [],
        options,
        after,
        retry: retryTokenOf(profile),
      };
      removals.set(releaseKeyOf(step), {
        ...removal,
        hold: removal.hold ?? holdOf(step),
        dryRun: removal.dryRun ?? (isDryRun(profile) || undefined),
        owners: [...new Set([...removal.owners, intentOf(profile).owner, ...(step.ties?.displaced ?? [])])],
        awaits: removal.awaits || step.awaits ? [...(removal.awaits ?? []), ...(step.awaits ?? [])] : undefined,
        options: step.record === 'Managing' ? options : removal.options,
      });
    });
  }
  return [...removals.values()];
}

function termsOf(profile: AnyProfile, { closed }: Step): Pick<DeployStep, 'tier' | 'retry' | 'closed'> {
  return { tier: tierOf(profile), retry: retryTokenOf(profile), closed };
}

function keyToAwait(profile: AnyProfile, previous: Step | undefined): string | undefined {
  return previous && !specOf(profile).continueOnError ? releaseKeyOf(previous) : undefined;
}

function holdOf({ hold }: Step): Hold | undefined {
  return hold && { reason: hold.holdReason ?? 'Ordered', message: hold.message };
}
