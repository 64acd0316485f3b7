import { CapiCluster, keyOf, SveltosCluster, type ClusterSummary, type ObjectName } from '@beachhead/core';
import { outageIn, pauseOf, targetClusterOf } from '@beachhead/profiles';
import { troubleFrom, type Trouble } from './placement.ts';
import { type Snapshot } from '../hub/snapshot.ts';

export interface Registration {
  /** Such as `SveltosCluster default/dev`. Undefined if it is not registered, or may not be read. */
  title?: string;
  kubernetesVersion?: string;
  /** Its SveltosCluster, if that is in pull mode. */
  pulling?: SveltosCluster;
  outage?: Trouble;
  /** Why it is paused. */
  pause?: string;
}

export function registrationOf(
  name: ObjectName,
  snapshot: Snapshot,
  summaries: readonly ClusterSummary[],
): Registration {
  const { reference, version, failure } = targetClusterOf(
    name,
    undefined,
    (kind, wanted) => snapshot.get(kind, wanted),
    summaries,
  );
  if (reference) {
    const sveltos = snapshot.get(SveltosCluster, name);
    const pulling = sveltos?.spec?.pullMode ? sveltos : undefined;
    // An agent's absence has reasons of its own, where the generator says only that the cluster is unavailable.
    const absence = failure?.reason === 'ClusterUnavailable' && pulling ? outageIn(pulling)?.reason : undefined;
    const outage = failure && troubleFrom({ reason: absence ?? failure.reason, message: failure.message });
    const object = sveltos ?? snapshot.get(CapiCluster, name);
    const pause = object && pauseOf(object)?.message;
    return { title: `${reference.kind} ${keyOf(name)}`, kubernetesVersion: version, pulling, outage, pause };
  }
  if (!snapshot.sees(SveltosCluster, name.namespace) || !snapshot.sees(CapiCluster, name.namespace)) return {};
  const message = `there is no SveltosCluster or Cluster API Cluster ${keyOf(name)}. Register it with "beachhead cluster add" or "beachhead cluster join".`;
  return { outage: { state: 'Failed', reason: 'ClusterNotFound', message } };
}
