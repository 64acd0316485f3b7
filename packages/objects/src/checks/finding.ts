/** Why an object fails a script or a set of rules. */
export interface CheckFailure {
  why: string;
  /**
   * The reason, safe to show for a Secret: no data from the object, not even a line number, which a script can choose.
   */
  discreetly: string;
}

/** Runs a check on one object. Returns undefined if the object passes. */
export type Judge = (object: unknown) => CheckFailure | undefined;
