import type { KubeObject } from '@beachhead/core';
import { PAUSED_ANNOTATION } from '../order/intent/profile-intent.ts';

/** Tells a pause that came from the HelmChartProxy from one that a user put on the profile, which must outlast it. */
const MARK = 'beachhead.dev/paused-by-proxy';

/** The merge patch that makes a generated profile follow its proxy's pause, if it does not yet. */
export function pausePatchFor({ metadata: { annotations = {} } }: KubeObject, paused: boolean): object | undefined {
  const patch = (value: string | null): object => ({
    metadata: { annotations: { [PAUSED_ANNOTATION]: value, [MARK]: value } },
  });
  if (paused) return (annotations[PAUSED_ANNOTATION] ?? 'false') === 'false' ? patch('true') : undefined;
  return MARK in annotations ? patch(null) : undefined;
}
