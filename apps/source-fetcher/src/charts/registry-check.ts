import { ChartError, type ChartErrorCode } from '@beachhead/charts';
import { findCondition, hashOf, type Artifact, type HelmChart, type HelmRepository, type Hub } from '@beachhead/core';
import { accessVersionOf } from '../repositories/repository-options.ts';
import { handledRequest } from '../sources/source.ts';

/** In an artifact's metadata: stands for the specs and Secrets with which the registry last granted its manifest. */
const CHECKED = 'beachhead.dev/checked';
/** Likewise: the last reconcile request that the registry answered. The status echoes one that failed too. */
const REQUEST = 'beachhead.dev/requested-at';

/** These say nothing about the chart, or about who may pull it. */
const OUTAGES: readonly ChartErrorCode[] = ['rate-limited', 'unreachable', 'bad-response', 'proxy-failed'];

/** Whether a stored chart's manifest must be asked for again, which registries such as Docker Hub count as a pull. */
export interface RegistryCheck {
  /** `changed`: a spec or a Secret did. `requested`: someone asked, so a tag that was pushed again counts. */
  due?: 'changed' | 'requested';
  /** For the artifact's metadata, once the registry has answered. */
  record: Record<string, string>;
}

export async function registryCheckOf(
  chart: HelmChart,
  repository: HelmRepository,
  kept: Artifact | undefined,
  hub: Hub,
): Promise<RegistryCheck> {
  const { uid, generation } = chart.metadata;
  const checked = hashOf([uid, generation, await accessVersionOf(repository, hub)]).slice(0, 16);
  const request = handledRequest(chart).lastHandledReconcileAt;
  const record = { [CHECKED]: checked, ...(request !== undefined && { [REQUEST]: request }) };

  const before = kept?.metadata ?? {};
  // An artifact that Flux or an earlier release stored has no record.
  const answered = CHECKED in before ? before[REQUEST] : chart.status?.lastHandledReconcileAt;
  if (request !== undefined && request !== answered) return { due: 'requested', record };
  return { due: before[CHECKED] === checked ? undefined : 'changed', record };
}

/** Whether a check that nobody asked for met an outage, while the chart was Ready as it is now. */
export function mayPostpone({ due }: RegistryCheck, { metadata, status }: HelmChart, error: unknown): boolean {
  const ready = findCondition(status?.conditions, 'Ready');
  const served = ready?.status === 'True' && ready.observedGeneration === metadata.generation;
  return served && due === 'changed' && error instanceof ChartError && OUTAGES.includes(error.code);
}
