import { defineKind, type DefinedKind, type Resource } from '../../schema/define-kind.ts';
import { choice, integer, object, optional, string, type ValueOf } from '../../schema/field.ts';
import { observedGeneration } from '../conditions.ts';
import { queryFields, SYNC_LIMITS, syncedObjects } from './sync-query.ts';

const spec = object('What the StatusSync of this name asks of one cluster. agent-manager writes it.', {
  cluster: string('The name of the cluster, for people.'),
  ...queryFields,
});

const status = object("What the cluster's agent found.", {
  observedGeneration: optional(observedGeneration),
  matched: optional(integer('How many objects match, listed or not.', { format: 'int32', minimum: 0 })),
  objects: optional(syncedObjects),
  limitedBy: optional(choice('The limit that kept some matching objects out of the list.', ['MaxObjects', 'Size'])),
  problem: optional(
    object('Why the agent has nothing to report.', {
      reason: choice('The cause, in one word.', ['KindNotServed', 'Unreadable', 'Refused']),
      message: string('The cause and the fix.', { maxLength: SYNC_LIMITS.messageLength }),
    }),
  ),
});

export type StatusReport = Resource<ValueOf<typeof spec>, ValueOf<typeof status>>;

export const StatusReport: DefinedKind<StatusReport> = defineKind({
  apiVersion: 'beachhead.dev/v1alpha1',
  kind: 'StatusReport',
  plural: 'statusreports',
  namespaced: true,
  description:
    "One cluster's answer to a StatusSync, in that cluster's namespace on the hub. Do not write one yourself.",
  columns: [
    { name: 'Cluster', jsonPath: '.spec.cluster' },
    { name: 'Kind', jsonPath: '.spec.resource.kind' },
    { name: 'Objects', type: 'integer', jsonPath: '.status.matched' },
    { name: 'Problem', jsonPath: '.status.problem.reason' },
  ],
  spec,
  status,
});
