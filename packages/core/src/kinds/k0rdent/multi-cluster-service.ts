import { defineKind, type DefinedKind, type Resource } from '../../schema/define-kind.ts';
import { boolean, described, list, object, optional, string, strings, time, type ValueOf } from '../../schema/field.ts';
import { healthyColumn, readyColumns } from '../conditions.ts';
import { rollout, rolloutStatus } from '../hmc/rollout.ts';
import { labelSelector } from '../references.ts';
import { K0RDENT_API } from './api.ts';
import { serviceSpec } from './service-spec.ts';
import { servicesStatus } from './service-status.ts';

const spec = object('The add-ons that the selected clusters should run.', {
  clusterSelector: optional(
    described('Selects ClusterDeployments of any namespace by label. An empty selector selects none.', labelSelector),
  ),
  dependsOn: optional(
    strings('Other MultiClusterServices. On a cluster that one of them selects too, its services are deployed first.'),
  ),
  keepServicesOnSelectorMismatch: optional(
    boolean('A cluster that is no longer selected keeps its releases, which are no longer managed.', {
      default: false,
    }),
  ),
  serviceSpec: optional(serviceSpec),
  rollout: optional(rollout),
});

const cluster = object('How the services stand on one cluster.', {
  apiVersion: optional(string('The group and version of the object.')),
  kind: optional(string('ClusterDeployment, or SveltosCluster for the hub itself.')),
  namespace: optional(string('The namespace of the object.')),
  name: optional(string('The name of the object.')),
  deployed: boolean('Whether it runs every service as the current spec asks.'),
  regional: boolean('Always false, as Beachhead has no regions.'),
  reason: optional(string('Why it is not deployed, in one CamelCase word.')),
  message: optional(string('What it is waiting for, or what failed and the fix. Only the first 20 have one.')),
  lastTransitionTime: optional(time('When `deployed` last changed.')),
});

const status = object('How the fleet stands. Ready is True when every selected cluster is deployed.', {
  ...servicesStatus,
  matchingClusters: optional(list('The selected clusters, the failing ones first.', cluster)),
  rollout: optional(rolloutStatus),
});

export type K0rdentMultiClusterService = Resource<ValueOf<typeof spec>, ValueOf<typeof status>>;

export const K0rdentMultiClusterService: DefinedKind<K0rdentMultiClusterService> = defineKind({
  ...K0RDENT_API,
  kind: 'MultiClusterService',
  plural: 'multiclusterservices',
  shortNames: ['mcs'],
  namespaced: false,
  description: 'Add-ons for every ClusterDeployment that a selector selects, from the templates of its namespace.',
  columns: [
    { name: 'Clusters', jsonPath: '.status.conditions[?(@.type=="ClusterInReadyState")].message' },
    { name: 'Rollout', jsonPath: '.status.rollout.phase' },
    healthyColumn,
    ...readyColumns,
    { name: 'Profile', jsonPath: '.status.profile', priority: 1 },
  ],
  spec,
  status,
});
