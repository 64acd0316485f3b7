import { clip, type Fact, type Failure, type LocalChart, type LocalChartDetails, type Outcome } from '@beachhead/core';
import { progressing, wait } from '@beachhead/core';
import type { DriftGuard, Unhealthy } from '@beachhead/objects';
import type { Render } from '../render/index.ts';

const LISTED = 20;

/** The observed state of a HelmChart at the end of a pass. */
export interface ChartObservation {
  /** Of the render that is fully applied and guarded against drift, which may be for an earlier spec. */
  details?: LocalChartDetails;
  health?: Unhealthy | 'healthy';
  drift?: DriftGuard['unrepaired'];
  /** Why the cluster is not as the spec says. */
  failure?: Failure;
}

/** A chart's author controls every name in a render, so all of them are truncated. */
export function detailsOf({ chart, objects, hooks, hiddenLookups }: Render): LocalChartDetails {
  const skippedHooks = hooks.slice(0, LISTED).map(({ kind, name, events }) => ({
    kind: clip(kind, 63),
    name: clip(name, 253),
    events: events.slice(0, 10).map((event) => clip(event, 30)),
  }));
  return {
    chart: { name: clip(chart.name, 253), version: clip(chart.version, 128), digest: chart.digest },
    objects: objects.length,
    skippedHooks: hooks.length > 0 ? skippedHooks : undefined,
    skippedHookCount: hooks.length || undefined,
    hiddenLookups: hiddenLookups?.slice(0, LISTED).map((lookup) => clip(lookup, 400)),
  };
}

export function describeChart({ details, health, drift, failure }: ChartObservation): Outcome<LocalChart> {
  const title = `${details?.chart?.name} ${details?.chart?.version}`;
  const unhealthy = healthFailureOf(health);
  const skipped = details?.skippedHookCount ? ` Hooks left out: ${details.skippedHookCount}.` : '';
  const conditions = [factOf('Applied', failure, `The objects of ${title} are applied.`)];
  if (details) conditions.push(factOf('Healthy', unhealthy, `The objects of ${title} are healthy.`));
  return {
    ...(details && { status: details, details }),
    conditions,
    failure: failure ?? unhealthy,
    ready: {
      reason: 'Installed',
      message: `${title} is installed and healthy${drift ? `, but ${drift.message}` : '.'}${skipped}`,
    },
  };
}

function healthFailureOf(health: ChartObservation['health']): Failure | undefined {
  if (health === 'healthy') return undefined;
  if (!health) return progressing("the chart's objects have not been read yet.");
  return health.failed ? wait('Unhealthy', `${health.message}.`) : progressing(`${health.message}.`);
}

function factOf(type: string, failure: Failure | undefined, message: string): Fact {
  if (failure) return { type, status: 'False', reason: failure.reason, message: failure.message };
  return { type, status: 'True', reason: type, message };
}
