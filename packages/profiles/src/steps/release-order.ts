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
 * options, except those that only say how to wait or retry. It uses `valuesDigest`, if set, in place of `values`, which
 * may be random. It never covers `secretPaths`.
 */
export interface ReleaseRequest
  extends ReleaseName, Pick<StoredRelease, 'chart' | 'valuesDigest' | 'secretPaths' | 'options' | 'digest'> {
  values: Record<string, unknown>;
  /**
   * Set if `values` is incomplete, because templates have not been rendered or the release has extras. The request is
   * still enough to recognise a release that is up to date. To change one, get the full values from their source.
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
  /** Text that came from a Secret, which no message may repeat. */
  secrets?: string[];
}

/** A release of an order before it is published: its values are inline, and it has no id and no parcels. */
export interface OrderedRelease
  extends ReleaseRequest, Omit<StoredRelease, 'id' | 'values' | 'extras' | 'archive' | 'archiveVersion'> {}

export interface Removal extends Omit<StoredRemoval, 'id' | 'owners'> {
  /** The release goes only if its record names one of these owners, so that nobody else's is ever removed. */
  owners: string[] | 'any';
}
