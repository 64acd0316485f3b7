import type { KubeObject } from '@beachhead/core';
import { identityOf, isCrd } from '@beachhead/objects';

/** The objects that one HelmChart has created, or is about to. An entry is an object's name and, once known, UID. */
export interface Inventory {
  /** The digest of the objects of `entries`, once every one of them has been applied. */
  applied?: string;
  /** In the order in which they are applied. */
  entries: KubeObject[];
  /** Objects of earlier renders that are still to be pruned. */
  leftovers: KubeObject[];
  /** Namespaces in which an object was kept, and which therefore stay too. */
  spared: string[];
}

export const EMPTY_INVENTORY: Inventory = { entries: [], leftovers: [], spared: [] };

const KEEP = 'app.siji.io/keep';
const HELM_POLICY = 'helm.sh/resource-policy';
const FORCE_CRD_DELETE = 'app.siji.io/force-crd-delete';

export function inventoryEntryFor(object: KubeObject, uid: string | undefined): KubeObject {
  const { apiVersion, kind, metadata } = object;
  const { name, namespace } = metadata;
  return { apiVersion, kind, metadata: { name, namespace, uid, annotations: retentionMarksOf(object) } };
}

export function everyEntryOf({ entries, leftovers }: Inventory): KubeObject[] {
  return [...entries, ...leftovers];
}

/** The inventory to write before `entries` are applied. Every other recorded object becomes a leftover. */
export function intending(inventory: Inventory, entries: KubeObject[]): Inventory {
  const staying = new Set(entries.map(identityOf));
  const leftovers = everyEntryOf(inventory).filter((entry) => !staying.has(identityOf(entry)));
  return { entries, leftovers, spared: inventory.spared };
}

/** `uids` is by identity. */
export function withUids(inventory: Inventory, uids: ReadonlyMap<string, string | undefined>): Inventory {
  const entries = inventory.entries.map((entry) =>
    inventoryEntryFor(entry, uids.get(identityOf(entry)) ?? entry.metadata.uid),
  );
  return { ...inventory, entries };
}

/** Whether an object stays when it leaves its chart, or when the HelmChart is deleted. */
export function outlivesChart(object: KubeObject): boolean {
  const annotations = retentionMarksOf(object) ?? {};
  if (KEEP in annotations || annotations[HELM_POLICY]?.trim().toLowerCase() === 'keep') return true;
  return isCrd(object) && (annotations[FORCE_CRD_DELETE] ?? 'false') === 'false';
}

/** The annotations that `outlivesChart` goes by. */
export function retentionMarksOf({ metadata }: KubeObject): Record<string, string> | undefined {
  const marks = Object.entries(metadata.annotations ?? {})
    .filter(([name]) => [KEEP, HELM_POLICY, FORCE_CRD_DELETE].includes(name))
    // A template may leave an annotation without a value, or give it one that is not text.
    .map(([name, value]: [string, unknown]) => [name, typeof value === 'string' ? value : ''] as const);
  return marks.length > 0 ? Object.fromEntries(marks) : undefined;
}
