import { ClusterProfile, K0rdentMultiClusterService, keyOf, progressing, stateOf } from '@beachhead/core';
import type { Failure, Hub, ManagedCluster, MultiClusterService, Outcome } from '@beachhead/core';
import { HMC, HUB_CLUSTER, K0RDENT, kcmPresence, namedClustersOf, profileNameFor } from '@beachhead/profiles';
import type {
  AnyDeclaration,
  ClusterDeclaration,
  ClusterRollUp,
  DeclarationGroup,
  FleetDeclaration,
  ServiceRollUp,
} from '@beachhead/profiles';
import {
  k0rdentClusterOutcome,
  k0rdentFailureOutcome,
  k0rdentFleetOutcome,
  type StatusInputs,
} from './k0rdent-status.ts';

/** What the controllers need to know of an API group. They report in HMC's format, which each group converts. */
export interface ServiceGroup extends DeclarationGroup {
  /** Throws a wait while a declaration that is being deleted is still selected by a MultiClusterService. */
  awaitFleets?(source: ClusterDeclaration, hub: Hub): void;
  ofCluster(
    outcome: Outcome<ManagedCluster>,
    source: ClusterDeclaration,
    findings: StatusInputs<ServiceRollUp>,
  ): Outcome<ClusterDeclaration>;
  ofFleet(
    outcome: Outcome<MultiClusterService>,
    source: FleetDeclaration,
    findings: StatusInputs<ClusterRollUp>,
    hub: Hub,
  ): Outcome<FleetDeclaration>;
  ofFailure<T extends AnyDeclaration>(outcome: Outcome<T>, source: T, failure: Failure): Outcome<T>;
}

export function hmcGroup(systemNamespace: string): ServiceGroup {
  const asItIs = <T>(outcome: T): T => outcome;
  return { api: HMC, systemNamespace, ofCluster: asItIs, ofFleet: asItIs, ofFailure: asItIs };
}

export function k0rdentGroup(systemNamespace: string): ServiceGroup {
  return {
    api: K0RDENT,
    systemNamespace,
    managedElsewhere: kcmPresence(systemNamespace),
    awaitFleets: awaitDeselection,
    ofCluster: k0rdentClusterOutcome,
    ofFleet: k0rdentFleetOutcome,
    ofFailure: k0rdentFailureOutcome,
  };
}

/**
 * A MultiClusterService would keep a cluster whose ClusterDeployment just vanished, so the deletion waits until it has
 * deselected the cluster. A broken MultiClusterService does not block the deletion.
 */
function awaitDeselection({ metadata }: ClusterDeclaration, hub: Hub): void {
  if (keyOf(metadata) === keyOf(HUB_CLUSTER)) return;
  const holder = hub.list(K0rdentMultiClusterService).find((fleet) => {
    if (fleet.metadata.deletionTimestamp || !stateOf(K0rdentMultiClusterService, fleet).details) return false;
    const profile = hub.get(ClusterProfile, { name: profileNameFor(fleet) });
    return profile && namedClustersOf(profile).map(keyOf).includes(keyOf(metadata));
  });
  if (holder) throw progressing(`waiting for MultiClusterService ${holder.metadata.name} to deselect its cluster`);
}
