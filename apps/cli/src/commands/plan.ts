import { HelmDog, LocalChart, messageOf, type Kind } from '@beachhead/core';
import { exitCodeOf, inert, parseKindName, planFleet, type PlanOptions, type Proposal } from '@beachhead/fleet';
import { Command, Option } from 'commander';
import { existsSync } from 'node:fs';
import { KIND_NAME_HELP, selectorOption } from '../choice-options.ts';
import { connectToHub, withHubOptions, type HubOptions } from '../hub-options.ts';
import { interruptible } from '../interruption.ts';
import { withFileOptions, type FileOptions } from '../manifests/manifest-files.ts';
import { print, type OutputOptions } from '../output.ts';
import type { Detail } from '../plan/object-lines.ts';
import { planLines } from '../plan/plan-lines.ts';
import { planMarkdown } from '../plan/plan-markdown.ts';
import { readProposal } from '../plan/read-proposal.ts';
import { warn } from '../status/layout.ts';
import { colors, INERT_ERRORS } from '../terminal.ts';

interface Options extends HubOptions, PlanOptions, FileOptions {
  output?: OutputOptions['output'] | 'markdown';
  summary?: boolean;
  full?: boolean;
}

const EXIT_ERROR = 2;

const HELP = `
It writes nothing, on the hub or on any cluster. Like kubectl diff, it exits 0 if nothing
would change, 1 if something would, and 2 if something would fail or cannot be determined.
It does not cover chart-operator's HelmCharts, and names those that it leaves out.

Examples:
  beachhead plan -f fleet.yaml                   What applying one file would do
  beachhead plan -R -f clusters/ -o markdown     A tree, for a pull request
  beachhead plan -f fleet.yaml -l env=prod       Only on some clusters
  beachhead plan mcs/ingress -f fleet.yaml       Only for one declaration
  beachhead plan --delete -f ingress.yaml        What deleting a file's objects would do`;

export function planCommand(): Command {
  const output = new Option('-o, --output <format>', 'print for a program, or for a pull request');
  return (
    withHubOptions(withFileOptions(new Command('plan'), { hub: true }), {
      namespaceHelp: "for objects that name none; else the context's",
    })
      .description('show what applying manifests would install, upgrade and remove across the fleet')
      .argument('[name...]', `only these clusters, or ${KIND_NAME_HELP}`)
      .addOption(selectorOption())
      .option('--delete', 'plan for deleting the objects')
      .option('--sigstore-trusted-root <file>', "profile-deployer's trusted_root.json, if it has one")
      .addOption(new Option('--summary', 'leave out the objects and their diffs').conflicts('full'))
      .option('--full', 'abridge no diff')
      .addOption(output.choices(['json', 'yaml', 'markdown']))
      .addHelpText('after', HELP)
      .configureOutput(INERT_ERRORS)
      // A usage error exits with 2, since exit code 1 means that the plan has changes.
      .exitOverride(({ exitCode }) => process.exit(exitCode && EXIT_ERROR))
      .action(plan)
  );
}

async function plan(given: string[], options: Options): Promise<void> {
  try {
    // -f takes every word after it, and so the KIND/NAME of `plan -f fleet.yaml mcs/ingress` too.
    const strays = options.filename
      .slice(1)
      .filter((word) => parseKindName(word) && !/\.(ya?ml|json)$/.test(word) && !existsSync(word));
    const files = await readProposal(
      options.filename.filter((word) => !strays.includes(word)),
      options.recursive,
    );
    const { proposal, notices } = withoutLocalCharts(files);
    const others = [...new Set(proposal.passedOver)].sort();
    if (others.length > 0) notices.push(`passed over objects of other kinds: ${others.join(', ')}`);
    warn(inert([...files.warnings, ...notices]));

    const hub = await connectToHub(options);
    const names = [...given, ...strays];
    const found = await interruptible((signal) => planFleet(hub, proposal, { ...options, names }, signal));
    warn(inert(found.warnings));
    const changes = options.summary ? found.changes.map(({ objects: _, ...rest }) => rest) : found.changes;
    const result = { ...found, changes, warnings: [...files.warnings, ...notices, ...found.warnings] };
    const detail: Detail = options.full ? 'full' : 'abridged';
    if (options.output === 'markdown') console.log(planMarkdown(result, detail));
    else print({ output: options.output }, result, () => planLines(result, options.summary ? 'none' : detail));
    process.exitCode = exitCodeOf(result.changes);
  } catch (error) {
    console.error(`${colors.red('error:')} ${inert(messageOf(error).split('\n')).join('\n')}`);
    process.exitCode = EXIT_ERROR;
  }
}

/** Leaves out chart-operator's objects. Throws if there are no others, since exit code 0 would mean "no changes". */
function withoutLocalCharts(proposal: Proposal): { proposal: Proposal; notices: string[] } {
  const uncovered: Kind[] = [LocalChart, HelmDog];
  const left = proposal.objects.filter(({ kind }) => uncovered.includes(kind));
  if (left.length === 0) return { proposal, notices: [] };
  const titles = left.map(({ kind, manifest }) => `${kind.kind} ${manifest.metadata.name}`).join(', ');
  const notice = `a plan does not cover chart-operator's objects (app.siji.io): ${titles}. "kubectl diff" shows how their specs would change.`;
  if (left.length === proposal.objects.length) throw new Error(notice);
  return {
    proposal: { ...proposal, objects: proposal.objects.filter((object) => !left.includes(object)) },
    notices: [notice],
  };
}
