import { declarationSample, keyOf, readinessOf } from '@beachhead/core';
import type { Kind, KubeObject, ObjectName, Sample } from '@beachhead/core';
import { isClusterReason } from './clusters/target-cluster.ts';
import type { AnyProfile } from './profile/profile-spec.ts';
import { REMOVAL_HELD } from './removals/pending-removals.ts';

const HOLDS = ['RolloutHalted', 'RolloutBlocked', 'RollingBack', 'RolledBack', REMOVAL_HELD];

/**
 * The metric sample of a fleet-wide declaration. `Held` and `Unreachable` are set apart from `Failed`, since their
 * causes have series and alerts of their own. `example` is a cluster on which `beachhead why` shows what is wrong.
 */
export function fleetDeclarationSample<T extends KubeObject>(
  kind: Kind<T>,
  object: T,
  example: ObjectName | undefined,
): Sample {
  const { state, reason = '' } = readinessOf(kind, object);
  if (state !== 'Failed' && state !== 'Stalled') return declarationSample(kind, object);
  const isDown = isClusterReason(reason) && reason !== 'ClusterNotFound';
  return declarationSample(kind, object, {
    state: HOLDS.includes(reason) ? 'Held' : isDown ? 'Unreachable' : state,
    example_cluster: example && keyOf(example),
  });
}

/** The first cluster that a profile has failed on, or else the first that it matches. */
export function exampleClusterOf(profile: AnyProfile | undefined): ObjectName | undefined {
  const { failedClusters, matchingClusters } = profile?.status ?? {};
  const { namespace, name } = failedClusters?.[0]?.clusterRef ?? matchingClusters?.[0] ?? {};
  return name ? { namespace, name } : undefined;
}
