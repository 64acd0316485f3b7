import type { ReleaseName, ReleaseStatus } from '@beachhead/profiles';
import { deployedIn, ownerOf, takenOverIn } from '../record/release-history.ts';
import type { ReleaseRecord } from '../record/release-labels.ts';
import { ReleaseRecords } from '../record/release-records.ts';
import type { ClusterLink } from './cluster-link.ts';

/** A release's records, as they were last read and written. */
export interface ReleaseView {
  records: ReleaseRecords;
  link: ClusterLink;
  /** The last revision of someone else's that was seen deployed, with its chart's version. */
  foreign?: { uid?: string; chartVersion?: string };
}

export async function readView(
  link: ClusterLink,
  name: ReleaseName,
  signal: AbortSignal,
  earlier?: ReleaseView,
): Promise<ReleaseView> {
  const records = await ReleaseRecords.read({ client: link.client, signal }, name);
  const deployed = deployedIn(records.history);
  // Only a record of ours has its chart's version in a label.
  const payload = deployed && !deployed.stamp ? await records.payloadOf(deployed).catch(() => undefined) : undefined;
  signal.throwIfAborted();
  const foreign = payload && {
    uid: deployed?.secret.uid,
    chartVersion: payload.chart?.metadata?.version?.slice(0, 63),
  };
  return { records, link, foreign: foreign ?? earlier?.foreign };
}

export function seenIn({ records: { latest, history }, foreign }: ReleaseView): ReleaseStatus['seen'] {
  const [deployed, former] = [deployedIn(history), takenOverIn(history)];
  const gone = latest?.status === 'uninstalled';
  const registration = gone ? undefined : latest?.registration;
  const versionOf = ({ stamp, secret }: ReleaseRecord): string | undefined =>
    stamp?.chartVersion ?? (secret.uid === foreign?.uid ? foreign?.chartVersion : undefined);
  return {
    owner: gone ? undefined : ownerOf(history),
    ...{
      revision: deployed?.revision,
      chartVersion: deployed && versionOf(deployed),
      request: deployed?.stamp?.request,
    },
    ...(deployed && { record: deployed.secret.uid?.slice(0, 8) }),
    ...(former && { former: { revision: former.revision, chartVersion: versionOf(former) } }),
    ...(registration && { registration }),
    ...(deployed?.unmatched && { unmatched: deployed.unmatched }),
  };
}
