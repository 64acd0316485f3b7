import { definedKinds, isRecord } from '@beachhead/core';
import { valueAt, type Finding } from './finding.ts';
import { templateTextFindings } from './stalls.ts';

/**
 * For an object that is of none of Beachhead's kinds. One in a group of Beachhead's may be upstream's, which can share a
 * folder with ours, so it is an error only if it is `alone`: the files have nothing that Beachhead would act on.
 */
export function otherKindFindings(object: Record<string, unknown>, { alone }: { alone: boolean }): Finding[] {
  const { apiVersion, kind, data } = object;
  if (apiVersion === 'v1' && kind === 'ConfigMap') {
    const isTemplate = valueAt(object, ['metadata', 'annotations', 'projectsveltos.io/template']) !== undefined;
    const keys = Object.entries(isTemplate && isRecord(data) ? data : {});
    return keys.flatMap(([key, text]) => templateTextFindings(`data.${key}`, text, ['data', key]));
  }
  const group = String(apiVersion).replace(/\/.*/, '');
  const served = definedKinds.filter((one) => one.group === group).map((one) => one.kind);
  if (served.length === 0) return [];
  const message =
    `Beachhead has no kind ${String(kind)} in ${group}, and would not act on this object. ` +
    `Use one of ${served.sort().join(', ')}, or leave it to that group's own controller.`;
  return [{ steps: ['kind'], message, ...(!alone && { severity: 'warning' }) }];
}
