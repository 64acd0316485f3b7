import { inert, readValues, shorten, type EffectiveValue, type EffectiveValues } from '@beachhead/fleet';
import { Command } from 'commander';
import { readNamedCluster } from '../choice-options.ts';
import { withHubOptions, type HubOptions } from '../hub-options.ts';
import { interruptible } from '../interruption.ts';
import { outputOption, print, type OutputOptions } from '../output.ts';
import { warn } from '../status/layout.ts';
import { table } from '../terminal.ts';

type ValuesOptions = HubOptions & OutputOptions & { helm: string; defaults: boolean };

const LONGEST_VALUE = 60;

const HELP = `
*** stands for what came from a Secret, or is under a key such as password.
The table cuts long values short, and -o gives them whole.
The exit code is 1 if a layer is missing. A ? then marks the values that it may replace.

Examples:
  beachhead values dev ingress-nginx                 Every value, the chart's defaults included
  beachhead values dev ingress-nginx --no-defaults   Only those that the hub sets
  beachhead values team-a/dev redis -o json          In another namespace, for a script`;

export function valuesCommand(): Command {
  return withHubOptions(new Command('values'), { all: true })
    .description("show a service's values on a cluster, each with the layer that it came from")
    .argument('<cluster>', 'NAME or NAMESPACE/NAME of a cluster')
    .argument('<service>', 'the name of a release or of its template')
    .option('--no-defaults', "leave out the values that are the chart's defaults")
    .option('--helm <program>', 'Helm 4, which renders the templates in values', 'helm')
    .addOption(outputOption())
    .addHelpText('after', HELP)
    .action(values);
}

async function values(name: string, service: string, options: ValuesOptions): Promise<void> {
  const found = await readNamedCluster(name, options);
  const all = await interruptible((signal) => readValues({ ...found, service, signal, helm: options.helm }));
  const hidden = options.defaults ? undefined : all.layers.find(({ kind }) => kind === 'Chart');
  const shown = { ...all, values: all.values.filter(({ layer }) => layer !== hidden?.name) };
  const gaps = all.layers.filter((layer) => layer.missing && layer !== hidden);
  warn([...gaps.map((layer) => `missing layer, ${layer.name}: ${layer.missing}`), ...all.warnings]);
  print(options, shown, () => valuesLines(shown));
  if (gaps.length > 0) process.exitCode = 1;
}

export function valuesLines({ release, cluster, declaredBy, layers, values }: EffectiveValues): string[] {
  const templates = new Set(layers.filter(({ template }) => template).map(({ name }) => name));
  const cellsOf = ({ path, value, layer, masked, uncertain }: EffectiveValue): string[] => [
    path,
    (masked && value === '***' ? value : shorten(inert(JSON.stringify(value)), LONGEST_VALUE)) +
      (uncertain ? ' ?' : ''),
    templates.has(layer) ? `${layer} (template)` : layer,
  ];
  const rows = values.length > 0 ? table([['PATH', 'VALUE', 'LAYER'], ...values.map(cellsOf)]) : ['No values.'];
  return [`${release} on cluster ${cluster}, declared by ${declaredBy}`, '', ...rows];
}
