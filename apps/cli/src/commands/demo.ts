import { LocalFleet } from '@beachhead/local-fleet';
import { Command } from 'commander';
import { constants } from 'node:os';
import { deployExamples } from '../demo/deploy-examples.ts';
import { startDemoFleet, type DemoFleet } from '../demo/demo-fleet.ts';
import { Progress } from '../demo/progress.ts';
import { describeAccess, describeExit, describeReleases } from '../demo/summary.ts';
import { prepareTour, startDashboard } from '../demo/tour.ts';

const HELP = `
The hub pushes to dev, and an agent on prod pulls from the hub.
The clusters are real API servers without nodes: a stand-in marks workloads ready,
and no container runs. Programs that PATH lacks are installed in ~/.cache/beachhead.

Examples:
  beachhead demo          Run it and clean up
  beachhead demo --keep   Then explore it in the dashboard, and with kubectl and helm`;

export function demoCommand(): Command {
  return new Command('demo')
    .description('start a small fleet on this machine and put an add-on on its clusters')
    .option('--keep', 'leave the fleet running until Ctrl-C, with a rollout to promote and a failure to explain')
    .addHelpText('after', HELP)
    .action(demo);
}

async function demo({ keep }: { keep?: boolean }): Promise<void> {
  const interrupted = new Promise<NodeJS.Signals>((resolve) => {
    // Not `once`: under npm, one Ctrl-C arrives twice, and the second must not cut the clean-up short.
    for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => resolve(signal));
  });
  const progress = new Progress();
  const local = await LocalFleet.create();
  try {
    const outcome = await Promise.race([show(local, progress, keep), interrupted]);
    if (typeof outcome === 'string') {
      process.exitCode = 128 + constants.signals[outcome];
    } else if (keep) {
      // The fleet keeps running if an app exits, since the user may have stopped it to run their own build.
      for (const app of outcome.apps) void app.exited.then((exit) => progress.paragraph(describeExit(app, exit)));
      await interrupted;
    }
  } finally {
    progress.silence();
    await local.close();
    console.log('\nStopped the fleet and removed its files.');
  }
}

async function show(local: LocalFleet, progress: Progress, keep: boolean | undefined): Promise<DemoFleet> {
  progress.heading('Starting a fleet on this machine');
  progress.note('The clusters have no nodes: a stand-in marks workloads ready, and no container runs.');
  const fleet = await startDemoFleet(local, progress);

  progress.heading('Applying examples/ to the hub');
  await Promise.race([deployExamples(fleet, progress), fleet.crashed]);

  progress.heading('What helm list finds on each cluster');
  progress.lines(await describeReleases(local, fleet));
  if (!keep) return fleet;

  progress.heading('Applying examples/tour/, for something to look at');
  const [dashboard] = await Promise.race([
    Promise.all([startDashboard(local, fleet), prepareTour(fleet, progress)]),
    fleet.crashed,
  ]);
  progress.paragraph(await describeAccess(local, fleet, dashboard));
  return fleet;
}
