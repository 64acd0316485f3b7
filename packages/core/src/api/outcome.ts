import type { Fact } from './condition.ts';
import type { Failure } from './failure.ts';

export type StatusOf<T> = T extends { status?: infer Status } ? Partial<NonNullable<Status>> : never;

/** What is true of an object after a pass. */
export interface Outcome<T> {
  /** Laid over the stored status. A field that is left out stays; one set to `undefined` goes. */
  status?: StatusOf<T>;
  /** Conditions other than Ready, Reconciling and Stalled. If set, they replace the stored ones. */
  conditions?: Fact[];
  /** The reason and message of Ready=True. */
  ready?: { reason?: string; message: string };
  /** Reports a failure together with a status. Throwing it instead leaves the status to `onFailure`. */
  failure?: Failure;
  /** The outcome says only that work is under way. In a burst of new objects, such a first status is written later. */
  interim?: boolean;
  /** If set, these are recorded once the status is written, instead of the event for a change of Ready. */
  events?: EventReport[];
  /** Milliseconds until the next pass, if nothing wakes the object sooner. */
  again?: number;
  /** For a kind whose state is in an annotation: what else to keep there. `stateOf` reads it back. */
  details?: unknown;
  /** The object is plain data that has no status and needs no finalizer, such as an OCI HelmRepository. */
  inert?: boolean;
  /** Another controller writes the status, so only the state annotation is written. */
  annotationOnly?: boolean;
}

export interface EventReport {
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
  annotations?: Record<string, string>;
}
