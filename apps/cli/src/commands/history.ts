import { readHistory, type ClusterHistory, type HistoryItem } from '@beachhead/fleet';
import { Command } from 'commander';
import { readNamedCluster } from '../choice-options.ts';
import { withHubOptions, type HubOptions } from '../hub-options.ts';
import { outputOption, print, type OutputOptions } from '../output.ts';
import { paint, terminalWidth, warn, wrap } from '../status/layout.ts';
import { table } from '../terminal.ts';

const HELP = `
FROM and TO give the chart's version and, in brackets, Helm's revision. The newest entry is first.
The exit code is 1 if the history cannot be read.

Examples:
  beachhead history dev                 Every service of the cluster dev, removed ones included
  beachhead history dev ingress-nginx   One service
  beachhead history team-a/dev -o json  In another namespace, for a script`;

export function historyCommand(): Command {
  return withHubOptions(new Command('history'), { all: true })
    .description("show when a cluster's services changed, from what to what, why, and with what result")
    .argument('<cluster>', 'NAME or NAMESPACE/NAME of a cluster')
    .argument('[service]', 'the name of a release or of its template; else all')
    .addOption(outputOption())
    .addHelpText('after', HELP)
    .action(history);
}

async function history(name: string, service: string | undefined, options: HubOptions & OutputOptions): Promise<void> {
  const { signal } = new AbortController();
  const found = await readHistory({ ...(await readNamedCluster(name, options)), service, signal });
  warn(found.warnings);
  print(options, found, () => historyLines(found, terminalWidth()));
  if (found.warnings.length > 0) process.exitCode = 1;
}

export function historyLines({ cluster, entries, warnings }: ClusterHistory, width: number): string[] {
  if (entries.length === 0) return warnings.length > 0 ? [] : [`No change is on record for cluster ${cluster}.`];
  const [header = '', ...rows] = table([
    ['TIME', 'SERVICE', 'FROM', 'TO', 'RESULT', 'DECLARED BY', 'WHY'],
    ...entries.map(cellsOf),
  ]);
  const notes = entries.map((entry) => notesOf(entry).flatMap((note) => wrap(note, width, '    ')));
  return [header, ...rows.flatMap((row, index) => [row, ...(notes[index] ?? []).map((line) => paint('quiet', line))])];
}

function cellsOf({ time, release, from, to, attempted, result, declaredBy, why }: HistoryItem): string[] {
  const shown = (one: HistoryItem['from']): string => (one ? `${one.version ?? '?'} (${one.revision})` : '-');
  const unchanged = result === 'Failed' && from?.revision === to?.revision;
  return [toTheSecond(time), release, shown(from), unchanged ? (attempted ?? '-') : shown(to), result, declaredBy, why];
}

function notesOf({ message, count, firstTime }: HistoryItem): string[] {
  return [message ?? [], count && firstTime ? `${count} times since ${toTheSecond(firstTime)}` : []].flat();
}

function toTheSecond(time: string): string {
  return time.replace(/\.\d+/, '');
}
