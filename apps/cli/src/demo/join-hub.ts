import { agentManifest, agentValues, awaitManager, enrolCluster, identityOf, mintBootstrap } from '@beachhead/agents';
import { loadKubeconfig, pause, SveltosCluster, type ObjectName } from '@beachhead/core';
import {
  applyManifest,
  readManifests,
  type LocalApp,
  type LocalCluster,
  type LocalFleet,
} from '@beachhead/local-fleet';
import { join } from 'node:path';
import { BUNDLES, DEPLOY } from '../installation.ts';
import { hubAddressOf } from '../registration/hub-address.ts';

const LIMIT_MS = 90_000;

/** The demo's apps run as the administrator, but an agent needs the ClusterRoles that agent-manager binds it to. */
export async function installAgentRoles(hub: LocalCluster): Promise<void> {
  const roles = (await readManifests(join(DEPLOY, 'agent-manager'))).filter(({ kind }) => kind === 'ClusterRole');
  await Promise.all(roles.map((role) => applyManifest(hub.client, role)));
}

/** Takes the steps of `beachhead cluster join | kubectl apply`, and starts the process that the Pod would run. */
export async function startAgent(
  local: LocalFleet,
  hub: LocalCluster,
  workload: LocalCluster,
  namespace: string,
): Promise<LocalApp> {
  const cluster = identityOf((await enrolCluster(hub.client, { namespace, name: workload.name })).cluster);
  if (!(await awaitManager(hub.client, cluster, LIMIT_MS))) {
    throw new Error(`agent-manager made no hub namespace for ${workload.name}.`);
  }
  const address = await hubAddressOf(await loadKubeconfig({ kubeconfig: hub.kubeconfigPath }), {});
  const values = agentValues();
  for (const object of agentManifest(values, await mintBootstrap(hub.client, { cluster, hub: address }))) {
    await applyManifest(workload.client, object);
  }
  const agent = await local.addAgent({ cluster: workload, namespace: values.namespace, bundles: BUNDLES });
  await agent.start();
  return agent;
}

/** Waits until the agent has its certificate, and the deployer has marked its cluster ready. */
export async function awaitAgent(hub: LocalCluster, name: ObjectName, agent: LocalApp): Promise<void> {
  const deadline = performance.now() + LIMIT_MS;
  while (!(await hub.client.get(SveltosCluster, name))?.status?.ready) {
    if (performance.now() > deadline) {
      throw new Error(`the agent of ${name.name} did not join. The end of its log:\n${agent.log(20)}`);
    }
    await pause(100);
  }
}
