import { Unsafe } from 'typebox';
import { defineKind, type DefinedKind, type Resource } from '../../schema/define-kind.ts';
import { anyObject, boolean, integer, list, object, optional, string, strings } from '../../schema/field.ts';
import type { Field, ValueOf } from '../../schema/field.ts';
import type { Check } from '../sveltos/check.ts';
import type { DriftExclusion } from '../sveltos/profile-spec.ts';
import { orderReport } from './order-report.ts';

export interface OrderedChart {
  repositoryURL: string;
  name: string;
  version: string;
  /** Of the archive, if the profile pins one. */
  digest?: string;
  /** Of the archive of the Flux source that the chart is taken from. */
  sourceDigest?: string;
  /** Of the keys and identities that the hub verifies the chart with. No archive is published before that is done. */
  trustDigest?: string;
}

/** An option at its default is left out, so that a CRD's defaults, or a new option, change no digest. */
export interface DeployOptions {
  /** Milliseconds. */
  timeout?: number;
  /** Set whenever `atomic` is. */
  wait?: true;
  waitForJobs?: true;
  atomic?: true;
  /** After this many failed installs in a row, the failed release is cleared [5]. */
  recoverAfter?: number;
  upgradeCrds?: true;
  runTests?: true;
  description?: string;
  labels?: Record<string, string>;
  skipCrds?: true;
  skipSchemaValidation?: true;
  noInstallHooks?: true;
  noUpgradeHooks?: true;
  takeOwnershipOnInstall?: true;
  takeOwnershipOnUpgrade?: true;
  noCreateNamespace?: true;
  noReplace?: true;
  maxHistory?: number;
  force?: true;
  cleanupOnFail?: true;
  subchartNotes?: true;
  previousValues?: 'reuse' | 'reset-then-reuse';
}

export interface UninstallOptions {
  timeout?: number;
  noHooks?: true;
  keepHistory?: true;
  cascade?: 'orphan' | 'foreground';
  /** They must pass before the removal begins. */
  checksBefore?: Check[];
  /** They must pass before it counts as done. */
  checksAfter?: Check[];
}

/** The checks of one release. */
export interface DeployChecks {
  /** They must pass before an install or upgrade begins. */
  before?: Check[];
  /** They must pass once it is applied, and are watched from then on. */
  own?: Check[];
  /** As `own`, but about all the releases of its owner. The last of those to be deployed waits for them. */
  shared?: Check[];
}

/** What sets a release of plain objects apart from one of a chart. */
export interface ObjectTerms {
  feature: 'Resources' | 'Kustomize';
  /** Decides between the releases of one owner. */
  tier: number;
  /** The profile and the source, as `KIND/NAME`, by which objects that Sveltos deployed for them are known. */
  profile: string;
  source: string;
  /** The objects that are not someone else's are applied, even if some are. */
  continueOnConflict?: true;
  /** An object whose immutable field has changed is deleted and created anew. */
  recreate?: true;
  noNamespaces?: true;
  /** A release of the same owner whose objects are not known. What this one drops may have moved there. */
  unread?: string;
}

/** A release that is looked at and never changed, as on a paused cluster. */
export interface ObservedRelease {
  releaseName: string;
  releaseNamespace: string;
  /** Whether its workloads are watched. */
  wait?: true;
  checks?: DeployChecks;
}

/** What holds for an order as a whole. */
export interface OrderContext {
  /** The UID of `kube-system` on the cluster that is meant. Nothing is done on any other. */
  clusterUid?: string;
  /** Stands for the hub in the labels of a record. */
  hub?: string;
  /** Stands for the cluster's object on that hub. */
  registration?: string;
  observed?: ObservedRelease[];
}

// A later format must reach an agent whole, even under this CRD, for the agent to refuse it by name.
const OPEN = { 'x-kubernetes-preserve-unknown-fields': true } as const;

function parcel(description: string): Field<{ digest: string; size: number }> {
  return object(description, {
    digest: string('The SHA-256 of the bytes. The names of the Secrets that hold them follow from it.'),
    size: integer('How many bytes there are.'),
  });
}

/** An object that the API server passes on unchecked, so that a new option needs no new CRD. */
function unchecked<T extends object>(description: string): Field<T> {
  return Unsafe<T>(anyObject(description));
}

/** It is left out instead of being false. */
function flag(description: string): Field<true> {
  return Unsafe<true>(boolean(description));
}

const OPTIONS = "Helm's options, without those that are at their defaults.";

const identity = {
  id: string('Changes whenever the work does. A status counts only if it repeats this.'),
  releaseName: string('The name of the Helm release.'),
  releaseNamespace: string('The namespace of the Helm release.'),
};

const sequence = {
  after: optional(string('A release, as namespace/name, that must be done first.')),
  awaits: optional(strings('The releases that a dependency puts before this one.')),
  hold: optional(string('Why the release may not be changed now.')),
  dryRun: optional(flag('Only look: write nothing, not even labels.')),
  retry: optional(string('When this changes, what has failed is tried again at once.')),
  tier: optional(integer("The profile's tier. A release that a better one has won on the cluster is left to it.")),
  closed: optional(flag('The maintenance window is closed: finish what has begun, and repair no drift.')),
};

const release = object(
  'One release to install or keep.',
  {
    ...identity,
    options: unchecked<DeployOptions>(OPTIONS),
    ...sequence,
    chart: unchecked<OrderedChart>('The repository, name and version of the chart, and its digest if that is pinned.'),
    archive: parcel("The parcel that holds the chart's archive."),
    archiveVersion: string('The version of the chart in that archive.'),
    values: optional(parcel('The parcel that holds the rendered values as JSON, unless there are none.')),
    extras: optional(parcel('The parcel that holds the plain objects, the patches and the image mirrors, if any.')),
    objects: optional(unchecked<ObjectTerms>('Present if the release is of plain objects, and so has an empty chart.')),
    valuesDigest: optional(string('For templated values, the digest of the templates and of what they read.')),
    secretPaths: optional(strings('JSON pointers to the values that came from a Secret, which no message may repeat.')),
    digest: string('The digest of the chart, values and options. Helm runs only when it changes.'),
    owner: string('The label value that stands for the profile.'),
    rivals: strings('Owners with an equal claim, who keep the release if they have it.'),
    contested: optional(flag('Another profile wants the release too, so its record is to note the tier.')),
    twins: optional(strings('Other registrations of this cluster, which keep the release if they have it.')),
    checks: optional(unchecked<DeployChecks>("The user's own checks.")),
    displaced: optional(strings('The owners that the release is taken from.')),
    once: boolean('Never upgrade the release once it is deployed.'),
    maxFailures: optional(integer('How often the release may fail before it is given up.')),
    keepRevision: optional(integer('A revision whose record is not to be pruned.')),
    returnTo: optional(integer('The revision to roll back to.')),
    drift: optional(
      unchecked<{ exclusions: DriftExclusion[] }>(
        'Present if live edits are to be repaired, with the fields that are exempt.',
      ),
    ),
  },
  OPEN,
);

const removal = object(
  'One release to uninstall.',
  {
    ...identity,
    options: unchecked<UninstallOptions>(OPTIONS),
    ...sequence,
    owners: optional(strings('It goes only if one of these owns it. Left out, it goes whoever does.')),
  },
  OPEN,
);

const spec = object(
  'All that the agent is to do. A release that is not named is left as it is.',
  {
    format: integer('The version of this layout. An agent refuses one that it does not know.'),
    cluster: string('The SveltosCluster, as namespace/name.'),
    withdrawn: optional(boolean('The cluster has left pull mode: the agent is to stop, and uninstall nothing.')),
    context: optional(
      unchecked<OrderContext>('Which cluster is meant, who gives the order, and what is only watched.'),
    ),
    releases: optional(list('The releases that the cluster should run.', release)),
    removals: optional(list('The releases that it should no longer run.', removal)),
  },
  OPEN,
);

/** The steps of an order as they are stored. Every other shape of a step is derived from these. */
export type StoredRelease = ValueOf<typeof release>;
export type StoredRemoval = ValueOf<typeof removal>;

export type ReleaseOrder = Resource<ValueOf<typeof spec>, ValueOf<typeof orderReport>>;

export const ReleaseOrder: DefinedKind<ReleaseOrder> = defineKind({
  apiVersion: 'beachhead.dev/v1alpha1',
  kind: 'ReleaseOrder',
  plural: 'releaseorders',
  namespaced: true,
  description:
    "What one pull-mode cluster should run. profile-deployer writes the spec, and the cluster's agent the status.",
  columns: [
    { name: 'Cluster', jsonPath: '.spec.cluster' },
    { name: 'Ordered', type: 'integer', jsonPath: '.metadata.generation' },
    { name: 'Answered', type: 'integer', jsonPath: '.status.observedGeneration' },
    { name: 'Agent', jsonPath: '.status.agentVersion' },
    { name: 'Hold', jsonPath: '.status.hold' },
    { name: 'Failure', jsonPath: '.status.failure.message' },
    { name: 'Withdrawn', type: 'boolean', jsonPath: '.spec.withdrawn', priority: 1 },
  ],
  spec,
  status: orderReport,
});
