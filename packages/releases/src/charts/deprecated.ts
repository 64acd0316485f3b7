import type { ClusterPlan } from '@beachhead/profiles';
import type { HubReader } from '../values/hub-reader.ts';
import type { ArchiveStore } from './archive-store.ts';
import { archiveSource, releaseSourcesOf, type ChartOrigin } from './chart-sources.ts';
import type { ChartArchive, ReleaseSource } from './release-source.ts';

/** A `ReleaseSource` that has a chart alone. */
export interface OpenableChart {
  fingerprint: string;
  open(signal: AbortSignal): Promise<ChartArchive>;
}

/** Use `releaseSourcesOf`. */
export async function chartSourcesOf(
  hub: HubReader,
  archives: ArchiveStore,
  plan: Pick<ClusterPlan, 'order' | 'profiles'>,
  clusterNamespace: string,
): Promise<{ sources: Map<string, OpenableChart>; grants: string[]; retry: boolean }> {
  const found = await releaseSourcesOf(hub, archives, plan, clusterNamespace);
  return { ...found, sources: new Map([...found.sources].map(([key, source]) => [key, openable(source)])) };
}

/** Use `archiveSource`. */
export function storedSource(archives: ArchiveStore, origin: ChartOrigin): OpenableChart {
  return openable(archiveSource(archives, origin));
}

function openable(source: ReleaseSource): OpenableChart {
  return { fingerprint: source.fingerprint, open: (signal) => source.chart(signal) };
}
