import { type KubeObject } from '@beachhead/core';
import { isCrd } from '@beachhead/objects';

const KEEP = 'app.siji.io/keep';
const HELM_POLICY = 'helm.sh/resource-policy';
const FORCE_CRD_DELETE = 'app.siji.io/force-crd-delete';

/** Whether an object stays when it leaves its chart, or when the HelmChart is deleted. */
export function outlivesChart(object: KubeObject): boolean {
  const annotations = retentionMarksOf(object) ?? {};
  if (KEEP in annotations || annotations[HELM_POLICY]?.trim().toLowerCase() === 'keep') return true;
  return isCrd(object) && (annotations[FORCE_CRD_DELETE] ?? 'false') === 'false';
}

/** The annotations that `outlivesChart` goes by. */
export function retentionMarksOf({ metadata }: KubeObject): Record<string, string> | undefined {
  const marks = Object.entries(metadata.annotations ?? {})
    .filter(([name]) => [KEEP, HELM_POLICY, FORCE_CRD_DELETE].includes(name))
    // A template may leave an annotation without a value, or give it one that is not text.
    .map(([name, value]: [string, unknown]) => [name, typeof value === 'string' ? value : ''] as const);
  return marks.length > 0 ? Object.fromEntries(marks) : undefined;
}
