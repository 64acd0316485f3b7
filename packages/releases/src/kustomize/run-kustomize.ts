import { retry, stall } from '@beachhead/core';
import type { HelmPool } from '../helm/helm-pool.ts';
import { errorLineOf, RENDER_LIMITS } from '../helm/helm-process.ts';
import type { Mask } from '../helm/masking.ts';

export interface Kustomizer {
  pool: HelmPool;
  signal: AbortSignal;
}

/** The cause may quote the input, and has no full stop. */
type Outcome = { output: string } | { cause(mask: Mask): string };

/** Builds the kustomization in `folder` of the files. Throws if kustomize cannot run, or passes a limit. */
export async function runKustomize(
  { pool, signal }: Kustomizer,
  files: Record<string, string | Uint8Array>,
  folder: string,
): Promise<Outcome> {
  const placed = Object.fromEntries(Object.entries(files).map(([path, content]) => [`source/${path}`, content]));
  // A kustomization may read a sibling folder's file. `confine` has checked that no path leaves the source.
  const args = ['--load-restrictor=LoadRestrictionsNone', `./source/${folder}`];
  const { succeeded, stdout, stderr, killed, exceeded } = await pool.kustomize(
    { args, files: placed, timeout: RENDER_LIMITS.deadline },
    signal,
  );
  if (succeeded) return { output: stdout };
  if (killed)
    throw retry(
      'KustomizeUnavailable',
      `${errorLineOf(stderr)}. Put Kustomize 5 in PATH, or name it with --kustomize.`,
    );
  if (exceeded)
    throw (exceeded === 'deadline' ? retry : stall)('RenderTooLarge', `${errorLineOf(stderr)}. Split what it builds.`);
  const relative = stderr.replace(/\/[^\s'"]*\/helm-\w{6}\/source\/?/g, '').replace(/'\.\//g, "'");
  return { cause: (mask) => errorLineOf(mask(relative)) };
}
