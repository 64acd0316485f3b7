import { ClusterSummary, hashOf, keyOf, type KubeClient } from '@beachhead/core';
import {
  approveRemovals,
  counted,
  mayPatch,
  pause,
  promote,
  resume,
  retry,
  shellWord,
  targetOf,
} from '@beachhead/fleet';
import type { FleetCluster, RolloutReport, ServiceReport, Steerable, Target, Verb } from '@beachhead/fleet';
import { NotThere, type FleetView } from '../board/fleet-view.ts';
import type { ActionRequest, Preview } from '../protocol.ts';

/** A preview, and the function that does exactly what the preview describes. */
export interface Action {
  preview: Preview;
  /** Performs the action, and returns a message about what happens next. */
  run(): Promise<string>;
}

interface ActionContext {
  client: KubeClient;
  view: FleetView;
  signal: AbortSignal;
}

const EFFECTS: Record<Verb, string> = {
  promote: 'The stage that waits begins. Later stages follow by themselves, unless they need an approval too.',
  pause: 'Work under way finishes. After that nothing is installed, upgraded, removed or repaired until it is resumed.',
  resume: 'What was edited during the pause goes ahead, and changes made by hand may be repaired.',
  retry: 'What has failed is tried again at once. A change that was rolled back starts again from the first stage.',
};

type Known = Pick<FleetView, 'clusters' | 'rollouts'>;

export function actionFor(request: ActionRequest, scene: ActionContext): Promise<Action> {
  return request.verb === 'approve' ? approval(request.chart, scene) : steering(request.verb, request.title, scene);
}

async function steering(verb: Verb, title: string, { client, view, signal }: ActionContext): Promise<Action> {
  const steerable = view.steerables.get(title);
  if (!steerable) throw new NotThere(`The hub has no ${title} that you may read.`);
  const { object, namespace } = steerable;
  const target = await targetOf({ client, namespace: namespace ?? '' }, verb, object);
  const ticket = verb === 'promote' ? view.rollouts.find(({ declaration }) => declaration === title)?.ticket : '';
  const allowed = await mayPatch(client, target.kind, target.object.metadata, signal);
  const untimely = ticket === undefined ? `No stage of ${title} waits for approval.` : undefined;
  return {
    preview: {
      question: `${verb.replace(/^./, (first) => first.toUpperCase())} ${title}?`,
      effect: EFFECTS[verb],
      caveat: namespace === undefined && view.scope !== undefined ? beyond(view.scope) : undefined,
      touches: touchesOf(verb, steerable, view),
      command: `beachhead ${verb} ${object}${namespace ? ` -n ${namespace}` : ''}`,
      refusal: allowed ? untimely : mayNot(title),
      seal: hashOf([verb, target.object.metadata.uid, ticket]),
    },
    run: () => steer(verb, client, target, ticket),
  };
}

function steer(verb: Verb, client: KubeClient, target: Target, ticket: string | undefined): Promise<string> {
  if (verb === 'promote') return promote(client, target, { ticket });
  return { pause, resume, retry }[verb](client, target, {});
}

async function approval(chart: string, { client, view, signal }: ActionContext): Promise<Action> {
  const held = view.held.filter((removal) => removal.chart === chart);
  const namespaces = [...new Set(held.map(({ summary }) => summary.metadata.namespace))];
  const mayIn = (namespace?: string): Promise<boolean> => mayPatch(client, ClusterSummary, { namespace }, signal);
  const allowed = (await mayIn()) || (await Promise.all(namespaces.map(mayIn))).every(Boolean);
  const untimely = held.length === 0 ? `No removal of ${chart} is held.` : undefined;
  return {
    preview: {
      question: `Uninstall ${counted(held.length, 'release')} of ${chart}?`,
      effect: 'Their objects are deleted from these clusters. This cannot be undone.',
      touches: held.map(({ cluster, release }) => ({ cluster, what: release })),
      command: `beachhead approve ${shellWord(chart)} ${namespaces.length === 1 ? `-n ${namespaces[0]}` : '-A'}`,
      refusal: allowed ? untimely : mayNot('the ClusterSummaries of these clusters'),
      seal: hashOf(held.map(({ summary, ticket }) => [summary.metadata.uid, ticket])),
    },
    run: () => approveRemovals(client, held),
  };
}

function beyond(scope: string): string {
  return `It also touches any clusters that it has outside namespace ${scope}, which this dashboard does not show.`;
}

function mayNot(what: string): string {
  return `Your kubeconfig may not patch ${what}. Ask for that right, or pass the command to someone who has it.`;
}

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

/** The stage of each cluster that a promotion releases: the waiting stage, and later ones up to the next approval. */
function promotedIn(rollout: RolloutReport | undefined): Map<string, string> {
  const onwards = rollout?.stages.filter(({ state }) => state !== 'Passed') ?? [];
  const next = onwards.findIndex(({ approval }, index) => approval && index > 0);
  const freed = next < 0 ? onwards : onwards.slice(0, next);
  return new Map(freed.flatMap(({ name, clusters }) => clusters.map(({ cluster }) => [cluster, name])));
}
