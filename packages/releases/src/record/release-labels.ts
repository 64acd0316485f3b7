import type { ObjectMeta } from '@beachhead/core';

/** One revision of a release, as the labels of Helm's Secret describe it. */
export interface ReleaseRecord extends RevisionClaim {
  revision: number;
  /** Helm's word, such as `deployed`, `failed` or `pending-upgrade`. */
  status: string;
  owner?: string;
  /** Missing on a revision that someone else made. */
  stamp?: Stamp;
  marks: ReadonlySet<RevisionMark>;
  origin?: string;
  /** The owner that the release has been handed to, until that owner makes a revision. */
  heir?: string;
  /** How far Beachhead's unfinished work on this revision has come. */
  stage?: ResumePoint;
  /** The revision that it returns to, if Beachhead made it by a rollback. */
  rollbackOf?: number;
  /** The digest of the checks that this revision has passed, from `checksIdOf`. */
  checked?: string;
  /** Which of its patches matched no object, encoded by `unmatchedBitsOf`. */
  unmatched?: string;
  secret: ObjectMeta;
}

/** A change of labels, in which null removes one. */
export type Labels = Record<string, string | null>;

/** What Beachhead notes on the record of a revision that it made. */
export interface Stamp {
  /** The digest of the request, which can be compared without the chart. */
  request: string;
  /** The digest of the archive's bytes, the values and the options. */
  input: string;
  chartVersion: string;
}

export const OWNER_LABEL = 'beachhead.dev/owner';
const REVISION_LABEL = 'beachhead.dev/revision';
const REQUEST_LABEL = 'beachhead.dev/request';
const INPUT_LABEL = 'beachhead.dev/input';
const VERSION_LABEL = 'beachhead.dev/chart-version';

export function labelsFor(owner: string, revision: number, stamp: Stamp): Record<string, string> {
  return {
    [OWNER_LABEL]: owner,
    [REVISION_LABEL]: String(revision),
    [REQUEST_LABEL]: stamp.request,
    [INPUT_LABEL]: stamp.input,
    // A label cannot hold "+", and a version cannot hold "_".
    [VERSION_LABEL]: stamp.chartVersion
      .replace(/[^\w.-]/g, '_')
      .slice(0, 63)
      .replace(/^[_.-]+|[_.-]+$/g, ''),
  };
}

/** Helm copies labels into a manual upgrade or rollback, so a stamp counts only on the revision that it names. */
export function stampOf(labels: Record<string, string>, revision: number): Stamp | undefined {
  const { [REQUEST_LABEL]: request, [INPUT_LABEL]: input, [VERSION_LABEL]: version = '' } = labels;
  if (labels[REVISION_LABEL] !== String(revision) || !request || !input) return undefined;
  return { request, input, chartVersion: version.replace('_', '+') };
}

/**
 * What Beachhead has learnt of one revision:
 * - `healthy`, `tested`: it passed that check.
 * - `accepted`: it passed all that was asked of it, or ran before it was adopted. A rollback may return to it.
 * - `rejected`: it failed under `atomic`, and is undone or about to be.
 * - `removing`: the uninstall is Beachhead's own.
 * - `adopted`: someone else made it, and it ran when Beachhead took the release over. It is never pruned.
 * - `plain`: none of its values came from a Secret.
 * - `discreet`: some of its objects or patches came from a Secret, so messages must not quote them.
 * - `objects`: it is of plain objects, and not of a chart.
 * - `yielded`: some of its objects had another owner at the last reconcile, and were skipped.
 */
export type RevisionMark = (typeof MARKS)[number];
const MARKS = [
  'healthy',
  'tested',
  'accepted',
  'rejected',
  'removing',
  'adopted',
  'plain',
  'discreet',
  'objects',
  'yielded',
] as const;

/** A mark's label holds its revision's number, since helm copies labels into a manual upgrade or rollback. */
export function marksOf(labels: Record<string, string>, revision: number): Set<RevisionMark> {
  return new Set(MARKS.filter((mark) => labels[`beachhead.dev/${mark}`] === String(revision)));
}

/** Sets the marks that are true, and clears those that are false. */
export function markLabels(marks: Partial<Record<RevisionMark, boolean>>, revision: number): Labels {
  return Object.fromEntries(
    Object.entries(marks).map(([mark, set]) => [`beachhead.dev/${mark}`, set ? String(revision) : null]),
  );
}

/** How a revision came about. Only after an `install` is it certain that nothing ran before. */
export type Origin = 'install' | 'adoption' | 'upgrade';
export const ORIGIN_LABEL = 'beachhead.dev/origin';
/** The owner that a release was handed to, until that owner has made a revision. */
export const HEIR_LABEL = 'beachhead.dev/heir';
/** Why a revision was rejected. Helm drops it whenever it writes the record. */
export const REJECTION_ANNOTATION = 'beachhead.dev/rejection';

const STAGE_LABEL = 'beachhead.dev/stage';
const ROLLBACK_LABEL = 'beachhead.dev/rollback-of';

/** The point that an action has reached, from which another process can go on. */
export interface ResumePoint {
  /** A hook's event, or `health` while the post hooks wait for the objects to become healthy. */
  name: string;
  /** How many of the event's hooks have been started. It is one more than there are once all have succeeded. */
  started: number;
}

export function stageLabel(stage: ResumePoint | undefined, revision: number): Labels {
  return { [STAGE_LABEL]: stage ? `${revision}.${stage.name}.${stage.started}` : null };
}

export function rollbackLabel(target: number, revision: number): Labels {
  return { [ROLLBACK_LABEL]: `${revision}.${target}` };
}

const CHECKED_LABEL = 'beachhead.dev/checked';

export function checkedLabel(checks: string, revision: number): Labels {
  return { [CHECKED_LABEL]: `${revision}.${checks}` };
}

const UNMATCHED_LABEL = 'beachhead.dev/unmatched';

/** This label holds no revision number, since it stays true when a rollback copies it. */
export function unmatchedLabel(bits: string | undefined): Labels {
  return { [UNMATCHED_LABEL]: bits ?? null };
}

/** Whether a record has a mark's label, even a copy: one inherited by a rollback, or by a manual helm upgrade. */
export function bearsMark({ secret }: ReleaseRecord, mark: 'discreet' | 'objects'): boolean {
  return secret.labels?.[`beachhead.dev/${mark}`] !== undefined;
}

/** Who made a revision, and on what grounds. */
export interface RevisionClaim {
  hub?: string;
  registration?: string;
  /** The owner's tier, if it has had to win the release from another profile. */
  tier?: number;
  /** A digest of the last retry that a user had requested. */
  retry?: string;
  /** How often in a row two hubs have taken the release from each other. */
  rounds?: number;
}

export function claimLabels(claim: RevisionClaim): Labels {
  const names = ['hub', 'registration', 'tier', 'retry', 'rounds'] as const;
  return Object.fromEntries(names.map((name) => [`beachhead.dev/${name}`, claim[name]?.toString() ?? null]));
}

function claimIn(labels: Record<string, string>): RevisionClaim {
  const of = (name: keyof RevisionClaim): string | undefined => labels[`beachhead.dev/${name}`];
  const [tier, rounds] = [Number(of('tier')) || undefined, Number(of('rounds')) || undefined];
  return { hub: of('hub'), registration: of('registration'), retry: of('retry'), tier, rounds };
}

/** The labels that a new revision takes over from an earlier one, as it does under helm. */
export function customLabelsOf({ secret }: ReleaseRecord): Labels {
  const own = /^(name|owner|status|version|createdAt|modifiedAt)$/;
  return Object.fromEntries(Object.entries(secret.labels ?? {}).filter(([key]) => !own.test(key)));
}

/** The number of the last revision that passed its checks, which helm copies on even after that record is gone. */
export function acceptanceOf({ secret }: ReleaseRecord): number | undefined {
  return Number(secret.labels?.['beachhead.dev/accepted']) || undefined;
}

/** When the record was last written, in milliseconds. */
export function lastChangeOf({ secret }: ReleaseRecord): number {
  return Number(secret.labels?.modifiedAt) * 1000 || Date.parse(secret.creationTimestamp ?? '');
}

export function recordOf(secret: ObjectMeta): ReleaseRecord {
  const labels = secret.labels ?? {};
  const revision = Number(labels.version);
  const partsOf = (label: string): string[] => {
    const [subject, ...parts] = labels[label]?.split('.') ?? [];
    return subject === String(revision) ? parts : [];
  };
  const [[name, started], [target]] = [partsOf(STAGE_LABEL), partsOf(ROLLBACK_LABEL)];
  return {
    revision,
    status: labels.status ?? '',
    owner: labels[OWNER_LABEL],
    stamp: stampOf(labels, revision),
    marks: marksOf(labels, revision),
    origin: labels[ORIGIN_LABEL],
    heir: labels[HEIR_LABEL],
    stage: name ? { name, started: Number(started) || 0 } : undefined,
    rollbackOf: Number(target) || undefined,
    checked: partsOf(CHECKED_LABEL)[0],
    unmatched: labels[UNMATCHED_LABEL],
    ...claimIn(labels),
    secret,
  };
}
