import type { RolloutRecord } from './rollout-record.ts';
import type { RolloutStatus } from './rollout-status.ts';
import type { Stage as StageOf } from './stages.ts';

/** A cluster that the profile targets. */
export interface Member extends RolloutStatus {
  key: string;
  /** `NAMESPACE/NAME`, for messages. */
  title: string;
  labels?: Record<string, string>;
  /** When its maintenance window next opens, in milliseconds. */
  opens?: number;
}

export type Stage = StageOf<Member>;

export interface Wave {
  record: RolloutRecord;
  /** Milliseconds until a soak ends. */
  again?: number;
}

/** What a person has said, and how they can say more. */
export interface Steering {
  /** The ticket of a stage that may begin. */
  approval?: string;
  /** The command, in quotes, that does so to the object that they wrote. */
  commandTo(verb: 'retry' | 'promote'): string;
}

export function isPending({ state }: Member): boolean {
  return state === 'Unknown' || state === 'Waiting';
}

export function isDone({ state }: Member): boolean {
  return state === 'Done';
}

export function keyOf({ key }: Member): string {
  return key;
}
