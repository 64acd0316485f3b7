import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { ArtifactDisk } from '../fleet/artifact-disk.ts';
import type { SoakApp, SoakFleet } from '../fleet/soak-fleet.ts';

/** An app that renders charts drops an unused archive after ten minutes, and looks once a minute. */
const ARCHIVE_LIFETIME = 12 * 60_000;
const ARCHIVE = /^[^/]+\/archives-[^/]+\/sha256-\w+\.tgz$/;
const ARCHIVE_FOLDER = /^[^/]+\/archives-[^/]+$/;

/** At rest, every file on the artifact disk and in the apps' temporary folders is accounted for. */
export async function expectNoLeftovers({ apps, disk }: SoakFleet, templates: number): Promise<void> {
  for (const app of Object.values(apps)) await expectTidy(app, templates);
  await expectOnlyCharts(disk, templates);
}

export async function expectOnlyCharts(disk: ArtifactDisk, templates: number): Promise<void> {
  const stored = (await readdir(disk.path, { recursive: true })).filter((path) => path.split('/').length > 2);
  // A folder and an archive for each chart.
  if (stored.length !== 2 * templates) {
    throw new Error(`The artifact disk should hold ${templates} charts, but has:\n${stored.join('\n')}`);
  }
}

async function expectTidy({ name, temporary }: SoakApp, templates: number): Promise<void> {
  const paths = await readdir(temporary, { recursive: true });
  const folders = paths.filter((path) => !path.includes('/'));
  const archives = paths.filter((path) => ARCHIVE.test(path));
  const strays = paths.filter((path) => path.includes('/') && !ARCHIVE.test(path) && !ARCHIVE_FOLDER.test(path));
  const times = await Promise.all(archives.map(async (path) => (await stat(join(temporary, path))).mtimeMs));
  const old = times.filter((time) => Date.now() - time > ARCHIVE_LIFETIME);
  if (folders.length > 1 || strays.length > 0 || old.length > templates) {
    throw new Error(`${name} leaves temporary files:\n${paths.join('\n')}`);
  }
}
