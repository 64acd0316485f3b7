import { MultiClusterService, pause, SveltosCluster, type AnyObject } from '@beachhead/core';
import { applyManifest, locateProgram, type LocalFleet } from '@beachhead/local-fleet';
import { join } from 'node:path';
import { BUNDLES, EXAMPLES } from '../installation.ts';
import { NAMESPACE, type DemoFleet } from './demo-fleet.ts';
import { LIMIT_MS, readExamples, waitUntilReady } from './deploy-examples.ts';
import type { Progress } from './progress.ts';

const RINGS = { dev: 'canary', prod: 'production' };
const ROLLING = { name: 'gateway' };
const MISTAKEN = { name: 'status-page' };

/** Leaves the fleet with a rollout to promote and a failure to explain. */
export async function prepareTour(fleet: DemoFleet, progress: Progress): Promise<void> {
  const { client } = fleet.hub;
  await fleet.registry.pushChart(join(EXAMPLES, 'charts', 'hello'), 'charts', '1.1.0');
  for (const [name, ring] of Object.entries(RINGS)) {
    await client.patch(SveltosCluster, { namespace: NAMESPACE, name }, { metadata: { labels: { ring } } });
  }
  for (const object of await readExamples(join(EXAMPLES, 'tour'), fleet)) {
    if (object.metadata.name === ROLLING.name) {
      await applyManifest(client, beforeUpgrade(object));
      await waitUntilReady(fleet, () => undefined);
    }
    await applyManifest(client, object);
  }
  const statusOf = async (name: { name: string }): Promise<MultiClusterService['status']> =>
    (await client.get(MultiClusterService, name))?.status;
  await until(async () => (await statusOf(ROLLING))?.rollout?.phase === 'AwaitingApproval');
  progress.waiting(`${ROLLING.name} 1.1.0 runs on dev, and waits for your approval to go on to prod`);
  await until(async () => (await statusOf(MISTAKEN))?.releases?.some(({ message }) => message));
  progress.waiting(`${MISTAKEN.name} has a mistake in its template, on purpose`);
}

/** Starts the dashboard, and returns the address that it prints. */
export async function startDashboard(local: LocalFleet, { hub }: DemoFleet): Promise<string> {
  const flags = ['--kubeconfig', hub.kubeconfigPath, '--helm', await locateProgram('helm')];
  const address = (): string => /^ *(http:\S+#token=\S+)$/m.exec(dashboard.log())?.[1] ?? '';
  const dashboard = local.addDaemon({
    name: 'dashboard',
    program: process.execPath,
    args: [join(BUNDLES, 'beachhead-dashboard.js'), ...flags],
    isReady: () => Promise.resolve(address() !== ''),
  });
  await dashboard.start();
  return address();
}

function beforeUpgrade(object: AnyObject): AnyObject {
  const spec = object.spec as MultiClusterService['spec'];
  const services = spec?.services?.map((service) => ({ ...service, template: 'hello-1-0-0' }));
  return { ...object, spec: { clusterSelector: spec?.clusterSelector, services } };
}

async function until(check: () => Promise<boolean | undefined>): Promise<void> {
  const deadline = performance.now() + LIMIT_MS;
  while (!(await check())) {
    if (performance.now() > deadline) throw new Error('examples/tour did not come to rest.');
    await pause(100);
  }
}
