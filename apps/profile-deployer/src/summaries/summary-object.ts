import { ClusterSummary, defineIndex, hashOf, keyOf, ownerReferenceTo, Profile } from '@beachhead/core';
import type { Index, KubeObject } from '@beachhead/core';
import { profileOwning, type AnyProfile, type Cluster, type ClusterName } from '@beachhead/profiles';
import { clusterKeyOf, clusterNameOf } from '../object-keys.ts';

type Named = Pick<KubeObject, 'kind' | 'metadata'>;

/** Keeps the record of what to uninstall through a foreground deletion of the profile. */
export const SUMMARY_FINALIZER = 'clustersummaryfinalizer.projectsveltos.io';
const CLUSTER_UID_ANNOTATION = 'beachhead.dev/cluster-uid';

export const SUMMARIES_BY_CLUSTER: Index<ClusterSummary> = defineIndex(ClusterSummary, (summary) => [
  clusterKeyOf(clusterOfSummary(summary)),
]);

export const SUMMARIES_BY_PROFILE: Index<ClusterSummary> = defineIndex(ClusterSummary, (summary) => {
  const profile = profileOwning(summary);
  return profile ? [profileKeyOf(profile)] : [];
});

export function profileKeyOf({ kind, metadata }: Named): string {
  return `${kind}/${keyOf(metadata)}`;
}

/** It goes by where the summary is, as `spec.clusterNamespace` could name another tenant's. */
export function clusterOfSummary({ metadata, spec }: ClusterSummary): ClusterName {
  const kind = spec?.clusterType === 'Capi' ? 'Cluster' : 'SveltosCluster';
  return { kind, namespace: metadata.namespace ?? '', name: spec?.clusterName ?? '' };
}

/** Whether a summary has the name that a profile would give it. One that is being deleted lays no claim. */
export function isNamedFor({ metadata, spec }: ClusterSummary, profile: AnyProfile): boolean {
  const name = summaryNameOf(profile, spec?.clusterType ?? '', spec?.clusterName ?? '');
  return metadata.name === name && !profile.metadata.deletionTimestamp;
}

export function summaryFor(profile: AnyProfile, cluster: Cluster, existingName: string | undefined): ClusterSummary {
  const { kind, namespace, name } = clusterNameOf(cluster);
  const clusterType = kind === 'Cluster' ? 'Capi' : 'Sveltos';
  const profileLabel = profile.kind === Profile.kind ? 'profile-name' : 'cluster-profile-name';
  return {
    apiVersion: ClusterSummary.apiVersion,
    kind: ClusterSummary.kind,
    metadata: {
      namespace,
      name: existingName ?? summaryNameOf(profile, clusterType, name),
      labels: {
        [`projectsveltos.io/${profileLabel}`]: shortened(profile.metadata.name, 63),
        'projectsveltos.io/cluster-name': shortened(name, 63),
        'projectsveltos.io/cluster-type': clusterType,
      },
      annotations: { [CLUSTER_UID_ANNOTATION]: cluster.metadata.uid ?? '' },
      ownerReferences: [ownerReferenceTo(profile)],
      finalizers: [SUMMARY_FINALIZER],
    },
    spec: { clusterNamespace: namespace, clusterName: name, clusterType, clusterProfileSpec: profile.spec },
  };
}

// The name is the one that Sveltos would give, unless another profile and cluster could come to the same.
function summaryNameOf({ kind, metadata }: AnyProfile, clusterType: string, cluster: string): string {
  const name = `${kind === Profile.kind ? 'p--' : ''}${metadata.name}-${clusterType.toLowerCase()}-${cluster}`;
  const ambiguous = /^p--|^p-?$|(^|-)(sveltos|capi)(-|$)/.test(metadata.name);
  return shortened(ambiguous ? `${name}-${hashOf([kind, metadata.name]).slice(0, 10)}` : name, 253);
}

function shortened(name: string, limit: number): string {
  if (name.length <= limit) return name;
  return `${name.slice(0, limit - 11).replace(/[.-]+$/, '')}-${hashOf(name).slice(0, 10)}`;
}

/** False for a summary of an earlier object of that name. */
export function isOfCluster(summary: ClusterSummary | undefined, cluster: Cluster): boolean {
  return summary?.metadata.annotations?.[CLUSTER_UID_ANNOTATION] === cluster.metadata.uid;
}
