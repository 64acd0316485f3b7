import { hashOf, timestamp } from '@beachhead/core';
import { andMore } from '@beachhead/core';
import { halt } from './halt.ts';
import type { RolloutRecord } from './rollout-record.ts';
import { awaitsChange, isBehind, proofOf, withDegradation } from './stage-proof.ts';
import {
  isDone,
  isWaitingMember,
  memberKeyOf,
  type RolloutCluster,
  type Steering,
  type Wave,
  type WaveStage,
} from './wave.ts';

interface WaveContext extends Steering {
  stages: readonly WaveStage[];
  inPlay: ReadonlySet<string>;
  now: number;
}

/** Advances a rollout that is not halted, as far as its stages' proofs and approvals allow. */
export function advance(start: RolloutRecord, last: RolloutRecord, context: WaveContext): Wave {
  const { stages } = context;
  let record = start;
  let block: Pick<RolloutRecord, 'phase' | 'stage' | 'message'> | undefined;
  // Set once a stage is skipped because no later cluster seemed to need it. That stage has proved nothing, and what
  // looks like an install may turn out to be an upgrade, so later slots are for installs only.
  let unjudged = false;
  for (const [index, stage] of stages.entries()) {
    const onwards = stages.slice(index).flatMap(({ members }) => members);
    const later = onwards.slice(stage.members.length);
    // A stage without proof blocks changes to existing releases. First installs go ahead, as they can break nothing.
    const mayGo = (one: RolloutCluster): boolean => !block || !awaitsChange(one);
    // A rollout may have completed without this stage being judged. It still gates existing releases on late clusters.
    const isGuarded = (one: RolloutCluster): boolean =>
      record.proven ? isWaitingMember(one) && awaitsChange(one) : isBehind(one);
    const begun = record.approved?.includes(stage.name) || (record.proven && stage.members.some(isDone));

    if (stage.approval && !begun) {
      const awaiting = onwards.filter((one) => one.state !== 'Unknown' && isGuarded(one) && mayGo(one));
      const unreported = record.proven ? undefined : onwards.find(({ state }) => state === 'Unknown');
      if (awaiting.length === 0 && unreported) return waitForReport(record, stage, unreported);
      const ticket = hashOf([record.id, record.round, stage.name]).slice(0, 10);
      if (context.approval === ticket) record = { ...record, approved: [...(record.approved ?? []), stage.name] };
      else if (awaiting.length > 0) {
        const message = `stage "${stage.name}" waits for approval. To let it begin, run ${context.commandTo('promote')}.`;
        return { record: { ...record, phase: 'AwaitingApproval', stage: stage.name, ticket, message } };
      } else unjudged = true;
    }

    const line = stage.members.filter((one) => isWaitingMember(one) && mayGo(one));
    // Once the change is proven, later stages do not wait for this stage's closed maintenance windows.
    const waitedFor = record.proven && later.some(isWaitingMember) ? line.filter(({ closed }) => !closed) : line;
    if (waitedFor.length > 0) {
      const installsOnly = block || unjudged ? true : undefined;
      // A slot that a later stage was given for its installs must not come to cover its upgrades.
      const lapsed = record.installsOnly && !installsOnly ? later.map(memberKeyOf) : [];
      const updating = record.updating.filter((key) => !lapsed.includes(key));
      return { record: admit({ ...record, updating, installsOnly }, stage, line, stages) };
    }
    if (!(stage.name in record.finished) && stage.members.some(isDone)) {
      record = { ...record, finished: { ...record.finished, [stage.name]: new Date(context.now).toISOString() } };
    }
    if (record.passed?.includes(stage.name)) continue;
    if (!later.some(isGuarded)) {
      unjudged ||= stage.required;
      continue;
    }

    const verdict = evaluateStage(record, last, stage, later, context);
    if ('record' in verdict) return verdict;
    if ('lack' in verdict) block ??= stage.required ? blockBy(stage, verdict.lack) : undefined;
    else if (!block) record = { ...record, passed: [...(record.passed ?? []), stage.name] };
  }

  const blocked = stages.slice(stages.findIndex(({ name }) => name === block?.stage) + 1);
  if (block && blocked.some(({ members }) => members.some(awaitsChange))) {
    return { record: { ...record, ...block, updating: [], installsOnly: true } };
  }
  const proven = record.proven ?? (Object.keys(record.finished).length > 0 || undefined);
  const bad = record.failed?.length ?? 0;
  const message = `the rollout is complete${bad > 0 ? `, but has failed on ${bad} cluster${bad > 1 ? 's' : ''}` : ''}`;
  return { record: { ...record, phase: 'Complete', message, proven } };
}

/**
 * Judges a stage that has stopped changing. Returns that it passes, the wave to wait or halt in, or the proof it lacks.
 */
function evaluateStage(
  record: RolloutRecord,
  last: RolloutRecord,
  stage: WaveStage,
  later: readonly RolloutCluster[],
  { inPlay, now }: WaveContext,
): Wave | { lack: string } | { passes: true } {
  // Until every later cluster has reported, it is not known which releases need proof.
  const unreported = later.find(({ state }) => state === 'Unknown');
  if (unreported) return waitForReport(record, stage, unreported);
  // An earlier rollout may have brought the same change here, and left it degraded.
  const members = stage.members.map((one) => withDegradation(one, inPlay));
  const failures = members.filter(({ state }) => state === 'Failed' || state === 'Broken');
  if (failures.length > stage.maxFailures) return halt(record, stage, failures, last);

  const proof = proofOf({ ...stage, members }, later, inPlay);
  if (!proof.passed) {
    if (members.length === 0) return { lack: 'selects no cluster. Correct its clusterSelector or label a cluster' };
    if (proof.lacking) return { lack: `has no cluster that runs release ${proof.lacking}. Give it one` };
    return { lack: `has no cluster that has passed: ${membersOut(members)}. Bring one back` };
  }
  if (stage.soak === 0) return { passes: true };

  const finished = Date.parse(record.finished[stage.name] ?? '');
  const end = Math.max(proof.since ?? finished, proof.removes ? finished : -Infinity) + stage.soak;
  const soaking = { ...record, phase: 'Soaking', stage: stage.name } as const;
  if (end > now) {
    const message = `stage "${stage.name}" soaks until ${new Date(end).toISOString()}, and passes if it stays healthy`;
    return { record: { ...soaking, message }, again: end - now };
  }
  // A status is stale if its writer has been down, so each cluster must confirm its health once more.
  const confirm = last.confirm && Date.parse(last.confirm) >= end ? last.confirm : new Date(now).toISOString();
  const silent = proof.passed.find(({ releases, confirmed }) => releases && confirmed !== confirm);
  if (!silent) return { passes: true };
  const message = `stage "${stage.name}" has soaked, and passes when ${silent.title} confirms that it is healthy`;
  return { record: { ...soaking, confirm, message } };
}

function membersOut([first, ...others]: readonly RolloutCluster[]): string {
  const words = { Away: 'is down', Exempt: 'is paused or cannot have the release', Done: 'cannot be watched' };
  const fate = words[first?.state as keyof typeof words] ?? 'has failed';
  return `${first?.title}${andMore(others.length)} ${fate}`;
}

function blockBy({ name }: WaveStage, lack: string): Pick<RolloutRecord, 'phase' | 'stage' | 'message'> {
  const message = `later stages keep the releases that they have, since stage "${name}" ${lack}, or set optional: true on the stage.`;
  return { phase: 'Blocked', stage: name, message };
}

function waitForReport(record: RolloutRecord, { name }: WaveStage, { title }: RolloutCluster): Wave {
  return { record: { ...record, stage: name, message: `the rollout is waiting for a report from ${title}` } };
}

function admit(
  record: RolloutRecord,
  stage: WaveStage,
  line: readonly RolloutCluster[],
  stages: readonly WaveStage[],
): RolloutRecord {
  const { name, members, slots } = stage;
  const all = stages.flatMap((one) => one.members);
  const holders = all.filter((one) => record.updating.includes(one.key) && !(record.installsOnly && awaitsChange(one)));
  // A cluster that has not reported yet keeps its place in the queue, or the order would depend on who reports first.
  const open = line.filter((one) => !one.closed && !holders.includes(one));
  const admitted = open.slice(0, Math.max(slots - holders.length, 0)).filter(({ state }) => state === 'Waiting');
  const updating = [...holders, ...admitted].map(memberKeyOf).sort();

  const first = all.find(({ key }) => key === updating[0]);
  const more = updating.length > 1 ? ` and ${updating.length - 1} more` : '';
  const [closed] = line.filter((one) => one.closed).sort((a, b) => (a.opens ?? 0) - (b.opens ?? 0));
  const until = closed?.opens === undefined ? '' : `, which opens at ${timestamp(new Date(closed.opens))}`;
  const doing = first
    ? `changing ${first.title}${more}`
    : open[0]
      ? `waiting for a report from ${open[0].title}`
      : `waiting for the maintenance window of ${closed?.title}${until}`;
  const done = members.filter(isDone).length;
  const subject = stages.length > 1 ? `stage "${name}"` : 'the rollout';
  const message = `${subject} has ${done} of ${members.length} clusters done, and is ${doing}`;
  return { ...record, updating, stage: stages.length > 1 ? name : undefined, message };
}
