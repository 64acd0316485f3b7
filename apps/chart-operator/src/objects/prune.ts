import { type AnyObject, type Failure, type Kind, type KubeObject, progressing, titleOf } from '@beachhead/core';
import { type Access, concerning, type Found, isCustom, isNamespace, pruneObjects } from '@beachhead/objects';
import { outlivesChart, type Inventory } from '../inventory/inventory.ts';
import { writeFailure } from './apply-objects.ts';
import { CHART_LABEL, isMadeBy, type Owner } from './marks.ts';

interface Pruning {
  /** Without the leftovers that have been dealt with. */
  inventory: Inventory;
  deleted: string[];
  /** Why some are left. */
  failure?: Failure;
}

/** Deletes an inventory's leftovers in reverse order, except those to be kept or no longer owned by the chart. */
export async function prune(access: Access, inventory: Inventory, owner: Owner): Promise<Pruning> {
  const spared = new Set(inventory.spared);
  const inUse = new Set([owner.chart, ...inventory.entries].map(({ metadata }) => metadata.namespace));
  const mayDelete = async ({ kind, live }: Found, entry: KubeObject): Promise<boolean> => {
    if (!isMadeBy(live, owner, entry)) return false;
    const { name, namespace, annotations } = live.metadata;
    const marks = { name, annotations: { ...annotations, ...entry.metadata.annotations } };
    const needed = isNamespace(live) && (inUse.has(name) || spared.has(name));
    if (!outlivesChart({ ...live, metadata: marks }) && !needed) return true;
    if (namespace) spared.add(namespace);
    await concerning('update', live, release(access, kind, live, owner));
    return false;
  };
  const { deleted, left, lingering, error } = await pruneObjects(access, inventory.leftovers.toReversed(), {
    mayDelete,
  });

  const awaited = lingering.map(({ entry }) => entry).filter(isCustom);
  const waiting = awaited[0] && progressing(`${titleOf(awaited[0])} is being deleted, and waits for its finalizers.`);
  return {
    inventory: { ...inventory, leftovers: [...awaited, ...left].reverse(), spared: [...spared] },
    deleted,
    failure: error && left[0] ? writeFailure('PruneFailed', 'delete', left[0], error) : waiting,
  };
}

/** Detaches a kept object. If it was marked as kept after its apply, its owner reference would get it deleted. */
async function release({ client }: Access, kind: Kind<AnyObject>, live: AnyObject, { chart }: Owner): Promise<void> {
  const { resourceVersion, ownerReferences } = live.metadata;
  const others = ownerReferences?.filter(({ uid }) => uid !== chart.metadata.uid);
  const metadata = { resourceVersion, ownerReferences: others, labels: { [CHART_LABEL]: null } };
  await client.patch(kind, live.metadata, { metadata });
}
