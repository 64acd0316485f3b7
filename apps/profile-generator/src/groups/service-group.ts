import type { Failure, KubeObject, ManagedCluster, MultiClusterService, Outcome, Pass } from '@beachhead/core';
import { HMC, K0RDENT, kcmPresence } from '@beachhead/profiles';
import type { AnyDeclaration, ClusterDeclaration, ClusterStanding, FleetDeclaration } from '@beachhead/profiles';
import type { Generation, ServiceApi, Standing } from '@beachhead/profiles';
import { k0rdentClusterOutcome, k0rdentFailureOutcome, k0rdentFleetOutcome } from './k0rdent-status.ts';

/** What a pass has found, beside its outcome. */
export interface Findings<S> {
  generation: Generation;
  standings: readonly S[];
}

/** What the controllers need to know of an API group. They report in HMC's form, which each group puts in its own. */
export interface ServiceGroup {
  api: ServiceApi;
  systemNamespace: string;
  managedElsewhere?: (object: KubeObject, pass: Pass) => Promise<Failure | undefined>;
  ofCluster(
    outcome: Outcome<ManagedCluster>,
    source: ClusterDeclaration,
    findings: Findings<Standing>,
  ): Outcome<ClusterDeclaration>;
  ofFleet(
    outcome: Outcome<MultiClusterService>,
    source: FleetDeclaration,
    findings: Findings<ClusterStanding>,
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
    ofCluster: k0rdentClusterOutcome,
    ofFleet: k0rdentFleetOutcome,
    ofFailure: k0rdentFailureOutcome,
  };
}
