import { type AnyObject, keyOf, type KubeObject, type LocalChart, ownerReferenceTo } from '@beachhead/core';
import { identityOf, wantedObject } from '@beachhead/objects';
import { outlivesChart } from '../ledger/ledger.ts';
import type { Signer } from '../render/index.ts';

/** For watches and people. Anyone may write these two, so they prove nothing. */
export const CHART_LABEL = 'beachhead.dev/chart-uid';
export const CHART_ANNOTATION = 'beachhead.dev/chart';
const SEAL = 'beachhead.dev/chart-seal';

/** A HelmChart, with the means to mark objects as its own. */
export interface Owner {
  chart: LocalChart;
  sign: Signer;
}

/** A rendered object as it is applied. */
export function marked(object: AnyObject, owner: Owner): AnyObject {
  const { metadata } = owner.chart;
  const wanted = wantedObject(object, {
    labels: { [CHART_LABEL]: metadata.uid ?? '' },
    annotations: { [CHART_ANNOTATION]: keyOf(metadata), [SEAL]: sealFor(object, owner) },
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
 * The proof that a HelmChart made an object: it is the very one in its ledger, or it bears the seal. The seal serves
 * where a kill came before the UID was recorded, and the UID where someone has removed the seal.
 */
export function isMadeBy(live: KubeObject, owner: Owner, entry?: KubeObject): boolean {
  return live.metadata.uid === entry?.metadata.uid || live.metadata.annotations?.[SEAL] === sealFor(live, owner);
}

// By name and not by UID, so that a HelmChart that is created again takes back what was kept.
function sealFor(object: KubeObject, { chart, sign }: Owner): string {
  return sign('object', keyOf(chart.metadata), identityOf(object));
}
