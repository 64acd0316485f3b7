import { hashOf, titleOf, type Failure } from '@beachhead/core';
import { declarationOf, intentOf, releaseKeyOf, requestDigestOf, retryTokenOf } from '@beachhead/profiles';
import type { ChartIntent, ReleaseReport, ReleaseStatus, Step } from '@beachhead/profiles';
import type { Driver } from '../driver.ts';
import type { RecordedPlan } from '../summaries/summary-writer.ts';

/** What one pass knows of one release. */
export interface ReleaseObservation {
  release: string;
  declaredBy: string;
  /** The owner that the release's record names if this declaration owns it. */
  owner: string;
  /** `Abandon` means that its profile no longer manages the release, and uninstalls nothing. */
  action: Step['action'] | 'Abandon';
  /** The profile has an entry for the release. An Uninstall entry removes it whoever installed it. */
  listed?: boolean;
  request?: RequestedInputs;
  retry?: string;
  status: ReleaseStatus;
  failure?: Failure;
  /** The release's previous report in the summary. */
  before?: ReleaseReport;
}

export interface RequestedInputs {
  digest: string;
  version?: string;
  /** A short digest of each input, keyed by the history cause that a change to it gives. */
  inputs: Record<string, string>;
}

const UNCHECKED: ReleaseStatus = { phase: 'Unchecked' };

/** One for each release that a profile manages or has just dropped. While `cutOff`, no failure is reported. */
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
      // A planning failure is recorded only if it is a stall, which needs a person to fix it.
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

/** Whether the release's status is likely to change soon. */
export function isUnderWay({ action, status: { phase, hold, rolledBack } }: ReleaseObservation): boolean {
  if (action !== 'Deploy' && action !== 'Remove') return false;
  // A release whose hold has just ended is still Waiting.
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
