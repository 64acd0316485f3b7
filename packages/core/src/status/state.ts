import { type Condition, findCondition } from '../api/condition.ts';
import type { Kind } from '../api/kind.ts';
import type { KubeObject } from '../api/object.ts';
import { hashOf, isRecord } from '../values/json.ts';
import { oncePerInput, STATE_ANNOTATION } from './object-input.ts';

export interface StateAnnotation {
  /** The object's `inputDigestOf` when its controller last acted. */
  digest: string;
  conditions: Condition[];
  details?: unknown;
}

export interface State {
  /** Whether the rest describes the object as it is now, rather than an earlier spec. */
  fresh: boolean;
  conditions: Condition[];
  ready?: Condition;
  /** Whatever the controller gave as `Outcome.details`. */
  details?: unknown;
}

export type WithStatus = KubeObject & {
  spec?: unknown;
  status?: Record<string, unknown> & { conditions?: Condition[]; observedGeneration?: number };
};

// Every pass and roll-up reads the same annotations, and an object never changes in place.
const annotatedStates = new WeakMap<KubeObject, State>();

/** What an object's controller last said of it, from wherever its kind keeps that. */
export function stateOf<T extends KubeObject>(kind: Kind<T>, object: T): State {
  if (kind.state !== 'annotation') return stateInStatus(object);
  const state = annotatedStates.get(object) ?? stateInAnnotation(object) ?? stateInStatus(object);
  annotatedStates.set(object, state);
  return state;
}

function stateInStatus({ status, metadata }: WithStatus): State {
  const conditions = status?.conditions ?? [];
  const ready = findCondition(conditions, 'Ready');
  const observed = ready?.observedGeneration ?? status?.observedGeneration;
  return { fresh: observed === metadata.generation, conditions, ready, details: undefined };
}

function stateInAnnotation(object: KubeObject): State | undefined {
  const recorded = stateAnnotationOf(object);
  if (!recorded) return undefined;
  const { digest, conditions, details } = recorded;
  return {
    conditions,
    ready: findCondition(conditions, 'Ready'),
    details,
    // Most callers want the details alone, and a digest costs more than the rest.
    get fresh() {
      return digest === inputDigestOf(object);
    },
  };
}

/** A digest of the spec and of the annotations that steer a controller, since those do not raise `generation`. */
export const inputDigestOf: (object: KubeObject) => string = oncePerInput(digestInput);

function digestInput(object: KubeObject): string {
  const annotations = Object.entries(object.metadata.annotations ?? {}).filter(
    ([name]) => name !== STATE_ANNOTATION && /(^|\.)(beachhead\.dev|projectsveltos\.io)\//.test(name),
  );
  return hashOf({ spec: (object as WithStatus).spec, annotations: Object.fromEntries(annotations) }).slice(0, 32);
}

// Anyone who can edit the object can edit this, so one that is malformed counts as absent.
function stateAnnotationOf({ metadata }: KubeObject): StateAnnotation | undefined {
  try {
    const state: unknown = JSON.parse(metadata.annotations?.[STATE_ANNOTATION] ?? 'null');
    const sound = isRecord(state) && Array.isArray(state.conditions) && state.conditions.every(isRecord);
    return sound ? (state as unknown as StateAnnotation) : undefined;
  } catch {
    return undefined;
  }
}
