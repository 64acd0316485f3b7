import {
  AGENT_LABEL,
  AGENT_NAME,
  agentBindingName,
  DEFAULT_AGENT_VALUES,
  hubNamespaceOf,
  identityOf,
} from '@beachhead/agents';
import {
  ClusterRoleBinding,
  isApiError,
  type Kind,
  type KubeClient,
  type KubeObject,
  Namespace,
  pause,
  RoleBinding,
} from '@beachhead/core';
import type { SveltosCluster } from '@beachhead/core';
import { printWarning } from '../changes.ts';

const MANAGER_TIMEOUT = 3000;

/** Whether an agent may have hub access for this cluster. A cluster that is back in push mode can still have it. */
export async function hasAgentAccess(hub: KubeClient, cluster: SveltosCluster): Promise<boolean> {
  if (cluster.spec?.pullMode) return true;
  try {
    return (await hub.get(Namespace, { name: hubNamespaceOf(identityOf(cluster)) })) !== undefined;
  } catch (error) {
    if (isApiError(error, 403)) return false;
    throw error;
  }
}

/** Revokes a deleted cluster's agent access. That is agent-manager's job, so this waits for it, then does the rest. */
export async function revokeAgentAccess(hub: KubeClient, cluster: SveltosCluster): Promise<void> {
  const namespace = hubNamespaceOf(identityOf(cluster));
  try {
    const deadline = performance.now() + MANAGER_TIMEOUT;
    let left = await grantsIn(hub, namespace);
    for (; left.length > 0 && performance.now() < deadline; left = await grantsIn(hub, namespace)) await pause(150);
    for (const [kind, { metadata }] of left) await hub.delete(kind, metadata);
    console.log(`The agent's access is revoked, and its hub namespace ${namespace} is being deleted.`);
  } catch (error) {
    if (!isApiError(error, 403)) throw error;
    printWarning(`agent-manager revokes the agent's access, but you may not check that it has: ${error.message}.`);
  }
  console.log(
    'The agent stays on the cluster, and keeps repairing the releases that it has. To stop it, run this there:\n' +
      `  kubectl delete -n ${DEFAULT_AGENT_VALUES.namespace} deployment/${AGENT_NAME} clusterrolebinding/${AGENT_NAME}\n` +
      `If it was given a namespace of another name, its binding is ${agentBindingName('NAMESPACE')}.`,
  );
}

/** The objects that grant an agent access. The namespace comes last, since its deletion can take long. */
async function grantsIn(hub: KubeClient, namespace: string): Promise<[Kind, KubeObject][]> {
  const scope = { namespace, labelSelector: `${AGENT_LABEL}=${namespace}`, metadataOnly: true };
  const lists = [RoleBinding, ClusterRoleBinding, Namespace].map(async (kind: Kind) => {
    const objects = await hub.list(kind, scope);
    return objects.filter(({ metadata }) => !metadata.deletionTimestamp).map((one): [Kind, KubeObject] => [kind, one]);
  });
  return (await Promise.all(lists)).flat();
}
