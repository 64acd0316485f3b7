import type { KubeObject } from './object.ts';

/** Where a kind is served. The kind is a value, and the type of its objects follows from it. */
export interface Kind<T extends KubeObject = KubeObject> {
  /** Empty for the core group. */
  readonly group: string;
  /** The version that `T` describes. Where the server has only another one, the client uses that. */
  readonly version: string;
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural: string;
  readonly namespaced: boolean;
  /**
   * `annotation` marks a kind whose upstream CRD prunes `conditions` and `observedGeneration`, so that its state is
   * kept in the `beachhead.dev/status` annotation as well.
   */
  readonly state?: 'conditions' | 'annotation';
  /**
   * Its status offers an artifact, as a Flux source's does. Consumers take a current `observedGeneration` to mean that
   * the artifact is of this spec, and Ready=False for a failure, so work under way changes neither.
   */
  readonly offersArtifact?: boolean;
  /** The spec to assume for an object that has none. Upstream's CRDs admit such objects, and Go reads zero values. */
  readonly emptySpec?: object;
  /** The paths of the fields that `object` uses and that Beachhead does not implement. */
  refusedFields?(object: T): string[];
}

const SOURCE_GROUP = 'source.toolkit.fluxcd.io';

export type KindAddress = Pick<Kind, 'apiVersion' | 'kind' | 'plural' | 'namespaced'>;

/** A kind that needs no CRD from us. */
export function kindAt<T extends KubeObject>(address: KindAddress): Kind<T> {
  const slash = address.apiVersion.indexOf('/');
  const group = address.apiVersion.slice(0, Math.max(slash, 0));
  return {
    ...address,
    group,
    version: address.apiVersion.slice(slash + 1),
    ...(group === SOURCE_GROUP && { offersArtifact: true }),
  };
}

/** The name of a kind's CRD, which also tells apart kinds that share a name: `helmcharts.app.siji.io`. */
export function resourceNameOf({ plural, group }: Pick<Kind, 'plural' | 'group'>): string {
  return group ? `${plural}.${group}` : plural;
}
