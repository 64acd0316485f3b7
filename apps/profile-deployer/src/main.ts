import { ClusterProfile, countFlag, durationFlag, optionalFlag, Profile, runApp, switchFlag } from '@beachhead/core';
import {
  accessCheckFor,
  ClusterValuesResolver,
  helmFlags,
  kustomizeFlags,
  openReleaseRuntime,
  TemplateRenderer,
} from '@beachhead/releases';
import { clusterController } from './clusters/cluster-controller.ts';
import { ClusterDrivers } from './clusters/cluster-drivers.ts';
import { hubIdentity } from './clusters/cluster-identity.ts';
import { ClusterPlanner } from './clusters/cluster-planner.ts';
import { dryRunGate, restoreGate, rolloutGate, siteHoldGate, twinGate, windowGate } from './clusters/gates.ts';
import { HistoryRecorder } from './history/history-recorder.ts';
import { profileController } from './profiles/profile-controller.ts';
import { AgentWatch } from './pull/agent-watch.ts';
import { PublishingQueue } from './pull/publishing-queue.ts';
import { RemovalBudgetStore } from './removals/removal-budget-store.ts';
import { removalGuard } from './removals/removal-guard.ts';
import { ShardAssignment } from './shards/shard-assignment.ts';
import { leaseSuffixOf, shardFlag } from './shards/shard-names.ts';
import { ShardWatch } from './shards/shard-watch.ts';

runApp({
  name: 'profile-deployer',
  description: 'Installs, upgrades and removes the Helm releases that ClusterProfiles and Profiles ask for.',
  flags: {
    ...helmFlags,
    ...kustomizeFlags,
    shard: shardFlag,
    maxRemovals: countFlag('clusters that one chart may leave within the window without an approval', 10, 0),
    removalWindow: durationFlag('how long a removal counts against --max-removals', '10m'),
    removalGuard: switchFlag('hold the removals that pass --max-removals', true),
    sigstoreTrustedRoot: optionalFlag(
      "a trusted_root.json for keyless signatures, in place of the public Sigstore's",
      'file',
    ),
    allowUnsafeKubeconfigs: switchFlag("let clusters' kubeconfigs run programs and read files"),
  },
  concurrent: 8,
  leaseSuffix: ({ shard }) => leaseSuffixOf(shard),
  async start(context) {
    const { flags, client, namespace, log, signal, election, leading } = context;
    const shards = new ShardWatch({ client, election, shard: flags.shard, log });
    const runtime = await openReleaseRuntime('deployer', context);
    const repairs = context.metrics.counter('beachhead_drift_repairs_total', 'Objects of releases that were put back');
    const drivers = new ClusterDrivers({
      runtime,
      pull: { client, watch: new AgentWatch(client, log, signal), queue: new PublishingQueue(flags.concurrent, log) },
      log,
      allowUnsafeKubeconfigs: flags.allowUnsafeKubeconfigs,
      beforeWrite: context.assertLeading,
      onRepair: () => repairs.inc(),
    });
    const history = new HistoryRecorder(client, log);
    const renderer = new TemplateRenderer(runtime.pool);
    const limit = { most: flags.maxRemovals, window: flags.removalWindow };
    const budget = flags.removalGuard ? new RemovalBudgetStore(client, namespace, limit) : undefined;
    const planner = new ClusterPlanner({
      archives: runtime.archives,
      resolver: new ClusterValuesResolver(renderer, accessCheckFor(client, flags.watchNamespace)),
      verifiers: { pool: runtime.pool, trustedRootFile: flags.sigstoreTrustedRoot },
      hubIdentity: hubIdentity(client, flags.watchNamespace),
      // Order matters: a dry run takes no place in a wave, and a removal that waits for its wave is not yet counted.
      gates: [dryRunGate, twinGate, restoreGate, windowGate, siteHoldGate, rolloutGate, removalGuard(budget)],
    });

    return {
      controllers: [
        clusterController({ assignment: new ShardAssignment(shards), drivers, planner, history }),
        profileController(ClusterProfile, shards),
        profileController(Profile, shards),
      ],
      settings: {
        deployerNamespace: namespace,
        removalGuard: flags.removalGuard,
        maxRemovals: flags.maxRemovals,
        removalWindow: flags.removalWindow,
        ownTrustedRoot: flags.sigstoreTrustedRoot !== undefined,
      },
      lead: () => shards.start(signal),
      async stop() {
        renderer.stop();
        await Promise.all([drivers.stopAll({ drain: leading() }), leading() && history.flush()]);
      },
    };
  },
});
