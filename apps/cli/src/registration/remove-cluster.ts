import { CapiCluster, keyOf, KubeClient, messageOf, Secret, SveltosCluster } from '@beachhead/core';
import { printChange, printWarning } from '../changes.ts';
import { connectToHub, type HubOptions } from '../hub-options.ts';
import { ACCOUNT_NAMESPACE, revokeAccess } from './access-account.ts';
import { hasAgentAccess, revokeAgentAccess } from './agent-access.ts';
import { accountOf, clientFrom, loadClusterKubeconfig, secretNameOf, type SourceOptions } from './kubeconfig-secret.ts';
import { listServed } from './list-clusters.ts';

interface RemoveOptions extends HubOptions, SourceOptions {
  ignoreNotFound?: boolean;
}

export async function removeCluster(clusterName: string, options: RemoveOptions): Promise<void> {
  const source =
    (options.fromKubeconfig ?? options.fromContext) === undefined ? undefined : await loadClusterKubeconfig(options);
  const { client: hub, namespace } = await connectToHub(options);
  const name = { namespace, name: clusterName };
  const clusters = await listServed(hub, SveltosCluster, { namespace });
  const cluster = clusters.find(({ metadata }) => metadata.name === clusterName);
  const secret = await hub.get(Secret, secretNameOf(name, cluster));
  const account = accountOf(secret);
  // An interrupted run can leave our Secret without its cluster, and then the removal goes on.
  if (!cluster && !account) {
    if ((await listServed(hub, CapiCluster, { namespace })).some(({ metadata }) => metadata.name === clusterName)) {
      throw new Error(
        `${keyOf(name)} belongs to Cluster API. Deleting it would destroy the cluster, so it is left alone.`,
      );
    }
    if (options.ignoreNotFound) return;
    throw new Error(`no cluster ${keyOf(name)} is registered. See "beachhead cluster list -A".`);
  }

  const hasAgent = cluster && (await hasAgentAccess(hub, cluster));
  // Deleted first, so that the deployer stops managing the cluster while its token still works.
  if (cluster && (await hub.delete(SveltosCluster, name))) printChange({ object: cluster, outcome: 'deleted' });
  if (hasAgent) await revokeAgentAccess(hub, cluster);
  const usesSecret = (other: SveltosCluster): boolean =>
    other !== cluster && secretNameOf(other.metadata, other).name === secret?.metadata.name;
  const sharer = clusters.find(usesSecret);
  if (secret && sharer) {
    printWarning(`Secret ${keyOf(secret.metadata)} stays, as the cluster ${sharer.metadata.name} uses it too.`);
  } else if (secret && secret.metadata.name !== secretNameOf(name).name) {
    printWarning(
      `Secret ${keyOf(secret.metadata)} stays, as it may be a provisioner's. Delete it if nothing else uses it.`,
    );
  } else if (secret) {
    if (account) await revoke(() => (source ? new KubeClient(source) : clientFrom(secret)), account);
    else
      printWarning(
        'the credentials in its Secret did not come from "cluster add", so they are still valid on the cluster.',
      );
    await hub.delete(Secret, secret.metadata);
    printChange({ object: secret, outcome: 'deleted' });
  }
  const ended = cluster?.spec?.pullMode ? 'upgrades' : 'upgrades or repairs';
  console.log(`No release was removed. They keep running, and Beachhead no longer ${ended} them.`);
}

async function revoke(connect: () => KubeClient, account: string): Promise<void> {
  try {
    const client = connect();
    if (!(await revokeAccess(client, account))) throw new Error(`${client.server} does not have it`);
    console.log(`ServiceAccount ${ACCOUNT_NAMESPACE}/${account} is revoked on ${client.server}`);
  } catch (error) {
    printWarning(
      `cannot revoke the cluster's ServiceAccount: ${messageOf(error)}.\n` +
        `If the cluster still exists, run this against it: kubectl delete clusterrolebinding ${account}`,
    );
  }
}
