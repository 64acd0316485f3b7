import { defineKind, type DefinedKind, type Resource } from '../../schema/define-kind.ts';
import { choice, described, integer, list, object, optional, string, type ValueOf } from '../../schema/field.ts';
import { conditions, observedGeneration, readyColumns } from '../conditions.ts';
import { labelSelector } from '../references.ts';
import { queryFields, syncedObjects } from './sync-query.ts';

const spec = object('Which fields to bring to the hub, from which clusters.', {
  clusterSelector: optional(described('Which clusters of this namespace to ask; by default all.', labelSelector)),
  ...queryFields,
});

const cluster = object('What one cluster reports.', {
  name: string('The name of the cluster.'),
  state: choice('Reporting when the objects are current. When it is Offline, they are the last that were reported.', [
    'Reporting',
    'Pending',
    'NoAgent',
    'Offline',
    'KindNotServed',
    'Unreadable',
    'Refused',
  ]),
  message: optional(string('What is wrong or was left out, and the fix.')),
  report: optional(string("The cluster's StatusReport, as namespace/name.")),
  matched: optional(integer('How many objects match in the cluster, listed or not.')),
  objects: optional(syncedObjects),
});

const status = object('Ready is True when every selected cluster is Reporting.', {
  observedGeneration: optional(observedGeneration),
  conditions: optional(conditions),
  selectedClusters: optional(integer('How many clusters the selector picks.')),
  reportingClusters: optional(integer('How many of them are Reporting.')),
  matched: optional(integer('How many objects match in all of them.', { format: 'int64' })),
  clusters: optional(list('The selected clusters by name, after those that are not Reporting. It is capped.', cluster)),
  omitted: optional(string('What was reported but did not fit here, and the command that shows it.')),
});

export type SyncedCluster = ValueOf<typeof cluster>;
export type StatusSync = Resource<ValueOf<typeof spec>, ValueOf<typeof status>>;

export const StatusSync: DefinedKind<StatusSync> = defineKind({
  apiVersion: 'beachhead.dev/v1alpha1',
  kind: 'StatusSync',
  plural: 'statussyncs',
  namespaced: true,
  description: "Has the agents of this namespace's clusters report some fields of some objects, as they change.",
  columns: [
    { name: 'Kind', jsonPath: '.spec.resource.kind' },
    { name: 'Objects', type: 'integer', jsonPath: '.status.matched' },
    ...readyColumns,
  ],
  spec,
  status,
});
