import { findCondition, Profile, progressing, stall, stateOf, titleOf, wait } from '@beachhead/core';
import type { Fact, Failure, HelmChartProxy, Outcome } from '@beachhead/core';
import { HEALTH_UNKNOWN } from '../declaration-inputs.ts';

// CAAPH's names, which its users' scripts wait for.
const UP_TO_DATE = 'HelmReleaseProxySpecsUpToDate';
const RELEASES_READY = 'HelmReleaseProxiesReady';

/** The status of a HelmChartProxy whose profile is up to date. */
export function proxyOutcomeOf(profile: Profile): Outcome<HelmChartProxy> {
  const failure = proxyFailureOf(profile);
  const version = profile.spec.helmCharts?.[0]?.chartVersion;
  const message = `version ${version} is ${stateOf(Profile, profile).ready?.message}`;
  return {
    failure,
    ready: { reason: 'Deployed', message },
    status: { matchingClusters: profile.status?.matchingClusters },
    conditions: [
      { type: UP_TO_DATE, status: 'True', reason: 'Generated', message: `${titleOf(profile)} is up to date` },
      failure ? denial(RELEASES_READY, failure) : { type: RELEASES_READY, status: 'True', reason: 'Deployed', message },
      healthOfProfile(profile),
    ],
  };
}

/** The conditions of a proxy whose profile cannot be brought up to date. */
export function unresolvedOutcomeOf(failure: Failure, health: Fact = HEALTH_UNKNOWN): Outcome<HelmChartProxy> {
  return { conditions: [denial(UP_TO_DATE, failure), denial(RELEASES_READY, failure), health] };
}

export function healthOfProfile(profile: Profile): Fact {
  const waiting = { ...HEALTH_UNKNOWN, message: 'waiting for profile-deployer' };
  return findCondition(stateOf(Profile, profile).conditions, 'Healthy') ?? waiting;
}

function proxyFailureOf(profile: Profile): Failure | undefined {
  const { fresh, ready, conditions } = stateOf(Profile, profile);
  if (!fresh || !ready) return progressing(`waiting for profile-deployer to take up ${titleOf(profile)}`);
  if (ready.status === 'True') return undefined;
  return (findCondition(conditions, 'Stalled')?.status === 'True' ? stall : wait)(ready.reason, ready.message);
}

function denial(type: string, { reason, message }: Failure): Fact {
  return { type, status: 'False', reason, message };
}
