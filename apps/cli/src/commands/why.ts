import { keyOf, type LocalChart } from '@beachhead/core';
import { chooseSubjects, diagnose, diagnoseChart, readHub, withAgent, type Choice } from '@beachhead/fleet';
import { Command } from 'commander';
import { connectToHub, withHubOptions, type HubOptions } from '../hub-options.ts';
import { outputOption, print, type OutputOptions } from '../output.ts';
import { terminalWidth, warn } from '../status/layout.ts';
import { diagnosisLines, treeOf } from '../status/why-tree.ts';

type WhyOptions = HubOptions & OutputOptions & Pick<Choice, 'chart'>;

const HELP = `
Marks: ✓ sound, ✗ broken, … waiting, · held up by that link, ? could not be read.
The exit code is 0 when every link is sound, and otherwise 1.

Examples:
  beachhead why dev                 Every service of the cluster dev
  beachhead why dev ingress-nginx   One service
  beachhead why redis               A HelmChart of chart-operator
  beachhead why team-a/dev -o json  In another namespace, for a script`;

export function whyCommand(): Command {
  return withHubOptions(new Command('why'), { all: true })
    .description('trace a service from its declaration to its release, and mark the first broken link')
    .argument('<name>', "NAME or NAMESPACE/NAME of a cluster, or of one of chart-operator's HelmCharts")
    .argument('[service]', 'the name of a release or of its template; else all')
    .option('--chart', 'the name is that of a HelmChart, even if a cluster has it too')
    .addOption(outputOption())
    .addHelpText('after', HELP)
    .action(why);
}

async function why(name: string, service: string | undefined, options: WhyOptions): Promise<void> {
  const { client, scope: given } = await connectToHub(options);
  const scope = name.includes('/') ? name.slice(0, name.indexOf('/')) : given;
  const snapshot = await readHub({ client, scope }, { sources: !options.chart, charts: true });
  const { clusters, charts } = chooseSubjects(snapshot, scope, { names: [name], chart: options.chart });
  const matches = [...clusters, ...charts.map(({ metadata }) => metadata)];
  const [[cluster], [chart]] = [clusters, charts];
  if (chart && matches.length === 1) return whyChart(chart, service, options);
  if (!cluster || matches.length > 1) {
    const kinds = chart ? 'HelmCharts' : 'clusters';
    throw new Error(`several ${kinds} are named "${name}". Choose one of ${matches.map(keyOf).join(', ')}.`);
  }
  const evidence = cluster.pulling ? await withAgent(client, snapshot, cluster.pulling) : snapshot;
  const diagnosis = diagnose(evidence, cluster, service);
  warn(diagnosis.warnings);
  print(options, diagnosis, () => diagnosisLines(diagnosis, terminalWidth()));
  if (diagnosis.trouble || diagnosis.services.some(({ fault }) => fault)) process.exitCode = 1;
}

function whyChart(chart: LocalChart, service: string | undefined, options: OutputOptions): void {
  const key = keyOf(chart.metadata);
  if (service !== undefined) throw new Error(`${key} is a HelmChart, which has no services. Leave out "${service}".`);
  const diagnosis = diagnoseChart(chart);
  print(options, diagnosis, () => treeOf(key, diagnosis, terminalWidth()));
  if (diagnosis.fault) process.exitCode = 1;
}
