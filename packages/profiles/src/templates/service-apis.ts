import { ClusterDeployment, K0rdentMultiClusterService, K0rdentServiceTemplate, K0rdentServiceTemplateChain, ManagedCluster, MultiClusterService, ServiceTemplate, ServiceTemplateChain } from '@beachhead/core';
import type { Kind, KubeObject } from '@beachhead/core';

export type AnyTemplate = ServiceTemplate | K0rdentServiceTemplate;
export type AnyChain = ServiceTemplateChain | K0rdentServiceTemplateChain;
export type ClusterDeclaration = ManagedCluster | ClusterDeployment;
export type FleetDeclaration = MultiClusterService | K0rdentMultiClusterService;

/** An object of either group that lists services. */
export type AnyDeclaration = ClusterDeclaration | FleetDeclaration;

/** The kinds of one API group in which services are declared. An object refers only to those of its own group. */
export interface ServiceApi {
  name: 'hmc' | 'k0rdent';
  group: string;
  template: Kind<AnyTemplate>;
  chain: Kind<AnyChain>;
  oneCluster: Kind<ClusterDeclaration>;
  fleet: Kind<FleetDeclaration>;
}

export const HMC: ServiceApi = {
  name: 'hmc',
  group: ServiceTemplate.group,
  template: ServiceTemplate,
  chain: ServiceTemplateChain,
  oneCluster: ManagedCluster,
  fleet: MultiClusterService,
};

export const K0RDENT: ServiceApi = {
  name: 'k0rdent',
  group: K0rdentServiceTemplate.group,
  template: K0rdentServiceTemplate,
  chain: K0rdentServiceTemplateChain,
  oneCluster: ClusterDeployment,
  fleet: K0rdentMultiClusterService,
};

export const SERVICE_APIS: readonly ServiceApi[] = [HMC, K0RDENT];

export const K0RDENT_SYSTEM_NAMESPACE = 'kcm-system';

/** The HelmRepository of a template that names none. */
export const K0RDENT_REPOSITORY = 'kcm-templates';

/** k0rdent's label for what it manages. Its Flux watches nothing without it. */
export const K0RDENT_MANAGED_LABEL = 'k0rdent.mirantis.com/managed';

export function apiOf({ apiVersion = '' }: Partial<Pick<KubeObject, 'apiVersion'>>): ServiceApi {
  return apiVersion.startsWith(`${K0RDENT.group}/`) ? K0RDENT : HMC;
}

/** What logs and metrics call the controller that does one job for one group. */
export function controllerNameIn(api: ServiceApi, job: string): string {
  return (api === HMC ? job : `${api.name}-${job}`).toLowerCase();
}
