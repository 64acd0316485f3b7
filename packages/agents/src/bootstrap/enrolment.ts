import { type KubeClient, Lease, type ObjectName, pause, SveltosCluster } from '@beachhead/core';
import { AGENT_LEASE, type ClusterIdentity, hubNamespaceOf, identityOf } from '../identity.ts';

/**
 * On a push-mode cluster that is to have an agent. agent-manager sets `pullMode` once that agent has joined. The value
 * is the last renewal of the cluster's Lease before the move was requested, or `never`.
 */
export const MOVE_ANNOTATION = 'beachhead.dev/move-to-pull';

export interface Enrolment {
  cluster: SveltosCluster;
  /** The SveltosCluster before the enrolment, if there was one. */
  before: SveltosCluster | undefined;
}

/** Registers a pull-mode cluster. A cluster that is in push mode already stays so until its agent has joined. */
export async function enrolCluster(
  hub: KubeClient,
  name: Required<ObjectName>,
  labels?: Record<string, string>,
): Promise<Enrolment> {
  const before = await hub.get(SveltosCluster, name);
  if (!before) {
    const { apiVersion, kind } = SveltosCluster;
    const wanted = { apiVersion, kind, metadata: { ...name, labels }, spec: { pullMode: true } };
    return { before, cluster: await hub.create(SveltosCluster, wanted) };
  }
  const annotations = before.spec?.pullMode ? undefined : { [MOVE_ANNOTATION]: await lastRenewal(hub, before) };
  // Not an apply: that would drop the labels of an earlier run, and with them the releases that they select.
  return { before, cluster: await hub.patch(SveltosCluster, name, { metadata: { labels, annotations } }) };
}

/** Whether the manager prepared the cluster's hub namespace within `timeout` milliseconds. */
export async function awaitManager(hub: KubeClient, cluster: ClusterIdentity, timeout: number): Promise<boolean> {
  const deadline = performance.now() + timeout;
  while (!(await agentLeaseOf(hub, cluster))) {
    if (performance.now() > deadline) return false;
    await pause(150);
  }
  return true;
}

export function agentLeaseOf(hub: KubeClient, cluster: ClusterIdentity): Promise<Lease | undefined> {
  return hub.get(Lease, { namespace: hubNamespaceOf(cluster), name: AGENT_LEASE });
}

async function lastRenewal(hub: KubeClient, cluster: SveltosCluster): Promise<string> {
  return (await agentLeaseOf(hub, identityOf(cluster)))?.spec.renewTime ?? 'never';
}
