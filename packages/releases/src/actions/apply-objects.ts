import { sameJson, type AnyObject } from '@beachhead/core';
import {
  applyObject,
  atServedVersion,
  concerning,
  identityOf,
  isAsApplied,
  isCrd,
  ObjectError,
  placed,
  type Found,
} from '@beachhead/objects';
import type { DeployStep } from '@beachhead/profiles';
import PQueue from 'p-queue';
import { appliedIn, deployedIn } from '../record/release-history.ts';
import { FIELD_MANAGER } from '../record/release-records.ts';
import type { Revision } from '../record/revision.ts';
import type { ReleaseContext } from './context.ts';
import { awaitEstablished } from './crds.ts';
import { isFormerDeployer, ObjectClaims } from './object-claims.ts';
import { Claims, isHelmClient, withReleaseMarks } from './ownership.ts';
import { isPlain, deleteForRecreation } from './plain-objects.ts';
import { pruneDropped } from './prune.ts';

export type AppliedRelease = Pick<
  DeployStep,
  'releaseName' | 'releaseNamespace' | 'options' | 'owner' | 'tier' | 'objects'
>;

/** How an install, an upgrade and a rollback differ once their record has been written. */
export interface ApplyOperation {
  name: 'install' | 'upgrade' | 'rollback';
  hooks: boolean;
  takeOwnership?: boolean;
  /** The identities of the objects that were just seen not to exist. */
  absent?: ReadonlySet<string>;
  /** By identity, the objects that exist, as they were just read. The map is cleared before any long wait. */
  seen?: Map<string, AnyObject>;
}

const WRITES = 8;

/** Writes the objects of a revision, and then deletes those that it drops. */
export async function applyObjects(
  release: AppliedRelease,
  revision: Revision,
  operation: ApplyOperation,
  context: ReleaseContext,
): Promise<void> {
  const { records } = context;
  const all = await placed(context, await revision.objects(), release.releaseNamespace);
  // Of an object that a chart renders twice, the last counts.
  const wanted = new Map(all.map((object, index) => [object.metadata.name ? identityOf(object) : `${index}`, object]));
  const earlier = appliedIn(records.history).filter((record) => record.revision !== revision.number);
  const dropped = (await records.objectsOf(...earlier)).filter((object) => !wanted.has(identityOf(object)));
  const running = await records.objectsOf(deployedIn(earlier) ?? earlier[0]);
  const before = new Map(running.map((object) => [identityOf(object), object]));

  const claims = new Claims(context, release, operation.takeOwnership);
  const plainClaims = isPlain(release) ? new ObjectClaims(context, release) : undefined;
  const claim = async (live: AnyObject): Promise<boolean> => {
    // A plain object that has another owner is skipped. The conflict is reported once the rest has been applied.
    if (plainClaims) return plainClaims.mayWrite(live);
    if (await claims.mayWrite(live)) return true;
    // The revision that a rollback returns to cannot be corrected, so the rollback skips the object.
    if (operation.name === 'rollback') return false;
    throw claims.refusalOf(live);
  };
  const inherits = plainClaims ? isFormerDeployer : isHelmClient;
  // After a revision that failed, an object may have fields that neither manifest knows.
  const maySkip = !release.options.force && deployedIn(earlier)?.revision === revision.number - 1;
  const isUnchanged = (identity: string, object: AnyObject, live: AnyObject): boolean =>
    maySkip &&
    sameJson(before.get(identity), object) &&
    isAsApplied(withReleaseMarks(object, release), live, { fieldManager: FIELD_MANAGER, inherits });
  const applied = new Set<string | undefined>();
  const errors: unknown[] = [];
  const newCrds: Found[] = [];
  const apply = async ([identity, object]: [string, AnyObject]): Promise<void> => {
    const needsWrite = async (live: AnyObject): Promise<boolean> =>
      (await claim(live)) && !isUnchanged(identity, object, live);
    const how = { fieldManager: FIELD_MANAGER, claim: needsWrite, inherits, replace: release.options.force };
    const [absent, seen] = [operation.absent?.has(identity), operation.seen?.get(identity)];
    const known = { earlier: before.get(identity), leaving: dropped, absent, seen };
    try {
      const mayBeOutdated = operation.name === 'rollback' && object.metadata.name !== '';
      const current = mayBeOutdated ? await concerning('read', object, atServedVersion(context, object)) : object;
      const write = (): Promise<Found> =>
        applyObject(context, withReleaseMarks(current, release), { ...how, ...known });
      const found = await write().catch(async (error: unknown) => {
        if (isPlain(release) && (await deleteForRecreation(current, error, release.objects, context))) return write();
        throw error;
      });
      applied.add(found.live.metadata.uid);
      if (plainClaims && isCrd(object)) newCrds.push(found);
    } catch (error) {
      errors.push(error);
    }
  };

  // As in helm, a failed create stops the remaining writes, except in an install none of whose objects exist yet.
  const exists = (object: AnyObject): boolean =>
    object.metadata.name !== '' && operation.absent?.has(identityOf(object)) === false;
  const fresh = operation.name === 'install' && !all.some(exists);
  const endsAll = (error: unknown): boolean =>
    !(error instanceof ObjectError) || error.passing || (!fresh && error.verb === 'create');
  for (const batch of batchesOf([...wanted], (object) => fresh || exists(object))) {
    if (!batch.every(([, object]) => isCrd(object))) await awaitEstablished(newCrds.splice(0), context);
    await new PQueue({ concurrency: WRITES }).addAll(batch.map((entry) => () => apply(entry)));
    if (errors.some(endsAll)) break;
  }
  for (const key of plainClaims?.displaced ?? []) context.neighbours.wake(key);
  if (errors.length > 0) throw errors[0];
  await pruneDropped(release, dropped, applied, context);
}

/**
 * Groups consecutive objects of one kind into a batch. An object that is not `independent`, because its failure would
 * stop the remaining writes, gets a batch of its own.
 */
function batchesOf(
  entries: [string, AnyObject][],
  independent: (object: AnyObject) => boolean,
): [string, AnyObject][][] {
  const batches: [string, AnyObject][][] = [];
  for (const [index, entry] of entries.entries()) {
    const [[, object], before] = [entry, entries[index - 1]?.[1]];
    if (before?.kind === object.kind && independent(before) && independent(object)) batches.at(-1)?.push(entry);
    else batches.push([entry]);
  }
  return batches;
}
