import { groupOf, isSameKind, type KindName } from '@beachhead/objects';
import type { Outcome } from './planned-change.ts';

/** One release of a cluster's plan, with what its render showed. */
export interface KindUse {
  outcome: Outcome;
  /** The kinds that it brings CRDs for. */
  defined?: readonly KindName[];
  /** The kinds that it uses, and that the cluster does not serve. */
  missing?: readonly KindName[];
}

/** A release that uses a kind which the cluster lacks goes in only if another release of the plan brings that kind. */
export function judgedByKinds(own: KindUse, all: readonly KindUse[]): Outcome {
  const others = all.filter((one) => one !== own && ['Install', 'Upgrade'].includes(one.outcome.action));
  const promised = others.flatMap(({ defined = [] }) => defined);
  const lacking = (own.missing ?? []).filter((kind) => !promised.some((one) => isSameKind(one, kind)));
  if (lacking.length === 0) return own.outcome;

  const names = lacking.map(({ apiVersion, kind }) => `${kind} in ${apiVersion}`).join(', ');
  const fact = { reason: 'KindMissing', message: `the cluster has no kind ${names}` };
  // An operator may make CRDs once it runs, but a CRD's group has a dot.
  if (others.length > 0 && lacking.every((kind) => groupOf(kind).includes('.'))) {
    const message = `${fact.message}, and no release of this plan is seen to define it. Check its spelling.`;
    return { action: 'Unknown', ...fact, message };
  }
  return { action: 'Fail', ...fact, message: `${fact.message}. Correct its spelling, or deploy its CRD first.` };
}
