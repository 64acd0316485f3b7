import { Deployment, type KubeClient, type KubeObject, Lease, pause, settingsLeaseOf } from '@beachhead/core';
import type { AppName } from '@beachhead/local-fleet';
import { Command } from 'commander';
import { kindOf, printChange } from '../changes.ts';
import { connectToHub, type HubOptions, withHubOptions } from '../hub-options.ts';
import { APPS_HELP, chosenApps, manifestsOf } from '../install/app-manifests.ts';
import { homeOf, namespacesRunning } from '../install/installed-apps.ts';
import { pruneProxySecret } from '../install/settings/proxy-secret.ts';

const DRAIN_TIMEOUT = 75_000;

const KEPT = `Every release, chart, CRD, declaration and volume stays, and so does the namespace. A declaration
that you delete while its app is away waits, and takes what it installed with it when the app is back.`;

const HELP = `
${KEPT}

Examples:
  beachhead uninstall                  Remove every app but chart-registry and chart-operator
  beachhead uninstall source-fetcher   Remove one, say to let Flux do its job`;

export function uninstallCommand(): Command {
  return withHubOptions(new Command('uninstall'), { namespaceHelp: 'where the apps run; else it is looked up' })
    .description('remove the controllers from a hub, and no release or CRD')
    .argument('[app...]', APPS_HELP)
    .addHelpText('after', HELP)
    .action(uninstall);
}

async function uninstall(names: string[], options: HubOptions): Promise<void> {
  const apps = chosenApps(names);
  const { client } = await connectToHub(options);
  const namespace = await homeOf(client, options.namespace, apps);
  const removed = await Promise.all(apps.map((app) => remove(client, app, namespace)));
  for (const object of removed.flat()) printChange({ object, outcome: 'deleted' });
  console.log(removed.flat().length > 0 ? `\n${KEPT}` : `Nothing to remove in the namespace ${namespace}.`);
  for (const app of names.length === 0 ? (['chart-registry', 'chart-operator'] as const) : []) {
    const [home] = await namespacesRunning(client, app);
    if (home) console.log(`${app} still runs. To remove it: beachhead uninstall ${app} -n ${home}`);
  }
}

async function remove(client: KubeClient, app: AppName, namespace: string): Promise<KubeObject[]> {
  const metadata = { namespace, name: `beachhead-${app}` };
  const objects: KubeObject[] = (await manifestsOf(app, namespace, { webhook: true }))
    // At an air-gapped site, the volume may hold the only copy of a bundle.
    .filter(({ kind }) => kind !== 'PersistentVolumeClaim')
    .reverse();
  const afterPod = objects.findIndex(({ kind }) => kind === Deployment.kind) + 1;
  const leases = [metadata, settingsLeaseOf(metadata)].map((name) => ({
    apiVersion: Lease.apiVersion,
    kind: Lease.kind,
    metadata: name,
  }));
  objects.splice(afterPod, 0, ...leases);
  const removed: KubeObject[] = [];
  for (const object of objects) {
    const runs = object.kind === Deployment.kind;
    const propagation = runs ? 'Foreground' : 'Background';
    if (await client.delete(await kindOf(client, object), object.metadata, { propagation })) removed.push(object);
    // The Pod needs its rights until it has finished its writes.
    const deadline = Date.now() + DRAIN_TIMEOUT;
    while (runs && Date.now() < deadline && (await client.get(Deployment, metadata))) await pause(250);
  }
  return [...removed, ...(await pruneProxySecret(client, { app, namespace })).map(({ object }) => object)];
}
