import {
  KubeconfigError,
  keyOf,
  restrictKubeconfig,
  Secret,
  secretData,
  wait,
  type ClusterSummary,
} from '@beachhead/core';
import { controlPlaneWaitOf, isSveltosCluster, type Cluster } from '@beachhead/profiles';
import type { HubReader } from './release-source.ts';

/** By the cached Secret, and then by how it was read. Every pass over a cluster asks again. */
const restricted = new WeakMap<Secret, Map<string, string>>();

/** A cluster's kubeconfig, made safe to use. It comes from the cluster's own namespace. */
export async function kubeconfigOf(
  hub: HubReader,
  cluster: Cluster,
  options: { allowUnsafe: boolean; summaries?: readonly ClusterSummary[] },
): Promise<string> {
  const { secretName, key } = locationOf(cluster);
  const name = { namespace: cluster.metadata.namespace, name: secretName };
  const title = `Secret ${keyOf(name)}`;
  const secret = await hub.load(Secret, name);
  if (!secret) {
    const provisioning = isSveltosCluster(cluster) ? undefined : controlPlaneWaitOf(cluster, options.summaries);
    throw (
      provisioning ?? wait('KubeconfigNotFound', `${title} does not exist. Create it, with the cluster's kubeconfig.`)
    );
  }

  const [known, how] = [restricted.get(secret) ?? new Map<string, string>(), `${options.allowUnsafe} ${key ?? ''}`];
  const kubeconfig = known.get(how) ?? kubeconfigIn(secret, title, key, options);
  restricted.set(secret, known.set(how, kubeconfig));
  return kubeconfig;
}

function kubeconfigIn(
  secret: Secret,
  title: string,
  key: string | undefined,
  options: { allowUnsafe: boolean },
): string {
  const data = new Map(Object.entries(secretData(secret)));
  const text = key ? data.get(key) : data.size === 1 ? [...data.values()][0] : data.get('kubeconfig');
  if (text === undefined) {
    const fault = key ? `has no key "${key}". Add it.` : `has ${data.size} keys. Name one in spec.kubeconfigKeyName.`;
    throw wait('InvalidKubeconfig', `${title} ${fault}`);
  }
  try {
    return restrictKubeconfig(text, options);
  } catch (error) {
    if (!(error instanceof KubeconfigError)) throw error;
    throw wait('InvalidKubeconfig', `${error.message}. Correct ${title}.`);
  }
}

function locationOf(cluster: Cluster): { secretName: string; key?: string } {
  const { name } = cluster.metadata;
  if (!isSveltosCluster(cluster)) return { secretName: `${name}-kubeconfig`, key: 'value' };
  return {
    secretName: cluster.spec?.kubeconfigName || `${name}-sveltos-kubeconfig`,
    key: cluster.spec?.kubeconfigKeyName,
  };
}
