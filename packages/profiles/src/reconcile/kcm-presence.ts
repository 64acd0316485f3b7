import { keyOf, Lease, wait, type Failure, type KubeObject } from '@beachhead/core';
import { K0RDENT } from '../templates/service-apis.ts';
import type { WritingPass } from './writing-pass.ts';

/** The Lease with which k0rdent's controller, kcm, elects its leader. */
const LEASE = '31c555b4.k0rdent.mirantis.com';
const REMEMBERED_FOR = 2000;

export const MANAGED_BY_K0RDENT = 'ManagedByK0rdent';

const KEEPS_OUT = "k0rdent's own controller manages this object, so Beachhead leaves it alone";

/** The failure to report for an object that carries one of kcm's finalizers. */
export function kcmClaimOn({ metadata }: KubeObject): Failure | undefined {
  const finalizer = metadata.finalizers?.find((name) => name.startsWith(`${K0RDENT.group}/`));
  if (!finalizer) return undefined;
  return wait(MANAGED_BY_K0RDENT, `${KEEPS_OUT}. Once kcm is stopped for good, remove the finalizer ${finalizer}.`);
}

/**
 * Returns a check for whether kcm is in charge. Its Lease counts however old it is. Otherwise Beachhead would take over
 * at each restart of kcm, and both would deploy the same services.
 */
export function kcmPresence(
  systemNamespace: string,
): (object: KubeObject, pass: WritingPass) => Promise<Failure | undefined> {
  const name = { namespace: systemNamespace, name: LEASE };
  const present = wait(
    MANAGED_BY_K0RDENT,
    `${KEEPS_OUT}. Once kcm is stopped for good, delete its Lease ${keyOf(name)}.`,
  );
  let last: { at: number; lease: Promise<Lease | undefined> } | undefined;
  return async (object, { hub }) => {
    // A watch would bring every Lease of the hub, and those of nodes change all the time.
    if (!last || performance.now() - last.at > REMEMBERED_FOR) {
      last = { at: performance.now(), lease: hub.client.get(Lease, name) };
    }
    return (await last.lease) ? present : kcmClaimOn(object);
  };
}
