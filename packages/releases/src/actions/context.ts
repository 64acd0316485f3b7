import { clip, retry, type Failure, type OrderContext } from '@beachhead/core';
import { ObjectError } from '@beachhead/objects';
import type { Hold, ReleaseName, ReleaseStatus } from '@beachhead/profiles';
import { maskOf } from '../helm/masking.ts';
import type { History } from '../record/release-history.ts';
import type { ChartArchive, ReleaseValues } from '../release-source.ts';
import type { RenderContext } from '../render/render-revision.ts';
import type { Neighbours } from './neighbours.ts';

export const DEFAULT_TIMEOUT = 300_000;

/** Something that happened to a release and is worth a Kubernetes event, such as a rollback or a repair of drift. */
export interface ReleaseEvent {
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
}

/** What an action is waiting for. A `failure` means that the wait is overdue; the action still keeps waiting. */
export type ActionProgress = Pick<ReleaseStatus, 'detail' | 'failure' | 'health' | 'sickness'>;

/** What one reconcile of one release works with. */
export interface ReleaseContext extends RenderContext {
  /** How many reconciles have failed in a row before this one. */
  failures: number;
  /** The records as the reconcile before this one left them. */
  earlierHistory: History;
  /** The hub, and the cluster's registration on it, that the step comes from. */
  origin: Pick<OrderContext, 'hub' | 'registration'>;
  /** Fetches the chart, renders the values if they are templates, and gets the extras. */
  prepare(): Promise<{ chart: ChartArchive } & ReleaseValues>;
  /** The revisions whose records the step wants kept now. */
  keptRevisions(): (number | undefined)[];
  /** Throws `Held` unless the step may change the release now. */
  checkHold(): void;
  neighbours: Neighbours;
  /** Whether the same order has yet to remove another release. */
  isLeaving(release: ReleaseName): boolean;
  /** Throws `Held` until these releases are removed. Call it only when nothing else blocks the revision. */
  awaitRemovals(keys: string[]): never;
  /** Notes that this release has reached its checks. Returns whether all the owner's other releases have too. */
  isLastToDeploy(): Promise<boolean>;
  /** Throws `Held` if the step may be out of date, as the driver's `doubtOrder` decides. */
  confirmStep(): Promise<void>;
  /** Call it before touching the release's objects. Stops drift repair, and throws `Held` if the driver is frozen. */
  beginChange(): Promise<void>;
  /** Marks that no change is half done: drift repair resumes, and new input may abort the reconcile at once. */
  endChange(): void;
  report(progress: ActionProgress): void;
  announce(event: ReleaseEvent): void;
}

/** Ends a reconcile that may not go on. The release then waits. */
export class Held extends Error {
  override readonly name = 'Held';
  readonly hold: Hold;

  constructor(hold: Hold) {
    super(hold.message);
    this.hold = hold;
  }
}

/** The revision failed on the cluster, for a cause that is not transient. The message has no full stop. */
export class Refusal extends Error {
  override readonly name = 'Refusal';
}

/**
 * Why an error makes a revision fail, with secrets masked. An error that is not the revision's fault, such as a lost
 * connection or an overloaded server, is rethrown.
 */
export function refusalCauseOf(error: unknown, secrets: readonly string[]): string {
  if (error instanceof Refusal) return error.message;
  if (!(error instanceof ObjectError)) throw error;
  const cause = `${error.subject}: ${clip(maskOf(secrets)(error.detail), 800)}`;
  if (error.passing) throw clusterError(cause, error);
  return cause;
}

/** A transient failure of the cluster. The work resumes where it stopped once the cluster answers again. */
export function clusterError(cause: string, error: unknown): Failure {
  return retry('ClusterError', `${cause}. If this lasts, check the cluster's API server and the way to it.`, {
    cause: error,
  });
}
