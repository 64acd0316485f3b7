import { CapiCluster, ClusterProfile, HelmChartProxy, Profile, SveltosCluster } from '@beachhead/core';
import type { Kind, KubeObject } from '@beachhead/core';
import { namedOf, SERVICE_APIS, type AnyProfile, type Cluster, type ClusterName } from '@beachhead/profiles';

const DECLARATIONS: readonly Kind[] = [...SERVICE_APIS.flatMap((api) => [api.oneCluster, api.fleet]), HelmChartProxy];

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

/** The kind of what `declarationOf` gives, unless that is the profile itself. */
export function kindOfDeclaration({ kind, metadata }: Pick<KubeObject, 'kind' | 'metadata'>): Kind | undefined {
  return DECLARATIONS.find((one) => namedOf({ ...one, metadata }).kind === kind);
}

/** The names are Sveltos's, so that either controller can finish a deletion that the other held. */
export function profileFinalizerOf({ kind }: Pick<Kind, 'kind'>): string {
  return `${kind.toLowerCase()}finalizer.projectsveltos.io`;
}
