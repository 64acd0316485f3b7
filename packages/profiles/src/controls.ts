import type { KubeObject } from '@beachhead/core';

/** The annotations by which a person steers an object without editing its spec. Each has a verb of the CLI. */
export const CONTROLS: Readonly<Record<'pause' | 'retry' | 'retryNow' | 'promote', string>> = {
  pause: 'beachhead.dev/paused',
  retry: 'beachhead.dev/retry',
  retryNow: 'beachhead.dev/retry-now',
  promote: 'beachhead.dev/promote',
};

export const SVELTOS_PAUSE = 'profile.projectsveltos.io/paused';
/** Its presence pauses, whatever its value. */
export const CLUSTER_API_PAUSE = 'cluster.x-k8s.io/paused';
export const PAUSE_ANNOTATIONS: readonly string[] = [CONTROLS.pause, SVELTOS_PAUSE, CLUSTER_API_PAUSE];

export const SOURCE_ANNOTATION = 'beachhead.dev/source';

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

/** What a generated profile repeats of its declaration. A pause has a way of its own, which needs no new profile. */
export function controlAnnotationsOf({ metadata: { annotations = {} } }: KubeObject): Record<string, string> {
  const names = [CONTROLS.retry, CONTROLS.retryNow, CONTROLS.promote];
  return Object.fromEntries(Object.entries(annotations).filter(([name]) => names.includes(name)));
}

export type Named = Pick<KubeObject, 'kind' | 'metadata'>;

const TITLE = /^(ManagedCluster|MultiClusterService|HelmChartProxy) (?:([a-z0-9-]+)\/)?([a-z0-9.-]+)$/;

/** The object that a person wrote: the one that a profile was generated from, or else the profile. */
export function declarationOf(profile: Named): Named {
  const [, kind, namespace, name] = TITLE.exec(profile.metadata.annotations?.[SOURCE_ANNOTATION] ?? '') ?? [];
  const confined = (profile.metadata.namespace ?? namespace) === namespace;
  return kind && name && confined ? { kind, metadata: { namespace, name } } : profile;
}

/** A command to paste, in quotes, such as `"beachhead retry mcs/ingress"`. */
export function commandFor(verb: 'pause' | 'resume' | 'retry' | 'retry --now' | 'promote', object: Named): string {
  const { kind, metadata } = declarationOf(object);
  const word = kind === 'MultiClusterService' ? 'mcs' : kind.toLowerCase();
  return `"beachhead ${verb} ${word}/${metadata.name}${metadata.namespace ? ` -n ${metadata.namespace}` : ''}"`;
}
