import { titleOf, type AnyObject } from '@beachhead/core';
import { applyObject, awaitCompletion, concerning, identityOf, isCrd, placed, type Found } from '@beachhead/objects';
import type { ReleaseRequest } from '@beachhead/profiles';
import { FIELD_MANAGER } from '../record/release-records.ts';
import { Refusal, type ReleaseContext } from './context.ts';
import { isHelmClient } from './ownership.ts';
import { within } from './waiting.ts';

const ESTABLISHING = 60_000;

/**
 * Applies objects of a chart's crds/ folders, and waits until the CRDs among them are established. An existing CRD may
 * be newer than the chart's and hold others' data, so it is changed only with `overwrite`. Returns the live objects.
 */
export async function applyCrds(
  { releaseNamespace, options }: Pick<ReleaseRequest, 'releaseNamespace' | 'options'>,
  objects: readonly AnyObject[],
  context: ReleaseContext,
  { overwrite }: { overwrite: boolean },
): Promise<AnyObject[]> {
  const how = { fieldManager: FIELD_MANAGER, claim: () => overwrite, inherits: isHelmClient };
  const seen = new Set<string>();
  const applied: Found[] = [];
  for (const object of await placed(context, objects, releaseNamespace)) {
    // Subcharts often bring the same CRD, and the first counts.
    if (seen.has(identityOf(object))) continue;
    seen.add(identityOf(object));
    applied.push(await applyObject(context, object, { ...how, replace: options.force && !overwrite }));
  }
  await awaitEstablished(applied, context);
  return applied.map(({ live }) => live);
}

/** Waits for those of the objects that are CRDs. */
export async function awaitEstablished(applied: readonly Found[], context: ReleaseContext): Promise<void> {
  for (const found of applied.filter(({ live }) => isCrd(live))) {
    const fault = await within(ESTABLISHING, context, (access) =>
      concerning('read', found.live, awaitCompletion(access, found)),
    );
    if (fault) throw new Refusal(fault === 'late' ? `${titleOf(found.live)} is not established` : fault);
  }
}
