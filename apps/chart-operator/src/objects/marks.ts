import { type AnyObject, keyOf, type KubeObject, type LocalChart, ownerReferenceTo } from '@beachhead/core';
import { identityOf, wantedObject } from '@beachhead/objects';
import { outlivesChart } from '../inventory/inventory.ts';
import type { Signer } from '../render/index.ts';

/** For watches and people. Anyone may write these two, so they prove nothing. */
export const CHART_LABEL = 'beachhead.dev/chart-uid';
export const CHART_ANNOTATION = 'beachhead.dev/chart';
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
  // The garbage collector would take no notice of a wish to keep the object.
  if (object.metadata.namespace === metadata.namespace && !outlivesChart(object)) {
    const others = object.metadata.ownerReferences ?? [];
    const controller = !others.some((other) => other.controller);
    wanted.metadata.ownerReferences = [...others, { ...ownerReferenceTo(owner.chart), controller }];
  }
  return wanted;
}

/**
 * The proof that a HelmChart made an object: it is the very one in its inventory, or it bears the signature. The signature serves
 * where a kill came before the UID was recorded, and the UID where someone has removed the signature.
 */
export function isMadeBy(live: KubeObject, owner: Owner, entry?: KubeObject): boolean {
  return (
    live.metadata.uid === entry?.metadata.uid ||
    live.metadata.annotations?.[SIGNATURE_ANNOTATION] === signatureFor(live, owner)
  );
}

// By name and not by UID, so that a HelmChart that is created again takes back what was kept.
function signatureFor(object: KubeObject, { chart, sign }: Owner): string {
  return sign('object', keyOf(chart.metadata), identityOf(object));
}
