import { andMore, clip, LONGEST_LISTED_MESSAGE, type Fact } from '@beachhead/core';
import type { HealthState, ReleaseReport } from './release-report.ts';

/** The current health of the workloads and checks of one service, or of several. */
export interface Health {
  health: HealthState;
  /** The workload and the cause, unless it is Healthy. */
  healthMessage?: string;
  /** Set if health is not watched, so that it does not count towards a combined health. */
  unwatched?: true;
}

const UNWATCHED = 'it is not watched: that takes options.wait or a check, and in pull mode a current agent';

/**
 * A release's health by its last report, even one for an earlier spec. `outage` is why the cluster cannot be reached.
 */
export function healthIn(report: ReleaseReport | undefined, outage?: string): Health {
  if (report?.state === 'Conflict')
    return { health: 'Unknown', healthMessage: 'another object has it', unwatched: true };
  if (outage) return { health: 'Unknown', healthMessage: outage };
  // Sveltos reports a release as deployed, and no revision.
  if (report?.revision === undefined && !report?.health && report?.state !== 'Deployed') {
    return { health: 'Unknown', healthMessage: 'it is not deployed yet' };
  }
  const { health, sickness } = report ?? {};
  if (!health) return { health: 'Unknown', healthMessage: UNWATCHED, unwatched: true };
  if (health === 'Healthy') return { health };
  return { health, healthMessage: sickness ?? (health === 'Unknown' ? 'it has not been seen healthy yet' : undefined) };
}

/**
 * The worst health of some parts, each with a name for the message, such as `service "ingress"`. Parts without a health
 * are ignored.
 */
export function worstHealthOf(all: readonly (readonly [string, Health | undefined])[]): Health {
  const parts = all.filter((part): part is readonly [string, Health] => part[1] !== undefined);
  const watched = parts.filter(([, { unwatched }]) => !unwatched);
  if (watched.length === 0) {
    return { health: 'Unknown', healthMessage: parts[0]?.[1].healthMessage ?? 'nothing is deployed', unwatched: true };
  }
  for (const health of ['Degraded', 'Unknown'] as const) {
    const [first, ...others] = watched.filter(([, part]) => part.health === health);
    if (!first) continue;
    return {
      health,
      healthMessage: clip(`${first[0]}${andMore(others.length)}: ${first[1].healthMessage}`, LONGEST_LISTED_MESSAGE),
    };
  }
  return { health: 'Healthy' };
}

/** The condition Healthy. */
export function healthyFactOf({ health, healthMessage = '', unwatched }: Health): Fact {
  const type = 'Healthy';
  if (health === 'Healthy') return { type, status: 'True', reason: health, message: 'all that is watched is healthy' };
  if (health === 'Unknown')
    return { type, status: 'Unknown', reason: unwatched ? 'NotWatched' : health, message: healthMessage };
  const message = `${healthMessage}. Nothing is removed for that, and it counts as healthy again once that is mended.`;
  return { type, status: 'False', reason: health, message };
}
