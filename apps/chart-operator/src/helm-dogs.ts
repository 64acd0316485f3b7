import {
  defineKeyController,
  HelmDog,
  isOwnedBy,
  keyOf,
  nameOfKey,
  ownerReferenceTo,
  progressing,
  titleOf,
  trigger,
} from '@beachhead/core';
import type { Controller, HelmDogResource, Hub, KubeObject, LocalChart } from '@beachhead/core';
import { groupOf } from '@beachhead/objects';
import { everyEntryOf, type Inventory } from './inventory/inventory.ts';

/** The finalizer on HelmCharts. The upstream operator puts it on HelmDogs too. */
export const FINALIZER = 'app.siji.io/finalizer';

/** Removes the upstream operator's finalizer from a deleted HelmDog. The objects that it lists stay. */
export const releaseHelmDogs: Controller = defineKeyController({
  name: 'helmdog',
  triggers: [trigger(HelmDog, ({ metadata }) => (metadata.deletionTimestamp ? [keyOf(metadata)] : []))],
  async reconcile(key, { hub }) {
    const helmDog = hub.get(HelmDog, nameOfKey(key));
    if (helmDog?.metadata.deletionTimestamp) await hub.removeFinalizer(HelmDog, helmDog, FINALIZER);
    return undefined;
  },
});

/** Mirrors the inventory's objects outside the chart's namespace to its HelmDog. Pruning never relies on a HelmDog. */
export async function publishHelmDog(hub: Hub, chart: LocalChart, inventory: Inventory): Promise<void> {
  const { name, namespace } = chart.metadata;
  const resources = resourcesOutside(namespace, everyEntryOf(inventory));
  const found = hub.get(HelmDog, chart.metadata);
  if (resources.length === 0) return found && isOwnedBy(found, chart) ? removeHelmDog(hub, chart) : undefined;
  if (found?.metadata.deletionTimestamp)
    throw progressing(`${titleOf(found)} is being deleted, and will be made anew.`);

  const { apiVersion, kind } = HelmDog;
  const metadata = { name, namespace, ownerReferences: [ownerReferenceTo(chart)] };
  const helmDog = await hub.apply(HelmDog, { apiVersion, kind, metadata, spec: { resources } });
  if (inventory.applied) await hub.setStatus(HelmDog, helmDog, { resources });
}

export async function removeHelmDog(hub: Hub, chart: LocalChart): Promise<void> {
  const helmDog = hub.get(HelmDog, chart.metadata);
  if (!helmDog) return;
  await hub.removeFinalizer(HelmDog, helmDog, FINALIZER);
  await hub.delete(HelmDog, helmDog);
}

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
