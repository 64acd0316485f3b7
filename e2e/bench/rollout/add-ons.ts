import type { Values } from '@beachhead/charts';
import type { LocalCluster } from '@beachhead/local-fleet';
import { createHash } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ROOT } from '../../harness/root.ts';
import type { Rig } from '../rig.ts';

const CHART = `${ROOT}e2e/charts/add-on`;
export const CLUSTERS = 6;
export const VERSIONS: readonly [string, string] = ['1.0.0', '1.1.0'];

/** Charts in a registry, in each of `VERSIONS`. Each name is also that of a release, and of its namespace. */
export interface AddOns {
  url: string;
  names: string[];
  valuesOf(name: string, cluster: string): Values;
}

/** Pushes `e2e/charts/add-on` under each name, with one value that differs by cluster. */
export async function publishAddOns({ registry }: Rig, count: number): Promise<AddOns> {
  const templates = (await readdir(join(CHART, 'templates'))).map((file) => `templates/${file}`);
  const files: Record<string, string> = {};
  for (const path of ['values.yaml', ...templates]) files[path] = await readFile(join(CHART, path), 'utf8');
  const names = Array.from({ length: Math.ceil(count) }, (_, at) => `add-on-${at}`);
  for (const name of names) {
    // Brings Helm's record to about 20 KiB, the size of metrics-server's.
    const ballast = createHash('shake256', { outputLength: 6000 }).update(name).digest('hex');
    const chart = { name, files: { ...files, 'README.md': ballast } };
    await Promise.all(VERSIONS.map((version) => registry.push('add-ons', { ...chart, version })));
  }
  return { url: registry.url('add-ons'), names, valuesOf: (_, cluster) => ({ message: cluster }) };
}

/** Lends out new clusters, and ends them afterwards. */
export async function onFreshClusters<T>(
  { fleet }: Rig,
  { count, audit }: { count: number; audit?: boolean },
  use: (clusters: LocalCluster[]) => Promise<T>,
): Promise<T> {
  const starts = Array.from({ length: Math.ceil(count) }, (_, at) => fleet.addCluster(`cluster-${at}`, { audit }));
  const clusters = await Promise.all(starts);
  return use(clusters).finally(() => Promise.all(clusters.map((cluster) => cluster.remove())));
}
