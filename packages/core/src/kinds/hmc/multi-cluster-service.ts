import { defineKind, type DefinedKind, type Resource } from '../../schema/define-kind.ts';
import { described, integer, list, object, optional, string, type ValueOf } from '../../schema/field.ts';
import { conditions, healthyColumn, observedGeneration, readyColumns } from '../conditions.ts';
import { labelSelector } from '../references.ts';
import { rollout, rolloutStatus } from './rollout.ts';
import { fleetServices, serviceFacts, serviceHealth, serviceSettings, serviceState } from './service-entry.ts';

const spec = object('The add-ons that the selected clusters should run.', {
  clusterSelector: optional(
    described('Selects clusters of any namespace by label. An empty selector selects none.', labelSelector),
  ),
  ...serviceSettings,
  services: optional(fleetServices),
  rollout: optional(rollout),
});

const counts = object('How many clusters are in each state.', {
  selected: integer('All that the selector selects: the sum of the others, but for `removing`.'),
  deployed: integer('Those that run every service as the current spec asks.'),
  pending: integer('Those on which work is under way.'),
  held: integer('Those on which a change is held back.'),
  failed: integer('Those on which something failed.'),
  conflict: integer('Those on which another profile holds a release.'),
  unreachable: integer('Those that do not answer.'),
  removing: integer('Those that are no longer selected, and still have releases to remove. Ready leaves them out.'),
  degraded: optional(integer('Those with a service that is Degraded, whatever their state.')),
  paused: optional(integer('Those that are paused, whatever their state.')),
});

const clusterStatus = object('How the services stand on one cluster.', {
  clusterName: string('The name of the cluster.'),
  clusterNamespace: optional(string('The namespace of the cluster.')),
  state: optional(serviceState),
  reason: optional(string('Why it is not deployed, in one CamelCase word.')),
  message: optional(string('What it is waiting for, or what failed and the fix.')),
  ...serviceHealth,
  conditions: optional(conditions),
});

const releaseStatus = object('How one service stands across the fleet.', {
  ...serviceFacts,
  version: optional(string('The version of the chart that the clusters are to run.')),
  deployed: optional(integer('How many of the selected clusters run it as the current spec asks.')),
  message: optional(string('What is wrong with its entry, template or chart, and the fix.')),
  ...serviceHealth,
});

const status = object('How the fleet stands. Ready is True when every selected cluster is deployed.', {
  observedGeneration: optional(observedGeneration),
  conditions: optional(conditions),
  clusters: optional(counts),
  deployed: optional(string('How many of the selected clusters are deployed, such as 198/200.')),
  services: optional(list('At most 20 clusters, the failing ones first.', clusterStatus)),
  releases: optional(list('The enabled services.', releaseStatus)),
  rollout: optional(rolloutStatus),
  profile: optional(string('The name of the ClusterProfile that is generated from this object.')),
});

export type MultiClusterService = Resource<ValueOf<typeof spec>, ValueOf<typeof status>>;

export const MultiClusterService: DefinedKind<MultiClusterService> = defineKind({
  apiVersion: 'hmc.mirantis.com/v1alpha1',
  kind: 'MultiClusterService',
  plural: 'multiclusterservices',
  shortNames: ['mcs'],
  namespaced: false,
  description: 'Add-ons for every cluster that a selector selects, from the templates of the system namespace.',
  columns: [
    { name: 'Clusters', jsonPath: '.status.deployed' },
    { name: 'Rollout', jsonPath: '.status.rollout.phase' },
    healthyColumn,
    ...readyColumns,
    { name: 'Profile', jsonPath: '.status.profile', priority: 1 },
  ],
  spec,
  status,
});
