import { defineKind, type DefinedKind, type Resource } from '../../schema/define-kind.ts';
import { anyObject, anything, boolean, object, optional, string, strings, type ValueOf } from '../../schema/field.ts';
import { healthyColumn, readyColumns } from '../conditions.ts';
import { K0RDENT_API } from './api.ts';
import { serviceSpec } from './service-spec.ts';
import { servicesStatus } from './service-status.ts';

const FOR_PROVISIONER = 'Beachhead creates no clusters, and leaves this to a provisioner.';

const spec = object('The add-ons that the cluster should run.', {
  serviceSpec: optional(serviceSpec),
  template: optional(string(`The template of the cluster itself. ${FOR_PROVISIONER}`, { minLength: 1 })),
  config: optional(anything(`Values for that template. ${FOR_PROVISIONER}`)),
  credential: optional(string(`The cloud credential to create the cluster with. ${FOR_PROVISIONER}`)),
  propagateCredentials: optional(boolean(`Give the cluster that credential. ${FOR_PROVISIONER}`)),
  clusterAuth: optional(string(`How its API server knows users. ${FOR_PROVISIONER}`)),
  auditPolicy: optional(string(`What its API server logs. ${FOR_PROVISIONER}`)),
  dataSource: optional(string(`The database of its control plane. ${FOR_PROVISIONER}`)),
  ipamClaim: optional(anyObject(`Its addresses. ${FOR_PROVISIONER}`)),
  cleanupOnDeletion: optional(boolean(`Free its cloud resources before it is deleted. ${FOR_PROVISIONER}`)),
  dryRun: optional(
    boolean(`Only check the cluster's template. ${FOR_PROVISIONER} For services, use syncMode: DryRun.`),
  ),
});

const status = object('How the add-ons stand. Ready is True when every one is deployed as the current spec asks.', {
  ...servicesStatus,
  k8sVersion: optional(string('The Kubernetes version of the cluster, if it is a SveltosCluster.')),
  region: optional(string(`Where the cluster is managed from. ${FOR_PROVISIONER}`)),
  availableUpgrades: optional(strings(`Templates that the cluster itself can move to. ${FOR_PROVISIONER}`)),
});

export type ClusterDeployment = Resource<ValueOf<typeof spec>, ValueOf<typeof status>>;

export const ClusterDeployment: DefinedKind<ClusterDeployment> = defineKind({
  ...K0RDENT_API,
  kind: 'ClusterDeployment',
  plural: 'clusterdeployments',
  shortNames: ['cld', 'clusterd'],
  namespaced: true,
  description: 'The add-ons of one cluster: the Cluster API Cluster or SveltosCluster of the same name and namespace.',
  columns: [
    { name: 'Services', jsonPath: '.status.conditions[?(@.type=="ServicesInReadyState")].message' },
    healthyColumn,
    ...readyColumns,
    { name: 'Kubernetes', jsonPath: '.status.k8sVersion', priority: 1 },
    { name: 'Profile', jsonPath: '.status.profile', priority: 1 },
  ],
  spec,
  status,
});
