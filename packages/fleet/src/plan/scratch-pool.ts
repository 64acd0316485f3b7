import { unlessAborted } from '@beachhead/core';
import { HelmPool } from '@beachhead/releases';
import { setMaxListeners } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';

/** Each is a path, or a name to find in PATH. */
export interface Programs {
  helm: string;
  kustomize: string;
}

export interface Scratch {
  pool: HelmPool;
  directory: string;
  /** Aborted with the caller's signal, and also once the work is over. */
  signal: AbortSignal;
}

/**
 * Runs `work` with helm, kustomize and a private folder. The folder may hold kubeconfigs, so by the time this settles,
 * even by an abort, the processes have ended and the folder is gone.
 */
export async function withScratchPool<T>(
  name: string,
  { helm: program, kustomize }: Programs,
  parent: AbortSignal,
  work: (scratch: Scratch) => Promise<T>,
): Promise<T> {
  const directory = await mkdtemp(join(tmpdir(), `beachhead-${name}-`));
  const pool = new HelmPool({ program, kustomize, directory, busy: availableParallelism(), perCluster: 1 });
  const over = new AbortController();
  const { signal } = over;
  const follow = (): void => over.abort(parent.reason);
  parent.addEventListener('abort', follow);
  // Every request and process adds a listener, which would trigger Node's warning about a listener leak.
  setMaxListeners(0, signal);
  try {
    parent.throwIfAborted();
    return await unlessAborted(work({ pool, directory, signal }), signal);
  } finally {
    parent.removeEventListener('abort', follow);
    over.abort();
    await pool.idle();
    await rm(directory, { recursive: true, force: true, maxRetries: 3 });
  }
}
