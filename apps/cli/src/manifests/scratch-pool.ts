import { HelmPool } from '@beachhead/releases';
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import type { FileOptions } from './file-options.ts';

/** A command's programs, and their private folder. It may hold kubeconfigs, so it does not outlive an interruption. */
export async function openScratchPool(
  command: string,
  { helm: program, kustomize }: Pick<FileOptions, 'helm' | 'kustomize'>,
): Promise<{ pool: HelmPool; directory: string }> {
  const directory = mkdtempSync(join(tmpdir(), `beachhead-${command}-`));
  process.on('exit', () => rmSync(directory, { recursive: true, force: true }));
  process.once('SIGINT', () => process.exit(130)).once('SIGTERM', () => process.exit(143));
  const pool = new HelmPool({ program, kustomize, directory, busy: availableParallelism(), perCluster: 1 });
  await pool.checkVersion();
  return { pool, directory };
}
