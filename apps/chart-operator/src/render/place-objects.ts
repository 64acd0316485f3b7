import { type AnyObject, type Failure, type Kind } from '@beachhead/core';
import { retry, stall, titleOf } from '@beachhead/core';
import { isCrd, isSameKind, type KindName, kindsDefinedBy } from '@beachhead/objects';
import { isInCrdsFolder, type PrintedObject } from './helm-output.ts';

/** Gives each object its namespace or none, and puts the CRDs first. The rest keep helm's order. */
export async function placeObjects(
  printed: readonly PrintedObject[],
  namespace: string,
  served: (name: KindName) => Promise<Kind | undefined>,
): Promise<AnyObject[]> {
  const brought = printed.flatMap(({ object }) => kindsDefinedBy(object));
  const placed = new Map<string, PrintedObject>();
  for (const { object, source } of printed) {
    // Discovery takes precedence: a chart's CRD could claim any scope for a kind that already exists.
    const kind = (await served(object)) ?? brought.find((each) => isSameKind(each, object));
    if (!kind) throw unknownKind(object, `${source} renders ${object.kind} ${object.metadata.name}`);
    const { namespace: stated, ...metadata } = object.metadata;
    const home = kind.namespaced ? { namespace: stated || namespace } : {};
    const final = { ...object, metadata: { ...metadata, ...home } };

    const key = JSON.stringify([kind.group, kind.kind, home.namespace, metadata.name]);
    const first = placed.get(key);
    if (!first) placed.set(key, { object: final, source });
    // Subcharts often bring the same CRD, and Helm installs the first.
    else if (!isInCrdsFolder(first.source) || !isInCrdsFolder(source)) {
      const cause = `${titleOf(final)} is rendered twice, by ${first.source} and by ${source}`;
      throw stall('InvalidObject', `${cause}. Correct the chart or spec.values.`);
    }
  }
  const objects = [...placed.values()].map(({ object }) => object);
  return [...objects.filter(isCrd), ...objects.filter((object) => !isCrd(object))];
}

export function unknownKind({ apiVersion, kind }: KindName, what: string): Failure {
  const cause = `the cluster does not serve ${kind} in ${apiVersion}, and the chart has no CRD for it`;
  return retry('KindMissing', `${what}, but ${cause}. Install its CRD, or turn it off in spec.values.`);
}
