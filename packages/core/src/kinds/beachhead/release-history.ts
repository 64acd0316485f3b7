import { defineKind, type DefinedKind, type Resource } from '../../schema/define-kind.ts';
import { choice, integer, list, object, optional, string, stringMap, strings, time } from '../../schema/field.ts';
import type { ValueOf } from '../../schema/field.ts';

const release = string('The release, as NAMESPACE/NAME.');

const deployed = {
  version: optional(string('The version of the chart.')),
  revision: optional(integer("Helm's revision.")),
};

const entry = object('One thing that happened to a release.', {
  time: time('When the hub learnt of it, or of its last repeat.'),
  release,
  declaredBy: string('The object that asked for it, such as "ManagedCluster default/dev".'),
  from: optional(object('What was deployed before.', deployed)),
  to: optional(object('What was deployed afterwards.', deployed)),
  attempted: optional(string('The chart version that was asked for, if that did not succeed.')),
  causes: list(
    'Why it happened. Empty if that is not known.',
    choice('One cause.', [
      'Install',
      'Reinstall',
      'TakeOver',
      'ChartVersion',
      'ChartContent',
      'Values',
      'Objects',
      'Patches',
      'Metadata',
      'Options',
      'Inputs',
      'Retry',
      'Recovery',
      'Rollout',
      'Drift',
      'OtherTool',
      'Removal',
    ]),
  ),
  formerly: optional(string('The object from which the release was taken over.')),
  result: choice('What came of it.', ['Deployed', 'Failed', 'RolledBack', 'Retrying', 'Repaired', 'Removed', 'Left']),
  reason: optional(string('The cause of a failure, in one word.')),
  message: optional(string('The cause of a failure, or what was repaired.')),
  count: optional(integer('How often it happened, if more than once.')),
  firstTime: optional(time('When it first happened, if more than once.')),
});

const lastKnown = object('How a release stood at its last entry.', {
  release,
  declaredBy: optional(string('The object that held it. None, if it was installed by hand or left behind.')),
  ...deployed,
  record: optional(string("The start of the UID of that revision's record, which tells it from a reinstall.")),
  request: optional(string('The digest of what was last asked for.')),
  inputs: optional(stringMap('A short digest of each part of that, to tell which part changes.')),
  retry: optional(string('A digest of the last request for a retry.')),
  failures: optional(strings('The reasons for which that request has failed, so that each is entered once.')),
});

const spec = object('What has happened to the releases of one cluster.', {
  cluster: string('The name of the cluster, for people.'),
  entries: list('The latest entries, oldest first.', entry),
  releases: list('What the next entries are told from.', lastKnown),
});

const status = object('Not used: the spec is the record.', {});

export type HistoryEntry = ValueOf<typeof entry>;
export type ReleaseHistory = Resource<ValueOf<typeof spec>, ValueOf<typeof status>>;

export const ReleaseHistory: DefinedKind<ReleaseHistory> = defineKind({
  apiVersion: 'beachhead.dev/v1alpha1',
  kind: 'ReleaseHistory',
  plural: 'releasehistories',
  namespaced: true,
  description:
    'What "beachhead history" shows of one cluster, in that cluster\'s namespace. profile-deployer writes it, and ' +
    'decides nothing by it.',
  columns: [{ name: 'Cluster', jsonPath: '.spec.cluster' }],
  spec,
  status,
});
