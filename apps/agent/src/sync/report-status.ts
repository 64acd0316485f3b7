import { type ExtractedFields, fitObjects, plainText, REPORT_BYTES } from '@beachhead/agents';
import { keyOf, type KubeObject, type StatusReport, SYNC_LIMITS } from '@beachhead/core';

export type ReportStatus = Omit<NonNullable<StatusReport['status']>, 'observedGeneration'>;
type Problem = NonNullable<ReportStatus['problem']>;

/** All that the agent keeps of a watched object. */
export interface Extract extends KubeObject {
  fields: ExtractedFields;
}

/** Equal objects give an equal report, in any order and at any time, so a restart finds nothing to write. */
export function reportStatusOf(extracts: readonly Extract[], maxObjects: number): ReportStatus {
  const newest = extracts.toSorted(newestFirst).slice(0, maxObjects);
  const { objects } = fitObjects(
    newest.map(({ metadata: { namespace, name }, fields }) => ({
      ...(namespace && { namespace }),
      // The names of RBAC's objects may hold any character, and have no limit of their own.
      name: plainText(name, 253).text,
      ...fields,
    })),
    REPORT_BYTES,
  );
  const limit = objects.length < newest.length ? 'Size' : 'MaxObjects';
  return { matched: extracts.length, objects, ...(objects.length < extracts.length && { limitedBy: limit }) };
}

export function problem(reason: Problem['reason'], message: string): ReportStatus {
  return { problem: { reason, message: plainText(message, SYNC_LIMITS.messageLength).text } };
}

export function newestFirst({ metadata: a }: KubeObject, { metadata: b }: KubeObject): number {
  const [bornA = '', bornB = ''] = [a.creationTimestamp, b.creationTimestamp];
  if (bornA !== bornB) return bornA > bornB ? -1 : 1;
  return keyOf(a) < keyOf(b) ? -1 : 1;
}
