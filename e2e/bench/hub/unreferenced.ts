import { ConfigMap, Namespace, Secret } from '@beachhead/core';
import { HUB_APPS } from '@beachhead/local-fleet';
import { randomBytes } from 'node:crypto';
import type { Rig } from '../rig.ts';
import type { Figure } from '../scenario.ts';
import { onFreshHub } from './busy-hub.ts';
import { forEach, headOf, managedClusters, NAMESPACE, namesFor } from './declarations.ts';
import { checkEndState } from './end-state.ts';
import type { Usage } from './app-usage.ts';

/** Of each kind, before the apps start and again while they run. */
const OBJECTS = 1000;
const DATA_BYTES = 32_000;
const CLUSTERS = 5;
/** What passes through a watch is garbage until it is collected. An app that kept the objects would grow by 256 MB. */
const MOST_GROWTH = 25;

const SETTINGS = 'settings';
// These make the deployer watch both kinds. The repository's login, and the hub's CA, do so for the fetcher and manager.
const declarations = managedClusters({
  valuesFrom: [
    { kind: 'Secret', name: SETTINGS },
    { kind: 'ConfigMap', name: SETTINGS },
  ],
});

/** Compares the apps' memory for the same small fleet, with and without objects that nothing refers to. */
export async function measureUnreferenced(scale: number): Promise<Figure[]> {
  const count = Math.ceil(OBJECTS * scale);
  const [bare, cluttered] = [await usageAmong(0), await usageAmong(count)];
  return [
    { name: 'simulated agents', value: 2 * CLUSTERS, unit: '' },
    { name: 'unreferenced objects', value: 4 * count, unit: '' },
    ...HUB_APPS.flatMap((app, index): Figure[] => {
      const [without = NaN, among = NaN] = [bare[index]?.peakMemory, cluttered[index]?.peakMemory];
      return [
        { name: `${app} RSS`, value: among, unit: 'MB' },
        { name: `${app} growth`, value: among - without, unit: 'MB', atMost: MOST_GROWTH },
      ];
    }),
  ];
}

function usageAmong(count: number): Promise<Usage[]> {
  console.error(`  ${4 * count} unreferenced Secrets and ConfigMaps`);
  async function prepare(rig: Rig): Promise<void> {
    await rig.hub.apply([
      headOf(Namespace, NAMESPACE),
      {
        ...headOf(Secret, SETTINGS),
        type: 'addons.projectsveltos.io/cluster-profile',
        stringData: { 'values.yaml': '{}' },
      },
      { ...headOf(ConfigMap, SETTINGS), data: { 'values.yaml': '{}' } },
    ]);
    await clutter(rig, namesFor(count, 'early'));
  }
  return onFreshHub(
    declarations,
    async (hub) => {
      await hub.add(namesFor(CLUSTERS, 'early'));
      await clutter(hub.rig, namesFor(count, 'late'));
      await hub.add(namesFor(CLUSTERS, 'late'));
      const usage = await hub.usage();
      await checkEndState(hub, declarations, 2 * CLUSTERS);
      return usage;
    },
    { prepare },
  );
}

// `kubectl apply` copies the data into an annotation, where even a watch of the metadata alone gets it.
function clutter({ hub: { client } }: Rig, names: readonly string[]): Promise<void> {
  return forEach(names, async (name) => {
    for (const kind of [Secret, ConfigMap]) {
      const head = headOf(kind, name);
      const data = { bulk: randomBytes(DATA_BYTES * 0.75).toString('base64') };
      const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify({ ...head, data }) };
      await client.create(kind, { ...head, metadata: { ...head.metadata, annotations }, data });
    }
  });
}
