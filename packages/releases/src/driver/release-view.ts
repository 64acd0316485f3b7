import type { ReleaseName, ReleaseStatus } from '@beachhead/profiles';
import { deployedIn, ownerOf } from '../record/release-history.ts';
import { ReleaseRecords } from '../record/release-records.ts';
import type { ClusterLink } from './cluster-link.ts';

/** A release's records, as they were last read and written. */
export interface ReleaseView {
  records: ReleaseRecords;
  link: ClusterLink;
  /** The chart's version, if someone else made the deployed revision. */
  foreignVersion?: string;
}

export async function readView(link: ClusterLink, name: ReleaseName, signal: AbortSignal): Promise<ReleaseView> {
  const records = await ReleaseRecords.read({ client: link.client, signal }, name);
  const deployed = deployedIn(records.history);
  // Only a record of ours has its chart's version in a label.
  const payload = deployed && !deployed.stamp ? await records.payloadOf(deployed).catch(() => undefined) : undefined;
  signal.throwIfAborted();
  return { records, link, foreignVersion: payload?.chart?.metadata?.version?.slice(0, 63) };
}

export function seenIn({ records: { latest, history }, foreignVersion }: ReleaseView): ReleaseStatus['seen'] {
  const deployed = deployedIn(history);
  const gone = latest?.status === 'uninstalled';
  const { chartVersion = deployed && foreignVersion, request } = deployed?.stamp ?? {};
  const registration = gone ? undefined : latest?.registration;
  return {
    owner: gone ? undefined : ownerOf(history),
    ...{ revision: deployed?.revision, chartVersion, request },
    ...(registration && { registration }),
    ...(deployed?.unmatched && { unmatched: deployed.unmatched }),
  };
}
