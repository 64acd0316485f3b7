import {
  CapiCluster,
  ClusterProfile,
  ClusterSummary,
  defineIndex,
  hashOf,
  keyOf,
  Profile,
  SveltosCluster,
} from '@beachhead/core';
import type { Index, Kind, KubeObject } from '@beachhead/core';
import type { ClusterName } from '../profile/cluster-targets.ts';
import type { AnyProfile } from '../profile/profile-spec.ts';
import { profileOwning } from '../summary/release-report.ts';
import type { Cluster } from './target-cluster.ts';

export function clusterNameOf({ kind, metadata: { namespace = '', name } }: KubeObject): ClusterName {
  return { kind: kind === SveltosCluster.kind ? 'SveltosCluster' : 'Cluster', namespace, name };
}

export function clusterKeyOf({ kind, namespace, name }: ClusterName): string {
  return `${kind}/${namespace}/${name}`;
}

export function kindOfCluster({ kind }: ClusterName): Kind<Cluster> {
  return kind === 'SveltosCluster' ? SveltosCluster : CapiCluster;
}

export function kindOfProfile({ kind }: Pick<Kind, 'kind'>): Kind<AnyProfile> {
  return kind === Profile.kind ? Profile : ClusterProfile;
}

export const SUMMARIES_BY_CLUSTER: Index<ClusterSummary> = defineIndex(ClusterSummary, (summary) => [
  clusterKeyOf(clusterOfSummary(summary)),
]);

export const SUMMARIES_BY_PROFILE: Index<ClusterSummary> = defineIndex(ClusterSummary, (summary) => {
  const profile = profileOwning(summary);
  return profile ? [profileKeyOf(profile)] : [];
});

export function profileKeyOf({ kind, metadata }: Pick<KubeObject, 'kind' | 'metadata'>): string {
  return `${kind}/${keyOf(metadata)}`;
}

/** Uses the summary's own namespace, since `spec.clusterNamespace` could name another tenant's. */
export function clusterOfSummary({ metadata, spec }: ClusterSummary): ClusterName {
  const kind = spec?.clusterType === 'Capi' ? 'Cluster' : 'SveltosCluster';
  return { kind, namespace: metadata.namespace ?? '', name: spec?.clusterName ?? '' };
}

/** Whether a summary has the name that a profile would give it. Always false for a profile that is being deleted. */
export function isNamedFor({ metadata, spec }: ClusterSummary, profile: AnyProfile): boolean {
  const name = summaryNameOf(profile, spec?.clusterType ?? '', spec?.clusterName ?? '');
  return metadata.name === name && !profile.metadata.deletionTimestamp;
}

/** The name that Sveltos would give, plus a hash if another profile and cluster could produce the same name. */
export function summaryNameOf({ kind, metadata }: AnyProfile, clusterType: string, cluster: string): string {
  const name = `${kind === Profile.kind ? 'p--' : ''}${metadata.name}-${clusterType.toLowerCase()}-${cluster}`;
  const ambiguous = /^p--|^p-?$|(^|-)(sveltos|capi)(-|$)/.test(metadata.name);
  return shortenedName(ambiguous ? `${name}-${hashOf([kind, metadata.name]).slice(0, 10)}` : name, 253);
}

/** The name of a cluster's ReleaseHistory. A SveltosCluster and a Cluster API Cluster may have the same name. */
export function historyNameOf(kind: string, cluster: string): string {
  return shortenedName(`${kind.toLowerCase()}-${cluster}`, 253);
}

export function shortenedName(name: string, limit: number): string {
  if (name.length <= limit) return name;
  return `${name.slice(0, limit - 11).replace(/[.-]+$/, '')}-${hashOf(name).slice(0, 10)}`;
}
