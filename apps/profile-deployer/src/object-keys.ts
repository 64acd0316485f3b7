import { HelmChartProxy } from '@beachhead/core';
import type { Kind, KubeObject } from '@beachhead/core';
import { clusterNameOf, namedOf, SERVICE_APIS, type ClusterName } from '@beachhead/profiles';

const DECLARATIONS: readonly Kind[] = [...SERVICE_APIS.flatMap((api) => [api.oneCluster, api.fleet]), HelmChartProxy];

export function clusterNameOfKey(key: string): ClusterName {
  const [kind = '', namespace, name = ''] = key.split('/');
  return clusterNameOf({ apiVersion: '', kind, metadata: { namespace, name } });
}

/** The kind of what `declarationOf` gives, unless that is the profile itself. */
export function kindOfDeclaration({ kind, metadata }: Pick<KubeObject, 'kind' | 'metadata'>): Kind | undefined {
  return DECLARATIONS.find((one) => namedOf({ ...one, metadata }).kind === kind);
}

/** The names are Sveltos's, so that either controller can finish a deletion that the other's finalizer blocks. */
export function profileFinalizerOf({ kind }: Pick<Kind, 'kind'>): string {
  return `${kind.toLowerCase()}finalizer.projectsveltos.io`;
}
