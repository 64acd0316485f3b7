import { LocalChart, Namespace } from '@beachhead/core';
import { HUB_APPS, applyManifest, locateProgram, PROGRAM_NAMES } from '@beachhead/local-fleet';
import { readManifests, registrationOf } from '@beachhead/local-fleet';
import type { LocalApp, LocalCluster, LocalFleet, LocalRegistry } from '@beachhead/local-fleet';
import { join } from 'node:path';
import { BUNDLES, CRDS, EXAMPLES } from '../installation.ts';
import { awaitAgent, installAgentRoles, startAgent } from './join-hub.ts';
import type { Progress } from './progress.ts';

export const NAMESPACE = 'default';
const SYSTEM_NAMESPACE = 'beachhead-system';

export interface DemoFleet {
  hub: LocalCluster;
  workloads: LocalCluster[];
  registry: LocalRegistry;
  apps: LocalApp[];
  /** Rejects when an app ends. */
  crashed: Promise<never>;
}

export async function startDemoFleet(local: LocalFleet, progress: Progress): Promise<DemoFleet> {
  await Promise.all(PROGRAM_NAMES.map((name) => locateProgram(name, (message) => progress.waiting(message))));

  async function startHub(): Promise<{ hub: LocalCluster; apps: LocalApp[] }> {
    // The demo runs no chart-operator, and "kubectl get helmcharts" would list its kind in place of Flux's.
    const crds = (await readManifests(CRDS)).filter(({ metadata }) => !metadata.name.endsWith(LocalChart.group));
    const hub = await local.addCluster('hub', { crds, controllerManager: true });
    await applyManifest(hub.client, { apiVersion: 'v1', kind: Namespace.kind, metadata: { name: SYSTEM_NAMESPACE } });
    progress.done(`hub at ${hub.server}, with Beachhead's CRDs`);
    const options = { bundles: BUNDLES, kubeconfigPath: hub.kubeconfigPath };
    const apps = await Promise.all(HUB_APPS.map((name) => local.addApp(name, options)));
    await Promise.all([installAgentRoles(hub), ...apps.map((app) => app.start())]);
    progress.done(`controllers ${HUB_APPS.join(', ')}`);
    return { hub, apps };
  }

  async function startWorkload(name: string): Promise<LocalCluster> {
    const cluster = await local.addCluster(name);
    progress.done(`cluster ${name} at ${cluster.server}`);
    return cluster;
  }

  async function startRegistry(): Promise<LocalRegistry> {
    const registry = await local.addRegistry();
    await registry.pushChart(join(EXAMPLES, 'charts', 'hello'), 'charts');
    progress.done(`plain-HTTP registry at ${registry.host}, with the chart "hello"`);
    return registry;
  }

  const [{ hub, apps }, registry, dev, prod] = await Promise.all([
    startHub(),
    startRegistry(),
    startWorkload('dev'),
    startWorkload('prod'),
  ]);
  for (const object of registrationOf({ name: dev.name, namespace: NAMESPACE, kubeconfig: dev.kubeconfig })) {
    await applyManifest(hub.client, object);
  }
  progress.done(`${dev.name} registered in push mode: the hub holds its kubeconfig`);

  const agent = await startAgent(local, hub, prod, NAMESPACE);
  const crashed = firstCrashOf([...apps, agent]);
  await Promise.race([awaitAgent(hub, { namespace: NAMESPACE, name: prod.name }, agent), crashed]);
  progress.done(`${prod.name} joined in pull mode: its agent dials the hub, which holds no kubeconfig for it`);
  return { hub, workloads: [dev, prod], registry, apps: [...apps, agent], crashed };
}

function firstCrashOf(apps: LocalApp[]): Promise<never> {
  return Promise.race(
    apps.map(async (app) => {
      const { code, signal } = await app.exited;
      throw new Error(`${app.name} ended with ${signal ?? `code ${code}`}. The end of its log:\n${app.log(20)}`);
    }),
  );
}
