import { asFailure, pause, retry, titleOf, type AnyObject } from '@beachhead/core';
import { identityOf, type Access } from '@beachhead/objects';
import { releaseKeyOf, type ReleaseName, type ReleaseStep } from '@beachhead/profiles';
import type { HelmPool } from '../helm/helm-pool.ts';
import { appliedIn, deployedIn } from '../record/release-history.ts';
import { ReleaseRecords } from '../record/release-records.ts';
import type { ReleaseSource } from '../release-source.ts';
import { plainObjectsOf } from '../render/render-objects.ts';

/** Another release of the same order. */
export interface Neighbour {
  step: ReleaseStep;
  values?: ReleaseSource['values'];
  /** The release is being reconciled, or has not been reconciled yet. */
  underWay?: boolean;
}

/** What one release needs to know of the others on its cluster, as they are ordered now. */
export interface Neighbours {
  /** This release's latest step, which may be newer than the one that is being carried out. */
  own(): ReleaseStep;
  /** Dry runs are left out. */
  others(): Neighbour[];
  /** Whether a release that has no step still belongs to a profile. */
  isObserved(key: string): boolean;
  /** Requeues a release, so that it checks its objects again. */
  wake(key: string): void;
}

export type Neighbourhood = Access & { pool: HelmPool; neighbours: Neighbours };

/** How long to wait before pruning, since two sources that are edited together reach the hub a moment apart. */
const TIME_FOR_EDITS = 3000;

/** The identities of the objects that a release will have once its step is done, as far as is known without helm. */
export async function wantedBy({ step, values }: Neighbour, context: Neighbourhood): Promise<Set<string>> {
  if (step.action === 'Remove') return new Set();
  const records = await ReleaseRecords.read(context, step);
  const { latest, history } = records;
  const goal =
    step.action === 'Rollback'
      ? history.find(({ revision }) => revision === step.revision)
      : latest?.stamp?.request === step.digest
        ? latest
        : step.once && deployedIn(history);
  const extras = !goal && step.objects ? (await values?.(context.signal))?.extras : undefined;
  const objects = extras
    ? (await plainObjectsOf(extras, context)).objects
    : await records.objectsOf(...(goal ? [goal] : appliedIn(history)));
  return new Set(objects.map(identityOf));
}

/**
 * Finds an object's heir: the release of plain objects that it has moved to. Such an object is handed over instead of
 * being deleted, and so keeps its UID.
 */
export class MovedObjects {
  readonly #context: Neighbourhood;
  readonly #patient: boolean;
  #wanted?: Promise<Map<string, string>>;

  /** With `patient`, the first look-up waits a moment for an edit of another source to arrive. */
  constructor(context: Neighbourhood, { patient }: { patient: boolean }) {
    this.#context = context;
    this.#patient = patient;
  }

  /**
   * The key of the release that now lists the object. Throws while the object may have moved to an unreadable source of
   * the same profile.
   */
  async of(object: AnyObject): Promise<string | undefined> {
    return (await (this.#wanted ??= this.#survey(object))).get(identityOf(object));
  }

  async #survey(subject: AnyObject): Promise<Map<string, string>> {
    const { neighbours, signal } = this.#context;
    const heirs = (): Neighbour[] => neighbours.others().filter(({ step }) => step.action !== 'Remove' && step.objects);
    const isKin = ({ step }: Neighbour): boolean => step.action !== 'Remove' && isOwner(neighbours.own(), step.owner);
    const unknown = (release: string): Error =>
      retry(
        'SourceUnavailable',
        `it would delete ${titleOf(subject)}, which may have moved to release ${release}, and that cannot be read. Correct that one first.`,
      );
    if (this.#patient && (termsOf(neighbours.own()) ?? heirs().some(isKin))) await pause(TIME_FOR_EDITS, signal);
    signal.throwIfAborted();
    const unread = termsOf(neighbours.own())?.unread;
    if (unread) throw unknown(unread);

    const wanted = new Map<string, string>();
    for (const heir of heirs()) {
      const key = releaseKeyOf(heir.step);
      // Another profile's mistake must not hold this one up.
      const identities = await wantedBy(heir, this.#context).catch((error: unknown) => {
        signal.throwIfAborted();
        if (asFailure(error) !== error) throw error;
        if (isKin(heir)) throw unknown(key);
        return [];
      });
      for (const identity of identities) wanted.set(identity, key);
    }
    return wanted;
  }
}

export function neighbourNamed(release: ReleaseName, { neighbours }: Neighbourhood): Neighbour | undefined {
  return neighbours.others().find(({ step }) => releaseKeyOf(step) === releaseKeyOf(release));
}

function termsOf(step: ReleaseStep): Exclude<ReleaseStep, { action: 'Remove' }>['objects'] {
  return step.action === 'Remove' ? undefined : step.objects;
}

function isOwner(step: ReleaseStep, owner: string): boolean {
  return step.action === 'Remove' ? step.owners !== 'any' && step.owners.includes(owner) : step.owner === owner;
}
