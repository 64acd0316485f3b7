import { type AnyObject, keyOf, type KubeObject, type LocalChart, ownerReferenceTo } from '@beachhead/core';
import { identityOf, wantedObject } from '@beachhead/objects';
import { outlivesChart } from '../inventory/inventory.ts';
import type { Signer } from '../render/index.ts';

/** This label and annotation are for watches and people. Anyone may write them, so they do not prove ownership. */
export const CHART_LABEL = 'beachhead.dev/chart-uid';
export const CHART_ANNOTATION = 'beachhead.dev/chart';
/** The "seal" is the operator's HMAC of the HelmChart's and the object's names, which does prove ownership. */
const SIGNATURE_ANNOTATION = 'beachhead.dev/chart-seal';

/** A HelmChart, with the means to mark objects as its own. */
export interface Owner {
  chart: LocalChart;
  sign: Signer;
}

/** A rendered object as it is applied. */
export function withOwnerMarks(object: AnyObject, owner: Owner): AnyObject {
  const { metadata } = owner.chart;
  const wanted = wantedObject(object, {
    labels: { [CHART_LABEL]: metadata.uid ?? '' },
    annotations: { [CHART_ANNOTATION]: keyOf(metadata), [SIGNATURE_ANNOTATION]: signatureFor(object, owner) },
  });
  wanted.metadata.namespace = object.metadata.namespace;
  // A kept object gets no owner reference, since the garbage collector would delete it regardless.
  if (object.metadata.namespace === metadata.namespace && !outlivesChart(object)) {
    const others = object.metadata.ownerReferences ?? [];
    const controller = !others.some((other) => other.controller);
    wanted.metadata.ownerReferences = [...others, { ...ownerReferenceTo(owner.chart), controller }];
  }
  return wanted;
}

/**
 * Whether a HelmChart created an object: its UID is the one in the inventory, or it has the signature. The signature
 * covers a crash before the UID was recorded, and the UID covers a signature that someone has removed.
 */
export function isMadeBy(live: KubeObject, owner: Owner, entry?: KubeObject): boolean {
  return (
    live.metadata.uid === entry?.metadata.uid ||
    live.metadata.annotations?.[SIGNATURE_ANNOTATION] === signatureFor(live, owner)
  );
}

// Signed by name, not UID, so that a recreated HelmChart adopts the objects that were kept.
function signatureFor(object: KubeObject, { chart, sign }: Owner): string {
  return sign('object', keyOf(chart.metadata), identityOf(object));
}
