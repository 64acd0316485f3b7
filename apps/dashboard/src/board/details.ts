import { keyOf, type KubeClient } from '@beachhead/core';
import { clusterReportOf, diagnose, withAgent, type RolloutReport } from '@beachhead/fleet';
import type { ClusterDetails, RolloutDetails, RolloutSummary } from '../protocol.ts';
import { clusterIn, labelsOf, NotThere, type FleetView } from './fleet-view.ts';
import { clusterMarkOf, markOf, worstFirst } from './rows.ts';

/** One cluster, with the `why` chain of each of its services, worst first. */
export async function clusterDetails(
  view: FleetView,
  key: string,
  { client, signal }: { client: KubeClient; signal: AbortSignal },
): Promise<ClusterDetails> {
  const { snapshot, steerables, rollouts } = view;
  const cluster = clusterIn(view, key);
  const report = clusterReportOf(cluster);
  const { kubernetesVersion, pullMode, lastSeen, pause, trouble, services } = report;
  // If the hub is unreachable, the chain shows what was last seen, and its links to the agent as unread.
  const evidence =
    cluster.pulling && (await withAgent(client, snapshot, cluster.pulling, signal).catch(() => undefined));
  const diagnoses = diagnose(evidence ?? snapshot, cluster).services;
  return {
    ...{ cluster: keyOf(cluster), mark: clusterMarkOf(report), labels: labelsOf(view, cluster) },
    ...{ kubernetesVersion, pullMode, lastSeen, pause, trouble },
    steerable: steerables.get(cluster.title ?? ''),
    services: services
      .map((service, index) => ({
        ...service,
        mark: markOf(service),
        diagnosis: diagnoses[index],
        steerable: steerables.get(service.declaredBy),
        hasRollout: rollouts.some(({ declaration }) => declaration === service.declaredBy),
      }))
      .sort(worstFirst),
  };
}

export function rolloutDetails(view: FleetView, title: string): RolloutDetails {
  const rollout = view.rollouts.find(({ declaration }) => declaration === title);
  if (!rollout) throw new NotThere(`${title} has no rollout.`);
  return { ...rolloutSummary(view, rollout), stages: rollout.stages, steerable: view.steerables.get(title) };
}

export function rolloutSummary(
  { steerables }: FleetView,
  { stages, ticket, ...rollout }: RolloutReport,
): RolloutSummary {
  const members = stages.flatMap(({ clusters }) => clusters);
  return {
    ...rollout,
    done: members.filter(({ state }) => state === 'Done').length,
    total: members.length,
    paused: steerables.get(rollout.declaration)?.paused ?? false,
  };
}
