import { Failure, hashOf, sameJson, type ReleasePhase, type ReportedRelease } from '@beachhead/core';
import { releaseKeyOf } from '../profile/profile-annotations.ts';
import type { ClusterOrder, OrderedRelease, Removal } from './release-order.ts';

/** What a driver is to do about one release. A release that has no step is left as it is. */
export type ReleaseStep = DeployStep | RollbackStep | RemoveStep;

export interface DeployStep extends Omit<OrderedRelease, 'hold' | 'returnTo'> {
  action: 'Deploy';
  hold?: Hold;
}

/** Returns to an earlier revision, and leaves the request unmet. No hold stops it. */
export interface RollbackStep extends Omit<DeployStep, 'action'> {
  action: 'Rollback';
  revision: number;
}

export interface RemoveStep extends Omit<Removal, 'hold'> {
  action: 'Remove';
  hold?: Hold;
}

/** Why a release may not be changed now. `reason` is for code, and `message` for people. */
export interface Hold {
  reason: HoldReason;
  message: string;
}

export type HoldReason =
  /** The hold came from a stored order or an agent's report, which keep only the message. */
  | 'Ordered'
  /** Another release must be deployed or removed first. */
  | 'Dependency'
  /** Another profile of the same tier, or another registration of the cluster, owns the release. */
  | 'Rival'
  /** A removal waits until the release that may replace it can be installed. */
  | 'Successor'
  | 'Site'
  /** The cluster's maintenance window is closed. */
  | 'Window'
  /** An optional source is missing, and may just not have been restored yet. */
  | 'Restore'
  /** The order may be out of date, and has not been confirmed as current. */
  | 'Unconfirmed'
  | 'DryRun'
  /** The cluster's version is not known yet, or is outside the release's `k8sConstraint`. */
  | 'KubernetesVersion'
  /** A rollout has not let the cluster change, or is being rolled back. */
  | 'Rollout'
  /** A rollout has admitted the change, but the hub has not recorded that yet. */
  | 'Admission'
  /** The removal guard is checking whether there is anything to uninstall. */
  | 'RemovalCheck'
  /** The removal guard could not count the removal against its limit. */
  | 'RemovalUncounted'
  /** The removal guard waits for a person. */
  | 'RemovalApproval';

/** A hold in a plan. It is also the failure that a status shows for as long as the hold keeps a change back. */
export interface PlannedHold extends Failure {
  readonly holdReason?: HoldReason;
}

export function plannedHold(holdReason: HoldReason, { remedy, reason, message }: Failure): PlannedHold {
  return Object.assign(new Failure(remedy, reason, message), { holdReason });
}

/** The state of one step on its cluster. */
export interface ReleaseStatus {
  /**
   * - `Unchecked`: the release has not been read from the cluster yet.
   * - `Waiting`: it needs a change that it may not make now.
   * - `Failed`: it stays so during retries, until one succeeds.
   */
  phase: ReleasePhase;
  /** The current health of the deployed revision's workloads and checks. Unset if it is not known. */
  health?: 'Healthy' | 'Degraded';
  /**
   * Why the release is `Degraded`, or its health is unknown. `failed` means that it is down or has failed, and is not
   * merely short of Pods for a while.
   */
  sickness?: { message: string; failed?: true };
  /** How often this process has seen it turn `Degraded`. */
  relapses?: number;
  /** An object of the release that still differs from its manifest. */
  drift?: ReportedRelease['drift'];
  /** The agent is too old to watch health. */
  unwatched?: true;
  /** Why it is `Waiting`. */
  hold?: Hold;
  /** What it waits for while `Working` or `Unchecked`, such as a hook or a workload. */
  detail?: string;
  /** Why it is `Failed`. */
  failure?: Failure;
  /** What the release's records showed when last read. `request` is the request digest of the deployed revision. */
  seen?: ReportedRelease['seen'];
  /** A `Rollback` step has been carried out. Its phase is then `Waiting`. */
  rolledBack?: true;
}

/** What `holdOn` needs to know about each step, to run them in order. */
export interface StepFacts {
  done: boolean;
  /** Whether its chart and values have been fetched. */
  prepared: boolean;
  /** The owner that its record names. */
  holder?: string;
  /** The registration of the cluster that made its latest revision. */
  registration?: string;
  /** Its records have been read, and show no deployed revision. */
  absent?: boolean;
  /** It has applied all but the objects that are someone else's, and its profile goes on after a conflict. */
  yielded?: boolean;
  /** It waits for another release. */
  queued?: boolean;
  /** The releases that own objects with the same names as its own. It can be installed as soon as they are removed. */
  blockedBy?: readonly string[];
}

/** Why a step may not change its release yet, given the other steps of its cluster. */
export function holdOn(
  step: ReleaseStep,
  steps: readonly ReleaseStep[],
  factsOf: (key: string) => StepFacts,
): Hold | undefined {
  if (step.hold) return step.hold;
  if (step.after !== undefined && !factsOf(step.after).done && !factsOf(step.after).yielded) {
    return { reason: 'Dependency', message: `it comes after release ${step.after}` };
  }
  const awaited = step.awaits?.find((key) => !factsOf(key).done);
  if (step.action !== 'Remove') {
    if (awaited) return { reason: 'Dependency', message: `it depends on release ${awaited}, which is not healthy yet` };
    const { holder = '', registration = '', blockedBy } = factsOf(releaseKeyOf(step));
    const inTheWay = blockedBy?.find(
      (key) => !factsOf(key).done && steps.some((other) => other.action === 'Remove' && releaseKeyOf(other) === key),
    );
    if (inTheWay) return { reason: 'Dependency', message: `it waits for release ${inTheWay} to be removed` };
    if (step.twins?.includes(registration)) {
      return { reason: 'Rival', message: 'another registration of the same cluster holds it' };
    }
    const message = 'another profile of the same tier holds it';
    return step.rivals.includes(holder) ? { reason: 'Rival', message } : undefined;
  }
  if (awaited) {
    return { reason: 'Dependency', message: `it stays until release ${awaited}, which depends on it, is removed` };
  }

  // A removal may be one half of a rename, and must not go ahead when the other half cannot.
  const owners = step.owners === 'any' ? [] : step.owners;
  const undone = steps.filter(
    (other) => other.action !== 'Remove' && owners.includes(other.owner) && !factsOf(releaseKeyOf(other)).done,
  );
  const held = undone.find(({ hold }) => hold);
  if (held) return { reason: 'Successor', message: `it stays while release ${releaseKeyOf(held)} is held` };
  const lacking = undone.map(releaseKeyOf).find((key) => !factsOf(key).prepared);
  if (lacking) return { reason: 'Successor', message: `it stays until the chart of release ${lacking} is fetched` };

  // A new release is installed before an old one is removed, unless it has been tried and an old one is in its way.
  const newcomers = undone.map(releaseKeyOf).filter((key) => factsOf(key).absent);
  const blocked = (key: string): boolean => Boolean(factsOf(key).blockedBy?.length);
  const untried = newcomers.find((key) => !blocked(key) && !(factsOf(key).queued && newcomers.some(blocked)));
  if (!untried) return undefined;
  return { reason: 'Successor', message: `it stays until release ${untried}, which may replace it, is installed` };
}

/** A digest of what a step is to achieve, without its waits and holds. Steps with the same goal can share a status. */
export function goalOfStep(step: ReleaseStep): string {
  return hashOf(goalPartsOf(step));
}

/** Compares goals at a fraction of the cost of their digests. */
export function sameGoal(a: ReleaseStep, b: ReleaseStep): boolean {
  return sameJson(goalPartsOf(a), goalPartsOf(b));
}

function goalPartsOf(step: ReleaseStep): unknown[] {
  if (step.action === 'Remove') return [step.options, step.dryRun, step.owners];
  const revision = step.action === 'Rollback' ? step.revision : undefined;
  return [
    step.options,
    step.dryRun,
    [step.digest, step.owner, step.once, step.maxFailures, step.drift, revision],
    ...(step.checks ? [step.checks] : []),
    ...(step.objects ? [{ ...step.objects, unread: undefined }] : []),
  ];
}

/** The steps of an order in its stored form. */
export function stepsIn({ releases, removals }: ClusterOrder): ReleaseStep[] {
  return [...releases.map(deployStepOf), ...removals.map(removeStepOf)];
}

export function deployStepOf({ hold, returnTo, ...release }: OrderedRelease): DeployStep | RollbackStep {
  const step = { ...release, hold: orderedHold(hold) };
  return returnTo === undefined ? { ...step, action: 'Deploy' } : { ...step, action: 'Rollback', revision: returnTo };
}

export function removeStepOf({ hold, ...removal }: Removal): RemoveStep {
  return { ...removal, action: 'Remove', hold: orderedHold(hold) };
}

/** The stored form of steps. */
export function orderOfSteps(steps: readonly ReleaseStep[]): ClusterOrder {
  const order: ClusterOrder = { releases: [], removals: [] };
  for (const step of steps) {
    const hold = step.hold?.message;
    if (step.action === 'Remove') order.removals.push({ ...untagged(step), hold });
    else if (step.action === 'Deploy') order.releases.push({ ...untagged(step), hold });
    else {
      const { revision, ...rest } = step;
      order.releases.push({ ...untagged(rest), hold, returnTo: revision });
    }
  }
  return order;
}

function untagged<T extends { action: string }>({ action: _action, ...rest }: T): Omit<T, 'action'> {
  return rest;
}

function orderedHold(message: string | undefined): Hold | undefined {
  return message === undefined ? undefined : { reason: 'Ordered', message };
}
