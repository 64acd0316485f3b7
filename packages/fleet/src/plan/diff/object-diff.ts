import { keyOf, sameJson, type AnyObject } from '@beachhead/core';
import { outlivesRelease } from '@beachhead/releases';
import { structuredPatch } from 'diff';
import { stringify } from 'yaml';
import { maskedPair } from './masking.ts';

export interface ObjectDiff {
  /** Such as `Deployment apps/web`. */
  object: string;
  /** `Keep` is for an object that leaves the release but stays on the cluster. */
  change: 'Create' | 'Update' | 'Delete' | 'Keep';
  /** The hunks of a unified diff. An object that goes has none. */
  diff?: string[];
}

/** What differs between two manifests of a release in `namespace`. */
export function diffObjects(
  before: readonly AnyObject[],
  after: readonly AnyObject[],
  namespace: string,
  mask: (text: string) => string,
): ObjectDiff[] {
  const [old, next] = [before, after].map(
    (objects) => new Map(objects.map((object) => [addressOf(object, namespace), object])),
  ) as [Map<string, AnyObject>, Map<string, AnyObject>];
  return [...new Map([...old, ...next])]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .flatMap(([address, object]): ObjectDiff[] => {
      const [was, will] = [old.get(address), next.get(address)];
      const title = `${object.kind} ${mask(keyOf(object.metadata))}`;
      if (!will) return [{ object: title, change: outlivesRelease(object) ? 'Keep' : 'Delete' }];
      if (was && sameJson(was, will)) return [];
      return [{ object: title, change: was ? 'Update' : 'Create', diff: hunksOf(...maskedPair(was, will, mask)) }];
    });
}

function addressOf({ apiVersion, kind, metadata }: AnyObject, namespace: string): string {
  return [kind, metadata.name, metadata.namespace || namespace, apiVersion.replace(/[^/]*$/, '')].join(' ');
}

function hunksOf(before: unknown, after: unknown): string[] {
  const textOf = (object: unknown): string =>
    object ? stringify(object, { compat: 'yaml-1.1', lineWidth: 0, aliasDuplicateObjects: false }) : '';
  const { hunks } = structuredPatch('', '', textOf(before), textOf(after), '', '', { context: 3 });
  return hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${oldLines && oldStart},${oldLines} +${newStart},${newLines} @@`,
    ...lines,
  ]);
}
