import type { KubeObject } from './api/object.ts';

/** @deprecated It does nothing, since `stateOf` parses each object's annotation only once. */
export function retainState(_object: KubeObject): void {}
