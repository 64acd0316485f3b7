import { type Connection, KubeClient, loadKubeconfig } from '@beachhead/core';
import type { Command } from 'commander';

/** Which hub a command talks to. The flags are the same as kubectl's. */
export interface HubOptions {
  kubeconfig?: string;
  context?: string;
  namespace?: string;
  allNamespaces?: boolean;
}

export interface HubAccess {
  client: KubeClient;
  /** From `--namespace`, else the context, else `default`. */
  namespace: string;
  /** What to list: that namespace, or undefined for all of them. */
  scope: string | undefined;
}

export function withHubOptions(command: Command, offer: { namespaceHelp?: string; all?: boolean } = {}): Command {
  command
    .option('--kubeconfig <file>', "the hub's kubeconfig; else KUBECONFIG, else ~/.kube/config")
    .option('--context <name>', 'the kubeconfig context to use')
    .option('-n, --namespace <name>', offer.namespaceHelp ?? "the namespace on the hub; else the context's");
  return offer.all ? command.option('-A, --all-namespaces', 'look in every namespace') : command;
}

export async function connectToHub(options: HubOptions): Promise<HubAccess & { connection: Connection }> {
  const connection = await loadKubeconfig(options);
  // A login plugin may wait for the user, for longer than a request may take.
  await connection.endpoint();
  const client = new KubeClient(connection, { fieldManager: 'beachhead-cli' });
  const namespace = options.namespace ?? client.namespace ?? 'default';
  return { client, connection, namespace, scope: options.allNamespaces ? undefined : namespace };
}
