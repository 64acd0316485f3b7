import type { Rig } from './rig.ts';

/** One measured number. */
export interface Figure {
  name: string;
  value: number;
  unit: 's' | 'ms' | 'MB' | 'KiB' | '×' | '';
  /** The target: the run fails if the value is higher. */
  atMost?: number;
  /** What each round gave, if there were several. */
  rounds?: number[];
}

export interface Round {
  /** Multiplies the size of the work. */
  scale: number;
  /** Counted from 0. */
  number: number;
  /** The sides to measure. Without it, all are. */
  sides?: string[];
  /** What the first round gave, so that the others need not repeat a calibration. */
  first?: Figure[];
}

/** Measures one round: does its work on every side, and throws if their results differ. */
export type Part = (rig: Rig, round: Round) => Promise<Figure[]>;

export type Scenario = Record<string, Part>;

export function isMissed({ value, atMost }: Figure): boolean {
  return atMost !== undefined && !(value <= atMost);
}
