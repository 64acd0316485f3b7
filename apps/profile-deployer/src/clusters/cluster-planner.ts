import { Failure } from '@beachhead/core';
import type { ClusterSummary, OrderContext } from '@beachhead/core';
import {
  asksForVerification,
  candidatesFor,
  clusterNameOf,
  enabledChartsOf,
  holdOfCluster,
  observedIn,
  OVERRIDDEN,
  planCluster,
  registrationIdOf,
  releaseKeyOf,
} from '@beachhead/profiles';
import type { Candidate, ClusterFacts, ClusterPlan, ReleaseStep } from '@beachhead/profiles';
import {
  releaseSourcesOf,
  type ArchiveStore,
  type ClusterValuesResolver,
  type PlanSources,
  type Verifiers,
} from '@beachhead/releases';
import type { Driver, Failing } from '../driver.ts';
import type { Gate, GateContext } from './gates.ts';

export interface PlannerParts {
  archives: ArchiveStore;
  resolver: ClusterValuesResolver;
  verifiers: Verifiers;
  /** Each plan passes through these in turn. */
  gates: readonly Gate[];
  hubIdentity(this: void): Promise<string | undefined>;
}

/** A plan that has passed the gates, with the sources of its charts and values. */
export interface Planned extends PlanSources {
  plan: ClusterPlan;
  /** The releases that it leaves alone because of a fault, such as values that cannot be read. */
  failing: Failing;
  context: OrderContext;
}

/** The reasons for which a profile leaves a release alone on purpose, and not because of a fault. */
const DELIBERATE = ['Conflict', OVERRIDDEN, 'DryRun', 'Paused'];

/** Reads the inputs of `planCluster` from the hub, and caches each cluster's charts and rendered values. */
export class ClusterPlanner {
  readonly #parts: PlannerParts;

  constructor(parts: PlannerParts) {
    this.#parts = parts;
  }

  async plan(key: string, context: Omit<GateContext, 'plan'>, summaries: readonly ClusterSummary[]): Promise<Planned> {
    const { archives, resolver, verifiers, gates, hubIdentity } = this.#parts;
    const { hub, cluster, driver, clusterUid } = context;
    const candidates = candidatesFor(hub, cluster, summaries);
    const values = await resolver.resolve(key, context, cluster, candidates);
    const { reachability } = driver;
    const hold = holdOfCluster(cluster);
    let plan = planCluster({
      candidates,
      hold,
      holders: holdersOf(driver, candidates, values.byChart),
      kubeVersion: reachability?.reachable ? reachability.version : undefined,
      values: values.byChart,
    });
    const sources = await releaseSourcesOf(hub, archives, plan, clusterNameOf(cluster).namespace, values, verifiers);
    for (const gate of gates) plan = await gate({ ...context, plan });
    const observed = observedIn(plan);
    return {
      ...{ ...sources, plan, failing: hold ? new Map() : failingIn(plan), retry: sources.retry || values.retry },
      context: {
        ...{ clusterUid, hub: await hubIdentity(), registration: registrationIdOf(cluster) },
        observed: observed.length > 0 ? observed : undefined,
      },
    };
  }

  /** Gives a plan's steps to the driver, and keeps the archives that they name. */
  handOver(key: string, { plan, sources, grants, failing, context }: Planned, driver: Driver, wake: () => void): void {
    this.#parts.archives.keep(key, grants);
    const known = foundRemovals(plan.steps, driver);
    driver.follow(plan.steps, sources, context, failing);
    if (foundRemovals(plan.steps, driver).some((release) => !known.includes(release))) wake();
  }

  forget(key: string): void {
    this.#parts.archives.keep(key, []);
    this.#parts.resolver.forget(key);
  }
}

function holdersOf(
  driver: Driver,
  candidates: readonly Candidate[],
  values: ClusterFacts['values'],
): Map<string, string | undefined> {
  const keys = candidates.flatMap(enabledChartsOf).map((chart) => {
    const resolved = values?.get(chart);
    return releaseKeyOf(resolved instanceof Failure ? chart : (resolved?.intent ?? chart));
  });
  return new Map(keys.map((key) => [key, driver.statusOf(key).seen?.owner]));
}

function failingIn({ profiles }: ClusterPlan): Failing {
  const left = profiles.flatMap(({ steps }) => steps).filter(({ action }) => action === 'Leave');
  return new Map(
    left
      .filter(({ failure }) => failure && !DELIBERATE.includes(failure.reason))
      .map((step) => [
        releaseKeyOf(step),
        { asksForVerification: !!step.chart && asksForVerification(step.chart.entry) },
      ]),
  );
}

/**
 * The removals that have found something to uninstall, and wait for the removal guard. A removal that was under another
 * hold joins them as soon as the driver has the new steps, and the driver does not call `onChange` for that.
 */
function foundRemovals(steps: readonly ReleaseStep[], driver: Driver): string[] {
  const removals = steps.filter(({ action }) => action === 'Remove').map(releaseKeyOf);
  return removals.filter((key) => driver.statusOf(key).hold?.reason === 'RemovalCheck');
}
