import {
  boolean,
  choice,
  described,
  integer,
  integerOrString,
  list,
  object,
  optional,
  stringMap,
  strings,
  unsupported,
  type Field,
  type ValueOf,
} from '../../schema/field.ts';
import { labelSelector, objectReference, textSource } from '../references.ts';
import { chartEntry } from './chart-entry.ts';
import { checkLists } from './check.ts';
import { kustomizationRef, policyRef } from './object-sources.ts';
import { objectTarget, patch } from './patch.ts';
import { templateResourceRefs } from './template-resource.ts';

const driftExclusion = object('Fields that may differ from the chart.', {
  paths: strings('The fields, as JSON pointers such as /spec/replicas.'),
  target: optional(described('The objects that this is about; by default all.', objectTarget)),
});

export type DriftExclusion = ValueOf<typeof driftExclusion>;
export const driftExclusions: Field<DriftExclusion[]> = list('What drift repair leaves alone.', driftExclusion);

export const SYNC_MODES: string =
  'OneTime installs and never upgrades. Continuous follows changes to the spec. ContinuousWithDriftDetection also ' +
  'puts back what is edited or deleted on the cluster.';

const spec = object('Which clusters should run which releases.', {
  clusterSelector: optional(described('Selects clusters by label. An empty selector selects none.', labelSelector)),
  clusterRefs: optional(
    list(
      'Clusters by name, besides the selected ones: each a SveltosCluster or a Cluster API Cluster.',
      objectReference,
    ),
  ),
  helmCharts: optional(list('The releases, in the order in which they are installed.', chartEntry)),
  policyRefs: optional(list('Sources of plain objects, in the order in which they are applied.', policyRef)),
  kustomizationRefs: optional(list('Kustomizations, in the order in which they are applied.', kustomizationRef)),
  patches: optional(list('Changes to the objects of every entry, made in order after rendering.', patch)),
  patchesFrom: optional(list('More patches, made after those.', textSource('one patch and its target'))),
  extraLabels: optional(stringMap('Labels for every deployed object.')),
  extraAnnotations: optional(stringMap('Annotations for every deployed object.')),
  templateResourceRefs: optional(templateResourceRefs),
  syncMode: optional(
    choice(
      `${SYNC_MODES} DryRun changes nothing, and reports what it would do.`,
      ['OneTime', 'Continuous', 'ContinuousWithDriftDetection', 'DryRun'],
      'Continuous',
    ),
  ),
  stopMatchingBehavior: optional(
    choice(
      'Whether releases are uninstalled or left when a cluster stops matching or the profile is deleted.',
      ['WithdrawPolicies', 'LeavePolicies'],
      'WithdrawPolicies',
    ),
  ),
  tier: optional(
    integer('When profiles want the same release on a cluster, the lowest tier gets it.', {
      format: 'int32',
      default: 100,
      minimum: 1,
    }),
  ),
  continueOnConflict: optional(boolean('Go on to later charts when another profile holds one.', { default: false })),
  continueOnError: optional(boolean('Go on to later charts when one fails.', { default: false })),
  maxConsecutiveFailures: optional(integer('Stop trying after this many failures in a row; by default never.')),
  driftExclusions: optional(driftExclusions),
  dependsOn: optional(
    strings('Profiles of this kind that must be healthy on a cluster first. They are deployed wherever this one is.'),
  ),
  maxUpdate: optional(
    integerOrString('How many clusters may be changing at once, as a number or a percentage.', {
      pattern: '^((100|[0-9]{1,2})%|[0-9]+)$',
    }),
  ),
  ...checkLists,
  setRefs: unsupported(strings('Sets whose chosen clusters are targets too.')),
  reloader: unsupported(
    boolean('Restart workloads when a ConfigMap or Secret they mount changes.', { default: false }),
  ),
});

export type ProfileSpec = ValueOf<typeof spec>;
export const profileSpec: Field<ProfileSpec> = spec;
