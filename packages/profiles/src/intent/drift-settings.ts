import { stall, type DriftExclusion, type Failure, type ProfileSpec } from '@beachhead/core';
import type { ReleaseName } from '../profile/profile-annotations.ts';
import type { OrderedRelease } from '../steps/release-order.ts';
import { targetFaultOf } from './object-target.ts';

// A profile's exclusions apply to all its releases. A selector on Helm's annotations narrows one to a single release.
const SCOPE = /^meta\.helm\.sh\/release-name=[^,]+,meta\.helm\.sh\/release-namespace=[^,]+/;

export function scopeExclusion({ paths, target }: DriftExclusion, release: ReleaseName): DriftExclusion {
  const annotationSelector = [scopeFor(release), target?.annotationSelector].filter(Boolean).join(',');
  return { paths, target: { ...target, annotationSelector } };
}

export function exclusionsScopedTo(release: ReleaseName, exclusions: readonly DriftExclusion[]): DriftExclusion[] {
  return exclusions.filter((exclusion) => scopeOf(exclusion) === scopeFor(release));
}

/**
 * A release's drift settings. The scope is stripped here, since a stored manifest lacks the annotations that it tests.
 */
export function driftOf(
  { syncMode, driftExclusions = [] }: ProfileSpec,
  release: ReleaseName,
): OrderedRelease['drift'] {
  if (syncMode !== 'ContinuousWithDriftDetection') return undefined;
  const own = exclusionsScopedTo(release, driftExclusions).map(({ paths, target }) => {
    const annotationSelector = target?.annotationSelector?.slice(scopeFor(release).length + 1) || undefined;
    return { paths, target: { ...target, annotationSelector } };
  });
  return { exclusions: [...driftExclusions.filter((exclusion) => !scopeOf(exclusion)), ...own] };
}

/** An exclusion that cannot be read must not be skipped, or repair would undo what it was meant to allow. */
export function exclusionFailureOf(
  exclusions: readonly DriftExclusion[] | undefined,
  parent: string,
): Failure | undefined {
  for (const [index, { paths = [], target = {} }] of (exclusions ?? []).entries()) {
    const field = `${parent}.driftExclusions[${index}]`;
    const path = paths.find((candidate) => !/^(\/([^~/]|~[01])*)*$/.test(candidate));
    if (path !== undefined) {
      return stall(
        'InvalidDriftExclusion',
        `${field}.paths has "${path}", which is no JSON pointer. Write one such as /spec/replicas.`,
      );
    }
    const fault = targetFaultOf(target, `${field}.target`);
    if (fault) return stall('InvalidDriftExclusion', fault);
  }
  return undefined;
}

function scopeFor({ releaseName, releaseNamespace }: ReleaseName): string {
  return `meta.helm.sh/release-name=${releaseName},meta.helm.sh/release-namespace=${releaseNamespace}`;
}

function scopeOf({ target }: DriftExclusion): string | undefined {
  return SCOPE.exec(target?.annotationSelector ?? '')?.[0];
}
