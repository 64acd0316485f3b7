import { clip } from '../values/message-text.ts';

export interface Condition {
  type: string;
  status: 'True' | 'False' | 'Unknown';
  reason: string;
  message: string;
  lastTransitionTime: string;
  observedGeneration?: number;
}

/** A condition as a reconciler states it. The runtime adds the time and the generation. */
export type Fact = Pick<Condition, 'type' | 'status' | 'reason' | 'message'>;

const MESSAGE_LIMIT = 4096;

export function findCondition(conditions: readonly Condition[] | undefined, type: string): Condition | undefined {
  return conditions?.find((condition) => condition.type === type);
}

/** Turns facts into conditions, keeping the transition time of each one whose status did not change. */
export function stampConditions(
  facts: readonly Fact[],
  previous: readonly Condition[] | undefined,
  observedGeneration?: number,
): Condition[] {
  return facts.map(({ type, status, reason, message }) => {
    const before = findCondition(previous, type);
    return {
      type,
      status,
      reason,
      message: clip(message, MESSAGE_LIMIT),
      lastTransitionTime: before?.status === status ? before.lastTransitionTime : timestamp(),
      ...(observedGeneration === undefined ? {} : { observedGeneration }),
    };
  });
}

/** A time as Kubernetes writes it, in whole seconds. */
export function timestamp(time: Date = new Date()): string {
  return time.toISOString().replace(/\.\d+Z$/, 'Z');
}
