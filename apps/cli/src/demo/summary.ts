import { shellWord } from '@beachhead/fleet';
import { executablesOn, locateProgram, type LocalApp, type LocalFleet } from '@beachhead/local-fleet';
import { dirname, join } from 'node:path';
import { BUNDLES } from '../installation.ts';
import { colors, table } from '../terminal.ts';
import type { DemoFleet } from './demo-fleet.ts';

const COLUMNS = ['name', 'namespace', 'revision', 'status', 'chart'] as const;

export async function describeReleases(local: LocalFleet, { workloads }: DemoFleet): Promise<string[]> {
  const rows = await Promise.all(
    workloads.map(async ({ name, kubeconfigPath }) => {
      const output = await local.helm(['list', '--all-namespaces', '--output=json', `--kubeconfig=${kubeconfigPath}`]);
      const releases = JSON.parse(output) as Record<(typeof COLUMNS)[number], string>[];
      return releases.map((release) => [name, ...COLUMNS.map((column) => release[column])]);
    }),
  );
  return table([['cluster', ...COLUMNS].map((title) => title.toUpperCase()), ...rows.flat()]);
}

export async function describeAccess(
  local: LocalFleet,
  { hub, workloads, apps, registry }: DemoFleet,
  dashboard: string,
): Promise<string[]> {
  const beachhead = `node ${shellWord(join(BUNDLES, 'beachhead.js'))}`;
  const indent = (line: string): string => `  ${line}`;
  return [
    colors.bold('Kubeconfigs'),
    ...table([hub, ...workloads].map(({ name, kubeconfigPath }) => [name, kubeconfigPath])).map(indent),
    '',
    colors.bold('Apps, by process ID. You may stop one, and run your own build in its place'),
    indent(apps.map(({ name, pid }) => `${name} ${pid}`).join(', ')),
    '',
    colors.bold('Try, in another terminal'),
    ...[
      `export KUBECONFIG=${shellWord(hub.kubeconfigPath)} REGISTRY=${registry.host}`,
      ...workloads.map(({ name, kubeconfigPath }) => `export ${name.toUpperCase()}=${shellWord(kubeconfigPath)}`),
      ...(await withHelmOnPath()),
      'kubectl get servicetemplates,managedclusters',
      'kubectl get sveltosclusters,releaseorders -A',
      `${beachhead} why ${workloads[0]?.name}`,
      `${beachhead} promote mcs/gateway`,
      `kubectl edit managedcluster ${workloads[0]?.name}`,
      ...workloads.map(({ name }) => `helm list -A --kubeconfig "$${name.toUpperCase()}"`),
    ].map(indent),
    '',
    colors.bold('Dashboard'),
    indent(dashboard),
    '',
    `Logs are under ${local.directory}. The fleet runs until you press Ctrl-C.`,
  ];
}

export function describeExit(app: LocalApp, { code, signal }: Awaited<LocalApp['exited']>): string[] {
  return [
    `${app.name} has ended with ${signal ?? `code ${code}`}, and the rest runs on. Its log is ${app.logFile}. It ran as:`,
    `  ${app.command.map(shellWord).join(' ')}`,
  ];
}

/** The shell line that puts the demo's `helm` first on PATH, unless it already is. */
async function withHelmOnPath(): Promise<string[]> {
  const helm = await locateProgram('helm');
  const [found] = executablesOn(process.env.PATH ?? '', 'helm');
  return found === helm ? [] : [`export PATH=${shellWord(dirname(helm))}:"$PATH"`];
}
