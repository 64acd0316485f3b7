import { keyOf } from '@beachhead/core';
import type { FleetCluster, RolloutReport, ServiceReport, Steerable, Verb } from '@beachhead/fleet';
import type { FleetView } from '../board/fleet-view.ts';
import type { Preview } from '../protocol.ts';

type Known = Pick<FleetView, 'clusters' | 'rollouts'>;

/** The clusters and services on which a verb would have an effect. */
export function touchesOf(verb: Verb, { title, isCluster }: Steerable, view: Known): Preview['touches'] {
  const rollout = view.rollouts.find(({ declaration }) => declaration === title);
  const stages = verb === 'promote' ? promotedIn(rollout) : undefined;
  const startsOver = rollout?.phase === 'RolledBack' || rollout?.phase === 'RollingBack';
  const isTouched = (cluster: FleetCluster, service: ServiceReport): boolean => {
    if (isCluster) return cluster.title === title;
    if (service.declaredBy !== title || service.overridden) return false;
    if (verb === 'retry') return service.state === 'Failed' || (startsOver && service.state !== 'Deployed');
    return !stages || (stages.has(keyOf(cluster)) && service.state !== 'Deployed');
  };
  return [...view.clusters].flatMap(([key, cluster]) => {
    const services = cluster.placements.flatMap(({ service }) => (isTouched(cluster, service) ? service : []));
    const names = services.map(({ name, version }) => (version ? `${name} (runs ${version})` : name)).join(', ');
    return names ? { cluster: key, what: stages ? `${names}, in stage "${stages.get(key)}"` : names } : [];
  });
}

/** The stage of each cluster that an approval lets go. Later stages follow unasked, up to the next that asks. */
function promotedIn(rollout: RolloutReport | undefined): Map<string, string> {
  const onwards = rollout?.stages.filter(({ state }) => state !== 'Passed') ?? [];
  const next = onwards.findIndex(({ approval }, index) => approval && index > 0);
  const freed = next < 0 ? onwards : onwards.slice(0, next);
  return new Map(freed.flatMap(({ name, clusters }) => clusters.map(({ cluster }) => [cluster, name])));
}
