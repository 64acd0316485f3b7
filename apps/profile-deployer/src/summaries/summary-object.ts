import { ClusterSummary, ownerReferenceTo, Profile } from '@beachhead/core';
import { clusterNameOf, shortenedName, summaryNameOf, type AnyProfile, type Cluster } from '@beachhead/profiles';

/** Keeps the record of what to uninstall through a foreground deletion of the profile. */
export const SUMMARY_FINALIZER = 'clustersummaryfinalizer.projectsveltos.io';
const CLUSTER_UID_ANNOTATION = 'beachhead.dev/cluster-uid';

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
        [`projectsveltos.io/${profileLabel}`]: shortenedName(profile.metadata.name, 63),
        'projectsveltos.io/cluster-name': shortenedName(name, 63),
        'projectsveltos.io/cluster-type': clusterType,
      },
      annotations: { [CLUSTER_UID_ANNOTATION]: cluster.metadata.uid ?? '' },
      ownerReferences: [ownerReferenceTo(profile)],
      finalizers: [SUMMARY_FINALIZER],
    },
    spec: { clusterNamespace: namespace, clusterName: name, clusterType, clusterProfileSpec: profile.spec },
  };
}

/** False for a summary of an earlier cluster object with the same name. */
export function isOfCluster(summary: ClusterSummary | undefined, cluster: Cluster): boolean {
  return summary?.metadata.annotations?.[CLUSTER_UID_ANNOTATION] === cluster.metadata.uid;
}
