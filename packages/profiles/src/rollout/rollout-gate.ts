import { Failure, isRecord, progressing, stall, titleOf, wait, type ClusterSummary } from '@beachhead/core';
import type { ProfilePlan, Step } from '../plan/profile-steps.ts';
import { commandFor, declarationOf } from '../profile/controls.ts';
import { releaseKeyOf } from '../profile/profile-annotations.ts';
import { isDryRun, type AnyProfile } from '../profile/profile-spec.ts';
import { hasRolloutAnnotation, rolloutPolicyOf } from '../profile/rollout-policy.ts';
import { plannedHold, type PlannedHold, type ReleaseStatus } from '../steps/release-step.ts';
import { noteIn } from '../summary/release-report.ts';
import { inputNoteIn, nextInputNote } from './rollout-inputs.ts';
import type { Turn } from './rollout-record.ts';

/**
 * Permission for one release of one cluster to change. It is stored on the cluster's summary before the change begins.
 */
export interface Admission {
  /** The `id` of the rollout that granted it. */
  rollout: string;
  /** The last healthy revision before the change: the rollback target. A first install and a removal have none. */
  from?: number;
  /** The change has passed its checks (`Healthy`), or has been rolled back (`Returned`). */
  outcome?: 'Healthy' | 'Returned';
  /** Set if the cluster needs a slot again before it changes. `from` is still the rollback target. */
  lapsed?: true;
}

/** By release key. */
export type Admissions = ReadonlyMap<string, Admission>;

export function admissionsIn(summary: ClusterSummary | undefined): Admissions {
  const note = noteIn(summary, 'rollout');
  return new Map(Object.entries(isRecord(note) ? note : {}).filter(isAdmission));
}

/** What `admissionsIn` reads back from a summary's notes. */
export function notesFor(admissions: Admissions): Record<string, unknown> {
  return admissions.size > 0 ? { rollout: Object.fromEntries(admissions) } : {};
}

function isAdmission(entry: [string, unknown]): entry is [string, Admission] {
  const [, value] = entry;
  return isRecord(value) && typeof value.rollout === 'string' && Number.isInteger(value.from ?? 0);
}

/** The reason for a release that waits for its cluster's turn. */
export const AWAITING_ROLLOUT = 'AwaitingRollout';

export interface RolloutFacts {
  turn: Turn | undefined;
  /** The admissions that the summary has on record. */
  admissions: Admissions;
  statusOf(key: string): ReleaseStatus;
}

export const BEGINNING: PlannedHold = plannedHold('Admission', progressing('its turn in the rollout has come'));
const ROLLING_BACK = plannedHold('Rollout', progressing('the rollout has failed, so it is being rolled back'));

// The message names no stage and no count, or every wave would rewrite the summary of every waiting cluster.
function awaiting(profile: AnyProfile): PlannedHold {
  const title = titleOf(declarationOf(profile));
  return plannedHold('Rollout', wait(AWAITING_ROLLOUT, `it waits for its turn in the rollout of ${title}`));
}

function wayOutFor(profile: AnyProfile): string {
  return `Change the chart, values or options in ${titleOf(declarationOf(profile))}, or run ${commandFor('retry', profile)}.`;
}

/**
 * Holds every change of one profile on one cluster that has no admission on record. `again` asks for another
 * pass, such as to act on the new admissions in the notes.
 */
export function gateRollout(plan: ProfilePlan, facts: RolloutFacts): { plan: ProfilePlan; again: boolean } {
  const policy = rolloutPolicyOf(plan.profile);
  if (!policy || !plan.wanted) return { plan, again: false };

  const noted = inputNoteIn(plan.summary);
  const { round, advanced } = facts.turn ?? {};
  const inputs = round === undefined ? noted : nextInputNote(plan, { round, advanced }, (key) => facts.statusOf(key));
  const turn = facts.turn && { ...facts.turn, hasSlot: facts.turn.hasSlot && !inputs?.outdated };
  // In a round that the cluster joins only now, a release's request may differ from the one that it was admitted for.
  const isOther = (step: Step): boolean => {
    const [was, now] = [noted?.requests[releaseKeyOf(step)], step.chart?.request?.digest];
    return was !== undefined && now !== undefined && was !== now;
  };
  const admissions = new Map<string, Admission>();
  let again = false;
  const steps = plan.steps.map((step): Step => {
    const key = releaseKeyOf(step);
    const stored = facts.admissions.get(key);
    const parked = step.failure?.reason === 'Paused' || (step.closed && facts.statusOf(key).phase === 'Waiting');
    const recorded = stored && (isOther(step) || parked) ? { ...stored, lapsed: true as const } : stored;
    const idle = step.action === 'Leave' || isDryRun(plan.profile);
    const admission = idle || policy instanceof Failure ? recorded : admissionOf(step, recorded, { ...facts, turn });
    if (admission) admissions.set(key, admission);
    const kept = { ...step, keepRevision: admission?.from };
    if (idle) return kept;
    const checked = hasRolloutAnnotation(plan.profile) ? waitingForHealth(kept) : kept;
    if (policy instanceof Failure) return { ...checked, hold: plannedHold('Rollout', policy) };

    const current = admission?.rollout === turn?.rollout ? admission : undefined;
    if (turn?.undone) return { ...checked, ...rollbackOf(step, current, plan.profile) };
    if (!current || current.lapsed) return { ...checked, hold: step.hold ?? awaiting(plan.profile) };
    const onRecord = stored?.rollout === current.rollout;
    // The driver triggers no pass when one hold replaces another, and the removal guard must see its own hold there.
    again ||= !onRecord || (step.action === 'Remove' && facts.statusOf(key).hold?.reason === 'Admission');
    return onRecord ? checked : { ...checked, hold: BEGINNING };
  });
  const notes = { ...plan.notes, ...notesFor(admissions), ...(inputs && { inputs }) };
  return { plan: { ...plan, steps, notes, ...(turn?.confirm && { confirm: turn.confirm }) }, again };
}

function admissionOf(step: Step, recorded: Admission | undefined, facts: RolloutFacts): Admission | undefined {
  const { turn } = facts;
  const { phase, seen, rolledBack, health } = facts.statusOf(releaseKeyOf(step));
  const degraded = health === 'Degraded' && recorded?.outcome !== 'Returned';
  const found = rolledBack ? 'Returned' : degraded ? undefined : phase === 'Done' ? 'Healthy' : recorded?.outcome;
  // A change that is being rolled back must not become a later rollout's rollback target, even if it was healthy here.
  const outcome = turn?.undone && found === 'Healthy' && recorded?.rollout === turn.rollout ? undefined : found;
  const known: Admission | undefined = recorded && { ...recorded, outcome };
  if (!turn) return known;
  const mayBegin = turn.hasSlot && !step.closed && !(turn.installsOnly && seen?.revision !== undefined);
  if (known?.rollout === turn.rollout) {
    if (turn.proven && phase === 'Done') return undefined;
    return known.lapsed && mayBegin ? { rollout: known.rollout, from: known.from } : known;
  }

  // An earlier rollout's unproven revision is not a safe rollback target, so that rollout's own target is inherited.
  const unproven = outcome ? undefined : known;
  if (!mayBegin || phase !== 'Waiting') return unproven;
  const from = unproven ? unproven.from : seen?.revision;
  return { rollout: turn.rollout, from: step.action === 'Deploy' ? from : undefined };
}

function rollbackOf(
  step: Step,
  admission: Admission | undefined,
  profile: AnyProfile,
): Pick<Step, 'hold' | 'returnTo'> {
  if (!admission?.from || step.action !== 'Deploy') {
    const message = `it is left as it is, since the rollout was rolled back. ${wayOutFor(profile)}`;
    return { hold: plannedHold('Rollout', wait(AWAITING_ROLLOUT, message)) };
  }
  const returned = stall(
    'RolledBack',
    `the rollout failed, so it was rolled back to revision ${admission.from}. ${wayOutFor(profile)}`,
  );
  return {
    returnTo: admission.from,
    hold: admission.outcome === 'Returned' ? plannedHold('Rollout', returned) : ROLLING_BACK,
  };
}

// Helm calls any revision that it could apply "deployed". The next cluster needs more than that, so wait for health.
function waitingForHealth(step: Step): Step {
  if (!step.chart?.request) return step;
  const { request } = step.chart;
  return { ...step, chart: { ...step.chart, request: { ...request, options: { ...request.options, wait: true } } } };
}
