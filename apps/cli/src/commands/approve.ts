import { approveRemovals, counted, heldOnHub } from '@beachhead/fleet';
import { Command } from 'commander';
import { createInterface } from 'node:readline/promises';
import { connectToHub } from '../hub-options.ts';
import { noneHeld, printRemovals, withRemovalOptions, type RemovalOptions } from '../removal-options.ts';

const HELP = `
profile-deployer holds the removal of a chart from more than --max-removals clusters.
This lists the held removals and approves exactly those, each once. At a terminal it asks first.

Examples:
  beachhead approve -A --dry-run       What is held, in the whole fleet
  beachhead approve ingress-nginx -A   Let that chart go
  beachhead approve --cluster dev      Only from the cluster dev`;

export function approveCommand(): Command {
  return withRemovalOptions(new Command('approve'))
    .description('let the removals that the guard holds go ahead')
    .option('-y, --yes', 'do not ask')
    .addHelpText('after', HELP)
    .action(async (charts: string[], options: RemovalOptions & { yes?: boolean }) => {
      const hub = await connectToHub(options);
      const held = await heldOnHub(hub, charts, options.cluster);
      printRemovals(held, options);
      if (held.length === 0) return console.error(noneHeld(hub.scope));
      if (options.dryRun) return;
      if (!options.yes && process.stdin.isTTY && !(await confirm(`Uninstall ${counted(held.length, 'release')}?`))) {
        throw new Error('nothing was approved.');
      }
      const said = await approveRemovals(hub.client, held);
      if (!options.output) console.log(`\n${said}`);
    });
}

async function confirm(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`\n${question} [y/N] `).finally(() => terminal.close());
  return /^y(es)?$/i.test(answer.trim());
}
