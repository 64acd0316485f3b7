import { defineKind, type DefinedKind, type Resource } from '../../schema/define-kind.ts';
import { boolean, described, integer, integerOrString, keyedList, list } from '../../schema/field.ts';
import { object, optional, string, type ValueOf } from '../../schema/field.ts';
import { conditions, healthyColumn, observedGeneration, readyColumns } from '../conditions.ts';
import { labelSelector } from '../references.ts';
import { fleetServices, serviceFacts, serviceHealth, serviceSettings, serviceState } from './service-entry.ts';

const maxUpdate = integerOrString('How many clusters may be changing at once, as a number or a percentage.', {
  pattern: '^((100|[0-9]{1,2})%|[0-9]+)$',
});
const maxFailures = integerOrString(
  'How many clusters of a stage may fail without halting the rollout, as a number or a percentage; by default none.',
  { pattern: '^((100|[0-9]{1,2})%|[0-9]+)$' },
);
const soak = string('How long the clusters of a stage must stay healthy before the next stage starts, such as 10m.');

const stage = object('Some of the selected clusters. A cluster is in the first stage that selects it.', {
  name: string('What the status calls this stage.', { minLength: 1, maxLength: 63 }),
  clusterSelector: optional(
    described('Selects its clusters by label. Left out, the stage takes all that remain.', labelSelector),
  ),
  maxUpdate: optional(described("In place of the rollout's. A percentage is of this stage's clusters.", maxUpdate)),
  soak: optional(described("In place of the rollout's.", soak)),
  maxFailures: optional(described("In place of the rollout's.", maxFailures)),
  optional: optional(boolean('Go on without this stage if it has no cluster, or none that can take the change.')),
  approval: optional(boolean('Wait for "beachhead promote" before this stage begins.')),
});

const rollout = object('How a change spreads. By default it goes to every cluster at once.', {
  maxUpdate: optional(maxUpdate),
  soak: optional(soak),
  maxFailures: optional(maxFailures),
  stages: optional(keyedList('The stages, in order. Clusters that are in none go last.', 'name', stage)),
  rollbackOnFailure: optional(
    boolean('When a failure halts the rollout, return the clusters already changed to their last good version.'),
  ),
});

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

const rolloutStatus = object('How far the latest change has come.', {
  phase: optional(
    string('Progressing, Soaking, AwaitingApproval, Blocked, Halted, RollingBack, RolledBack or Complete.'),
  ),
  stage: optional(string('The stage that it has reached.')),
  message: optional(string('What it is waiting for, or why it halted.')),
  ticket: optional(string('The value of the annotation beachhead.dev/promote that approves the waiting stage.')),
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
