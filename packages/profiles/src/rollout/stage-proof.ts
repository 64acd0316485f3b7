import type { ReleaseProgress } from './rollout-status.ts';
import type { RolloutCluster, WaveStage } from './wave.ts';

/** The releases that a rollout is about: those that it has changed, or has yet to. Any other may be as degraded as it likes. */
export function releasesInPlay(members: readonly RolloutCluster[]): Set<string> {
  // Of a cluster that is down, nothing is known to be as it is asked.
  const isInPlay = ({ state }: RolloutCluster, { step, admitted }: ReleaseProgress): boolean =>
    admitted === true || (step !== 'Running' && state !== 'Away');
  return new Set(
    members.flatMap((member) =>
      [...(member.releases ?? [])].flatMap(([key, one]) => (isInPlay(member, one) ? key : [])),
    ),
  );
}

/** A cluster on which such a release has degraded has failed, just as if it had never been healthy. */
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
    message: `release ${key} has turned sick: ${sickness.message}.`,
  };
}

/** Whether a cluster has a release that exists, and that is not as it is asked. */
export function awaitsChange({ state, releases }: RolloutCluster): boolean {
  if (state === 'Done' || state === 'Unknown') return false;
  return !releases || [...releases.values()].some(({ step }) => step === 'Changing' || step === 'Removing');
}

/** Whether anything of the rollout has yet to reach a cluster. */
export function isBehind({ state, releases }: RolloutCluster): boolean {
  if (state === 'Done') return false;
  return !releases || [...releases.values()].some(({ step }) => step !== 'Running' && step !== 'Removed');
}

/** What a stage has to show once none of its clusters is changing. */
export type Proof =
  /** `lacking` is a release that later clusters wait for, and that none of its clusters has. */
  | { witnesses: undefined; lacking?: string }
  /** `since` is when the last of them became healthy. Left out, it is when the stage was first seen to be done. */
  | { witnesses: RolloutCluster[]; since?: number; removes: boolean };

export function proofOf(stage: WaveStage, later: readonly RolloutCluster[], inPlay: ReadonlySet<string>): Proof {
  const relevant = ({ releases }: RolloutCluster): ReleaseProgress[] =>
    [...(releases ?? [])].flatMap(([key, one]) => (inPlay.size === 0 || inPlay.has(key) ? one : []));
  const witnesses = stage.members.filter(
    (one) =>
      one.state === 'Done' && relevant(one).every(({ step, since }) => step !== 'Running' || since !== undefined),
  );
  if (witnesses.length === 0) return { witnesses: undefined };

  const awaited = later.flatMap(({ state, releases }) => (state === 'Away' ? [] : [...(releases ?? [])]));
  const isProved = (key: string): boolean => witnesses.some(({ releases }) => !releases || releases.has(key));
  const [lacking] = awaited.find(([key, { step }]) => step === 'Changing' && !isProved(key)) ?? [];
  if (lacking) return { witnesses: undefined, lacking };

  const latestFirst = witnesses
    .map((one) => ({
      since: Math.max(...relevant(one).map(({ since = -Infinity }) => since)),
      relapsed: relevant(one).some(({ relapsed }) => relapsed),
    }))
    .sort((a, b) => b.since - a.since);
  // A stage that would bear a cluster's sickness need not soak afresh for its recovery.
  const failures = stage.members.filter(({ state }) => state === 'Failed' || state === 'Broken').length;
  const spare = Math.min(stage.maxFailures - failures, latestFirst.length - 1);
  const { since = -Infinity } = latestFirst.find(({ relapsed }, index) => !relapsed || index >= spare) ?? {};
  const removes = awaited.some(([, { step }]) => step === 'Removing');
  return { witnesses, since: Number.isFinite(since) ? since : undefined, removes };
}
