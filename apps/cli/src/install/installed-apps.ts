import { ClusterRoleBinding, Deployment, keyOf, type KubeClient, Secret } from '@beachhead/core';
import { HUB_APPS, type AppName } from '@beachhead/local-fleet';
import { containerOf, DEFAULT_NAMESPACE } from './app-manifests.ts';

const COUNTERPARTS: Partial<Record<AppName, string>> = {
  'source-fetcher': 'source-controller',
  'profile-deployer': 'addon-controller',
  'chart-operator': 'helm-operator',
};

/**
 * The namespace that these apps are installed in, or will be. A hub has only one: the apps' cluster-wide bindings have
 * fixed names, and a second namespace would mean a second Lease and two leaders. chart-operator has its own namespace,
 * which may be the same.
 */
export async function homeOf(client: KubeClient, asked?: string, apps: readonly AppName[] = HUB_APPS): Promise<string> {
  const [hub, operator] = await Promise.all([boundIn(client, HUB_APPS), boundIn(client, ['chart-operator'])]);
  const alone = apps.every((app) => app === 'chart-operator');
  const homes = [...(alone ? [] : hub), ...(apps.includes('chart-operator') ? operator : [])];
  // Any tenant can create a Deployment of this name, so it never decides where an app with cluster-wide rights goes.
  const unprivileged = apps.every((app) => app === 'chart-registry');
  const registry = unprivileged ? await namespacesRunning(client, 'chart-registry') : [];
  const home = asked ?? homes[0] ?? hub[0] ?? registry[0] ?? DEFAULT_NAMESPACE;
  const other = homes.find((namespace) => namespace !== home);
  if (other === undefined) return home;
  if (alone || !hub.includes(other)) {
    throw new Error(
      `chart-operator is installed in the namespace ${other}, not ${home}. Name it alone, without --namespace.`,
    );
  }
  throw new Error(
    `Beachhead is installed in the namespace ${other}, not ${home}. ` +
      'Leave out --namespace, or run "beachhead uninstall" without it first to move.',
  );
}

async function boundIn(client: KubeClient, apps: readonly AppName[]): Promise<string[]> {
  const bindings = await Promise.all(apps.map((app) => client.get(ClusterRoleBinding, { name: `beachhead-${app}` })));
  return bindings.flatMap((binding) => binding?.subjects?.[0]?.namespace ?? []);
}

/**
 * Warns if chart-operator's signing key is in another namespace: without the key, it cannot prove that it created a
 * chart's objects. Any tenant can create a Secret of that name, so finding one never decides the namespace.
 */
export async function strandedKeysOf(client: KubeClient, namespace: string): Promise<string[]> {
  const query = { fieldSelector: 'metadata.name=chart-operator-signing-key', metadataOnly: true };
  const keys = (await client.list(Secret, query)).map(({ metadata }) => metadata);
  if (keys.some((key) => key.namespace === namespace)) return [];
  return keys.map(
    (key) =>
      `Secret ${keyOf(key)} suggests that chart-operator ran in ${key.namespace}. From ${namespace} it will refuse ` +
      'the objects that it made there. If you did run it there, uninstall it and install it there again.',
  );
}

/** Looks for the app's Deployment, since chart-registry has no ClusterRoleBinding that would show its namespace. */
export async function namespacesRunning(client: KubeClient, app: AppName): Promise<string[]> {
  const query = { fieldSelector: `metadata.name=beachhead-${app}`, metadataOnly: true };
  return (await client.list(Deployment, query)).flatMap(({ metadata }) => metadata.namespace ?? []);
}

export async function runningImageOf(client: KubeClient, app: AppName, namespace: string): Promise<string | undefined> {
  return containerOf(app, await client.get(Deployment, { namespace, name: `beachhead-${app}` }))?.image;
}

/** Warnings about upstream controllers that would write the same objects as these apps. */
export async function upstreamControllerWarnings(client: KubeClient, apps: AppName[]): Promise<string[]> {
  const deployments = await client.list(Deployment, { metadataOnly: true });
  return apps.flatMap((app) =>
    deployments
      .filter(({ metadata }) => metadata.name === COUNTERPARTS[app])
      .map(
        ({ metadata }) =>
          `Deployment ${keyOf(metadata)} does the job of ${app}, and the two would undo each other's work. ` +
          `Stop it, or run "beachhead uninstall ${app}".`,
      ),
  );
}
