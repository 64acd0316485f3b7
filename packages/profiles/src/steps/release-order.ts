import type {
  DeployOptions,
  DriftExclusion,
  OrderedChart,
  Patch,
  StoredRelease,
  StoredRemoval,
  UninstallOptions,
} from '@beachhead/core';
import type { ReleaseName } from '../profile/profile-annotations.ts';

// The ReleaseOrder kind declares and describes each field. These are the same steps before they are published.

export type { DeployOptions, DriftExclusion, OrderedChart, UninstallOptions };

/** All that is to be done on one cluster, as plain JSON. A release that it does not name is left as it is. */
export interface ClusterOrder {
  releases: OrderedRelease[];
  removals: Removal[];
}

/**
 * What to install: everything whose change calls for a new revision. `digest` covers the chart, the values and the
 * options, but for those that only say how to wait or retry. `valuesDigest` counts in place of `values`, which may be
 * random, and `secretPaths` never counts.
 */
export interface ReleaseRequest
  extends ReleaseName, Pick<StoredRelease, 'chart' | 'valuesDigest' | 'secretPaths' | 'options' | 'digest'> {
  values: Record<string, unknown>;
  /**
   * The templates have not been rendered, or it has extras, so `values` is not all. That is enough to recognise a release that is as
   * ordered already. To change one, ask its source for the values.
   */
  unrendered?: true;
}

/** What goes into a release besides a chart and its values. It may be large or secret, so no step holds it. */
export interface ReleaseExtras {
  /** Covers the values too. It is narrower than `valuesDigest`, which stands for a whole Git commit. */
  digest: string;
  /** Plain objects, in place of a chart's. `origin` names their source, and `secret` says that it is a Secret. */
  manifest?: { text: string; origin: string; revision?: string; secret?: boolean };
  /** `origin` says where each was written. */
  patches?: (Patch & { origin: string })[];
  /** The patches, labels and annotations leave hooks alone. */
  sparesHooks?: true;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  /** By the prefix of an image, what takes its place. */
  mirrors?: Record<string, string>;
  /** What came from a Secret, and no message may repeat. */
  secrets?: string[];
}

/** It holds its values, and has no id and no parcels. */
export interface OrderedRelease
  extends ReleaseRequest, Omit<StoredRelease, 'id' | 'values' | 'extras' | 'archive' | 'archiveVersion'> {}

export interface Removal extends Omit<StoredRemoval, 'id' | 'owners'> {
  /** The release goes only if its record names one of these owners, so that nobody else's is ever removed. */
  owners: string[] | 'any';
}
