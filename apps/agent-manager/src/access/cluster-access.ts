import {
  CertificateSigningRequest,
  formatIdentity,
  hubNamespaceOf,
  identityOf,
  INSTALL_ANNOTATION,
  MOVE_ANNOTATION,
  parseIdentity,
} from '@beachhead/agents';
import type { ClusterIdentity } from '@beachhead/agents';
import {
  ClusterRoleBinding,
  defineIndex,
  defineKeyController,
  Failure,
  isApiError,
  Lease,
  Namespace,
  ReleaseOrder,
  RoleBinding,
  ServiceAccount,
  SveltosCluster,
  trigger,
  wait,
} from '@beachhead/core';
import type { Controller, Hub, Kind, KubeObject, ObjectName, Pass } from '@beachhead/core';
import { grant, type GrantOptions } from './grant.ts';
import { agentBindingFor, clusterBehind, isMarkedFor, requesterBindingFor } from './hub-objects.ts';

const ordersByNamespace = defineIndex(ReleaseOrder, ({ metadata }) => [metadata.namespace ?? '']);

/** Grants and revokes the hub namespace and RBAC of each cluster that has an agent. A key is a cluster's identity. */
export function clusterAccess(options: GrantOptions): Controller {
  return defineKeyController({
    name: 'cluster-access',
    triggers: [
      trigger(SveltosCluster, (object) => [formatIdentity(identityOf(object))]),
      // These find the clusters that were deleted while agent-manager was down.
      ...[Namespace, RoleBinding, ClusterRoleBinding].map((kind: Kind) => trigger(kind, keysBehind)),
    ],
    reads: [ServiceAccount, Lease, ReleaseOrder, CertificateSigningRequest],
    groupOf: (key) => parseIdentity(key)?.namespace ?? key,
    async reconcile(key, pass) {
      const { hub } = pass;
      const cluster = parseIdentity(key);
      if (!cluster) return;
      const cached = sameLife(cluster, hub.get(SveltosCluster, cluster));
      if (cached && !hub.selects(cached)) return;
      const holdings = accessObjectsOf(hub, cluster);
      if (cached && (wantsAgent(cached) || (holdings.length > 0 && keepsAccess(cached, cachedOrders(hub, cluster))))) {
        await grant(hub, cached, options).catch((error: unknown) => {
          reportFailure(hub, cached, error);
          throw error;
        });
        return;
      }
      if (holdings.length === 0) return;

      // If the API server disagrees with the caches, they are stale, and this key is requeued when they catch up.
      const live = await readCluster(hub, cluster);
      if (live && (!cached || keepsAccess(live, await readOrders(hub, cluster)))) return;
      await revoke(pass, holdings);
    },
  });
}

// The deployer owns the cluster's status, so a failure can only be reported as an event.
function reportFailure(hub: Hub, object: SveltosCluster, error: unknown): void {
  if (error instanceof Failure && error.remedy === 'stall') {
    hub.event(object, { type: 'Warning', reason: error.reason, message: error.message });
  } else if (isApiError(error, 400, 403, 422) && error.causes[0]?.reason !== 'NamespaceTerminating') {
    const message = `The hub refused what the agent needs: ${error.message}. Check agent-manager's roles, and the hub's admission policies.`;
    hub.event(object, { type: 'Warning', reason: 'AccessNotGranted', message });
  }
}

function keysBehind(object: KubeObject): string[] {
  const cluster = clusterBehind(object);
  return cluster ? [formatIdentity(cluster)] : [];
}

function sameLife(cluster: ClusterIdentity, object: SveltosCluster | undefined): SveltosCluster | undefined {
  return object?.metadata.uid === cluster.uid ? object : undefined;
}

function cachedOrders(hub: Hub, cluster: ClusterIdentity): ReleaseOrder[] {
  return hub.find(ordersByNamespace, hubNamespaceOf(cluster));
}

// Uses a list, because a get answers 404 both for a deleted cluster and for a missing CRD.
async function readCluster(hub: Hub, cluster: ClusterIdentity): Promise<SveltosCluster | undefined> {
  if (!hub.serves(SveltosCluster)) {
    throw wait('CRDMissing', 'the SveltosCluster CRD is not installed, so no access is revoked.');
  }
  const scope = { namespace: cluster.namespace, fieldSelector: `metadata.name=${cluster.name}` };
  const [object] = await hub.client.list(SveltosCluster, scope);
  return sameLife(cluster, object);
}

async function readOrders(hub: Hub, cluster: ClusterIdentity): Promise<ReleaseOrder[]> {
  try {
    return await hub.client.list(ReleaseOrder, { namespace: hubNamespaceOf(cluster) });
  } catch (error) {
    if (isApiError(error, 404)) return [];
    throw error;
  }
}

/** A cluster in pull mode, or one in push mode that is being given an agent. */
export function wantsAgent({ metadata: { annotations = {}, deletionTimestamp }, spec }: SveltosCluster): boolean {
  if (deletionTimestamp) return false;
  return spec?.pullMode === true || INSTALL_ANNOTATION in annotations || MOVE_ANNOTATION in annotations;
}

/**
 * After a move back to push mode, an agent keeps its access until it has acknowledged the withdrawal of its order. If
 * cut off earlier, it would keep repairing releases to match its last order, and fight the deployer.
 */
export function keepsAccess(cluster: SveltosCluster, orders: readonly ReleaseOrder[]): boolean {
  return wantsAgent(cluster) || (!cluster.metadata.deletionTimestamp && !orders.every(isWithdrawn));
}

function isWithdrawn({ metadata, spec, status }: ReleaseOrder): boolean {
  return spec.withdrawn === true && status?.stopped === true && status.observedGeneration === metadata.generation;
}

/** The objects that give a cluster access, in deletion order. The namespace is last, as its deletion can hang. */
export function accessObjectsOf(hub: Hub, cluster: ClusterIdentity): [Kind, KubeObject][] {
  const places: [Kind, ObjectName][] = [
    [RoleBinding, agentBindingFor(cluster).metadata],
    [ClusterRoleBinding, requesterBindingFor(cluster).metadata],
    [Namespace, { name: hubNamespaceOf(cluster) }],
  ];
  return places.flatMap(([kind, name]): [Kind, KubeObject][] => {
    const live = hub.get(kind, name);
    if (!live || live.metadata.deletionTimestamp) return [];
    return kind !== Namespace || isMarkedFor(cluster, live) ? [[kind, live]] : [];
  });
}

export async function revoke({ hub, log }: Pass, holdings: [Kind, KubeObject][]): Promise<void> {
  for (const [kind, object] of holdings) await hub.delete(kind, object);
  log.info('Access revoked');
}
