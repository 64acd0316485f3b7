import { ClusterProfile, type Kind, type KubeObject, type ObjectName, type ProfileSpec } from '@beachhead/core';

/** A ClusterProfile or a Profile, which have the same shape. */
export type AnyProfile = ClusterProfile;

export type Lookup = <T extends KubeObject>(kind: Kind<T>, name: ObjectName) => T | undefined;

/** Sveltos's CRDs, unlike ours, admit a profile that has no spec. */
export function specOf(profile: { spec?: ProfileSpec }): ProfileSpec {
  return profile.spec ?? {};
}

export function isDryRun(profile: { spec?: ProfileSpec }): boolean {
  return specOf(profile).syncMode === 'DryRun';
}

/** A declaration's priority is subtracted from this, to give its profile's tier. */
export const LAST_TIER: number = 2 ** 31 - 1;
