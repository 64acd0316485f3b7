import { type Condition, findCondition } from '../api/condition.ts';
import type { Kind } from '../api/kind.ts';
import type { KubeObject } from '../api/object.ts';
import { hashOf, isRecord } from '../values/json.ts';

/** Holds the state of a kind whose upstream CRD has no fields for it. */
export const STATE_ANNOTATION = 'beachhead.dev/status';

export interface StateAnnotation {
  /** The `inputDigestOf` the object when its controller last acted. */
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

// A roll-up asks for a profile's digest once for each of its clusters, and an object never changes in place.
const inputDigests = new WeakMap<KubeObject, string>();
const retained = new WeakMap<KubeObject, StateAnnotation | null>();

/** What an object's controller last said of it, from wherever its kind keeps that. */
export function stateOf<T extends KubeObject>(kind: Kind<T>, object: T): State {
  const recorded = kind.state === 'annotation' ? (retained.get(object) ?? stateAnnotationOf(object)) : undefined;
  const { status, metadata } = object as WithStatus;
  const conditions = recorded?.conditions ?? status?.conditions ?? [];
  const ready = findCondition(conditions, 'Ready');
  const observed = ready?.observedGeneration ?? status?.observedGeneration;
  return {
    // Most callers want the details alone, and a digest costs more than the rest.
    get fresh() {
      return recorded ? recorded.digest === inputDigestOf(object) : observed === metadata.generation;
    },
    conditions,
    ready,
    details: recorded?.details,
  };
}

/** Keeps an object's state annotation parsed for as long as the object lives. It is for whoever reads many, often. */
export function retainState(object: KubeObject): void {
  if (!retained.has(object)) retained.set(object, stateAnnotationOf(object) ?? null);
}

/** A digest of the spec and of the annotations that steer a controller, since those do not raise `generation`. */
export function inputDigestOf(object: KubeObject): string {
  const digest = inputDigests.get(object) ?? digestInput(object);
  inputDigests.set(object, digest);
  return digest;
}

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
