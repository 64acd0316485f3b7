import { nonEmpty } from '../non-empty.ts';
import type { RolloutPolicy } from '../profile/rollout-policy.ts';
import { advance } from './advance.ts';
import { halt, haltCauseOf, rollbackStateOf } from './halt.ts';
import type { RolloutRecord } from './rollout-record.ts';
import { releasesInPlay, withDegradation } from './stage-proof.ts';
import { stagesOf } from './stages.ts';
import { isWaitingMember, memberKeyOf, type RolloutCluster, type Steering, type Wave, type WaveStage } from './wave.ts';

const UNSTEERED: Steering = { commandTo: (verb) => `"beachhead ${verb}"` };

/** Decides which clusters may change now. Those that hold a slot keep it until they are done. */
export function nextWave(
  policy: RolloutPolicy,
  last: RolloutRecord,
  members: readonly RolloutCluster[],
  now: number,
  steering: Steering = UNSTEERED,
): Wave {
  const { input, id, round, retry, proven, approved } = last;
  const inPlay = releasesInPlay(members);
  const stages = stagesOf(policy, proven ? members : members.map((one) => asItCounts(one, last, inPlay)));
  const ordered = stages.flatMap((stage) => stage.members);
  const failures = stages.map((stage) => (proven ? [] : failuresIn(stage, last)));
  const overrun = stages.filter((stage, index) => (failures[index]?.length ?? 0) > stage.maxFailures);

  const broken = overrun.flatMap((stage) => stage.members).find(({ state }) => state === 'Broken');
  const cause = last.cause ?? (policy.rollbackOnFailure && broken ? haltCauseOf(broken) : undefined);
  const base = { input, id, round, retry, updating: [], finished: {} };
  if (cause !== undefined) return { record: { ...base, cause, ...rollbackStateOf(cause, ordered, steering) } };

  const tolerated = new Set(stages.flatMap((stage, index) => (overrun.includes(stage) ? [] : (failures[index] ?? []))));
  const updating = ordered.filter(
    (one) => last.updating.includes(one.key) && !tolerated.has(one) && keepsSlot(one, proven),
  );
  const isStage = (name: string): boolean => stages.some((stage) => stage.name === name);
  const record: RolloutRecord = {
    ...{ ...base, proven, approved, phase: 'Progressing', message: '' },
    updating: updating.map(({ key }) => key),
    installsOnly: updating.length > 0 ? last.installsOnly : undefined,
    finished: Object.fromEntries(Object.entries(last.finished).filter(([name]) => isStage(name))),
    passed: nonEmpty(last.passed?.filter(isStage)),
    failed: nonEmpty(
      stages.flatMap((stage, index) => failures[index]?.slice(0, stage.maxFailures + 1) ?? []).map(memberKeyOf),
    ),
  };
  const [halted] = overrun;
  if (halted) return halt(record, halted, failures[stages.indexOf(halted)] ?? [], last);

  // A cluster that went down counts as Failed, among the failures that its stage tolerates.
  const settled = stages.map((stage) => ({
    ...stage,
    members: stage.members.map((one): RolloutCluster =>
      tolerated.has(one) && one.state === 'Away' ? { ...one, state: 'Failed' } : one,
    ),
  }));
  return advance(record, last, { ...steering, stages: settled, inPlay, now });
}

function asItCounts(member: RolloutCluster, last: RolloutRecord, inPlay: ReadonlySet<string>): RolloutCluster {
  // A failure counts against a rollout only once the cluster's turn has come.
  const known = member.admitted || last.updating.includes(member.key) || last.failed?.includes(member.key);
  if (member.state === 'Failed' && !known) return { ...member, state: 'Waiting' };
  return withDegradation(member, inPlay, { changedOnly: true });
}

function failuresIn({ name, soak, members }: WaveStage, last: RolloutRecord): RolloutCluster[] {
  const soaking = soak > 0 && name in last.finished && !last.passed?.includes(name);
  return members.filter((member) => {
    const { key, state, admitted } = member;
    const known = last.culprit === key || last.failed?.includes(key) === true;
    // A cluster that goes down after its change began may be down because of it. One that was never admitted is not.
    if (state === 'Away') return admitted && (soaking || known || last.updating.includes(key));
    // A retry, or a restart of the deployer, shows a failed release as under way for a while.
    return state === 'Failed' || state === 'Broken' || (known && isWaitingMember(member) && !member.queued);
  });
}

function keepsSlot({ state, admitted, closed }: RolloutCluster, proven: boolean | undefined): boolean {
  if (state === 'Away') return admitted && !proven;
  return state === 'Failed' || state === 'Broken' ? !proven : state !== 'Done' && state !== 'Exempt' && !closed;
}
