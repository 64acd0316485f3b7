import { Command } from 'commander';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { withHubOptions } from '../hub-options.ts';
import { BUNDLES } from '../installation.ts';

const HELP = `
It acts with your kubeconfig, and so with your rights. It listens on 127.0.0.1 alone, and
shows nothing without the token in the address that it prints.

Examples:
  beachhead dashboard                       The whole fleet
  beachhead dashboard -n shop --port 8400   One namespace, at a port that you can forward`;

export function dashboardCommand(): Command {
  return withHubOptions(new Command('dashboard'), {
    namespaceHelp: "only this namespace; else all, or the context's if you may not read all",
  })
    .description('show the fleet in a browser, and steer it from there')
    .option('-A, --all-namespaces', 'every namespace, whatever -n says')
    .option('--port <number>', 'the port on 127.0.0.1; else a free one')
    .option('--helm <path>', 'the helm that evaluates templates in values; else the one on PATH')
    .addHelpText('after', HELP)
    .action(async ({ allNamespaces, ...options }: Record<string, string>) => {
      const program = join(BUNDLES, 'beachhead-dashboard.js');
      const given = Object.entries(options).filter(([name]) => name !== 'namespace' || !allNamespaces);
      // In this process, so that no server with the user's rights can outlive the command.
      process.argv = [process.execPath, program, ...given.map(([name, value]) => `--${name}=${value}`)];
      await import(pathToFileURL(program).href);
    });
}
