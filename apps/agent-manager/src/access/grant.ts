import { AGENT_LEASE, type ClusterIdentity, HUB_TRUST, HUB_TRUST_KEY, identityOf } from '@beachhead/agents';
import {
  type Binding,
  ClusterRoleBinding,
  ConfigMap,
  type Hub,
  type Kind,
  type KubeObject,
  Lease,
  Namespace,
  type ObjectName,
  RoleBinding,
  sameJson,
  stall,
  type SveltosCluster,
  titleOf,
  wait,
} from '@beachhead/core';
import type { HubTrust } from '../trust/hub-trust.ts';
import { keepBootstrapAccount } from './bootstrap-account.ts';
import {
  agentBindingFor,
  isMarkedFor,
  markedObject,
  namespaceFor,
  publisherBindingFor,
  requesterBindingFor,
} from './hub-objects.ts';
import { isFlooding, requestsOf } from './requesters.ts';

export interface GrantOptions {
  /** The ServiceAccount that publishes orders. */
  deployer: ObjectName;
  trust: HubTrust;
}

/** Creates or repairs everything that a cluster has on the hub. */
export async function grant(hub: Hub, object: SveltosCluster, { deployer, trust }: GrantOptions): Promise<void> {
  const cluster = identityOf(object);
  await claimNamespace(hub, object);
  await keepBootstrapAccount(hub, cluster);
  await keepBinding(hub, RoleBinding, agentBindingFor(cluster));
  await keepBinding(hub, RoleBinding, publisherBindingFor(cluster, deployer));
  await keepRightToFile(hub, object);
  await keepTrust(hub, cluster, trust);

  // The Lease comes last, since it shows other controllers that the namespace is ready. The agent owns its spec.
  const lease = markedObject(cluster, Lease, AGENT_LEASE);
  const live = hub.get(Lease, lease.metadata, { wakeOn: marksChanged });
  if (!live || !hasMarksOf(lease, live)) await hub.client.apply(Lease, { ...lease, spec: {} });
}

async function claimNamespace(hub: Hub, object: SveltosCluster): Promise<void> {
  const cluster = identityOf(object);
  const desired = namespaceFor(cluster);
  // Unlike an apply, a create fails on someone else's namespace that the cache has yet to show.
  const live = hub.get(Namespace, desired.metadata) ?? (await hub.create(Namespace, desired));
  if (live.metadata.deletionTimestamp) throw wait('NamespaceTerminating', `${titleOf(live)} is still being deleted.`);
  if (!isMarkedFor(cluster, live)) {
    // A binding left from a deleted namespace would grant access to any `bootstrap` account in this foreign one.
    const requester = hub.get(ClusterRoleBinding, desired.metadata);
    if (requester) await hub.delete(ClusterRoleBinding, requester);
    const message = `${titleOf(live)} exists, but was not made for this cluster, so its agent cannot join. Delete that namespace, or remove the cluster and register it again.`;
    throw stall('NamespaceTaken', message);
  }
  if (!hasMarksOf(desired, live)) await hub.patch(Namespace, live, { metadata: desired.metadata });
}

async function keepBinding(hub: Hub, kind: Kind<Binding>, desired: Binding): Promise<void> {
  const live = hub.get(kind, desired.metadata);
  // The role of a binding cannot be changed.
  if (live && !sameJson(live.roleRef, desired.roleRef)) await hub.delete(kind, live);
  await hub.apply(kind, desired);
}

// Suspends the right to create CSRs during a flood: a denial does not stop the next, and no quota covers the kind.
async function keepRightToFile(hub: Hub, object: SveltosCluster): Promise<void> {
  const cluster = identityOf(object);
  const desired = requesterBindingFor(cluster);
  if (!isFlooding(requestsOf(hub, cluster))) return keepBinding(hub, ClusterRoleBinding, desired);
  const live = hub.get(ClusterRoleBinding, desired.metadata);
  if (!live) return;
  await hub.delete(ClusterRoleBinding, live);
  hub.event(object, {
    type: 'Warning',
    reason: 'RequestsSuspended',
    message:
      'Too many certificate requests of this cluster came to nothing, so it may file none until they have been cleaned up. If its agent did not file them, remove the cluster and join it again.',
  });
}

async function keepTrust(hub: Hub, cluster: ClusterIdentity, trust: HubTrust): Promise<void> {
  const desired = markedObject(cluster, ConfigMap, HUB_TRUST);
  const [{ bundle, complete }, live] = await Promise.all([trust.read(hub), hub.load(ConfigMap, desired.metadata)]);
  const published = live?.data?.[HUB_TRUST_KEY];
  // A mistake in the operator's CA list must not remove a CA that the hub already uses.
  const wanted = complete ? bundle : (published ?? bundle);
  if (live && published === wanted && hasMarksOf(desired, live)) return;
  await hub.apply(ConfigMap, { ...desired, data: { [HUB_TRUST_KEY]: wanted } });
}

function hasMarksOf({ metadata: desired }: KubeObject, { metadata: live }: KubeObject): boolean {
  return (['labels', 'annotations'] as const).every((field) =>
    Object.entries(desired[field] ?? {}).every(([key, value]) => live[field]?.[key] === value),
  );
}

function marksChanged({ metadata: before }: KubeObject, { metadata: after }: KubeObject): boolean {
  return !sameJson([before.labels, before.annotations], [after.labels, after.annotations]);
}
