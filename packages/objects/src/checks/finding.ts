/** Why an object fails a script or a set of rules. */
export interface CheckFailure {
  why: string;
  /** The same in words that owe nothing to the object, not even a line number, since a script can choose that. */
  discreetly: string;
}

export type Judge = (object: unknown) => CheckFailure | undefined;
