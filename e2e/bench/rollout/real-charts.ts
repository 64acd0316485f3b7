import { readChart } from '@beachhead/charts';
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdtemp, readdir, readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { installValues } from '../../fixtures/chart-values.ts';
import type { Rig } from '../rig.ts';
import { VERSIONS, type AddOns } from './add-ons.ts';

/** What most clusters get first. Two have hooks, one has CRDs, and grafana generates a password and calls `lookup`. */
const NAMES = ['cert-manager', 'ingress-nginx', 'metrics-server', 'external-dns', 'grafana'];

/** Pushes each chart as it is but for its version, so that an upgrade changes every object that has the chart's label. */
export async function publishRealCharts({ fleet, registry }: Rig): Promise<AddOns> {
  const [url, scratch] = [registry.url('real'), await mkdtemp(join(fleet.directory, 'real-charts-'))];
  for (const [name, archive] of await findArchives()) {
    await promisify(execFile)('tar', ['--extract', '--gzip', '--file', archive, '--directory', scratch]);
    for (const version of VERSIONS) {
      await fleet.helm(['package', `--version=${version}`, `--destination=${scratch}`, join(scratch, name)]);
      await fleet.helm(['push', '--plain-http', join(scratch, `${name}-${version}.tgz`), url]);
    }
  }
  return { url, names: NAMES, valuesOf: installValues };
}

async function findArchives(): Promise<Map<string, string>> {
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), '.cache');
  const folder = process.env.BEACHHEAD_CHARTS || join(cache, 'beachhead', 'charts');
  const archives = new Map<string, string>();
  for (const file of existsSync(folder) ? await readdir(folder) : []) {
    if (!file.endsWith('.tgz') || !NAMES.some((name) => file.startsWith(`${name}-`))) continue;
    const { name } = (await readChart(await readFile(join(folder, file)))).metadata;
    if (NAMES.includes(name)) archives.set(name, join(folder, file));
  }
  const missing = NAMES.filter((name) => !archives.has(name));
  if (missing.length === 0) return archives;
  const fix = 'Put them there with helm pull, or set BEACHHEAD_CHARTS to a folder that has them.';
  throw new Error(`${folder} has no NAME-VERSION.tgz of the charts ${missing.join(', ')}. ${fix}`);
}
