import { inert } from '@beachhead/fleet';
import { Command } from 'commander';
import { readManifestFiles } from '../manifests/manifest-files.ts';
import { outputOption, print, type OutputOptions } from '../output.ts';
import { colors, INERT_ERRORS } from '../terminal.ts';
import { checkManifests, type ValidationResult } from '../validate/check-manifests.ts';

const HELP = `
It finds what the API server would refuse and what a controller would stall on. Objects
of other kinds are counted and passed over. It exits 0 if there is no error, 1 if there
is one, and 2 if a path cannot be read or no object is found.

Examples:
  beachhead validate fleet.yaml                  Check one file
  beachhead validate -R clusters/ -o json        Check a tree, for a program to read
  kubectl kustomize . | beachhead validate -     Check standard input`;

export function validateCommand(): Command {
  return new Command('validate')
    .description('check manifests without a cluster')
    .argument('<file...>', 'YAML or JSON files, folders of them, or - for standard input')
    .option('-R, --recursive', 'also read the folders within a folder')
    .addOption(outputOption())
    .addHelpText('after', HELP)
    .configureOutput(INERT_ERRORS)
    .action(validate);
}

async function validate(paths: string[], options: OutputOptions & { recursive?: boolean }): Promise<void> {
  const { unreadable, ...reading } = await readManifestFiles(paths, options.recursive);
  const verdict = checkManifests(reading);
  const empty = verdict.objects.length + verdict.problems.length === 0;
  if (empty && unreadable.length === 0) unreadable.push(`there is no object in ${paths.join(', ')}.`);
  for (const message of inert(unreadable)) console.error(`${colors.red('error:')} ${message}`);

  const invalid = verdict.problems.some(({ severity }) => severity === 'error');
  process.exitCode = unreadable.length > 0 ? 2 : Number(invalid);
  print(options, { valid: process.exitCode === 0, ...verdict }, () => (empty ? [] : linesOf(inert(verdict))));
}

function linesOf({ objects, problems }: ValidationResult): string[] {
  const count = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? '' : 's'}`;
  const skipped = objects.filter(({ result }) => result === 'skipped');
  const errors = problems.filter(({ severity }) => severity === 'error').length;
  const warnings = problems.length > errors ? `, ${count(problems.length - errors, 'warning')}` : '';
  const kinds = [...new Set(skipped.map(({ kind }) => kind))].sort().join(', ');
  const labels = { error: colors.red('error:'), warning: colors.yellow('warning:') };
  return [
    ...problems.map(
      ({ file, line, column, severity, message }) => `${file}:${line}:${column}: ${labels[severity]} ${message}`,
    ),
    `Checked ${count(objects.length - skipped.length, 'object')}: ${errors ? count(errors, 'error') : 'no errors'}${warnings}.`,
    ...(skipped.length > 0 ? [`Passed over ${count(skipped.length, 'object')} of other kinds: ${kinds}.`] : []),
  ];
}
