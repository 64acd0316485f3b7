import {
  hubNamespaceOf,
  identityOf,
  ORDER_NAME,
  orderIn,
  readParcel,
  unpackExtras,
  unpackRelease,
} from '@beachhead/agents';
import type { Parcel } from '@beachhead/agents';
import { hashOf, messageOf, ReleaseOrder, retry, stateOf, SveltosCluster, type AnyObject } from '@beachhead/core';
import {
  HELD_BY_SITE,
  intentOf,
  outageIn,
  releaseKeyOf,
  type LiveRelease,
  type ReleaseName,
} from '@beachhead/profiles';
import { renderOffline, secretsIn, type ChartArchive, type ReleasePreview } from '@beachhead/releases';
import type { ReportedCandidate } from './cluster-candidates.ts';
import { maskerOf } from './diff/masking.ts';
import type { Outcome } from './planned-change.ts';
import type { Planner } from './step-outcome.ts';

const RENDERED_HERE =
  'The cluster is in pull mode, so the diff is of two renders on this machine, without its API versions or lookups.';

/**
 * A release on a pull-mode cluster, which cannot be contacted. What runs there is rendered again from the order that
 * its agent carried out.
 */
export function pulledRelease(
  planner: Planner,
  cluster: SveltosCluster,
  candidates: readonly ReportedCandidate[],
  name: ReleaseName,
): ReleasePreview {
  const { pool, signal, offlineRenders } = planner;
  const live = reportedRelease(candidates, name);
  const kubeVersion = cluster.status?.version;
  // Renders are cached, since a fleet's clusters mostly run the same thing.
  const render = (
    request: Parameters<typeof renderOffline>[0],
    chart: ChartArchive,
    mask: (text: string) => string,
  ): Promise<AnyObject[]> => {
    const key = hashOf([
      chart.digest,
      releaseKeyOf(request),
      request.options,
      request.values,
      request.extras,
      kubeVersion,
    ]);
    const rendering = offlineRenders.get(key) ?? renderOffline(request, chart, { pool, signal, kubeVersion, mask });
    offlineRenders.set(key, rendering);
    return rendering;
  };
  return {
    live: () => live,
    render,
    async running() {
      if (live.revision === undefined) return { objects: [], values: {} };
      const { request, chart } = await answeredOrder(planner, cluster, name, live).catch((error: unknown) => {
        throw retry(
          'PullMode',
          `the cluster is in pull mode, and the hub cannot tell what runs there: ${messageOf(error)}.`,
        );
      });
      const { values, secretPaths = [], extras } = request;
      const mask = maskerOf([...secretsIn(values, secretPaths), ...(extras?.secrets ?? [])]);
      const discreet = Boolean(extras?.secrets?.length) || extras?.manifest?.secret;
      return { objects: await render(request, chart, mask), values, discreet };
    },
  };
}

async function answeredOrder(
  { hub, archives, signal }: Planner,
  cluster: SveltosCluster,
  name: ReleaseName,
  live: LiveRelease,
): Promise<{ request: Parameters<ReleasePreview['render']>[0]; chart: ChartArchive }> {
  const namespace = hubNamespaceOf(identityOf(cluster));
  const order = await hub.load(ReleaseOrder, { namespace, name: ORDER_NAME });
  const published = order && orderIn(order).releases.find((one) => releaseKeyOf(one) === releaseKeyOf(name));
  if (!published || published.digest !== live.request)
    throw new Error('its agent has not carried out the latest order');
  const read = (parcel: Parcel): Promise<Buffer> => readParcel(hub.client, namespace, parcel, signal);
  const release = unpackRelease(published, published.values && (await read(published.values)));
  const extras = published.extras && unpackExtras(published, await read(published.extras));
  return {
    request: { ...release, extras },
    chart: await archives.keep(published.archive.digest, () => read(published.archive)),
  };
}

/** A release as the hub's reports describe it. Its owner is the profile that reports a revision of it. */
function reportedRelease(candidates: readonly ReportedCandidate[], name: ReleaseName): LiveRelease {
  const [held] = candidates.flatMap(({ profile, reports }) =>
    reports.releases
      .filter((report) => releaseKeyOf(report) === releaseKeyOf(name))
      .filter(({ state, revision }) => state !== 'Conflict' && revision !== undefined)
      .map(({ state, revision, chartVersion, request }) => ({
        owner: intentOf(profile).owner,
        revision,
        chartVersion,
        // In any other state, the deployed revision is older than the reported request.
        request: state === 'Deployed' ? request : undefined,
      })),
  );
  return held ?? {};
}

/** Notes how its diff was made, and what would keep the agent from making the change now. */
export function withPullNotes(outcome: Outcome, cluster: SveltosCluster): Outcome {
  const held = stateOf(SveltosCluster, cluster).ready?.reason === HELD_BY_SITE;
  const until = outageIn(cluster) ? 'the agent is in touch with the hub' : held && 'the site lifts its hold';
  const waits = until && ['Install', 'Upgrade', 'TakeOver', 'Remove'].includes(outcome.action);
  const notes = [
    ...(outcome.notes ?? []),
    ...(outcome.objects ? [RENDERED_HERE] : []),
    ...(waits ? [`It would wait until ${until}.`] : []),
  ];
  return notes.length > 0 ? { ...outcome, notes } : outcome;
}
