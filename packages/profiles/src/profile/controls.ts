import type { KubeObject } from '@beachhead/core';

/** The annotations by which a person steers an object without editing its spec. Each has a verb of the CLI. */
export const CONTROLS: Readonly<Record<'pause' | 'retry' | 'retryNow' | 'promote', string>> = {
  pause: 'beachhead.dev/paused',
  retry: 'beachhead.dev/retry',
  retryNow: 'beachhead.dev/retry-now',
  promote: 'beachhead.dev/promote',
};

export const SVELTOS_PAUSE = 'profile.projectsveltos.io/paused';
/** Pauses by its presence alone, whatever its value. */
export const CLUSTER_API_PAUSE = 'cluster.x-k8s.io/paused';
export const PAUSE_ANNOTATIONS: readonly string[] = [CONTROLS.pause, SVELTOS_PAUSE, CLUSTER_API_PAUSE];

export const SOURCE_ANNOTATION = 'beachhead.dev/source';

/**
 * Marks a pause that came from the declaration. A pause that a user put on the profile lacks it, and so is not lifted.
 */
const MARK = 'beachhead.dev/paused-by-proxy';

/** The annotation that pauses an object, if one does. */
export function pausingAnnotationOf({ metadata: { annotations = {} } }: KubeObject): string | undefined {
  return PAUSE_ANNOTATIONS.find(
    (name) => annotations[name] !== undefined && (annotations[name] !== 'false' || name === CLUSTER_API_PAUSE),
  );
}

/** Changes whenever someone asks for another try. */
export function retryTokenOf({ metadata: { annotations = {} } }: KubeObject): string | undefined {
  const tokens = [annotations[CONTROLS.retry], annotations[CONTROLS.retryNow]].filter(Boolean);
  return tokens.length > 0 ? tokens.join(' ').slice(0, 200) : undefined;
}

/**
 * The control annotations that a generated profile copies from its declaration. A pause is patched in separately by
 * `pausePatchFor`, so that it works even when no profile can be generated.
 */
export function controlAnnotationsOf({ metadata: { annotations = {} } }: KubeObject): Record<string, string> {
  const names = [CONTROLS.retry, CONTROLS.retryNow, CONTROLS.promote];
  return Object.fromEntries(Object.entries(annotations).filter(([name]) => names.includes(name)));
}

export type Named = Pick<KubeObject, 'kind' | 'metadata'>;

/** What titles call k0rdent's MultiClusterService, to tell it from HMC's. kubectl takes this spelling too. */
const K0RDENT_FLEET_KIND = 'MultiClusterService.k0rdent';

/** By the kind in a title: its name in CLI commands, and the field that sets its priority. */
const DECLARED_KINDS = new Map<string, { word: string; priority?: string }>([
  ['ManagedCluster', { word: 'managedcluster', priority: 'servicesPriority' }],
  ['MultiClusterService', { word: 'mcs', priority: 'servicesPriority' }],
  ['ClusterDeployment', { word: 'clusterdeployment', priority: 'serviceSpec.priority' }],
  [K0RDENT_FLEET_KIND, { word: 'mcs.k0rdent', priority: 'serviceSpec.priority' }],
  ['HelmChartProxy', { word: 'helmchartproxy' }],
]);

const TITLE = /^(\S+) (?:([a-z0-9-]+)\/)?([a-z0-9.-]+)$/;

/** An object's kind and metadata as titles use them, so that HMC's and k0rdent's MultiClusterServices differ. */
export function namedOf({ apiVersion, kind, metadata }: Named & { apiVersion?: string }): Named {
  const isNamesake = kind === 'MultiClusterService' && apiVersion?.startsWith('k0rdent.');
  return { kind: isNamesake ? K0RDENT_FLEET_KIND : kind, metadata };
}

/** The object that a person wrote: the one that a profile was generated from, or else the profile. */
export function declarationOf(profile: Named): Named {
  const [, kind, namespace, name] = TITLE.exec(profile.metadata.annotations?.[SOURCE_ANNOTATION] ?? '') ?? [];
  const confined = (profile.metadata.namespace ?? namespace) === namespace;
  return kind && DECLARED_KINDS.has(kind) && name && confined ? { kind, metadata: { namespace, name } } : profile;
}

/** The field that decides conflicts for the declaration of a profile, unless that is the profile's own tier. */
export function priorityFieldOf(profile: Named): string | undefined {
  return DECLARED_KINDS.get(declarationOf(profile).kind)?.priority;
}

/** A command to paste, in quotes, such as `"beachhead retry mcs/ingress"`. */
export function commandFor(verb: 'pause' | 'resume' | 'retry' | 'retry --now' | 'promote', object: Named): string {
  const declaration = declarationOf(namedOf(object));
  const { namespace } = declaration.metadata;
  return `"beachhead ${verb} ${argumentFor(declaration)}${namespace ? ` -n ${namespace}` : ''}"`;
}

/** `KIND/NAME`, as the CLI takes it. */
export function argumentFor(object: Named): string {
  const { kind, metadata } = namedOf(object);
  return `${DECLARED_KINDS.get(kind)?.word ?? kind.toLowerCase()}/${metadata.name}`;
}

/** The merge patch that makes a generated profile follow its declaration's pause, if it does not yet. */
export function pausePatchFor({ metadata: { annotations = {} } }: KubeObject, paused: boolean): object | undefined {
  const patch = (value: string | null): object => ({
    metadata: { annotations: { [SVELTOS_PAUSE]: value, [MARK]: value } },
  });
  if (paused) return (annotations[SVELTOS_PAUSE] ?? 'false') === 'false' ? patch('true') : undefined;
  return MARK in annotations ? patch(null) : undefined;
}

export function isPausedByDeclaration({ metadata }: KubeObject): boolean {
  return metadata.annotations?.[MARK] !== undefined;
}
