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

/** What an action waits for. With a failure, that is overdue, and the action waits on all the same. */
export type ActionProgress = Pick<ReleaseStatus, 'detail' | 'failure' | 'health' | 'sickness'>;

/** What one reconcile of one release works with. */
export interface ReleaseContext extends RenderContext {
  /** How many reconciles have failed in a row before this one. */
  failures: number;
  /** The records as the reconcile before this one left them. */
  earlierHistory: History;
  /** Who gives the step. */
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
  /** Throws `Held`, which lasts until these releases are removed. All else speaks for the revision. */
  awaitRemovals(keys: string[]): never;
  /** Says that the revision has come as far as its checks, and tells whether the owner's other releases all have. */
  isLastToDeploy(): Promise<boolean>;
  /** Throws `Held` unless whoever gave the step still stands by it. */
  confirmStep(): Promise<void>;
  /** Call it before touching the release's objects. It ends the repair of drift, and throws `Held` if the site holds all. */
  beginChange(): Promise<void>;
  /** Says that nothing is half done, so that drift is repaired again, and new input ends the reconcile at once. */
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

/** The cluster has answered, and the answer speaks against the revision. The message has no full stop. */
export class Refusal extends Error {
  override readonly name = 'Refusal';
}

/**
 * What an error says against a revision, with secrets hidden. One that says nothing against it, such as a lost
 * connection or an overloaded server, is thrown on.
 */
export function refusalCauseOf(error: unknown, secrets: readonly string[]): string {
  if (error instanceof Refusal) return error.message;
  if (!(error instanceof ObjectError)) throw error;
  const cause = `${error.subject}: ${clip(maskOf(secrets)(error.detail), 800)}`;
  if (error.passing) throw clusterError(cause, error);
  return cause;
}

/** The work goes on from where it was when the cluster answers again. */
export function clusterError(cause: string, error: unknown): Failure {
  return retry('ClusterError', `${cause}. If this lasts, check the cluster's API server and the way to it.`, {
    cause: error,
  });
}
