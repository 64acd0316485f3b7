import { keyOf, type KubeClient } from '@beachhead/core';
import { chooseSubjects, readHub, type FleetCluster, type Snapshot } from '@beachhead/fleet';
import { connectToHub, type HubOptions } from './hub-options.ts';

/** Reads the hub, and finds the one cluster that `NAME` or `NAMESPACE/NAME` stands for. */
export async function readNamedCluster(
  name: string,
  options: HubOptions,
): Promise<{ client: KubeClient; snapshot: Snapshot; cluster: FleetCluster }> {
  const { client, scope: given } = await connectToHub(options);
  const scope = name.includes('/') ? name.slice(0, name.indexOf('/')) : given;
  const snapshot = await readHub({ client, scope });
  const { clusters } = chooseSubjects(snapshot, scope, { names: [name] });
  const [cluster] = clusters;
  if (cluster && clusters.length === 1) return { client, snapshot, cluster };
  throw new Error(`several clusters are named "${name}". Choose one of ${clusters.map(keyOf).join(', ')}.`);
}
