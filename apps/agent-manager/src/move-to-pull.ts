import { AGENT_LEASE, hubNamespaceOf, identityOf, MOVE_ANNOTATION } from '@beachhead/agents';
import {
  type Controller,
  defineKeyController,
  keyOf,
  Lease,
  nameOfKey,
  SveltosCluster,
  trigger,
} from '@beachhead/core';

/** Finishes `cluster join` for a push-mode cluster: the hub drives it until its agent is there to take over. */
export const moveToPull: Controller = defineKeyController({
  name: 'move-to-pull',
  triggers: [trigger(SveltosCluster, (cluster) => (isMoving(cluster) ? [keyOf(cluster.metadata)] : []))],
  reads: [Lease],
  async reconcile(key, { hub }) {
    const cluster = hub.get(SveltosCluster, nameOfKey(key));
    if (!cluster || !isMoving(cluster) || !hub.selects(cluster)) return;
    const lease = hub.get(Lease, { namespace: hubNamespaceOf(identityOf(cluster)), name: AGENT_LEASE });
    // An earlier agent may have left its name in the Lease, so only a renewal since the move was requested counts.
    const renewal = lease?.spec.holderIdentity && lease.spec.renewTime;
    if (!renewal || renewal === cluster.metadata.annotations?.[MOVE_ANNOTATION]) return;
    const patch = { metadata: { annotations: { [MOVE_ANNOTATION]: null } }, spec: { pullMode: true } };
    await hub.patch(SveltosCluster, cluster, patch);
    hub.event(cluster, { type: 'Normal', reason: 'MovedToPull', message: 'Its agent has joined, and takes over.' });
    return undefined;
  },
});

function isMoving({ metadata: { annotations = {}, deletionTimestamp } }: SveltosCluster): boolean {
  return MOVE_ANNOTATION in annotations && !deletionTimestamp;
}
