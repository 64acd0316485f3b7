import type { AppContext, Controller, Flag, KubeObject, Pass, Running } from '@beachhead/core';
import type { ArchiveServer } from '../store/archive-server.ts';
import type { ArtifactStore, Source } from '../store/artifact-store.ts';
import { Peers } from '../store/peers.ts';
import { Replica } from '../store/replica.ts';
import { sourceMetrics } from './source-metrics.ts';

type Context = AppContext<{ storagePeerAddr: Flag<string | undefined>; storageCheckInterval: Flag<number> }>;

/** Connects the source controllers to what they share: the store's upkeep, its server and the metrics. */
export function runSources(
  controllers: readonly Controller[],
  store: ArtifactStore,
  server: ArchiveServer,
  { flags, log, metrics, signal, leading, leaderAddress }: Context,
): Running {
  const address = flags.storagePeerAddr ?? server.ownAddress;
  if (address.includes('/') || !URL.canParse(`http://${address}`)) {
    throw new Error('--storage-peer-addr is not an address. Give a host:port, with no scheme or path.');
  }
  const shared = flags.leaderElect && server.advertisedAddress !== address;
  // After a crash, the Lease may still name this replica's own address.
  const leader = (): string | undefined => (leaderAddress() === address ? undefined : leaderAddress());
  const peers = new Peers({ leader, service: shared ? server.advertisedAddress : undefined });
  const replica = new Replica({ store, peers, log, leading });
  const series = sourceMetrics(metrics);
  server.serve((path, asker) => replica.open(path, asker));
  log.info('Serving archives', { address });
  void replica.patrol(flags.storageCheckInterval, signal);

  function attended(controller: Controller): Controller {
    if (!('for' in controller)) return controller;
    return {
      ...controller,
      async reconcile(object: KubeObject, pass: Pass) {
        const [source, began] = [object as Source, performance.now()];
        const outcome = await replica.during(source, pass.wake, () => controller.reconcile(source, pass));
        // A deletion interrupts the pass, and its series must not come back.
        if (!pass.signal.aborted) series.record(source, outcome, (performance.now() - began) / 1000);
        return outcome;
      },
    };
  }

  return {
    controllers: controllers.map(attended),
    address,
    onChange(before, after) {
      if (before && before.metadata.uid !== after?.metadata.uid) {
        replica.drop(before);
        series.forget(before);
      }
      if (after) replica.follow(after as Source);
    },
    ready: () => replica.ready,
    servers: [server.listener],
  };
}
