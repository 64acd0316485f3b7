import { andMore, isRecord, stateOf, titleOf } from '@beachhead/core';
import type { KubeObject, ManagedCluster, MultiClusterService, State } from '@beachhead/core';
import { apiOf, HMC, kcmClaimOn, MANAGED_BY_K0RDENT, namedOf, SERVICE_APIS } from '@beachhead/profiles';
import { servicesListedBy, type AnyDeclaration, type ClusterDeclaration } from '@beachhead/profiles';
import type { FleetDeclaration } from '@beachhead/profiles';
import type { Snapshot } from '../hub/snapshot.ts';

// Reads the objects that list services in the same way for both API groups.

type Lister = Pick<Snapshot, 'list'>;

/** The ManagedClusters and ClusterDeployments, except those that k0rdent's own controller manages. */
export function clusterDeclarationsIn(hub: Lister): ClusterDeclaration[] {
  return SERVICE_APIS.flatMap(({ oneCluster }) => hub.list(oneCluster)).filter((one) => !kcmNoticeOn(one));
}

export function multiClusterServicesIn(hub: Lister): FleetDeclaration[] {
  return SERVICE_APIS.flatMap(({ fleet }) => hub.list(fleet)).filter((one) => !kcmNoticeOn(one));
}

/** A warning if k0rdent's own controller manages any declarations. Their profiles are shown in their place. */
export function kcmWarningsOf(hub: Lister): string[] {
  const all = SERVICE_APIS.flatMap(({ oneCluster, fleet }) => [...hub.list(oneCluster), ...hub.list(fleet)]);
  const [first, ...others] = all.filter(kcmNoticeOn);
  return first ? [`${declarationTitleOf(first)}${andMore(others.length)}: ${kcmNoticeOn(first)}`] : [];
}

export function declarationTitleOf(object: KubeObject): string {
  return titleOf(namedOf(object));
}

export function declarationStateOf(declaration: AnyDeclaration): State {
  return stateOf<KubeObject>(apiOf(declaration).oneCluster, declaration);
}

/** Its status in HMC's form. k0rdent's kinds keep that in the state annotation. */
export function statusOf(declaration: ClusterDeclaration): NonNullable<ManagedCluster['status']>;
export function statusOf(declaration: FleetDeclaration): NonNullable<MultiClusterService['status']>;
export function statusOf(declaration: AnyDeclaration): object {
  const status = apiOf(declaration) === HMC ? declaration.status : declarationStateOf(declaration).details;
  // Anyone who can edit the object can edit its annotations.
  const isList = (value: unknown): boolean => value === undefined || (Array.isArray(value) && value.every(isRecord));
  return isRecord(status) && isList(status.services) ? status : {};
}

/** The services that should be on its clusters. */
export function wantedServicesOf(declaration: AnyDeclaration): ReturnType<typeof servicesListedBy> {
  return servicesListedBy(declaration).filter(({ uninstall }) => !uninstall);
}

function kcmNoticeOn(declaration: AnyDeclaration): string | undefined {
  if (apiOf(declaration) === HMC) return undefined;
  const { ready } = declarationStateOf(declaration);
  return ready?.reason === MANAGED_BY_K0RDENT ? ready.message : kcmClaimOn(declaration)?.message;
}
