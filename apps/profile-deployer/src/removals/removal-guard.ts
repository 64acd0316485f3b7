import { ClusterSummary, messageOf, progressing, retry } from '@beachhead/core';
import {
  amendPlan,
  approvedTicketsOf,
  chartOfStep,
  clusterKeyOf,
  clusterNameOf,
  clustersLosing,
  hasLostItsFleet,
  pendingRemovalsOf,
  pendingRemovalsText,
  plannedHold,
  releaseKeyOf,
  removalHoldOf,
  REMOVALS_ANNOTATION,
} from '@beachhead/profiles';
import type { PendingRemoval, PlannedHold, ProfilePlan, Step } from '@beachhead/profiles';
import { randomUUID } from 'node:crypto';
import type { Gate, GateContext } from '../clusters/gates.ts';
import type { RemovalBudgetStore } from './removal-budget-store.ts';

interface RemovalContext extends GateContext {
  budget: RemovalBudgetStore;
  profilePlan: ProfilePlan;
}

interface Decision {
  entry: PendingRemoval;
  hold?: PlannedHold;
}

/** Every removal starts under this hold, so that removing an absent release, or someone else's, is never counted. */
const LOOKING = plannedHold('RemovalCheck', progressing('looking whether there is anything to uninstall'));

const RETRY_DELAY = 5000;

/** Holds the removal of a chart from too many clusters. Without a budget it is off, and only clears what it held. */
export function removalGuard(budget: RemovalBudgetStore | undefined): Gate {
  return async (context) => {
    const holds = new Map<Step, PlannedHold>();
    for (const profilePlan of context.plan.profiles) {
      const { summary } = profilePlan;
      const pending = new Map<string, PendingRemoval>();
      for (const step of profilePlan.steps) {
        if (!budget || (step.chart && step.chart.entry.helmChartAction !== 'Uninstall')) continue;
        const { entry, hold } = await decide(step, { ...context, budget, profilePlan });
        // An entry is stored if it has a verdict (held or cleared), or if the step alone would name another chart.
        if (entry.verdict || entry.chart !== chartOfStep(step, undefined)) pending.set(releaseKeyOf(step), entry);
        if (hold) holds.set(step, hold);
      }
      const text = pendingRemovalsText(pending);
      if (!summary || text === summary.metadata.annotations?.[REMOVALS_ANNOTATION]) continue;
      const annotations = { [REMOVALS_ANNOTATION]: text ?? null };
      await context.hub.patch(ClusterSummary, summary, { metadata: { annotations } });
      // Requeue, since this pass still reports from the summary as it was before the patch.
      context.wake();
    }
    if (holds.size === 0) return context.plan;
    return amendPlan(context.plan, (_, step) => ({ ...step, hold: holds.get(step) ?? step.hold }));
  };
}

async function decide(step: Step, facts: RemovalContext): Promise<Decision> {
  const { hub, cluster, driver, budget, profilePlan } = facts;
  const { profile, summary } = profilePlan;
  const chart = chartOfStep(step, summary);
  const entry = (summary && pendingRemovalsOf(summary).get(releaseKeyOf(step))) ?? { chart };
  if (step.action !== 'Remove' || step.hold) return { entry };

  const { phase, hold } = driver.statusOf(releaseKeyOf(step));
  // The verdict is dropped once the release is gone, so that it does not apply if someone installs it again.
  if (!summary || phase === 'Done') return { entry: { chart }, hold: LOOKING };
  if (entry.verdict === 'cleared') return { entry };
  const held = (selector?: true): PlannedHold =>
    plannedHold('RemovalApproval', removalHoldOf(chart, profile.metadata.deletionTimestamp !== undefined, selector));
  const approved = entry.verdict === 'held' && approvedTicketsOf(summary).includes(entry.ticket ?? '');
  if (entry.verdict === 'held' && !approved) return { entry, hold: held(entry.selector) };
  // Any other hold is from an earlier order, and does not show that this removal has found a release.
  const found = hold?.reason === 'RemovalCheck' || hold?.reason === 'RemovalUncounted';
  if (!approved && !found) return { entry, hold: LOOKING };

  if (!approved && !profilePlan.wanted && hasLostItsFleet(hub, profile, summary)) {
    return { entry: { chart, verdict: 'held', ticket: randomUUID(), selector: true }, hold: held(true) };
  }

  const foreseen = approved ? [] : clustersLosing(hub, chart, budget.limit.most + 1, step.chart && profile);
  try {
    const admitted = await budget.admit({ chart, cluster: clusterKeyOf(clusterNameOf(cluster)), foreseen, approved });
    if (admitted) return { entry: { chart, verdict: 'cleared' } };
    return { entry: { chart, verdict: 'held', ticket: randomUUID() }, hold: held() };
  } catch (error) {
    setTimeout(facts.wake, RETRY_DELAY).unref();
    const fix = 'Let profile-deployer get, create and update it, or run it with --removal-guard=false.';
    const message = `the removal cannot be counted in ${budget.title}: ${messageOf(error)}. ${fix}`;
    return { entry, hold: plannedHold('RemovalUncounted', retry('RemovalUncounted', message)) };
  }
}
