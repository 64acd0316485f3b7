import { ClusterProfile, MultiClusterService, stateOf, SveltosCluster, titleOf } from '@beachhead/core';
import type { KubeClient, KubeObject } from '@beachhead/core';
import { CONTROLS, declarationOf, PAUSE_ANNOTATIONS, pauseOf, rolloutStateOf } from '@beachhead/profiles';
import { commandFor, isPausedByDeclaration, type FleetDeclaration, type RolloutState } from '@beachhead/profiles';
import { declarationTitleOf, statusOf } from '../status/declarations.ts';
import type { Target } from './target.ts';

// Each verb writes an annotation, and returns a message that says what happens next.

export async function pause(client: KubeClient, target: Target): Promise<string> {
  await annotate(client, target, { [CONTROLS.pause]: 'true' });
  const resume = commandFor('resume', target.object);
  return `${declarationTitleOf(target.object)} is paused. Work under way finishes, and nothing more changes until ${resume}.`;
}

export async function resume(client: KubeClient, target: Target): Promise<string> {
  const { kind, object } = target;
  const title = declarationTitleOf(object);
  if (!pauseOf(object)) return `${title} is not paused.`;
  if (isPausedByDeclaration(object)) {
    throw new Error(`${title} is paused by ${titleOf(declarationOf(object))}. Run ${commandFor('resume', object)}.`);
  }
  // Cluster API pauses its Clusters for reasons of its own, such as a move.
  const names = kind.kind === 'Cluster' ? [CONTROLS.pause] : PAUSE_ANNOTATIONS;
  const spec = kind.kind === SveltosCluster.kind ? { spec: { paused: null } } : {};
  const written = await annotate(client, target, Object.fromEntries(names.map((name) => [name, null])), spec);
  const still = pauseOf(written);
  if (still) throw new Error(still.message);
  return `${title} is resumed. What was edited meanwhile goes ahead now.`;
}

export async function retry(client: KubeClient, target: Target, { now }: { now?: boolean }): Promise<string> {
  const written = await annotate(client, target, {
    [now ? CONTROLS.retryNow : CONTROLS.retry]: new Date().toISOString(),
  });
  const when = pauseOf(written) ? 'once it is resumed' : now ? 'now, in a closed maintenance window too' : 'now';
  return `What has failed in ${declarationTitleOf(written)}, or was rolled back, is tried again ${when}.`;
}

/** With a `ticket`, it approves the stage and the change that the caller saw, or nothing. */
export async function promote(client: KubeClient, target: Target, seen: { ticket?: string } = {}): Promise<string> {
  const title = declarationTitleOf(target.object);
  const { phase, stage, message, ticket } = rolloutIn(target);
  if (phase !== 'AwaitingApproval' || !ticket) {
    const hint = phase === 'Soaking' ? ' To end a soak early, set it to 0s.' : '';
    throw new Error(`no stage of ${title} waits for approval: ${message?.replace(/\.$/, '')}.${hint}`);
  }
  if ((seen.ticket ?? ticket) !== ticket) throw new Error(`another stage or change of ${title} waits now. Look again.`);
  await annotate(client, target, { [CONTROLS.promote]: ticket });
  const when = pauseOf(target.object) ? 'once it is resumed' : 'now';
  return `Stage "${stage}" of ${title} begins ${when}. A later change needs an approval of its own.`;
}

function rolloutIn({ kind, object }: Target): Partial<Record<keyof RolloutState, string>> {
  const isService = kind.kind === MultiClusterService.kind;
  // Otherwise the ticket would be that of the change before.
  if (!stateOf(isService ? kind : ClusterProfile, object).fresh) {
    throw new Error(
      `the status of ${declarationTitleOf(object)} does not answer its latest edit yet. Try again in a moment.`,
    );
  }
  const rollout = isService ? statusOf(object as FleetDeclaration).rollout : rolloutStateOf(object as ClusterProfile);
  return rollout ?? { message: 'it has no rollout' };
}

function annotate(
  client: KubeClient,
  { kind, object: { metadata } }: Target,
  annotations: Record<string, string | null>,
  more: object = {},
): Promise<KubeObject> {
  return client.patch(kind, metadata, { metadata: { uid: metadata.uid, annotations }, ...more });
}
