import {
  countFlag,
  durationFlag,
  messageOf,
  scratchPrefix,
  sweepScratch,
  textFlag,
  type AppContext,
  type Flag,
} from '@beachhead/core';
import { mkdtempSync, rmSync } from 'node:fs';
import { mkdtemp } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { ArchiveStore } from './charts/archive-store.ts';
import { HelmPool } from './helm/helm-pool.ts';
import { RENDER_LIMITS } from './helm/helm-process.ts';

export type HelmFlags = { helm: Flag<string> } & Record<
  'helmConcurrency' | 'helmPerCluster' | 'resyncPeriod',
  Flag<number>
>;

/** The flags of every app that runs helm. */
export const helmFlags: HelmFlags = {
  helm: textFlag('the Helm 4 program', 'helm', 'path'),
  helmConcurrency: countFlag(
    'helm processes that may render at once; 0 for one per CPU, up to 8, as far as memory allows',
    0,
    0,
  ),
  helmPerCluster: countFlag('helm processes that may render for one cluster at once', 4),
  resyncPeriod: durationFlag("how often a release's records are read again, though no change was seen", '10m'),
};

/** The flag of every app that builds kustomizations or applies patches. */
export const kustomizeFlags: { kustomize: Flag<string> } = {
  kustomize: textFlag('the Kustomize 5 program', 'kustomize', 'path'),
};

type Kustomizing = { flags: { kustomize?: string } };

/** What the drivers of one process share. */
export interface ReleaseRuntime {
  pool: HelmPool;
  archives: ArchiveStore;
  resyncPeriod: number;
}

const SWEEP_INTERVAL = 60_000;
/** What the app itself may need of its container's memory. */
const OWN_MEBIBYTES = 512;

/** Checks helm, and gives it a scratch folder that goes when the process does. */
export async function openHelmPool(
  app: string,
  { flags, metrics }: Pick<AppContext<Omit<HelmFlags, 'resyncPeriod'>>, 'flags' | 'metrics'> & Kustomizing,
): Promise<{ pool: HelmPool; directory: string }> {
  sweepScratch(app);
  const directory = mkdtempSync(scratchPrefix(app));
  process.on('exit', () => rmSync(directory, { recursive: true, force: true }));

  const helmRuns = metrics.counter('beachhead_helm_runs_total', 'Helm processes started', ['command']);
  const shared = metrics.counter('beachhead_shared_renders_total', "Times that a cluster was given another's render");
  const pool = new HelmPool({
    program: flags.helm,
    kustomize: flags.kustomize,
    directory,
    busy: flags.helmConcurrency || defaultConcurrency(),
    perCluster: flags.helmPerCluster,
    onStart: (command) => helmRuns.inc({ command }),
    onShared: () => shared.inc(),
  });
  await pool.checkVersion();
  return { pool, directory };
}

/** A helm pool, and what an app that keeps Helm releases needs besides. */
export async function openReleaseRuntime(
  app: string,
  context: Pick<AppContext<HelmFlags>, 'flags' | 'log' | 'metrics'> & Kustomizing,
): Promise<ReleaseRuntime> {
  const { flags, log } = context;
  if (flags.resyncPeriod < 1000) throw new Error('--resync-period is under a second. Use 1s or more.');
  const { pool, directory } = await openHelmPool(app, context);
  const archives = new ArchiveStore(await mkdtemp(join(directory, 'archives-')));
  const sweep = (): void =>
    void archives.sweep().catch((error: unknown) => log.warn('Cannot sweep archives', { error: messageOf(error) }));
  setInterval(sweep, SWEEP_INTERVAL).unref();
  return { pool, archives, resyncPeriod: flags.resyncPeriod };
}

/** Even if every render takes all the memory that it may, the container stays under its limit. */
function defaultConcurrency(): number {
  const mebibytes = (process.constrainedMemory() || Infinity) / 2 ** 20;
  const affordable = Math.floor((mebibytes - OWN_MEBIBYTES) / RENDER_LIMITS.mebibytes);
  return Math.max(Math.min(availableParallelism(), 8, affordable), 1);
}
