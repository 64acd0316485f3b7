import { Deployment, type KubeClient, Lease } from '@beachhead/core';
import { type AppOptions, createApp, type LocalApp } from './app.ts';
import { accountKubeconfig, podSettingsOf } from './pod.ts';
import { writeFiles } from './processes/run.ts';
import type { Workspace } from './processes/workspace.ts';

export interface AgentOptions extends Pick<AppOptions, 'bundles' | 'args' | 'env'> {
  /** The workload cluster, as its administrator. */
  cluster: { client: KubeClient; kubeconfig: string };
  /** Where the agent's manifest has been applied. */
  namespace: string;
}

// No kubelet is there to renew it, and a demo may be left running.
const TOKEN_SECONDS = 30 * 24 * 3600;

/** The process that would run in the Pod of an agent's Deployment: its ServiceAccount, arguments and environment. */
export async function createAgent(workspace: Workspace, options: AgentOptions): Promise<LocalApp> {
  const { cluster, namespace, ...rest } = options;
  const name = { namespace, name: 'beachhead-agent' };
  const deployment = await cluster.client.get(Deployment, name);
  if (!deployment) throw new Error(`${namespace} has no Deployment ${name.name}. Apply the join manifest first.`);
  const { serviceAccount, container } = podSettingsOf(deployment);
  const kubeconfig = await accountKubeconfig(cluster, { namespace, name: serviceAccount }, TOKEN_SECONDS);
  const files = await writeFiles(workspace.directory('agent-account'), { kubeconfig });
  return createApp(workspace, 'agent', {
    ...rest,
    container,
    kubeconfigPath: files.kubeconfig,
    // The Lease can only be a dead process's, and waiting it out would cost time.
    beforeStart: async () => void (await cluster.client.delete(Lease, name)),
  });
}
