import type { ReleaseProgress } from './rollout-status.ts';
import type { RolloutCluster, WaveStage } from './wave.ts';

/** The releases that a rollout has changed, or has yet to change. The health of any other does not affect it. */
export function releasesInPlay(members: readonly RolloutCluster[]): Set<string> {
  // No release of a cluster that is down is known to be up to date, so there only admitted releases count.
  const isInPlay = ({ state }: RolloutCluster, { step, admitted }: ReleaseProgress): boolean =>
    admitted === true || (step !== 'Running' && state !== 'Away');
  return new Set(
    members.flatMap((member) =>
      [...(member.releases ?? [])].flatMap(([key, one]) => (isInPlay(member, one) ? key : [])),
    ),
  );
}

/** Marks a cluster as failed if a release in `inPlay` has degraded there, just as if it had never been healthy. */
export function withDegradation(
  member: RolloutCluster,
  inPlay: ReadonlySet<string>,
  { changedOnly = false } = {},
): RolloutCluster {
  if (member.state !== 'Done' && member.state !== 'Waiting') return member;
  const degraded = [...(member.releases ?? [])].filter(
    ([key, { sickness, admitted }]) => sickness && inPlay.has(key) && (admitted || !changedOnly),
  );
  const worst = degraded.find(([, { sickness, admitted }]) => admitted && sickness?.failed);
  const [key, { sickness } = {} as ReleaseProgress] = worst ?? degraded[0] ?? [];
  if (!sickness) return member;
  return {
    ...member,
    state: worst ? 'Broken' : 'Failed',
    message: `release ${key} has become unhealthy: ${sickness.message}.`,
  };
}

/** Whether a cluster has an existing release that still has to be upgraded or removed. */
export function awaitsChange({ state, releases }: RolloutCluster): boolean {
  if (state === 'Done' || state === 'Unknown') return false;
  return !releases || [...releases.values()].some(({ step }) => step === 'Changing' || step === 'Removing');
}

/** Whether anything of the rollout has yet to reach a cluster. */
export function isBehind({ state, releases }: RolloutCluster): boolean {
  if (state === 'Done') return false;
  return !releases || [...releases.values()].some(({ step }) => step !== 'Running' && step !== 'Removed');
}

/**
 * A stage's evidence that the change is good, once none of its clusters is changing. `passed` are the clusters that
 * are done and healthy.
 */
export type Proof =
  /** `lacking` is a release that later clusters wait for, and that none of its clusters has. */
  | { passed: undefined; lacking?: string }
  /** `since` is when the last of them became healthy. If unset, the time at which the stage finished is used. */
  | { passed: RolloutCluster[]; since?: number; removes: boolean };

export function proofOf(stage: WaveStage, later: readonly RolloutCluster[], inPlay: ReadonlySet<string>): Proof {
  const relevant = ({ releases }: RolloutCluster): ReleaseProgress[] =>
    [...(releases ?? [])].flatMap(([key, one]) => (inPlay.size === 0 || inPlay.has(key) ? one : []));
  const passed = stage.members.filter(
    (one) =>
      one.state === 'Done' && relevant(one).every(({ step, since }) => step !== 'Running' || since !== undefined),
  );
  if (passed.length === 0) return { passed: undefined };

  const awaited = later.flatMap(({ state, releases }) => (state === 'Away' ? [] : [...(releases ?? [])]));
  const isProved = (key: string): boolean => passed.some(({ releases }) => !releases || releases.has(key));
  const [lacking] = awaited.find(([key, { step }]) => step === 'Changing' && !isProved(key)) ?? [];
  if (lacking) return { passed: undefined, lacking };

  const latestFirst = passed
    .map((one) => ({
      since: Math.max(...relevant(one).map(({ since = -Infinity }) => since)),
      relapsed: relevant(one).some(({ relapsed }) => relapsed),
    }))
    .sort((a, b) => b.since - a.since);
  // If the stage could tolerate a cluster's failure, that cluster's recovery does not restart the soak.
  const failures = stage.members.filter(({ state }) => state === 'Failed' || state === 'Broken').length;
  const spare = Math.min(stage.maxFailures - failures, latestFirst.length - 1);
  const { since = -Infinity } = latestFirst.find(({ relapsed }, index) => !relapsed || index >= spare) ?? {};
  const removes = awaited.some(([, { step }]) => step === 'Removing');
  return { passed, since: Number.isFinite(since) ? since : undefined, removes };
}
