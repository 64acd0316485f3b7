import { clip, matchesSelector, parseDuration } from '@beachhead/core';
import { LAST_STAGE, type RolloutPolicy, type RolloutStage } from './rollout-policy.ts';
import type { RolloutRecord } from './rollout-record.ts';
import type { RolloutStatus } from './rollout-status.ts';

const LONGEST_CAUSE = 1000;

/** A cluster that the profile targets. */
export interface Member extends RolloutStatus {
  key: string;
  /** `NAMESPACE/NAME`, for messages. */
  title: string;
  labels?: Record<string, string>;
}

interface Wave {
  record: RolloutRecord;
  /** Milliseconds until a soak ends. */
  again?: number;
}

type Stages = readonly Stage<Member>[];

/** Decides which clusters may change now. Those that hold a slot keep it until they are done. */
export function nextWave(policy: RolloutPolicy, last: RolloutRecord, members: readonly Member[], now: number): Wave {
  const { input, id, proven } = last;
  const listed = new Set(last.updating);
  const stages = stagesOf(
    policy,
    // A failure counts against a rollout only once the cluster's turn has come.
    members.map((one): Member => {
      const early = one.state === 'Failed' && !one.admitted && !listed.has(one.key) && !proven;
      return early ? { ...one, state: 'Waiting' } : one;
    }),
  );
  const ordered = stages.flatMap((stage) => stage.members);
  const broken = policy.rollbackOnFailure && !proven ? ordered.find(({ state }) => state === 'Broken') : undefined;
  const cause = last.cause ?? (broken && causeOf(broken));
  if (cause !== undefined)
    return { record: { input, id, updating: [], finished: {}, cause, ...undoing(cause, ordered) } };

  const updating = ordered.filter((one) => listed.has(one.key) && keepsSlot(one, proven)).map(({ key }) => key);
  const finished = Object.fromEntries(
    Object.entries(last.finished).filter(([name]) => stages.some((stage) => stage.name === name)),
  );
  const record: RolloutRecord = { input, id, proven, updating, finished, phase: 'Progressing', message: '' };
  return (proven ? undefined : haltOf(record, last, stages, now)) ?? advance(record, stages, now);
}

// A cluster that goes silent after it began may be down because of the change. One that never began is not.
function keepsSlot({ state, admitted }: Member, proven: boolean | undefined): boolean {
  if (state === 'Away') return admitted && !proven;
  return state === 'Failed' || state === 'Broken' ? !proven : state !== 'Done' && state !== 'Exempt';
}

function haltOf(record: RolloutRecord, last: RolloutRecord, stages: Stages, now: number): Wave | undefined {
  for (const stage of stages) {
    const soaking = soakEndOf(stage, record) > now;
    for (const member of stage.members) {
      const { key, title, state, admitted } = member;
      const halt = (message: string): Wave => {
        // The stage soaks afresh once it has recovered.
        const finished = Object.fromEntries(Object.entries(record.finished).filter(([name]) => name !== stage.name));
        return { record: { ...record, finished, phase: 'Halted', stage: stage.name, culprit: key, message } };
      };
      if (state === 'Failed' || state === 'Broken') return halt(`the rollout is halted by ${causeOf(member)}`);
      if (state === 'Away' && admitted && (soaking || record.updating.includes(key) || last.culprit === key)) {
        return halt(
          `the rollout is halted by cluster ${title}, which went down after it was changed. ` +
            'Bring it back, or set its spec.paused to go on without it.',
        );
      }
      // A retry, or a restart of the deployer, shows a failed release as under way for a while.
      if (last.culprit === key && isPending(member)) return halt(last.message);
    }
  }
  return undefined;
}

function advance(start: RolloutRecord, stages: Stages, now: number): Wave {
  let record = start;
  const lastOpen = stages.findLastIndex(({ members }) => members.some(isPending));
  for (const [index, stage] of stages.entries()) {
    if (stage.members.some(isPending)) return { record: admit(record, stage, stages) };
    if (Number.isNaN(soakEndOf(stage, record)) && stage.members.some(({ state }) => state === 'Done')) {
      record = { ...record, finished: { ...record.finished, [stage.name]: new Date(now).toISOString() } };
    }
    const end = soakEndOf(stage, record);
    if (end > now && index < lastOpen && !record.proven) {
      const message = `stage "${stage.name}" soaks until ${new Date(end).toISOString()}`;
      return { record: { ...record, phase: 'Soaking', stage: stage.name, message }, again: end - now };
    }
  }
  const proven = record.proven ?? (Object.keys(record.finished).length > 0 || undefined);
  return { record: { ...record, phase: 'Complete', message: 'the rollout is complete', proven } };
}

function admit(record: RolloutRecord, { name, members, slots }: Stage<Member>, stages: Stages): RolloutRecord {
  // A cluster that has not been heard of keeps its place in the line, or the order would be that of the answers.
  const line = members.filter((one) => isPending(one) && !record.updating.includes(one.key));
  const next = line.slice(0, Math.max(slots - record.updating.length, 0));
  const admitted = next.filter(({ state }) => state === 'Waiting');
  const updating = [...record.updating, ...admitted.map(({ key }) => key)].sort();

  const first = stages.flatMap((stage) => stage.members).find(({ key }) => key === updating[0]);
  const more = updating.length > 1 ? ` and ${updating.length - 1} more` : '';
  const doing = first ? `changing ${first.title}${more}` : `waiting to hear of ${members.find(isPending)?.title}`;
  const done = members.filter(({ state }) => state === 'Done').length;
  const subject = stages.length > 1 ? `stage "${name}"` : 'the rollout';
  const message = `${subject} has ${done} of ${members.length} clusters done, and is ${doing}`;
  return { ...record, updating, stage: stages.length > 1 ? name : undefined, message };
}

/** NaN until the stage has finished. */
function soakEndOf({ name, soak }: Stage<Member>, { finished }: RolloutRecord): number {
  return Date.parse(finished[name] ?? '') + soak;
}

function isPending({ state }: Member): boolean {
  return state === 'Unknown' || state === 'Waiting';
}

function causeOf({ title, message }: Member): string {
  return clip(`cluster ${title}: ${message}`, LONGEST_CAUSE);
}

function undoing(cause: string, members: readonly Member[]): Pick<RolloutRecord, 'phase' | 'message'> {
  const [first, ...others] = members.filter(({ owesReturn }) => owesReturn);
  const why = `and is held until its chart, values or options change. It failed on ${cause}`;
  if (!first) return { phase: 'RolledBack', message: `the rollout was rolled back, ${why}` };
  const more = others.length > 0 ? ` and ${others.length} more` : '';
  return { phase: 'RollingBack', message: `the rollout is being rolled back on ${first.title}${more}, ${why}` };
}

/** Every slot is written down on the profile, so this bounds its size. */
const MOST_SLOTS = 100;

export interface Stage<Member> {
  name: string;
  /** In the order of their keys. */
  members: Member[];
  /** How many clusters may be changing at once. */
  slots: number;
  /** Milliseconds. */
  soak: number;
}

/** A policy's stages, and a last one for the clusters that none of them selects. */
export function stagesOf<Member extends { key: string; labels?: Record<string, string> }>(
  policy: RolloutPolicy,
  clusters: readonly Member[],
): Stage<Member>[] {
  const rest: RolloutStage = { name: LAST_STAGE };
  const stages = [...(policy.stages ?? []), rest].map((stage) => ({
    ...stage,
    members: [] as Member[],
  }));
  for (const cluster of clusters.toSorted((a, b) => (a.key < b.key ? -1 : 1))) {
    stages.find(({ clusterSelector = {} }) => matchesSelector(clusterSelector, cluster.labels))?.members.push(cluster);
  }
  return stages.map(({ name, members, maxUpdate, soak }) => ({
    name,
    members,
    slots: maxUpdate === undefined ? slotsOf(policy.maxUpdate, clusters.length) : slotsOf(maxUpdate, members.length),
    soak: parseDuration(soak ?? policy.soak ?? '0') ?? 0,
  }));
}

function slotsOf(maxUpdate: number | string = 0, clusters: number): number {
  const amount = Number.parseInt(String(maxUpdate));
  const slots = String(maxUpdate).endsWith('%') ? Math.ceil((amount * clusters) / 100) : amount;
  return Math.min(slots || MOST_SLOTS, MOST_SLOTS);
}
