import { hashOf, titleOf, type Failure } from '@beachhead/core';
import { declarationOf, intentOf, releaseKeyOf, requestDigestOf, retryTokenOf } from '@beachhead/profiles';
import type { ChartIntent, ReleaseReport, ReleaseStatus, Step } from '@beachhead/profiles';
import type { Driver } from '../driver.ts';
import type { RecordedPlan } from '../summaries/summary-writer.ts';

/** What one pass knows of one release. */
export interface ReleaseObservation {
  release: string;
  declaredBy: string;
  /** What the release's record names, if this declaration holds it. */
  owner: string;
  /** With `Abandon`, its profile has let go of it and uninstalls nothing. */
  action: Step['action'] | 'Abandon';
  /** The profile has an entry for it. One that says to uninstall it does so whoever installed it. */
  listed?: boolean;
  request?: RequestedInputs;
  retry?: string;
  status: ReleaseStatus;
  failure?: Failure;
  /** What the summary said last. */
  before?: ReleaseReport;
}

export interface RequestedInputs {
  digest: string;
  version?: string;
  /** By the cause that a change of it is. */
  inputs: Record<string, string>;
}

const UNCHECKED: ReleaseStatus = { phase: 'Unchecked' };

/** One for each release that a profile holds or has just let go. While the cluster is `cutOff`, nothing has failed. */
export function observationsOf(
  plans: readonly RecordedPlan[],
  driver: Pick<Driver, 'statusOf'>,
  cutOff: boolean,
): ReleaseObservation[] {
  const observations = new Map<string, ReleaseObservation>();
  const planned = new Set(plans.flatMap(({ plan }) => plan.steps.map(releaseKeyOf)));
  for (const { plan, previous } of plans) {
    const { profile } = plan;
    const token = retryTokenOf(profile);
    const declared = { declaredBy: titleOf(declarationOf(profile)), owner: intentOf(profile).owner };
    const reports = new Map(previous.releases.map((report) => [releaseKeyOf(report), report]));
    for (const step of plan.steps.filter(({ record }) => record === 'Managing')) {
      const release = releaseKeyOf(step);
      if (step.action === 'Leave' && observations.has(release)) continue;
      const status = step.action === 'Leave' ? UNCHECKED : driver.statusOf(release);
      // What keeps a release from being planned counts only if a person has to mend it.
      const failure = step.failure?.remedy === 'stall' ? step.failure : status.failure;
      observations.set(release, {
        ...{
          release,
          ...declared,
          action: step.action,
          listed: step.chart !== undefined,
          status,
          before: reports.get(release),
        },
        request: step.action === 'Deploy' && step.chart ? requestOf(step.chart) : undefined,
        retry: token && short(hashOf(token)),
        failure: cutOff || failure?.progressing ? undefined : failure,
      });
    }
    for (const [release, before] of plan.wanted ? [] : reports) {
      if (planned.has(release) || before.state === 'Conflict') continue;
      observations.set(release, { release, ...declared, action: 'Abandon', status: UNCHECKED, before });
    }
  }
  return [...observations.values()];
}

/** Whether news of the release is to be expected soon. */
export function isUnderWay({ action, status: { phase, hold, rolledBack } }: ReleaseObservation): boolean {
  if (action !== 'Deploy' && action !== 'Remove') return false;
  // One whose hold has just ended is still Waiting.
  if (phase === 'Waiting') return !rolledBack && (!hold || hold.reason === 'Dependency');
  return phase === 'Working' || phase === 'Unchecked';
}

// The clusters that a profile treats alike share one intent.
const requests = new WeakMap<ChartIntent, RequestedInputs>();

function requestOf(chart: ChartIntent): RequestedInputs | undefined {
  const { request, inputs, objects } = chart;
  if (!request || requests.has(chart)) return requests.get(chart);
  const digests = {
    ChartVersion: objects ? undefined : hashOf(request.chart.version),
    ChartContent: objects ? undefined : hashOf(request.chart.digest ?? request.chart),
    Values: inputs?.values ?? request.valuesDigest ?? hashOf(request.values),
    Objects: inputs?.objects,
    Patches: inputs?.patches,
    Metadata: inputs?.metadata,
    Options: requestDigestOf({ chart: { ...request.chart, digest: '' }, values: {}, options: request.options }),
  };
  const given = Object.entries(digests).flatMap(([cause, digest]) => (digest ? [[cause, short(hashOf(digest))]] : []));
  const { digest } = request;
  requests.set(chart, {
    digest,
    version: request.chart.version || undefined,
    inputs: Object.fromEntries(given) as RequestedInputs['inputs'],
  });
  return requests.get(chart);
}

function short(digest: string): string {
  return digest.slice(0, 8);
}
