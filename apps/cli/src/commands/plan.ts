import { HelmDog, LocalChart, messageOf, type Kind } from '@beachhead/core';
import { exitCodeOf, planFleet, type PlanSettings, type Proposal } from '@beachhead/fleet';
import { Command } from 'commander';
import { connectToHub, withHubOptions, type HubOptions } from '../hub-options.ts';
import { withFileOptions, type FileOptions } from '../manifests/file-options.ts';
import { outputOption, print, type OutputOptions } from '../output.ts';
import { planLines } from '../plan/plan-lines.ts';
import { readProposal } from '../manifests/read-proposal.ts';
import { interruptible } from '../interruption.ts';
import { warn } from '../status/layout.ts';
import { colors } from '../terminal.ts';

type PlanOptions = HubOptions & OutputOptions & PlanSettings & FileOptions;

const TROUBLE = 2;

const HELP = `
It writes nothing, on the hub or on any cluster. Like kubectl diff, it exits 0 if nothing
would change, 1 if something would, and 2 if something would fail or cannot be determined.
It does not cover chart-operator's HelmCharts, and names those that it leaves out.

Examples:
  beachhead plan -f fleet.yaml                   What applying one file would do
  beachhead plan -R -f clusters/ -o json         A tree, for a program to read
  beachhead plan --delete -f ingress.yaml        What deleting a file's objects would do`;

export function planCommand(): Command {
  return (
    withHubOptions(withFileOptions(new Command('plan')), {
      namespaceHelp: "for objects that name none; else the context's",
    })
      .description('show what applying manifests would install, upgrade and remove across the fleet')
      .option('--delete', 'plan for deleting the objects')
      .addOption(outputOption())
      .addHelpText('after', HELP)
      // A mistyped flag must not pass for a plan with changes.
      .exitOverride(({ exitCode }) => process.exit(exitCode && TROUBLE))
      .action(plan)
  );
}

async function plan(options: PlanOptions): Promise<void> {
  try {
    const proposal = withoutLocalCharts(await readProposal(options.filename, options.recursive));
    const others = [...new Set(proposal.passedOver)].sort();
    if (others.length > 0) warn([`passed over objects of other kinds: ${others.join(', ')}`]);
    const hub = await connectToHub(options);
    const result = await interruptible((signal) => planFleet(hub, proposal, options, signal));
    print(options, result, () => planLines(result));
    process.exitCode = exitCodeOf(result.changes);
  } catch (error) {
    console.error(`${colors.red('error:')} ${messageOf(error)}`);
    process.exitCode = TROUBLE;
  }
}

/** With nothing else in the files, an exit code of 0 would pass for "nothing would change". */
function withoutLocalCharts(proposal: Proposal): Proposal {
  const uncovered: Kind[] = [LocalChart, HelmDog];
  const left = proposal.objects.filter(({ kind }) => uncovered.includes(kind));
  if (left.length === 0) return proposal;
  const titles = left.map(({ kind, manifest }) => `${kind.kind} ${manifest.metadata.name}`).join(', ');
  const notice = `a plan does not cover chart-operator's objects (app.siji.io): ${titles}. "kubectl diff" shows how their specs would change.`;
  if (left.length === proposal.objects.length) throw new Error(notice);
  warn([notice]);
  return { ...proposal, objects: proposal.objects.filter((object) => !left.includes(object)) };
}
