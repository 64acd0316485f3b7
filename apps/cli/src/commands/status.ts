import { sameJson } from '@beachhead/core';
import {
  fleetReportOf,
  inert,
  isEmpty,
  NothingChosen,
  placeOf,
  readHub,
  serviceVersionsOf,
  watchHub,
  type Choice,
  type FleetReport,
  type HubScope,
  type Snapshot,
} from '@beachhead/fleet';
import { Command, Option } from 'commander';
import { choiceOf, KIND_NAME_HELP, selectorOption, type ChoiceOptions } from '../choice-options.ts';
import { connectToHub, withHubOptions } from '../hub-options.ts';
import { interruptible } from '../interruption.ts';
import { outputOption, print, type OutputOptions } from '../output.ts';
import { terminalWidth, warn, wrap } from '../status/layout.ts';
import { reportLines } from '../status/report-lines.ts';
import { Screen } from '../status/screen.ts';
import { versionLines } from '../status/version-lines.ts';

interface StatusOptions extends ChoiceOptions, OutputOptions {
  watch?: boolean;
  expand?: boolean;
  service?: string;
}

const HELP = `
Clusters that stand alike share a row, and failures come first. chart-operator's
HelmCharts follow, also on a cluster that is no hub. The exit code is 0 whenever the
hub could be read and each name and selector found something; "beachhead wait
--timeout 0" tests for health.

Examples:
  beachhead status                 The clusters of the current namespace
  beachhead status -A --watch      The whole fleet, as it changes
  beachhead status -A -l env=prod  The clusters with that label
  beachhead status mcs/ingress     Its services on its clusters, and its rollout
  beachhead status --service web   Its versions, and whether its repository has a newer one
  beachhead status -o json         Every service of every cluster, for a script`;

export function statusCommand(): Command {
  return withHubOptions(new Command('status'), { all: true })
    .description('show which version of each service runs on each cluster, and how it stands')
    .argument('[name...]', `clusters, chart-operator's HelmCharts, or ${KIND_NAME_HELP}; else all`)
    .addOption(selectorOption())
    .addOption(
      new Option(
        '--service <service>',
        'who runs which version of this release or template, and whether there is a newer one',
      ).conflicts('watch'),
    )
    .option('-w, --watch', 'keep showing it as it changes, until Ctrl-C')
    .option('--expand', 'give each cluster its own row, and list every problem')
    .addOption(outputOption())
    .addHelpText('after', HELP)
    .action(async (names: string[], options: StatusOptions) => {
      const { hub, choice } = choiceOf(await connectToHub(options), names, options);
      if (options.service !== undefined) await showVersions(hub, { ...choice, service: options.service }, options);
      else if (options.watch) await watch(hub, choice, options);
      else show(fleetReportOf(await readHub(hub, { charts: true }), hub.scope, choice), hub, options);
    });
}

function show(report: FleetReport, hub: HubScope, options: StatusOptions): void {
  warn(report.warnings);
  if (isEmpty(report) && !options.output) console.error(nothingIn(hub));
  else print(options, report, () => reportLines(report, { width: terminalWidth(), expand: options.expand }));
}

async function showVersions(
  hub: HubScope,
  choice: Choice & { service: string },
  options: StatusOptions,
): Promise<void> {
  const snapshot = await readHub(hub, { sources: true });
  const versions = await interruptible((signal) => serviceVersionsOf(hub, snapshot, choice, signal));
  warn(versions.warnings);
  print(options, versions, () => versionLines(versions, { width: terminalWidth(), expand: options.expand }));
}

function nothingIn({ scope }: HubScope): string {
  return `No clusters or charts found in ${placeOf(scope)}.`;
}

async function watch(hub: HubScope, choice: Choice, options: StatusOptions): Promise<void> {
  const stopped = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.once(signal, () => stopped.abort());
  const screen = process.stdout.isTTY && process.env.TERM !== 'dumb' && !options.output ? new Screen() : undefined;
  let previous: FleetReport | undefined;
  try {
    for await (const { snapshot, trouble } of watchHub(hub, stopped.signal)) {
      const report = previous ? laterReportOf(snapshot, hub, choice) : fleetReportOf(snapshot, hub.scope, choice);
      if (trouble) report.warnings.unshift(inert(`this may be out of date: ${trouble}`));
      if (sameJson(report, previous)) continue;
      if (screen) {
        screen.show(() => frameOf(report, hub, options));
      } else {
        if (previous && options.output !== 'json') console.log(options.output ? '---' : '');
        show(report, hub, options);
      }
      previous = report;
    }
  } finally {
    screen?.close();
  }
}

/** During a watch, the selected objects may be deleted and come back, so an empty selection is only a warning. */
function laterReportOf(snapshot: Snapshot, { scope }: HubScope, choice: Choice): FleetReport {
  try {
    return fleetReportOf(snapshot, scope, choice);
  } catch (error) {
    if (!(error instanceof NothingChosen)) throw error;
    return { clusters: [], charts: [], warnings: [error.message] };
  }
}

function frameOf(report: FleetReport, hub: HubScope, { expand }: StatusOptions): string[] {
  const width = terminalWidth();
  return [
    ...report.warnings.flatMap((warning) => wrap(`warning: ${warning}`, width, '')),
    ...(isEmpty(report) ? [nothingIn(hub)] : reportLines(report, { width, expand })),
  ];
}
