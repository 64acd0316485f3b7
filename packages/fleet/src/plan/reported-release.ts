import { stateOf, SveltosCluster } from '@beachhead/core';
import {
  HELD_BY_SITE,
  intentOf,
  outageIn,
  releaseKeyOf,
  type LiveRelease,
  type ReleaseName,
} from '@beachhead/profiles';
import type { ReportedCandidate } from './cluster-candidates.ts';
import type { Outcome } from './planned-change.ts';

export const OUT_OF_SIGHT: string =
  "the cluster is in pull mode, so this goes by its agent's last report. It cannot show the objects that would " +
  'change, whether the chart renders there, or a release that was installed by hand.';

/** A release on a cluster that cannot be asked. */
export interface ReportedRelease {
  live(): LiveRelease;
}

/** What the hub has been told of a release. The profile that reports a revision of it is the one that holds it. */
export function reportedRelease(candidates: readonly ReportedCandidate[], name: ReleaseName): ReportedRelease {
  const [held] = candidates.flatMap(({ profile, reports }) =>
    reports.releases
      .filter((report) => releaseKeyOf(report) === releaseKeyOf(name))
      .filter(({ state, revision }) => state !== 'Conflict' && revision !== undefined)
      .map(({ state, revision, chartVersion, request }) => ({
        owner: intentOf(profile).owner,
        revision,
        chartVersion,
        // In any other state, the revision is older than the request that the report answers.
        request: state === 'Deployed' ? request : undefined,
      })),
  );
  return { live: () => held ?? {} };
}

/** Notes what would keep the agent from making a change now. */
export function withDelay(outcome: Outcome, cluster: SveltosCluster): Outcome {
  const held = stateOf(SveltosCluster, cluster).ready?.reason === HELD_BY_SITE;
  const until = outageIn(cluster) ? 'the agent is in touch with the hub' : held && 'the site lifts its hold';
  if (!until || !['Install', 'Upgrade', 'TakeOver', 'Remove'].includes(outcome.action)) return outcome;
  return { ...outcome, notes: [...(outcome.notes ?? []), `It would wait until ${until}.`] };
}
