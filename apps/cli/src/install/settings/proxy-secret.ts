import { type KubeClient, type KubeObject, Secret, secretData } from '@beachhead/core';
import { changeBetween, type ObjectChange } from '../../changes.ts';
import { type AppDeployment, containerIn } from './app-pod.ts';

const LABELS = { 'app.kubernetes.io/managed-by': 'beachhead-cli', 'app.kubernetes.io/part-of': 'beachhead' };

/** Each app has its own, so that a run changes only the apps that it names. */
function proxySecretOf(app: string, namespace: string): KubeObject {
  return { apiVersion: Secret.apiVersion, kind: Secret.kind, metadata: { namespace, name: `beachhead-${app}-proxy` } };
}

export async function writeProxySecret(
  client: KubeClient,
  { app, namespace }: { app: string; namespace: string },
  variables: Record<string, string>,
): Promise<ObjectChange> {
  const secret = proxySecretOf(app, namespace);
  const encoded = Object.entries(variables).map(
    ([name, value]) => [name, Buffer.from(value).toString('base64')] as const,
  );
  const before = await client.get(Secret, secret.metadata);
  const metadata = { ...secret.metadata, labels: LABELS };
  return changeBetween(before, await client.apply(Secret, { ...secret, metadata, data: Object.fromEntries(encoded) }));
}

/** Deletes the Secret that `install` wrote for an app, unless `deployment` still reads it. */
export async function pruneProxySecret(
  client: KubeClient,
  { app, namespace }: { app: string; namespace: string },
  deployment?: AppDeployment,
): Promise<ObjectChange[]> {
  const object = proxySecretOf(app, namespace);
  if (JSON.stringify(containerIn(deployment?.spec, app) ?? {}).includes(`"${object.metadata.name}"`)) return [];
  const { labels, uid } = (await client.get(Secret, object.metadata))?.metadata ?? {};
  if (labels?.['app.kubernetes.io/managed-by'] !== LABELS['app.kubernetes.io/managed-by']) return [];
  return (await client.delete(Secret, object.metadata, { uid })) ? [{ object, outcome: 'deleted' }] : [];
}

/**
 * Only a warning: no Pod starts without the Secret, but it may come later, as when the namespace does not exist yet.
 */
export async function proxySecretWarnings(client: KubeClient, namespace: string, name: string): Promise<string[]> {
  const secret = await client.get(Secret, { namespace, name });
  if (secret && secretData(secret).HTTPS_PROXY) return [];
  return [
    `--proxy-from-secret: Secret ${namespace}/${name} ${secret ? 'has no key HTTPS_PROXY' : 'does not exist'}. ` +
      "The new Pods will not start until it holds the proxy's URL under HTTPS_PROXY.",
  ];
}
