import { findCondition } from '../api/condition.ts';
import { isOrdinaryWait } from '../api/failure.ts';
import type { Kind } from '../api/kind.ts';
import type { KubeObject } from '../api/object.ts';
import { stateOf, type WithStatus } from '../status/state.ts';
import type { Sample, StateGauge } from './state-gauges.ts';

const DECLARATION: StateGauge = {
  name: 'beachhead_declaration_info',
  help: 'The state and health of a declaration',
  labels: ['group', 'kind', 'object_namespace', 'name', 'state', 'reason', 'health', 'example_cluster'],
};
const SOURCES: StateGauge = {
  name: 'beachhead_sources',
  help: 'Templates and sources, by state',
  labels: ['group', 'kind', 'state'],
};
// A fleet with a namespace for each cluster has as many of these as clusters times add-ons.
const FAILED_SOURCE: StateGauge = {
  name: 'beachhead_failed_source_info',
  help: 'A template or source that has failed or stalled',
  labels: ['group', 'kind', 'object_namespace', 'name', 'state', 'reason'],
  limit: 250,
};

/** Reasons for states that a user chose. They count as `Waiting`, although their events are warnings. */
const CHOSEN = ['Suspended', 'ManagedByK0rdent', 'ClusterAbandoned'];
const HEALTH = { True: 'Healthy', False: 'Degraded', Unknown: 'Unknown' };

/** An object's conditions in two words. `Waiting` is an intended wait, such as a pause. */
export interface Readiness {
  state: 'Ready' | 'Progressing' | 'Waiting' | 'Failed' | 'Stalled';
  reason?: string;
}

export function readinessOf<T extends KubeObject>(kind: Kind<T>, object: T): Readiness {
  const { spec, status } = object as WithStatus;
  if ((spec as { suspend?: unknown } | undefined)?.suspend === true) return { state: 'Waiting', reason: 'Suspended' };
  const { fresh, ready, conditions } = stateOf(kind, object);
  // HMC's own CRD for templates prunes conditions.
  if (fresh && !ready && status?.valid === true) return { state: 'Ready' };
  if (fresh && !ready && status?.validationError) return { state: 'Failed', reason: 'TemplateInvalid' };
  if (!fresh || !ready) return { state: 'Progressing', reason: 'NotObserved' };

  const { reason } = ready;
  if (ready.status === 'True') return { state: 'Ready' };
  if (reason === 'Progressing') return { state: 'Progressing', reason };
  if (isOrdinaryWait(reason) || CHOSEN.includes(reason)) return { state: 'Waiting', reason };
  return { state: findCondition(conditions, 'Stalled')?.status === 'True' ? 'Stalled' : 'Failed', reason };
}

/** Prometheus gives `namespace` to the Pod that it scrapes, so an object's has another name. */
export function objectLabelsOf(
  { group, kind }: Pick<Kind, 'group' | 'kind'>,
  { metadata }: Pick<KubeObject, 'metadata'>,
): Sample['labels'] {
  return { group, kind, object_namespace: metadata.namespace, name: metadata.name };
}

/** The one series of an object in which a person declares what should run. `labels` are laid over the usual ones. */
export function declarationSample<T extends KubeObject>(
  kind: Kind<T>,
  object: T,
  labels: Sample['labels'] = {},
): Sample {
  const health = HEALTH[findCondition(stateOf(kind, object).conditions, 'Healthy')?.status ?? 'Unknown'];
  return {
    gauge: DECLARATION,
    labels: { ...objectLabelsOf(kind, object), ...readinessOf(kind, object), health, ...labels },
    value: 1,
  };
}

/** Counts templates or sources, and names those that have failed. */
export function sourceSamples<T extends KubeObject>(kind: Kind<T>, objects: readonly T[]): Sample[] {
  return objects.flatMap((object) => {
    const { state, reason } = readinessOf(kind, object);
    const counted = { gauge: SOURCES, labels: { group: kind.group, kind: kind.kind, state }, value: 1 };
    if (state !== 'Failed' && state !== 'Stalled') return counted;
    return [counted, { gauge: FAILED_SOURCE, labels: { ...objectLabelsOf(kind, object), state, reason }, value: 1 }];
  });
}
