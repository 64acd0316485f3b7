import { inert, placeOf, profileTitleOf, type Held } from '@beachhead/fleet';
import type { Command } from 'commander';
import { withHubOptions, type HubOptions } from './hub-options.ts';
import { outputOption, print, type OutputOptions } from './output.ts';
import { table } from './terminal.ts';

export interface RemovalOptions extends HubOptions, OutputOptions {
  cluster?: string[];
  dryRun?: boolean;
}

export function withRemovalOptions(command: Command): Command {
  return withHubOptions(command, { all: true })
    .argument('[chart...]', 'only the removals of these charts')
    .option('--cluster <name...>', 'only those from these clusters, each NAME or NAMESPACE/NAME')
    .option('--dry-run', 'list them, and change nothing')
    .addOption(outputOption());
}

export function printRemovals(held: readonly Held[], options: OutputOptions): void {
  const removals = inert(
    held.map(({ chart, cluster, release, summary }) => ({ chart, cluster, release, profile: profileTitleOf(summary) })),
  );
  const rows = [
    ['CHART', 'CLUSTER', 'RELEASE', 'PROFILE'],
    ...removals.map(({ chart, cluster, release, profile = '-' }) => [chart, cluster, release, profile]),
  ];
  print(options, { removals }, () => (removals.length > 0 ? table(rows) : []));
}

export function noneHeld(scope: string | undefined): string {
  return `No removal is held in ${placeOf(scope)}.${scope ? ' Add -A to look in every namespace.' : ''}`;
}
