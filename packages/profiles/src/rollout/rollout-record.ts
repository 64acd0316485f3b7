import { ClusterProfile, hashOf, isRecord, stateOf, titleOf } from '@beachhead/core';
import { intentOf, sharedInputsOf } from '../intent/profile-intent.ts';
import { declarationOf, retryTokenOf } from '../profile/controls.ts';
import type { AnyProfile } from '../profile/profile-spec.ts';
import type { ReleaseReport } from '../summary/release-report.ts';

/**
 * - `Blocked`: a stage cannot prove the change, so later stages keep the releases that they have.
 * - `Halted`: no more clusters are admitted while a failure lasts.
 * - `RollingBack`, `RolledBack`: the failed change is held until the profile's input changes.
 */
export type RolloutPhase =
  'Progressing' | 'Soaking' | 'AwaitingApproval' | 'Blocked' | 'Halted' | 'RollingBack' | 'RolledBack' | 'Complete';

/** A rollout's state, as it is shown to users. */
export interface RolloutState {
  phase: RolloutPhase;
  /** The name of the stage that is changing or soaking. */
  stage?: string;
  /** What it is doing or waits for; after a failure, the cluster, the cause and the fix. */
  message: string;
  /** The token that approves the waiting stage, for this change and no other. */
  ticket?: string;
}

/** What a profile's state annotation keeps of its rollout. Its size does not depend on that of the fleet. */
export interface RolloutRecord extends RolloutState {
  /** The profile's `rolloutInputOf`. A record for another input admits no cluster. */
  input: string;
  /** Tells this rollout from an earlier one of the same input, whose admissions no longer count. */
  id: string;
  /**
   * Changes when an input outside the profile does, such as a ConfigMap. Every stage then has to pass again. Defaults
   * to `id`.
   */
  round?: string;
  /** The profile's `retryTokenOf`, as it was last seen. */
  retry?: string;
  /** The keys of the clusters that hold a slot. */
  updating: string[];
  /** By stage name, when all of its clusters were first seen to be done. */
  finished: Record<string, string>;
  /** The names of the stages that have proved the change, and of those that a person has approved. */
  passed?: string[];
  approved?: string[];
  /** The keys of the clusters that count against their stage's `maxFailures`. */
  failed?: string[];
  /** When the clusters were asked whether they are still healthy, at the end of a soak. */
  confirm?: string;
  /** The slots are for first installs alone. */
  installsOnly?: true;
  /** Set once the rollout has completed. A later failure affects only its own cluster, and halts nothing. */
  proven?: true;
  /** The key of the cluster that halted the rollout. */
  culprit?: string;
  /** The failure that caused the rollback. */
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

// Cached, since every cluster's pass reads these from the same profile object.
const inputs = new WeakMap<AnyProfile, string>();
const records = new WeakMap<AnyProfile, RolloutRecord | undefined>();

/** A digest of what a profile asks of a cluster. It omits targets, rollout policy and pauses, so those lift no halt. */
function rolloutInputOf(profile: AnyProfile): string {
  let input = inputs.get(profile);
  if (input === undefined) {
    const { spec = {} } = profile;
    // Unused fields add nothing to the hash, so that records written by earlier versions of Beachhead stay valid.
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

/** The record of a rollout that begins now, with no cluster admitted. */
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
  // An unfinished rollout keeps its `id`, so that its admissions keep their rollback targets.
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
