/** The way to a value: field names and list indexes. */
export type Steps = readonly (string | number)[];

export interface Violation {
  steps: Steps;
  /** Follows the field's name, as in "is required". It never quotes the value. */
  message: string;
  cause: 'missing' | 'unknown' | 'choice' | 'type' | 'limit' | 'rule';
  /** The fields that are allowed there, the values to choose from, or the types that fit. */
  expected?: readonly string[];
}

/** Such as `spec.services[0].template`. */
export function pathOf(steps: Steps): string {
  return steps.map((step, index) => (typeof step === 'number' ? `[${step}]` : index ? `.${step}` : step)).join('');
}
