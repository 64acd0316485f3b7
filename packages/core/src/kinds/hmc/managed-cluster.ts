import { defineKind, type DefinedKind, type Resource } from '../../schema/define-kind.ts';
import { anything, list, object, optional, string, strings, type ValueOf } from '../../schema/field.ts';
import { conditions, healthyColumn, observedGeneration, readyColumns } from '../conditions.ts';
import { earlierServiceEntry, serviceFacts, serviceHealth, serviceSettings, serviceState } from './service-entry.ts';

const FOR_PROVISIONER = 'Beachhead creates no clusters, and leaves this to a provisioner.';

const spec = object('The add-ons that the cluster should run.', {
  ...serviceSettings,
  beachHeadServices: optional(list('An earlier spelling of `services`. Its entries come last.', earlierServiceEntry)),
  template: optional(
    string(`The template of the cluster itself. ${FOR_PROVISIONER}`, { minLength: 1, maxLength: 253 }),
  ),
  config: optional(anything(`Values for the cluster's template. ${FOR_PROVISIONER}`)),
  credential: optional(string(`The cloud credential to create the cluster with. ${FOR_PROVISIONER}`)),
});

const serviceStatus = object('How one service stands.', {
  ...serviceFacts,
  version: optional(string('The version of the chart that is on the cluster, or that was when it last answered.')),
  state: optional(serviceState),
  reason: optional(string('Why it is not deployed, in one CamelCase word.')),
  message: optional(string('What the service is waiting for, or why it failed and the fix.')),
  ...serviceHealth,
  clusterName: string('The name of the cluster.'),
  clusterNamespace: optional(string('The namespace of the cluster.')),
  conditions: optional(conditions),
});

const status = object('How the add-ons stand. Ready is True when every one is deployed as the current spec asks.', {
  observedGeneration: optional(observedGeneration),
  conditions: optional(conditions),
  services: optional(list('The enabled services, then the releases that are still being removed.', serviceStatus)),
  deployed: optional(string('How many of the enabled services are deployed, such as 2/3.')),
  profile: optional(string('The name of the ClusterProfile that is generated from this object.')),
  k8sVersion: optional(string('The Kubernetes version of the cluster, if it is a SveltosCluster.')),
  availableUpgrades: optional(strings(`Templates that the cluster itself can move to. ${FOR_PROVISIONER}`)),
});

export type ServiceStatus = ValueOf<typeof serviceStatus>;
export type ManagedCluster = Resource<ValueOf<typeof spec>, ValueOf<typeof status>>;

export const ManagedCluster: DefinedKind<ManagedCluster> = defineKind({
  apiVersion: 'hmc.mirantis.com/v1alpha1',
  kind: 'ManagedCluster',
  plural: 'managedclusters',
  shortNames: ['mcluster', 'mcl'],
  namespaced: true,
  description: 'The add-ons of one cluster: the SveltosCluster or Cluster API Cluster of the same name and namespace.',
  columns: [
    { name: 'Services', jsonPath: '.status.deployed' },
    healthyColumn,
    ...readyColumns,
    { name: 'Kubernetes', jsonPath: '.status.k8sVersion', priority: 1 },
    { name: 'Profile', jsonPath: '.status.profile', priority: 1 },
  ],
  spec,
  status,
});
