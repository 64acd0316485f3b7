import type { KubeObject } from '../api/object.ts';
import { sameJson } from '../values/json.ts';

/** Holds the state of a kind whose upstream CRD has no fields for it. */
export const STATE_ANNOTATION = 'beachhead.dev/status';

type Metadata = KubeObject['metadata'];

/** Whether the metadata of two revisions differ only by what a controller's report leaves there. */
export function sameInput(a: Metadata, b: Metadata): boolean {
  return sameJson(a.finalizers, b.finalizers) && sameButForFinalizers(a, b);
}

/**
 * Remembers what `derive` makes of an object, for the revisions that change no more than its status, its state
 * annotation or its finalizers. So it must read none of those. A cache gives such revisions the very same spec.
 */
export function oncePerInput<T extends KubeObject, Result>(derive: (object: T) => Result): (object: T) => Result {
  const byObject = new WeakMap<T, { metadata: Metadata; result: Result }>();
  const bySpec = new WeakMap<object, { metadata: Metadata; result: Result }>();
  return (object) => {
    let known = byObject.get(object);
    if (known) return known.result;
    const { metadata, spec } = object as T & { spec?: unknown };
    const shared = typeof spec === 'object' && spec !== null && metadata.uid ? spec : object;
    known = bySpec.get(shared);
    if (!known || !sameButForFinalizers(known.metadata, metadata)) known = { metadata, result: derive(object) };
    bySpec.set(shared, known);
    byObject.set(object, known);
    return known.result;
  };
}

function sameButForFinalizers(a: Metadata, b: Metadata): boolean {
  const [these = {}, those = {}] = [a.annotations, b.annotations];
  const agrees = (name: string): boolean => name === STATE_ANNOTATION || these[name] === those[name];
  return (
    a.uid === b.uid &&
    a.name === b.name &&
    a.namespace === b.namespace &&
    a.generation === b.generation &&
    a.deletionTimestamp === b.deletionTimestamp &&
    sameJson(a.labels, b.labels) &&
    sameJson(a.ownerReferences, b.ownerReferences) &&
    Object.keys(these).every(agrees) &&
    Object.keys(those).every(agrees)
  );
}
