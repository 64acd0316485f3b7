import { ClusterSummary, KubeClient } from '@beachhead/core';
import { writeFile } from 'node:fs/promises';
import { eventually, type TestCluster } from '../../harness/index.ts';

/** A user who may get and list what the rules name, in one namespace, or in all if it is `clusterWide`. */
export async function readerOf(
  hub: TestCluster,
  namespace: string,
  rules: { apiGroups: string[]; resources: string[] }[],
  { clusterWide = false } = {},
): Promise<{ kubeconfigPath: string }> {
  const apiGroup = 'rbac.authorization.k8s.io';
  const [apiVersion, kind] = [`${apiGroup}/v1`, clusterWide ? 'ClusterRole' : 'Role'];
  const account = { namespace, name: `${namespace}-${kind.toLowerCase()}` };
  const metadata = clusterWide ? { name: account.name } : account;
  await hub.apply([
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: account },
    { apiVersion, kind, metadata, rules: rules.map((rule) => ({ ...rule, verbs: ['get', 'list'] })) },
    {
      ...{ apiVersion, kind: `${kind}Binding`, metadata },
      roleRef: { apiGroup, kind, name: account.name },
      subjects: [{ kind: 'ServiceAccount', ...account }],
    },
  ]);
  const kubeconfig = await hub.kubeconfigOf(account);
  // The API server takes a moment to learn of a binding.
  await eventually(async () => void (await KubeClient.fromKubeconfig(kubeconfig).list(ClusterSummary, { namespace })));
  const kubeconfigPath = `${hub.kubeconfigPath}.${account.name}`;
  await writeFile(kubeconfigPath, kubeconfig, { mode: 0o600 });
  return { kubeconfigPath };
}
