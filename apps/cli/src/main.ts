import { messageOf } from '@beachhead/core';
import { dialPatiently } from '@beachhead/network';
import { Command } from 'commander';
import { approveCommand } from './commands/approve.ts';
import { bundleCommand } from './commands/bundle.ts';
import { clusterCommand } from './commands/cluster.ts';
import { completionCommand } from './commands/completion.ts';
import { dashboardCommand } from './commands/dashboard.ts';
import { demoCommand } from './commands/demo.ts';
import { historyCommand } from './commands/history.ts';
import { importCommand } from './commands/import.ts';
import { installCommand } from './commands/install.ts';
import { keepCommand } from './commands/keep.ts';
import { uninstallCommand } from './commands/uninstall.ts';
import { validateCommand } from './commands/validate.ts';
import { planCommand } from './commands/plan.ts';
import { statusCommand } from './commands/status.ts';
import { steeringCommands } from './commands/steering.ts';
import { valuesCommand } from './commands/values.ts';
import { waitCommand } from './commands/wait.ts';
import { whyCommand } from './commands/why.ts';
import { colors } from './terminal.ts';

const program = new Command('beachhead')
  .description("Puts a platform team's add-ons on every cluster of a fleet, and keeps them there.")
  .version(process.env.BEACHHEAD_VERSION ?? 'unknown')
  .addCommand(validateCommand())
  .addCommand(planCommand())
  .addCommand(installCommand())
  .addCommand(uninstallCommand())
  .addCommand(clusterCommand())
  .addCommand(importCommand())
  .addCommand(statusCommand())
  .addCommand(waitCommand())
  .addCommand(whyCommand())
  .addCommand(historyCommand())
  .addCommand(valuesCommand())
  .addCommand(dashboardCommand())
  .addCommand(approveCommand())
  .addCommand(keepCommand())
  .addCommand(bundleCommand())
  .addCommand(completionCommand())
  .addCommand(demoCommand());
for (const command of steeringCommands()) program.addCommand(command);

// The reader has closed the pipe, as `head` does once it has its lines.
process.stdout.on('error', () => process.exit(141));

dialPatiently();

try {
  await program.parseAsync();
} catch (error) {
  console.error(`${colors.red('error:')} ${messageOf(error)}`);
  process.exitCode = 1;
}
// An interrupted command may have left a download or a wait pending.
process.stdout.write('', () => process.stderr.write('', () => process.exit()));
