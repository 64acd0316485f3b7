import { wait, type Failure } from '@beachhead/core';
import { chartsOn, type ClusterValues } from '../intent/cluster-values.ts';
import { constraintHoldOf } from '../intent/entry-requirements.ts';
import type { ChartIntent } from '../intent/release-request.ts';
import { releaseKeyOf } from '../profile/profile-annotations.ts';
import { isDryRun } from '../profile/profile-spec.ts';
import { orderOfSteps, plannedHold } from '../steps/release-step.ts';
import { releaseStepsOf } from './driver-steps.ts';
import { enabledChartsOf, freezeOf, ownershipOf, wantsCluster, type Candidate } from './ownership.ts';
import { prerequisitesAmong } from './prerequisites.ts';
import { activeSteps, frozenSteps, type ClusterPlan, type ProfilePlan, type Step } from './profile-steps.ts';
import { inSequence, withTies } from './sequence.ts';

export interface ClusterFacts {
  candidates: readonly Candidate[];
  /** By release key, the owners that the cluster's own records are known to name. */
  holders?: ReadonlyMap<string, string | undefined>;
  /** Why nothing on the cluster may change, such as a pause. */
  hold?: Failure;
  /** Such as `v1.34.3`. While it is unknown, a release with a `k8sConstraint` is held. */
  kubeVersion?: string;
  /** The values of each entry that `needsClusterValues`. If an entry is missing here, its release is left as it is. */
  values?: ReadonlyMap<ChartIntent, ClusterValues | Failure>;
}

/** Decides what one cluster should run, and who owns each release. */
export function planCluster(facts: ClusterFacts): ClusterPlan {
  const { holders = new Map(), hold, kubeVersion, values } = facts;
  const candidates = facts.candidates.map((one) => ({ ...one, charts: chartsOn(enabledChartsOf(one), values) }));
  const prerequisites = prerequisitesAmong(candidates);
  const failureOf = ({ profile }: Candidate): Failure | undefined =>
    freezeOf(profile) ?? prerequisites.get(profile)?.cycle;
  const owners = ownershipOf(candidates, holders, (candidate) => failureOf(candidate) !== undefined);
  const profiles = candidates.map((candidate): ProfilePlan => {
    const failure = failureOf(candidate) ?? hold;
    const { charts } = candidate;
    const steps = failure
      ? frozenSteps(candidate, charts, failure, hold ? undefined : owners)
      : activeSteps(candidate, charts, owners);
    const checked = asDryRun(candidate, steps).map((step) => withConstraint(step, kubeVersion));
    const tied = withTies(candidate, checked, { candidates, prerequisites });
    const { profile, summary } = candidate;
    return { profile, summary, wanted: wantsCluster(candidate), failure, steps: tied };
  });
  return planOf(inSequence(profiles, prerequisites));
}

/** Changes the steps of a plan, and derives the driver's steps anew. */
export function amendPlan(
  plan: Pick<ClusterPlan, 'profiles'> & Partial<ClusterPlan>,
  amend: (profilePlan: ProfilePlan, step: Step) => Step,
): ClusterPlan {
  return planOf(plan.profiles.map((one) => ({ ...one, steps: one.steps.map((step) => amend(one, step)) })));
}

function withConstraint(step: Step, kubeVersion: string | undefined): Step {
  const hold = step.action === 'Deploy' && constraintHoldOf(step.chart?.k8sConstraint, kubeVersion);
  return hold ? { ...step, hold: plannedHold('KubernetesVersion', hold) } : step;
}

function planOf(profiles: ProfilePlan[]): ClusterPlan {
  const steps = releaseStepsOf(profiles);
  return { profiles, steps, order: orderOfSteps(steps) };
}

/** Holds every step of a dry run, and puts nothing new on its record. The steps of other profiles pass unchanged. */
function asDryRun({ profile, recorded }: Candidate, steps: Step[]): Step[] {
  if (!isDryRun(profile)) return steps;
  const known = new Map(recorded.map((release) => [releaseKeyOf(release), release]));
  return steps.map((step) => {
    const before = known.get(releaseKeyOf(step));
    const record = before && (before.held ? step.record : 'Conflict');
    if (step.action === 'Leave') return { ...step, record };
    const verb = step.action === 'Remove' ? 'removed' : 'deployed';
    const hold = wait('DryRun', `it would be ${verb}, but this is a dry run. Change syncMode to go ahead.`);
    return { ...step, record, hold: plannedHold('DryRun', hold) };
  });
}
