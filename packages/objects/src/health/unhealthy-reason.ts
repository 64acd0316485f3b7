import type { AnyObject } from '@beachhead/core';

/** Why an object is not healthy. */
export interface UnhealthyReason {
  why: string;
  /** The object has failed, as opposed to still starting: more waiting is unlikely to help. */
  failed: boolean;
  /** The object is missing, or none of its Pods is ready. */
  down?: true;
  /** The object could not be read, so it may be healthy after all. */
  unknown?: true;
}

export interface LiveCondition {
  type?: string;
  status?: string;
  reason?: string;
  message?: string;
}

export function waiting(why: string): UnhealthyReason {
  return { why, failed: false };
}

export function failed(why: string): UnhealthyReason {
  return { why, failed: true };
}

/** A custom kind may keep anything under `status.conditions`. */
export function conditionOf(object: AnyObject, type: string, status?: string): LiveCondition | undefined {
  const conditions = (object.status as { conditions?: unknown } | null | undefined)?.conditions;
  if (!Array.isArray(conditions)) return undefined;
  return (conditions as (LiveCondition | null)[]).find(
    (condition): condition is LiveCondition => condition?.type === type && (!status || condition.status === status),
  );
}

export function wordsOf({ type, status, reason, message }: LiveCondition): string {
  return [reason, message].filter(Boolean).join(': ') || `${type} is ${status}`;
}
