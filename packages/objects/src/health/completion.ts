import { type AnyObject, titleOf } from '@beachhead/core';
import { type Access, type Found, statesOf } from '../live/find-live.ts';
import { isCrd } from '../manifest/kinds.ts';
import { judgeObject } from './object-health.ts';
import { conditionOf, failed, waiting, wordsOf, type UnhealthyReason } from './unhealthy-reason.ts';

/** Whether it is a Job or a Pod, which does its work and ends. */
export function runsToCompletion({ apiVersion, kind }: Pick<AnyObject, 'apiVersion' | 'kind'>): boolean {
  return (apiVersion === 'batch/v1' && kind === 'Job') || (apiVersion === 'v1' && kind === 'Pod');
}

/** Waits until a Job or a Pod has ended, or a CRD is established. Returns what went wrong, if anything did. */
export async function awaitCompletion(access: Access, found: Found): Promise<string | undefined> {
  for await (const state of statesOf(access, found)) {
    const verdict = judgeCompletion(state);
    if (!verdict) return undefined;
    if (verdict.failed) return `${titleOf(state)} failed: ${verdict.why.replace(/\.$/, '')}`;
  }
  return `${titleOf(found.live)} was deleted too soon`;
}

function judgeCompletion(object: AnyObject): UnhealthyReason | undefined {
  if (isCrd(object)) return judgeObject(object, { now: Date.now() });
  if (object.kind === 'Job') {
    const failure = conditionOf(object, 'Failed', 'True');
    if (failure) return failed(wordsOf(failure));
    return conditionOf(object, 'Complete', 'True') ? undefined : waiting('it runs');
  }
  const { phase, reason = 'a container ended with an error' } = (object.status ?? {}) as Record<string, string>;
  if (phase === 'Failed') return failed(reason);
  return phase === 'Succeeded' ? undefined : waiting('it runs');
}
