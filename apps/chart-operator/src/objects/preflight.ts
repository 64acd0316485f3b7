import { type AnyObject, type KubeObject, LocalChart, nameOfKey, type Pass } from '@beachhead/core';
import { findLive, identityOf } from '@beachhead/objects';
import PQueue from 'p-queue';
import { everyEntryOf, inventoryEntryFor, type Inventory } from '../inventory/inventory.ts';
import { writeFailure } from './apply-objects.ts';
import { canShare, mayClaim, refusalOfTaken, type ChartClaimant } from './claim.ts';
import { CHART_ANNOTATION } from './marks.ts';

const READS = 8;

/** The inventory's entries for a render. It writes nothing, and throws if any of the objects is someone else's. */
export async function preflight(
  objects: AnyObject[],
  inventory: Inventory,
  claimant: ChartClaimant,
  { hub, signal }: Pass,
): Promise<KubeObject[]> {
  const recorded = new Map(everyEntryOf(inventory).map((entry) => [identityOf(entry), entry]));
  const examine = async (object: AnyObject): Promise<{ entry?: KubeObject; taken?: KubeObject }> => {
    const found = await findLive({ client: hub.client, signal }, object).catch((error: unknown) => {
      throw writeFailure('ApplyFailed', 'read', object, error);
    });
    if (found && !mayClaim(found.live, claimant, recorded.get(identityOf(object)))) {
      return canShare(found.live, object) ? {} : { taken: found.live };
    }
    return { entry: inventoryEntryFor(object, found?.live.metadata.uid) };
  };
  const results = await new PQueue({ concurrency: READS }).addAll(objects.map((object) => () => examine(object)));

  const [first, ...others] = results.flatMap(({ taken }) => taken ?? []);
  if (!first) return results.flatMap(({ entry }) => entry ?? []);
  // Reading the owning HelmChart requeues this one when the owner changes or is deleted.
  const holder = first.metadata.annotations?.[CHART_ANNOTATION];
  if (holder) hub.get(LocalChart, nameOfKey(holder));
  throw refusalOfTaken([first, ...others]);
}
