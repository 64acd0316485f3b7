import type { KubeClient } from '@beachhead/core';
import { inert, kindWordsFor, pause, promote, resume, retry, targetOf, type Target, type Verb } from '@beachhead/fleet';
import { Command } from 'commander';
import { connectToHub, withHubOptions, type HubOptions } from '../hub-options.ts';

type Options = HubOptions & { now?: boolean };

const PAUSE_HELP = `
It sets the annotation beachhead.dev/paused: "true". Health is still watched, drift is not
repaired, and a paused cluster proves nothing to a rollout.

Examples:
  beachhead pause mcs/ingress          Stop a rollout where it is
  beachhead pause cluster/dev -n shop  Leave one cluster alone, to work on it by hand`;

const RETRY_HELP = `
It sets the annotation beachhead.dev/retry, or with --now beachhead.dev/retry-now, to a new
value. A change that was rolled back starts again from the first stage. --now covers what is
asked of each cluster at this moment, and no later edit.

Examples:
  beachhead retry managedcluster/dev   Do not wait for the backoff
  beachhead retry --now mcs/ingress    An urgent fix, outside the maintenance windows`;

const PROMOTE_HELP = `
It sets the annotation beachhead.dev/promote to the ticket in the rollout's status, which
fits that stage of that change alone. It skips no soak, and overrides no failure.

Example:
  beachhead promote mcs/ingress`;

export function steeringCommands(): Command[] {
  return [
    verb('pause', 'stop all changes on behalf of a declaration, or on a cluster', pause).addHelpText(
      'after',
      PAUSE_HELP,
    ),
    verb('resume', 'end a pause', resume),
    verb('retry', 'try again at once what has failed or was rolled back', retry)
      .option('--now', 'also go ahead where a maintenance window is closed')
      .addHelpText('after', RETRY_HELP),
    verb('promote', 'let the stage of a rollout begin that waits for approval', (client, target) =>
      promote(client, target),
    ).addHelpText('after', PROMOTE_HELP),
  ];
}

function verb(
  name: Verb,
  description: string,
  act: (client: KubeClient, target: Target, options: Options) => Promise<string>,
): Command {
  return withHubOptions(new Command(name))
    .description(description)
    .argument('<object...>', `KIND/NAME, where KIND is one of ${kindWordsFor(name)}`)
    .action(async (names: string[], options: Options) => {
      const hub = await connectToHub(options);
      // All names are resolved first, so that a mistake in any of them changes nothing.
      const targets = await Promise.all(names.map((text) => targetOf(hub, name, text)));
      for (const target of targets) {
        const said = await act(hub.client, target, options).catch((error: Error) => {
          throw new Error(inert(error.message), { cause: error });
        });
        console.log(inert(said));
      }
    });
}
