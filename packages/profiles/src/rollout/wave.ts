import type { RolloutRecord } from './rollout-record.ts';
import type { RolloutStatus } from './rollout-status.ts';
import type { Stage } from './stages.ts';

/** A cluster that the profile targets. */
export interface RolloutCluster extends RolloutStatus {
  key: string;
  /** `NAMESPACE/NAME`, for messages. */
  title: string;
  labels?: Record<string, string>;
  /** When its maintenance window next opens, in milliseconds. */
  opens?: number;
}

export type WaveStage = Stage<RolloutCluster>;

export interface Wave {
  record: RolloutRecord;
  /** Milliseconds until a soak ends. */
  again?: number;
}

/** A user's approval, and the commands with which they can steer the rollout. */
export interface Steering {
  /** The ticket of the stage that was approved. */
  approval?: string;
  /** The CLI command, in quotes, that applies `verb` to the profile's declaration. */
  commandTo(verb: 'retry' | 'promote'): string;
}

export function isWaitingMember({ state }: RolloutCluster): boolean {
  return state === 'Unknown' || state === 'Waiting';
}

export function isDone({ state }: RolloutCluster): boolean {
  return state === 'Done';
}

export function memberKeyOf({ key }: RolloutCluster): string {
  return key;
}
