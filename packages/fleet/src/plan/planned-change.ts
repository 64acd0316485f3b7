import { groupBy, hashOf, type Failure } from '@beachhead/core';
import type { ReleaseChange } from '@beachhead/profiles';
import { byName } from '../text/phrases.ts';
import type { ObjectDiff } from './diff/object-diff.ts';
import { UNDETERMINED } from './overlay/resolved-templates.ts';

/** What would happen to one release. */
export interface Outcome {
  /** `Hold` leaves it as it is for now. `Unknown` is what the plan could not find out. */
  action: ReleaseChange | 'Conflict' | 'Hold' | 'Fail' | 'Unknown';
  /** `NAMESPACE/NAME`. Missing if it concerns all of the declaration. */
  release?: string;
  message: string;
  reason?: string;
  /** The chart versions before and after. */
  from?: string;
  to?: string;
  /** The declaration is a dry run, so this would be reported and not done. */
  dryRun?: true;
  objects?: ObjectDiff[];
  /** Such as why there is no diff. */
  notes?: string[];
}

/** An outcome, and where it would happen. A declaration's own fault has no cluster. */
export interface PlannedChange {
  cluster?: string;
  declaration: string;
  outcome: Outcome;
}

export interface ChangeGroup extends Outcome {
  clusters: string[];
  declarations: string[];
}

const SEQUENCE: Outcome['action'][] = [
  'Install',
  'Upgrade',
  'TakeOver',
  'Remove',
  'Conflict',
  'Hold',
  'Fail',
  'Unknown',
];
const TRANSIENT_REASONS = ['Progressing', 'Paused', 'StillNeeded', 'UpgradeUnderWay', 'ClusterNotFound'];

/** For a failure that the controllers would report too. */
export function outcomeOf({ remedy, reason, message }: Failure): Outcome {
  if (remedy === 'retry' || reason === UNDETERMINED) return { action: 'Unknown', reason, message };
  if (['Conflict', 'Overridden', 'SameCluster'].includes(reason)) return { action: 'Conflict', reason, message };
  return { action: TRANSIENT_REASONS.includes(reason) ? 'Hold' : 'Fail', reason, message };
}

/** Groups identical outcomes. Within each action, the group with the most clusters comes first. */
export function groupChanges(changes: readonly PlannedChange[]): ChangeGroup[] {
  return [...groupBy(changes, ({ outcome }) => hashOf(outcome)).values()]
    .map((alike) => ({
      ...(alike[0] as PlannedChange).outcome,
      clusters: [...new Set(alike.flatMap(({ cluster }) => cluster ?? []))].sort(byName),
      declarations: [...new Set(alike.map(({ declaration }) => declaration))].sort(byName),
    }))
    .sort(
      (a, b) =>
        SEQUENCE.indexOf(a.action) - SEQUENCE.indexOf(b.action) ||
        b.clusters.length - a.clusters.length ||
        byName(`${a.release} ${a.clusters[0]}`, `${b.release} ${b.clusters[0]}`),
    );
}

/** The exit codes of `kubectl diff`: 0 for no change, 1 for changes, 2 for a failure or an unknown outcome. */
export function exitCodeOf(groups: readonly Outcome[]): number {
  if (groups.some(({ action }) => action === 'Fail' || action === 'Unknown')) return 2;
  return Number(groups.some(({ dryRun }) => !dryRun));
}
