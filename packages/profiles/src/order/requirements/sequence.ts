import { progressing, titleOf, wait, type Failure } from '@beachhead/core';
import { releaseKeyOf } from '../../profile-annotations.ts';
import type { AnyProfile } from '../../release-report.ts';
import { intentOf } from '../intent/profile-intent.ts';
import { isDryRun, specOf } from '../intent/profile-spec.ts';
import type { ProfilePlan } from '../plan-cluster.ts';
import type { Step } from '../profile-steps.ts';
import { plannedHold } from '../release-step.ts';
import { cycleFailureOf } from './entry-requirements.ts';
import { cycleThrough, reachableFrom } from './graph.ts';
import type { Prerequisites } from './prerequisites.ts';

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
      return afterPrerequisites(plan, step, prerequisites.get(plan.profile), deployed);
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
  deployed: ReadonlySet<string>,
): Step {
  const needsOf = (key: string): string[] => plan.steps.find((one) => releaseKeyOf(one) === key)?.ties?.needs ?? [];
  const ofProfiles = (prerequisites?.profiles ?? [])
    .flatMap((profile) => intentOf(profile).charts)
    .filter(({ entry }) => entry.helmChartAction !== 'Uninstall')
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
      // To depend on a profile is not to depend on each entry that it has ever had.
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
    `it stays while release ${releaseKeyOf(user)} of ${titleOf(profile)} depends on it. Remove that release, or its dependsOn.`,
  );
}

function deployedBy({ steps }: ProfilePlan): string[] {
  return steps.filter(({ action }) => action === 'Deploy').map(releaseKeyOf);
}

function edgesOf({ profile, steps }: ProfilePlan): [string, string[]][] {
  const deploying = steps.filter(({ action }) => action === 'Deploy');
  return deploying.map((step, index) => {
    const previous = specOf(profile).continueOnError ? undefined : deploying[index - 1];
    return [releaseKeyOf(step), [...(step.awaits ?? []), ...(previous ? [releaseKeyOf(previous)] : [])]];
  });
}
