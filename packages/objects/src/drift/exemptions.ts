import type { AnyObject } from '@beachhead/core';
import { controlledFieldsOf, type Exemption } from '../apply/controlled-fields.ts';
import { isSecret } from '../manifest/kinds.ts';
import type { Marks } from './wanted-object.ts';

const IGNORE = 'projectsveltos.io/driftDetectionIgnore';

export function isIgnored({ metadata }: AnyObject): boolean {
  return metadata.annotations?.[IGNORE] !== undefined;
}

/** The excluded fields of an object, and those that are another controller's. Marks are never among them. */
export function exemptionFor(
  wanted: AnyObject,
  live: AnyObject,
  paths: readonly string[],
  { marks }: { marks?: Marks },
): Exemption {
  const excluded = isSecret(wanted) ? paths.map((path) => path.replace(/^\/stringData(?=\/|$)/, '/data')) : paths;
  const marked = (['labels', 'annotations'] as const).flatMap((part) =>
    Object.keys(marks?.[part] ?? {}).map((key) => `/metadata/${part}/${key.replaceAll('/', '~1')}`),
  );
  const isWithin = (pointer: string, path: string): boolean => pointer === path || pointer.startsWith(`${path}/`);
  const isControlled = controlledFieldsOf(wanted, live);
  return (pointer, ...values) => {
    if (marked.some((mark) => isWithin(mark, pointer))) return false;
    return excluded.some((path) => isWithin(pointer, path)) || isControlled(pointer, ...values);
  };
}
