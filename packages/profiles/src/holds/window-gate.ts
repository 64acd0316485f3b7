import { hashOf, isRecord, timestamp, titleOf, wait, type KubeObject } from '@beachhead/core';
import type { WindowState } from '../clusters/maintenance-window.ts';
import type { ProfilePlan, Step } from '../plan/profile-steps.ts';
import { commandFor, CONTROLS } from '../profile/controls.ts';
import { releaseKeyOf } from '../profile/profile-annotations.ts';
import { plannedHold } from '../steps/release-step.ts';
import { noteIn } from '../summary/release-report.ts';

/** The reason for a release that waits for its cluster's maintenance window. */
export const OUTSIDE_WINDOW = 'OutsideWindow';

/** What a summary keeps of the last `retry --now`. */
interface Override {
  token: string;
  /** A digest of what was requested of the cluster at that time. It is dropped once the request changes. */
  covers?: string;
}

/** Holds every change of one profile while its cluster's window is closed, except one that `retry --now` covers. */
export function gateWindow(plan: ProfilePlan, cluster: KubeObject, window: WindowState | undefined): ProfilePlan {
  const override = overrideOf(plan);
  const notes = override ? { ...plan.notes, override } : plan.notes;
  if (!window || window.open || override?.covers) return { ...plan, notes };

  const message =
    `it waits for the maintenance window of ${titleOf(cluster)}, which opens at ${timestamp(new Date(window.opens))}. ` +
    `For an urgent fix, run ${commandFor('retry --now', plan.profile)}.`;
  const hold = plannedHold('Window', wait(OUTSIDE_WINDOW, message));
  const steps = plan.steps.map((step): Step => {
    const lasting = step.hold?.remedy === 'stall' || step.hold?.holdReason === 'DryRun';
    return step.action === 'Leave' ? step : { ...step, closed: true, hold: lasting ? step.hold : hold };
  });
  return { ...plan, steps, notes };
}

function overrideOf({ profile, summary, steps, wanted }: ProfilePlan): Override | undefined {
  const token = profile.metadata.annotations?.[CONTROLS.retryNow]?.slice(0, 200);
  if (!token) return undefined;
  const requests = steps.flatMap((step) => (step.chart ? [[releaseKeyOf(step), step.chart.request?.digest]] : []));
  const asked = hashOf([wanted, requests]).slice(0, 16);
  const noted = noteIn(summary, 'override');
  // An annotation that is older than the summary was not meant for this cluster.
  const known = !summary ? undefined : isRecord(noted) && noted.token === token ? noted.covers : asked;
  return known === asked ? { token, covers: asked } : { token };
}
