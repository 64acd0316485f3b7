import type { HelmDog, HelmDogResource, KubeObject } from '@beachhead/core';
import { groupOf } from '@beachhead/objects';

/** The objects that an owner reference from `home` cannot reach, as a HelmDog names them. */
export function resourcesOutside(home: string | undefined, objects: KubeObject[]): HelmDogResource[] {
  return objects
    .filter(({ metadata }) => metadata.namespace !== home)
    .map((object) => {
      const { apiVersion, kind, metadata } = object;
      const [group, { name, namespace }] = [groupOf(object), metadata];
      return {
        ...(group && { group }),
        version: apiVersion.replace(/.*\//, ''),
        kind,
        name,
        ...(namespace && { namespace }),
      };
    });
}

export function isListedIn({ spec }: HelmDog, object: KubeObject): boolean {
  const { kind, metadata } = object;
  return spec.resources.some(
    (listed) =>
      (listed.group ?? '') === groupOf(object) &&
      listed.kind === kind &&
      listed.name === metadata.name &&
      // Upstream's operator may give a cluster-scoped object the chart's namespace.
      (!metadata.namespace || listed.namespace === metadata.namespace),
  );
}
