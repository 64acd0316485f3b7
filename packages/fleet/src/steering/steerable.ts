import { CapiCluster, ClusterProfile, HelmChartProxy, Profile, SveltosCluster } from '@beachhead/core';
import type { KubeClient, KubeObject } from '@beachhead/core';
import { argumentFor, declarationOf, pauseOf } from '@beachhead/profiles';
import type { Snapshot } from '../hub/snapshot.ts';
import { clusterDeclarationsIn, declarationTitleOf, multiClusterServicesIn } from '../status/declarations.ts';

/** A declaration or a cluster that a verb, such as `pause`, can act on. */
export interface Steerable {
  /** What reports call it, such as `MultiClusterService ingress`. */
  title: string;
  /** `KIND/NAME`. */
  object: string;
  namespace?: string;
  isCluster: boolean;
  paused: boolean;
}

/** By title. Generated profiles are left out, as their declarations would undo the edit. */
export function steerablesOf(snapshot: Snapshot): Map<string, Steerable> {
  const profiles = [...snapshot.list(ClusterProfile), ...snapshot.list(Profile)];
  const declarations: KubeObject[] = [
    ...clusterDeclarationsIn(snapshot),
    ...multiClusterServicesIn(snapshot),
    ...snapshot.list(HelmChartProxy),
    ...profiles.filter((profile) => declarationOf(profile) === profile),
  ];
  const steerables = [
    ...declarations.map((object) => steerableOf(object, false)),
    ...[...snapshot.list(SveltosCluster), ...snapshot.list(CapiCluster)].map((object) => steerableOf(object, true)),
  ];
  return new Map(steerables.map((steerable) => [steerable.title, steerable]));
}

function steerableOf(object: KubeObject, isCluster: boolean): Steerable {
  const { namespace } = object.metadata;
  const paused = pauseOf(object) !== undefined;
  return { title: declarationTitleOf(object), object: argumentFor(object), namespace, isCluster, paused };
}

/** Asks the server whether this user may patch an object, or with no name, all of a kind in a namespace. */
export async function mayPatch(
  client: KubeClient,
  { group, plural }: { group: string; plural: string },
  { namespace, name }: { namespace?: string; name?: string },
  signal?: AbortSignal,
): Promise<boolean> {
  const apiVersion = 'authorization.k8s.io/v1';
  const spec = { resourceAttributes: { verb: 'patch', group, resource: plural, namespace, name } };
  const { status } = await client.request<{ status: { allowed: boolean } }>({
    method: 'POST',
    path: `/apis/${apiVersion}/selfsubjectaccessreviews`,
    body: { apiVersion, kind: 'SelfSubjectAccessReview', spec },
    signal,
  });
  return status.allowed;
}
