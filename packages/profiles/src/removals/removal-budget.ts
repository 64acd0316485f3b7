import { isRecord } from '@beachhead/core';
import { jsonObjectIn } from './pending-removals.ts';

/**
 * The ConfigMap that holds the budget. It is in the deployer's namespace, or in `spareNamespace` if the hub lacks that.
 */
export const REMOVAL_BUDGET: Readonly<Record<'name' | 'key' | 'spareNamespace', string>> = {
  name: 'beachhead-removals',
  key: 'ledger.json',
  spareNamespace: 'default',
};

export interface RemovalLimit {
  /** The most clusters that one chart may be removed from within the window. */
  most: number;
  /** Milliseconds. */
  window: number;
}

/** A record that the guard allowed a chart's removal from a cluster. */
export interface Clearance {
  chart: string;
  cluster: string;
  /** Milliseconds since the epoch. */
  at: number;
}

/** Oldest first. */
export type RemovalBudget = readonly Clearance[];

export interface RemovalRequest extends Clearance {
  /** Other clusters that the chart is known to be leaving. */
  foreseen: readonly string[];
  approved: boolean;
}

/** The budget with the removal entered, or undefined if it must be held. An approved one counts like any other. */
export function admitRemoval(
  budget: RemovalBudget,
  { chart, cluster, at, foreseen, approved }: RemovalRequest,
  { most, window }: RemovalLimit,
): RemovalBudget | undefined {
  const recent = budget.filter((entry) => at - entry.at < window);
  const earlier = recent.filter((entry) => entry.chart === chart && entry.cluster !== cluster);
  const clusters = new Set([cluster, ...foreseen, ...earlier.map((entry) => entry.cluster)]);
  if (clusters.size > most && !approved) return undefined;
  // One cluster more than the limit is enough to show that it is exceeded, so older entries are dropped.
  const kept = earlier.slice(Math.max(0, earlier.length - most));
  return [...recent.filter((entry) => entry.chart !== chart), ...kept, { chart, cluster, at }];
}

export function removalBudgetText(budget: RemovalBudget): string {
  return JSON.stringify({ clearances: budget.map((entry) => ({ ...entry, at: new Date(entry.at).toISOString() })) });
}

export function removalBudgetIn(text: string | undefined): RemovalBudget {
  const { clearances } = jsonObjectIn(text);
  return (Array.isArray(clearances) ? clearances : []).filter(isRecord).flatMap(({ chart, cluster, at }) => {
    const time = typeof at === 'string' ? Date.parse(at) : NaN;
    return typeof chart === 'string' && typeof cluster === 'string' && time >= 0 ? { chart, cluster, at: time } : [];
  });
}
