import {
  anyObjects,
  boolean,
  choice,
  described,
  integer,
  integerOrString,
  list,
  object,
  optional,
  string,
  stringMap,
  strings,
  unsupported,
  type Field,
  type ValueOf,
} from '../../schema/field.ts';
import { labelSelector, objectReference } from '../references.ts';
import { chartEntry } from './chart-entry.ts';
import { checkLists } from './check.ts';

const driftExclusion = object('Fields that may differ from the chart.', {
  paths: strings('The fields, as JSON pointers such as /spec/replicas.'),
  target: optional(
    object('The objects that this is about; by default all.', {
      group: optional(string('Their API group.')),
      version: optional(string('Their API version.')),
      kind: optional(string('Their kind.')),
      namespace: optional(string('Their namespace.')),
      name: optional(string('Their name.')),
      labelSelector: optional(string('A selector for their labels, as kubectl takes it.')),
      annotationSelector: optional(string('A selector for their annotations, in the same form.')),
    }),
  ),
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
  templateResourceRefs: unsupported(anyObjects('Objects of the hub that templates may read.')),
  reloader: unsupported(
    boolean('Restart workloads when a ConfigMap or Secret they mount changes.', { default: false }),
  ),
  extraLabels: unsupported(stringMap('Labels for every deployed object.')),
  extraAnnotations: unsupported(stringMap('Annotations for every deployed object.')),
  patches: unsupported(anyObjects('Kustomize patches for the rendered objects.')),
  patchesFrom: unsupported(anyObjects('ConfigMaps and Secrets that hold such patches.')),
  policyRefs: unsupported(anyObjects('Plain manifests to deploy.')),
  kustomizationRefs: unsupported(anyObjects('Kustomize folders to deploy.')),
});

export type ProfileSpec = ValueOf<typeof spec>;
export const profileSpec: Field<ProfileSpec> = spec;
