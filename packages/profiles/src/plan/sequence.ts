import { progressing, titleOf, wait, type Failure } from '@beachhead/core';
import { cycleFailureOf } from '../intent/entry-requirements.ts';
import { cycleThrough, reachableFrom } from '../intent/graph.ts';
import { intentOf } from '../intent/profile-intent.ts';
import { declarationOf } from '../profile/controls.ts';
import { releaseKeyOf } from '../profile/profile-annotations.ts';
import { isDryRun, specOf, type AnyProfile } from '../profile/profile-spec.ts';
import { plannedHold } from '../steps/release-step.ts';
import type { ReleaseTies } from '../summary/release-report.ts';
import { leavesReleases, wantsCluster, type Candidate } from './ownership.ts';
import type { Prerequisites } from './prerequisites.ts';
import { previousIn, type ProfilePlan, type Step } from './profile-steps.ts';

interface SequenceContext {
  candidates: readonly Candidate[];
  prerequisites: ReadonlyMap<AnyProfile, Prerequisites>;
}

/**
 * Gives each step its `ties`. A removal is dropped, so that the release stays, if a profile that left its own releases
 * behind depends on it.
 */
export function withTies(candidate: Candidate, steps: readonly Step[], context: SequenceContext): Step[] {
  const { profile, recorded } = candidate;
  const others = context.candidates.filter((other) => other !== candidate);
  const prerequisitesFor = (one: AnyProfile): AnyProfile[] => context.prerequisites.get(one)?.profiles ?? [];
  const dependants = others.filter((one) => !isDryRun(one.profile) && prerequisitesFor(one.profile).includes(profile));
  const staying = dependants.filter(wantsCluster).map(ownerOf);
  const leaving = dependants.filter((one) => leavesReleases(one) && one.recorded.some(({ held }) => held)).map(ownerOf);
  const present = new Set(others.map(ownerOf));

  return steps.flatMap((step) => {
    const before = recorded.find((release) => releaseKeyOf(release) === releaseKeyOf(step))?.ties ?? {};
    const leftBehind = [...(before.dependants ?? []).filter((owner) => !present.has(owner)), ...leaving];
    if (step.action === 'Remove' && !wantsCluster(candidate) && leftBehind.length > 0) return [];
    const listed = step.chart && step.chart.entry.helmChartAction !== 'Uninstall' && !intentOf(profile).failure;
    const displaced = step.record === 'Managing' ? displacedBy(step, before, others) : [];
    const ties = {
      needs: listOf(listed ? step.chart?.dependsOn : before.needs),
      prerequisites: listOf(
        listed ? prerequisitesFor(profile).map((one) => intentOf(one).owner) : before.prerequisites,
      ),
      dependants: listOf([...staying, ...leftBehind]),
      displaced: listOf(displaced.filter((owner) => owner !== ownerOf(candidate))),
    };
    return { ...step, ties };
  });
}

// The owners that a release was taken from. One that left it behind on purpose is not among them, so the release
// outlives a profile that claimed it but never deployed it.
function displacedBy(step: Step, before: ReleaseTies, others: readonly Candidate[]): string[] {
  const spared = others.filter(leavesReleases).map(ownerOf);
  const taken = others.flatMap((other) => {
    const release = other.recorded.find((one) => one.held && releaseKeyOf(one) === releaseKeyOf(step));
    return release && !leavesReleases(other) ? [ownerOf(other), ...(release.ties?.displaced ?? [])] : [];
  });
  return [...(before.displaced ?? []), ...taken].filter((owner) => !spared.includes(owner));
}

function ownerOf({ profile }: Candidate): string {
  return intentOf(profile).owner;
}

function listOf(names: readonly string[] = []): string[] | undefined {
  return names.length > 0 ? [...new Set(names)].sort() : undefined;
}

/** Makes each install await what it depends on, and each removal await what depends on it. */
export function inSequence(
  plans: readonly ProfilePlan[],
  prerequisites: ReadonlyMap<AnyProfile, Prerequisites>,
): ProfilePlan[] {
  const deployed = new Set(plans.flatMap(deployedBy));
  const sequenced = plans.map((plan) => ({
    ...plan,
    steps: plan.steps.map((step) => {
      if (step.action === 'Leave' || isDryRun(plan.profile)) return step;
      if (step.action === 'Remove') return afterDependants(plan, step, plans);
      return afterPrerequisites(plan, step, prerequisites.get(plan.profile), { plans, deployed });
    }),
  }));
  const edges = new Map(sequenced.flatMap(edgesOf));
  return sequenced.map((plan) => ({
    ...plan,
    steps: plan.steps.map((step) => {
      // Each profile is free of cycles, but the order of a list, or a release that another profile won, can close one.
      const cycle =
        step.action === 'Deploy' && step.awaits && cycleThrough(releaseKeyOf(step), (key) => edges.get(key) ?? []);
      return cycle ? { ...step, hold: plannedHold('Dependency', cycleFailureOf(cycle)) } : step;
    }),
  }));
}

function afterPrerequisites(
  plan: ProfilePlan,
  step: Step,
  prerequisites: Prerequisites | undefined,
  { plans, deployed }: { plans: readonly ProfilePlan[]; deployed: ReadonlySet<string> },
): Step {
  const needsOf = (key: string): string[] => plan.steps.find((one) => releaseKeyOf(one) === key)?.ties?.needs ?? [];
  const ofProfiles = (prerequisites?.profiles ?? [])
    .flatMap((profile) => plans.find((one) => one.profile === profile)?.steps ?? [])
    .filter(({ chart }) => chart && chart.entry.helmChartAction !== 'Uninstall' && !chart.absent)
    .map(releaseKeyOf)
    .filter((key) => !deployedBy(plan).includes(key));
  const needed = [...new Set([...reachableFrom(releaseKeyOf(step), needsOf), ...ofProfiles])].sort();
  const stuck = needed.find((key) => !deployed.has(key));
  const unmet =
    prerequisites?.absence ??
    (stuck === undefined ? undefined : progressing(`it depends on release ${stuck}, which cannot be deployed yet`));
  const hold = step.hold ?? (unmet && plannedHold('Dependency', unmet));
  return { ...step, hold, awaits: needed.length > 0 ? needed.filter((key) => deployed.has(key)) : undefined };
}

function afterDependants(plan: ProfilePlan, step: Step, plans: readonly ProfilePlan[]): Step {
  const [key, { owner }] = [releaseKeyOf(step), intentOf(plan.profile)];
  const awaits: string[] = [];
  const holds: Failure[] = [];
  for (const other of plans) {
    for (const user of other.steps.filter((one) => one.record === 'Managing' && releaseKeyOf(one) !== key)) {
      const needsRelease = other === plan && user.ties?.needs?.includes(key);
      if (!needsRelease && !user.ties?.prerequisites?.includes(owner)) continue;
      if (user.action === 'Remove') awaits.push(releaseKeyOf(user));
      // Depending on a profile blocks only that profile's removal as a whole, not the removal of one of its entries.
      else if (needsRelease || !plan.wanted) holds.push(stillNeededBy(other.profile, user));
    }
  }
  // Sorted only so that the same one is shown on every pass.
  const [first] = holds.sort((a, b) => (a.message < b.message ? -1 : 1));
  const hold = first && plannedHold('Dependency', first);
  return { ...step, hold, awaits: awaits.length > 0 ? awaits.sort() : undefined };
}

function stillNeededBy(profile: AnyProfile, user: Step): Failure {
  return wait(
    'StillNeeded',
    `it stays while release ${releaseKeyOf(user)} of ${titleOf(declarationOf(profile))} depends on it. Remove that release, or its dependsOn.`,
  );
}

function deployedBy({ steps }: ProfilePlan): string[] {
  return steps.filter(({ action }) => action === 'Deploy').map(releaseKeyOf);
}

function edgesOf({ profile, steps }: ProfilePlan): [string, string[]][] {
  const deploying = steps.filter(({ action }) => action === 'Deploy');
  return deploying.map((step, index) => {
    const previous = specOf(profile).continueOnError ? undefined : previousIn(deploying, index);
    return [releaseKeyOf(step), [...(step.awaits ?? []), ...(previous ? [releaseKeyOf(previous)] : [])]];
  });
}
