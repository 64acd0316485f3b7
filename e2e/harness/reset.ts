import { ConfigMap, isApiError, kindAt, Lease, Namespace, Secret } from '@beachhead/core';
import type { Kind, KubeClient, KubeObject, ListOptions } from '@beachhead/core';
import PQueue from 'p-queue';
import { customObjects } from './custom-objects.ts';

export const SYSTEM_NAMESPACE = 'beachhead-system';

// A benchmark leaves a thousand objects, and as many connections at once would time out.
const removals = new PQueue({ concurrency: 16 });

const CHART_KINDS: Kind[] = [
  ConfigMap,
  Secret,
  kindAt({ apiVersion: 'v1', kind: 'Service', plural: 'services', namespaced: true }),
  kindAt({ apiVersion: 'apps/v1', kind: 'Deployment', plural: 'deployments', namespaced: true }),
  kindAt({ apiVersion: 'batch/v1', kind: 'Job', plural: 'jobs', namespaced: true }),
];

/** Removes all that an earlier suite left for the apps to act on. Its namespaces stay, as deleting one takes seconds. */
export async function resetHub(client: KubeClient): Promise<void> {
  await Promise.all([
    client.apply(Namespace, { apiVersion: 'v1', kind: 'Namespace', metadata: { name: SYSTEM_NAMESPACE } }),
    ...(await customObjects(client)).map(({ kind, object }) => remove(client, kind, object)),
    ...[Secret, ConfigMap, Lease].map((kind) => removeAll(client, kind, { namespace: SYSTEM_NAMESPACE })),
    // The commands go by the settings that an app has published, in whichever namespace it ran.
    removeAll(client, Lease, { labelSelector: 'beachhead.dev/settings' }),
  ]);
}

/** Removes every Helm release record, and the objects of the kinds that test charts mostly hold. */
export async function resetWorkload(client: KubeClient): Promise<void> {
  await Promise.all([
    removeAll(client, Secret, { labelSelector: 'owner=helm' }),
    ...CHART_KINDS.map((kind) => removeAll(client, kind, { labelSelector: 'app.kubernetes.io/managed-by=Helm' })),
  ]);
}

async function removeAll(client: KubeClient, kind: Kind, which: ListOptions): Promise<void> {
  const objects = await client.list(kind, { ...which, metadataOnly: true });
  await Promise.all(objects.map((object) => remove(client, kind, object)));
}

function remove(client: KubeClient, kind: Kind, object: KubeObject): Promise<void> {
  return removals.add(() => removeNow(client, kind, object));
}

async function removeNow(client: KubeClient, kind: Kind, { metadata }: KubeObject): Promise<void> {
  if (metadata.finalizers?.length) {
    await client.patch(kind, metadata, { metadata: { finalizers: null } }).catch((error: unknown) => {
      if (!isApiError(error, 404)) throw error;
    });
  }
  await client.delete(kind, metadata);
}
