import { KubeClient, loadKubeconfig, type KubeObject } from '@beachhead/core';
import { counted, importReleases, type ClusterImport, type ImportRequest } from '@beachhead/fleet';
import { Command, Option } from 'commander';
import { stringify } from 'yaml';
import { connectToHub, withHubOptions, type HubOptions } from '../hub-options.ts';
import { interruptible } from '../interruption.ts';
import { print } from '../output.ts';
import { warn, wrap } from '../status/layout.ts';

interface ImportOptions
  extends
    HubOptions,
    Pick<ImportRequest, 'helm' | 'kustomize' | 'plainHttp' | 'showSecrets' | 'systemNamespace' | 'defaultRepository'> {
  repo?: string[];
  release?: string[];
  clusterKubeconfig?: string;
  clusterContext?: string;
  secrets?: boolean;
  output?: 'json';
}

const HELP = `
It writes nothing. A release is imported only if its chart, rendered with its values, gives
the objects that are on the cluster. Standard error says which are left out, and why. The exit
code is 1 if there is nothing to print, or a release named with --release cannot be imported.

Examples:
  beachhead import dev > dev.yaml                                   With the hub's repositories
  beachhead import dev --repo https://charts.example.com            And one more
  beachhead import dev --secrets | kubectl apply --server-side -f - The Secrets that dev.yaml names
  beachhead import edge --cluster-kubeconfig edge.kubeconfig        A cluster in pull mode`;

export function importCommand(): Command {
  const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];
  return withHubOptions(new Command('import'))
    .description('print declarations that adopt the Helm releases installed by hand on a cluster, and change no object')
    .argument('<cluster>', 'NAME or NAMESPACE/NAME of a registered cluster')
    .option('--repo <url>', "a repository to look for charts in, after the hub's; may be repeated", repeated)
    .option('--plain-http', 'speak plain HTTP to the registries of --repo')
    .option('--release <name>', 'only this release, as NAME or NAMESPACE/NAME; may be repeated', repeated)
    .option('--cluster-kubeconfig <file>', "the cluster's kubeconfig, in place of the one on the hub")
    .option('--cluster-context <name>', "the cluster's context, in that file or else in your own kubeconfig")
    .option('--secrets', 'print only the Secrets that the declarations refer to')
    .option('--show-secrets', 'print Secrets to a terminal, and what looks secret in the ManagedCluster that exists')
    .option('--helm <path>', 'the Helm 4 program', 'helm')
    .option('--kustomize <path>', 'the Kustomize 5 program', 'kustomize')
    .option('--system-namespace <name>', "the controllers' system namespace; else what they say on the hub")
    .option('--default-repository <name>', "template-resolver's default HelmRepository; else what it says on the hub")
    .addOption(
      new Option('-o, --output <format>', 'print the objects with the report, for a program to read')
        .choices(['json'])
        .conflicts('secrets'),
    )
    .addHelpText('after', HELP)
    .action(importCluster);
}

async function importCluster(text: string, options: ImportOptions): Promise<void> {
  if (options.secrets && process.stdout.isTTY && !options.showSecrets) {
    throw new Error(
      '--secrets would print them on this terminal. Pipe them to "kubectl apply --server-side -f -", or add --show-secrets.',
    );
  }
  const hub = await connectToHub(options);
  const slash = text.indexOf('/');
  const request = {
    ...options,
    cluster: { namespace: slash < 0 ? hub.namespace : text.slice(0, slash), name: text.slice(slash + 1) },
    clusterClient: await clusterClientOf(options),
    releases: options.release,
    repositories: options.repo,
    // Safe with --secrets, which does not print the ManagedCluster.
    showSecrets: options.showSecrets ?? options.secrets,
  };
  const { secrets, ...report } = await interruptible((signal) => importReleases(hub.client, request, signal));
  warn(report.warnings);
  const printed = options.secrets ? secrets : report.objects;
  if (options.output) print(options, { ...report, secrets: secrets.map(({ metadata }) => metadata.name) }, () => []);
  else process.stdout.write(printed.map(yamlOf).join('---\n'));
  for (const line of summaryOf({ ...report, secrets }, options)) console.error(line);

  const refused = options.release && report.leftOut.some(({ reason }) => reason !== 'AlreadyManaged');
  if (printed.length === 0 || refused) process.exitCode = 1;
}

async function clusterClientOf({
  kubeconfig,
  clusterKubeconfig,
  clusterContext: context,
}: ImportOptions): Promise<KubeClient | undefined> {
  if (clusterKubeconfig === undefined && context === undefined) return undefined;
  const connection = await loadKubeconfig({ kubeconfig: clusterKubeconfig ?? kubeconfig, context });
  // A login plugin may wait for the user, for longer than a request may take.
  await connection.endpoint();
  return new KubeClient(connection);
}

/** Kubernetes's tools read YAML 1.1, where an unquoted "yes" is no string. */
function yamlOf(object: KubeObject): string {
  return stringify(object, { compat: 'yaml-1.1', aliasDuplicateObjects: false, lineWidth: 0 });
}

function summaryOf({ imported, leftOut, secrets }: ClusterImport, options: ImportOptions): string[] {
  if (options.secrets)
    return [
      secrets.length > 0
        ? `Printed ${counted(secrets.length, 'Secret')}.`
        : 'No release that can be imported needs a Secret.',
    ];
  const indented = (text: string): string[] => wrap(text, process.stderr.columns || Infinity, '  ');
  const lines = [
    ...imported.flatMap(({ release, chart, version, repository, notes }) => [
      `✓ ${release}: ${chart} ${version} from ${repository}`,
      ...notes.flatMap(indented),
    ]),
    ...leftOut.flatMap(({ release, reason, message }) => [
      `${reason === 'AlreadyManaged' ? '·' : '✗'} ${release} is left out: ${reason}`,
      ...indented(message),
    ]),
    `Declared ${imported.length} of ${counted(imported.length + leftOut.length, 'Helm release')}.`,
  ];
  const fix = 'run this command again with --secrets, and pipe it to "kubectl apply --server-side -f -"';
  return secrets.length > 0 ? [...lines, `This needs ${counted(secrets.length, 'Secret')} on the hub: ${fix}.`] : lines;
}
