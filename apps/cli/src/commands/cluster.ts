import { DEFAULT_AGENT_VALUES, SHORTEST_TOKEN_TTL } from '@beachhead/agents';
import { parseDuration } from '@beachhead/core';
import { Command, InvalidArgumentError, Option } from 'commander';
import { withHubOptions } from '../hub-options.ts';
import { outputOption } from '../output.ts';
import { addCluster } from '../registration/add-cluster.ts';
import { joinCluster } from '../registration/join-cluster.ts';
import { listClusters } from '../registration/list-clusters.ts';
import { removeCluster } from '../registration/remove-cluster.ts';

const ADD_HELP = `
It makes a ServiceAccount with cluster-admin rights on that cluster, and stores its token on
the hub. Your own credentials are used once and not stored, so a cloud's login plugin works.
Running it again adds labels and drops none.

Examples:
  beachhead cluster add dev --from-kubeconfig dev.yaml --label env=dev
  beachhead cluster add prod -n team-a --from-kubeconfig ~/.kube/config --from-context prod`;

const JOIN_HELP = `
For a cluster that the hub cannot reach. It registers the cluster in pull mode, and prints its
agent's manifest, with a token that is good for one join. A cluster that is in push mode stays
so until its agent has joined. Running it again prints a new token, adds labels and drops none.

Examples:
  beachhead cluster join shop-17 --label env=edge --image registry.example/beachhead-agent:0.1.0 > agent.yaml
  beachhead cluster join shop-17 --values agent-values.yaml | kubectl --context shop-17 apply -f -`;

const LIST_HELP = `
Examples:
  beachhead cluster list -A
  beachhead cluster list -l env=prod -o json`;

const REMOVE_HELP = `
It removes no release: they keep running, unmanaged. To remove them, take the services off the
cluster first. It deletes the kubeconfig Secret, and revokes the ServiceAccount that "add" made.
An agent loses its access to the hub, for good, but stays on the cluster.
A ManagedCluster or ClusterDeployment of that name stays, and waits for the cluster to be added again.

Examples:
  beachhead cluster remove dev
  beachhead cluster remove dev --from-kubeconfig dev.yaml   When only the hub can use the stored one`;

const LABEL = ['--label <key=value>', 'a label for selectors; repeat it, or use commas'] as const;
const FROM_CONTEXT = ['--from-context <name>', 'the context in that file; else its current one'] as const;

export function clusterCommand(): Command {
  const add = withHubOptions(new Command('add'))
    .description('register a cluster with the hub')
    .argument('<name>', 'its name on the hub, which a ManagedCluster then shares')
    .requiredOption('--from-kubeconfig <file>', "an administrator's kubeconfig for that cluster")
    .option(...FROM_CONTEXT)
    .option(...LABEL, addLabels)
    .option('--server <url>', "where the hub reaches the cluster; else the kubeconfig's address", httpsUrl)
    .addHelpText('after', ADD_HELP)
    .action(addCluster);
  const join = withHubOptions(new Command('join'))
    .description("register a cluster in pull mode, and print its agent's manifest")
    .argument('<name>', 'its name on the hub, which a ManagedCluster then shares')
    .option(...LABEL, addLabels)
    .option('--image <name>', "the agent's image")
    .option('--agent-namespace <name>', `where the agent runs; else ${DEFAULT_AGENT_VALUES.namespace}`)
    .option('--host-network', "use the node's network, on a cluster that has no CNI yet")
    .option('--values <file>', "YAML with more of the agent's values, such as tolerations or a proxy")
    .option('--hub-server <url>', "where the cluster reaches the hub; else the kubeconfig's address", httpsUrl)
    .option('--hub-server-name <name>', "the name in the hub's certificate, if that address has another")
    .option('--hub-ca <file>', "the CAs of the hub's certificate; else the kubeconfig's")
    .option('--no-hub-ca', 'trust the public CAs instead')
    .addOption(durationOption('--token-ttl <duration>', 'how long the manifest can be used', '1h', SHORTEST_TOKEN_TTL))
    .addOption(durationOption('--timeout <duration>', 'how long to wait for agent-manager', '30s', 1000))
    .addHelpText('after', JOIN_HELP)
    .action(joinCluster);
  const list = withHubOptions(new Command('list'), { all: true })
    .description("list the registered clusters, and Cluster API's")
    .option('-l, --selector <labels>', 'only those whose labels match')
    .addOption(outputOption())
    .addHelpText('after', LIST_HELP)
    .action(listClusters);
  const remove = withHubOptions(new Command('remove'))
    .description('forget a cluster and its credentials, leaving its releases running')
    .argument('<name>', 'its name on the hub')
    .option('--from-kubeconfig <file>', 'revoke with this kubeconfig instead of the stored one')
    .option(...FROM_CONTEXT)
    .option('--ignore-not-found', 'succeed if there is no such cluster')
    .addHelpText('after', REMOVE_HELP)
    .action(removeCluster);
  return new Command('cluster')
    .description('add, join, list and remove the clusters of the fleet')
    .addCommand(add)
    .addCommand(join)
    .addCommand(list)
    .addCommand(remove);
}

function addLabels(text: string, earlier: Record<string, string> | undefined): Record<string, string> {
  const pairs = text.split(',').map((pair): [string, string] => {
    const [, key, value] = /^([^=]+)=(.*)$/.exec(pair) ?? [];
    if (key === undefined || value === undefined) throw new InvalidArgumentError('Write key=value, such as env=prod.');
    return [key, value];
  });
  return { ...earlier, ...Object.fromEntries(pairs) };
}

function durationOption(flags: string, help: string, preset: string, least: number): Option {
  return new Option(flags, help).default(parseDuration(preset), preset).argParser((text) => {
    const duration = parseDuration(text) ?? 0;
    if (duration >= least) return duration;
    throw new InvalidArgumentError(`Write a duration of ${least / 1000}s or more, such as ${preset}.`);
  });
}

function httpsUrl(text: string): string {
  if (text.startsWith('https://') && URL.canParse(text)) return text;
  throw new InvalidArgumentError('Write a URL such as https://host:6443.');
}
