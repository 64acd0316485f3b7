import { ClusterProfile, hashOf, isRecord, stateOf, titleOf } from '@beachhead/core';
import { intentOf, sharedInputsOf } from '../intent/profile-intent.ts';
import { declarationOf, retryTokenOf } from '../profile/controls.ts';
import type { AnyProfile } from '../profile/profile-spec.ts';
import type { ReleaseReport } from '../summary/release-report.ts';

/**
 * - `Blocked`: a stage has no proof to give, so later ones keep the releases that they have.
 * - `Halted`: no more clusters are admitted while a failure lasts.
 * - `RollingBack`, `RolledBack`: the input is held until it changes.
 */
export type RolloutPhase =
  'Progressing' | 'Soaking' | 'AwaitingApproval' | 'Blocked' | 'Halted' | 'RollingBack' | 'RolledBack' | 'Complete';

/** How a rollout stands, for people. */
export interface RolloutState {
  phase: RolloutPhase;
  /** The name of the stage that is changing or soaking. */
  stage?: string;
  /** What it is doing or waits for; after a failure, the cluster, the cause and the fix. */
  message: string;
  /** Approves the stage that waits, for this change and no other. */
  ticket?: string;
}

/** What a profile's state annotation keeps of its rollout. Its size does not depend on that of the fleet. */
export interface RolloutRecord extends RolloutState {
  /** The `rolloutInputOf` the profile. A record of another input admits nobody. */
  input: string;
  /** Tells this rollout from an earlier one of the same input, whose admissions count for nothing. */
  id: string;
  /** Changes when an input does that the profile does not show. Every stage then has to pass again [the `id`]. */
  round?: string;
  /** The `retryTokenOf` the profile, as it was last seen. */
  retry?: string;
  /** The keys of the clusters that hold a slot. */
  updating: string[];
  /** By stage name, when all of its clusters were first seen to be done. */
  finished: Record<string, string>;
  /** The names of the stages that have proved the change, and of those that a person has let begin. */
  passed?: string[];
  approved?: string[];
  /** The keys of the clusters that count against their stage's `maxFailures`. */
  failed?: string[];
  /** When the clusters were asked whether they are still healthy, at the end of a soak. */
  confirm?: string;
  /** The slots are for first installs alone. */
  installsOnly?: true;
  /** It has been complete. What fails from then on is that cluster's trouble alone. */
  proven?: true;
  /** The key of the cluster that it is halted by. */
  culprit?: string;
  /** The failure that it is rolled back for. */
  cause?: string;
}

/** All that one cluster needs to know of a rollout. */
export interface Turn {
  rollout: string;
  hasSlot: boolean;
  proven: boolean;
  undone: boolean;
  round?: string;
  confirm?: string;
  installsOnly?: true;
  /** A stage has passed or been approved in this round. */
  advanced?: true;
}

// Every cluster asks these of the same profile object.
const inputs = new WeakMap<AnyProfile, string>();
const records = new WeakMap<AnyProfile, RolloutRecord | undefined>();

/** A digest of what a profile asks of a cluster. Targets, pace and a pause are no part of it, so they undo no halt. */
function rolloutInputOf(profile: AnyProfile): string {
  let input = inputs.get(profile);
  if (input === undefined) {
    const { spec = {} } = profile;
    // What a profile does not use adds nothing, so that the records of earlier releases stay valid.
    const given = (...parts: unknown[]): unknown[] => parts.filter(Boolean);
    const charts = intentOf(profile).charts.map(({ entry, pin, objects, settings }) => [
      ...[entry, pin?.digest],
      ...given(objects, settings),
    ]);
    const shared = given(sharedInputsOf(spec), spec.templateResourceRefs?.length && spec.templateResourceRefs);
    inputs.set(profile, (input = hashOf([charts, spec.tier, ...shared]).slice(0, 32)));
  }
  return input;
}

/** The record of the rollout of a profile's current input, if that has begun. */
export function rolloutRecordOf(profile: AnyProfile): RolloutRecord | undefined {
  if (!records.has(profile)) records.set(profile, readRecord(profile));
  return records.get(profile);
}

export function turnOf(profile: AnyProfile, clusterKey: string): Turn | undefined {
  const record = rolloutRecordOf(profile);
  if (!record) return undefined;
  const { id, round = id, updating, proven = false, passed, approved, cause, confirm, installsOnly } = record;
  const hasSlot = updating.includes(clusterKey);
  const limits = { ...(confirm && { confirm }), ...(hasSlot && installsOnly && { installsOnly }) };
  const advanced = (proven || Boolean(passed ?? approved)) && { advanced: true as const };
  return { rollout: id, round, hasSlot, proven, undone: cause !== undefined, ...limits, ...advanced };
}

/** The record of a rollout that begins now, with nobody admitted. */
export function firstRecordOf(profile: AnyProfile, now: number): RolloutRecord {
  const input = rolloutInputOf(profile);
  const id = hashOf([input, now]).slice(0, 16);
  return {
    input,
    id,
    phase: 'Progressing',
    message: 'the rollout begins',
    updating: [],
    finished: {},
    retry: retryTokenOf(profile),
  };
}

/** The record to go on from. `outdated` says that a cluster's inputs have changed since the round began. */
export function recordToResume(profile: AnyProfile, now: number, { outdated }: { outdated: boolean }): RolloutRecord {
  const [last, first] = [rolloutRecordOf(profile), firstRecordOf(profile, now)];
  if (!last) return first;
  const retried = first.retry !== undefined && first.retry !== last.retry;
  if (last.cause !== undefined && retried) return first;
  if (!outdated) return { ...last, retry: first.retry };
  // What has not been proven keeps its way back.
  return (last.proven ?? last.cause !== undefined) ? first : { ...first, id: last.id, round: first.id };
}

/** Undefined for a profile with no policy, and until the deployer has seen its current input. */
export function rolloutStateOf(profile: AnyProfile): RolloutState | undefined {
  const record = rolloutRecordOf(profile);
  return record && { phase: record.phase, stage: record.stage, message: record.message, ticket: record.ticket };
}

const REASONS: Partial<Record<RolloutPhase, string>> = {
  AwaitingApproval: 'AwaitingApproval',
  Blocked: 'RolloutBlocked',
  Halted: 'RolloutHalted',
  RollingBack: 'RollingBack',
  RolledBack: 'RolledBack',
};

/** The reason for which a rollout keeps its declaration from being Ready, unless it will go on by itself. */
export function rolloutReasonOf({ phase }: RolloutState): string | undefined {
  return REASONS[phase];
}

function readRecord(profile: AnyProfile): RolloutRecord | undefined {
  const { details } = stateOf(ClusterProfile, profile);
  const record = isRecord(details) ? details.rollout : undefined;
  const sound =
    isRecord(record) && typeof record.id === 'string' && Array.isArray(record.updating) && isRecord(record.finished);
  return sound && record.input === rolloutInputOf(profile) ? (record as unknown as RolloutRecord) : undefined;
}

/**
 * A summary says only that a release waits for a rollout, or was rolled back by one. This adds what the rollout says,
 * for whoever shows the report.
 */
export function explainedByRollout(profile: AnyProfile, report: ReleaseReport): ReleaseReport {
  if (report.reason !== 'AwaitingRollout' && report.reason !== 'RolledBack') return report;
  const record = rolloutRecordOf(profile);
  const title = titleOf(declarationOf(profile));
  if (record?.cause !== undefined) {
    return { ...report, message: `${title}: ${record.message}` };
  }
  if (!record || record.phase === 'Complete' || report.reason !== 'AwaitingRollout') return report;
  return { ...report, message: `it waits for its turn in the rollout of ${title}: ${record.message}` };
}
