import type { KubeObject } from '@beachhead/core';
import { identityOf } from '@beachhead/objects';
import { retentionMarksOf } from './retention.ts';

/** What one HelmChart has made, or is about to make. Each entry is an object's name, its UID once known, and no more. */
export interface Ledger {
  /** The digest of the objects of `entries`, once every one of them has been applied. */
  applied?: string;
  /** In the order in which they are applied. */
  entries: KubeObject[];
  /** Objects of earlier renders that are still to be pruned. */
  leftovers: KubeObject[];
  /** Namespaces in which an object was kept, and which therefore stay too. */
  spared: string[];
}

export const EMPTY_LEDGER: Ledger = { entries: [], leftovers: [], spared: [] };

export function entryFor(object: KubeObject, uid: string | undefined): KubeObject {
  const { apiVersion, kind, metadata } = object;
  const { name, namespace } = metadata;
  return { apiVersion, kind, metadata: { name, namespace, uid, annotations: retentionMarksOf(object) } };
}

export function everyEntryOf({ entries, leftovers }: Ledger): KubeObject[] {
  return [...entries, ...leftovers];
}

/** The ledger to write before `entries` are applied. It forgets no object. */
export function intending(ledger: Ledger, entries: KubeObject[]): Ledger {
  const staying = new Set(entries.map(identityOf));
  const leftovers = everyEntryOf(ledger).filter((entry) => !staying.has(identityOf(entry)));
  return { entries, leftovers, spared: ledger.spared };
}

/** `uids` is by identity. */
export function withUids(ledger: Ledger, uids: ReadonlyMap<string, string | undefined>): Ledger {
  const entries = ledger.entries.map((entry) => entryFor(entry, uids.get(identityOf(entry)) ?? entry.metadata.uid));
  return { ...ledger, entries };
}
