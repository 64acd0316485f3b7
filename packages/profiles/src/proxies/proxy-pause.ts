import type { KubeObject } from '@beachhead/core';
import { SVELTOS_PAUSE } from '../controls.ts';

/** Tells a pause that came from the declaration from one that a user put on the profile, which must outlast it. */
const MARK = 'beachhead.dev/paused-by-proxy';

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
