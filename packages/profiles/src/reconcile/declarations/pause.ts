import type { ClusterProfile, Kind, KubeObject } from '@beachhead/core';
import { pauseOf } from '../../clusters/cluster-api.ts';
import { isGeneratedFrom } from '../../generate/cluster-profile-for.ts';
import { pausePatchFor } from '../../profile/controls.ts';
import type { WritingHub } from '../writing-pass.ts';

/**
 * Pauses a declaration's profile if the declaration is paused, since it would go on following clusters and their labels
 * by itself. It gives the profile as it is stored afterwards.
 */
export async function passOnPause<T extends ClusterProfile | undefined>(
  hub: WritingHub,
  kind: Kind<ClusterProfile>,
  source: KubeObject,
  profile: T,
): Promise<T | ClusterProfile> {
  const patch = profile && isGeneratedFrom(profile, source) && pauseOf(source) && pausePatchFor(profile, true);
  return profile && patch ? hub.patch(kind, profile, patch) : profile;
}

/** Call it only once the profile is up to date, or the deployer would act on what it said before the pause. */
export async function endPause(
  hub: WritingHub,
  kind: Kind<ClusterProfile>,
  profile: ClusterProfile,
): Promise<ClusterProfile> {
  const patch = pausePatchFor(profile, false);
  return patch ? hub.patch(kind, profile, patch) : profile;
}
