import { ClusterSummary, isApiError, type KubeClient } from '@beachhead/core';
import { APPROVAL_ANNOTATION, approvedTicketsOf, pendingRemovalsOf } from '@beachhead/profiles';
import { Command } from 'commander';
import { createInterface } from 'node:readline/promises';
import { connectToHub } from '../hub-options.ts';
import { heldOnHub, noneHeld, printRemovals, withRemovalOptions } from '../removals/held-on-hub.ts';
import type { Held, RemovalOptions } from '../removals/held-on-hub.ts';
import { counted } from '../status/layout.ts';

const ATTEMPTS = 10;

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
      let approved = 0;
      for (const removal of held) approved += Number(await approve(hub.client, removal));
      const lapsed = approved < held.length ? ` ${held.length - approved} had ceased to be held.` : '';
      if (!options.output) console.log(`\nApproved ${counted(approved, 'removal')}.${lapsed}`);
    });
}

async function confirm(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`\n${question} [y/N] `).finally(() => terminal.close());
  return /^y(es)?$/i.test(answer.trim());
}

/** False if that very hold has ended since it was listed. */
async function approve(client: KubeClient, { summary: listed, ticket }: Held): Promise<boolean> {
  for (let attempt = 1; ; attempt++) {
    const summary = await client.get(ClusterSummary, listed.metadata);
    const open = summary ? [...pendingRemovalsOf(summary).values()].map((entry) => entry.ticket) : [];
    if (!summary || !open.includes(ticket)) return false;
    const tickets = new Set([...approvedTicketsOf(summary).filter((one) => open.includes(one)), ticket]);
    const { resourceVersion } = summary.metadata;
    const metadata = { resourceVersion, annotations: { [APPROVAL_ANNOTATION]: [...tickets].join(',') } };
    try {
      await client.patch(ClusterSummary, summary.metadata, { metadata });
      return true;
    } catch (error) {
      if (attempt === ATTEMPTS || !(isApiError(error, 409) || isApiError(error, 404))) throw error;
    }
  }
}
