import { CapiCluster, ClusterProfile, Profile, SveltosCluster, type Kind, type KubeObject } from '@beachhead/core';
import type { AnyProfile, Cluster, ClusterName } from '@beachhead/profiles';

export function clusterNameOf({ kind, metadata: { namespace = '', name } }: KubeObject): ClusterName {
  return { kind: kind === SveltosCluster.kind ? 'SveltosCluster' : 'Cluster', namespace, name };
}

export function clusterKeyOf({ kind, namespace, name }: ClusterName): string {
  return `${kind}/${namespace}/${name}`;
}

export function clusterNameOfKey(key: string): ClusterName {
  const [kind = '', namespace, name = ''] = key.split('/');
  return clusterNameOf({ apiVersion: '', kind, metadata: { namespace, name } });
}

export function kindOfCluster({ kind }: ClusterName): Kind<Cluster> {
  return kind === 'SveltosCluster' ? SveltosCluster : CapiCluster;
}

export function kindOfProfile({ kind }: Pick<Kind, 'kind'>): Kind<AnyProfile> {
  return kind === Profile.kind ? Profile : ClusterProfile;
}

/** The names are Sveltos's, so that either controller can finish a deletion that the other held. */
export function profileFinalizerOf({ kind }: Pick<Kind, 'kind'>): string {
  return `${kind.toLowerCase()}finalizer.projectsveltos.io`;
}
