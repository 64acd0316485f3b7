import { dialPatiently } from '@beachhead/network';
import { setMaxListeners } from 'node:events';
import type { Server } from 'node:http';
import { isMainThread } from 'node:worker_threads';
import { messageOf } from '../api/failure.ts';
import type { KubeObject } from '../api/object.ts';
import { KubeClient } from '../client/client.ts';
import { loadKubeconfig, podNamespace } from '../kubeconfig/load.ts';
import { runLoginPluginsUnattended } from '../kubeconfig/login-plugin.ts';
import { createLogger, logProcessEvents, type Logger } from '../logging/logger.ts';
import { whenAborted } from '../queue/deadline.ts';
import type { Controller } from '../runtime/controller.ts';
import { growHeapWithFleet, keepHeapSmall } from '../runtime/heap-policy.ts';
import { Manager } from '../runtime/manager.ts';
import { Metrics } from '../telemetry/metrics.ts';
import { drain, keepConnections, untilQuiet } from './drain.ts';
import { parseFlags, type Flags, type FlagValues } from './flags.ts';
import { LeaderElection } from './leader-election.ts';
import { listen, pageServer } from './listen.ts';
import { serveTasks, useThreadsFrom } from './off-thread.ts';
import { publishSettings, settingsLeaseOf } from './published-settings.ts';
import { standardFlags, type StandardFlags } from './standard-flags.ts';

export interface App<F extends Flags> {
  /** Such as `source-fetcher`. The program, its field manager and its Lease are `beachhead-<name>`. */
  name: string;
  description: string;
  flags?: F;
  /** The default of `--concurrent` [4]. */
  concurrent?: number;
  /** What follows `--leader-election-id` in the Lease's name. Any but an empty one implies `--leader-elect`. */
  leaseSuffix?(flags: FlagValues<F>): string;
  start(context: AppContext<F>): Running | Promise<Running>;
}

/** How the replicas of an app elect a leader, or would with `--leader-elect`. */
export interface Election {
  enabled: boolean;
  /** The Lease's name, without the app's suffix. */
  id: string;
  namespace: string;
  /** Milliseconds. */
  duration: number;
}

export interface AppContext<F extends Flags> {
  flags: FlagValues<F> & FlagValues<StandardFlags>;
  /** The namespace that the app runs in, else `beachhead-system`. */
  namespace: string;
  client: KubeClient;
  log: Logger;
  metrics: Metrics;
  /** Aborted on shutdown, once the passes have ended. */
  signal: AbortSignal;
  election: Election;
  /** False on a standby, and from the moment that another replica may have taken over. */
  leading(this: void): boolean;
  /** Throws unless `leading()`. `client` calls it before each write, and so must any other client that writes. */
  assertLeading(this: void): void;
  /** The `address` of the other replica that was last seen to hold the Lease, until this one does. */
  leaderAddress(this: void): string | undefined;
}

export interface Running {
  controllers: readonly Controller[];
  /** The flags that decide its results, which the leader publishes on the hub. None may be secret. */
  settings?: Record<string, string | number | boolean | undefined>;
  /** Where other replicas reach this one. It is written on the Lease while this one leads. */
  address?: string;
  /** Called for each change of an object that a controller is for, on a standby too. */
  onChange?(this: void, before: KubeObject | undefined, after: KubeObject | undefined): void;
  /** The servers behind a Service. On shutdown each keeps serving until no more requests come and all are answered. */
  servers?: readonly Server[];
  /** Starts background work, once this replica leads. */
  lead?(): void;
  /**
   * Called after each renewal of the Lease, with the milliseconds for which no other replica can consider it expired.
   */
  onRenewal?(safeFor: number): void;
  /** Holds back `/readyz`, which also waits for the caches. */
  ready?(): boolean;
  /** Ends background work. The Lease is released, and the process exits, when it returns. */
  stop?(): void | Promise<void>;
}

/** The whole of an app's `main.ts`. It exits 0 on SIGTERM, and 1 if it cannot start or loses its Lease. */
export function runApp<F extends Flags = Record<never, never>>(app: App<F>): void {
  if (!isMainThread) return serveTasks();
  keepHeapSmall();
  useThreadsFrom(process.argv[1]);
  const about = { ...app, name: `beachhead-${app.name}`, version: process.env.BEACHHEAD_VERSION ?? 'unknown' };
  const known = { ...app.flags, ...standardFlags(app.concurrent ?? 4) };
  const flags = parseFlags(about, known, process.argv.slice(2)) as AppContext<F>['flags'];
  const log = createLogger({ level: flags.logLevel, format: flags.logFormat });
  logProcessEvents(log);
  runLoginPluginsUnattended(log);
  dialPatiently();
  log.info('Starting', { app: app.name, version: about.version });
  void run(app, flags, log)
    .catch((error: unknown) => {
      log.error('Cannot run', { error: messageOf(error) });
      return 1;
    })
    .then((code) => setImmediate(() => process.exit(code)));
}

async function run<F extends Flags>(app: App<F>, flags: AppContext<F>['flags'], log: Logger): Promise<number> {
  const fieldManager = `beachhead-${app.name}`;
  const [asked, life] = [new AbortController(), new AbortController()];
  setMaxListeners(0, life.signal);
  for (const name of ['SIGTERM', 'SIGINT']) process.once(name, () => asked.abort());

  const connection = await loadKubeconfig({ kubeconfig: flags.kubeconfig });
  const namespace = (await podNamespace()) ?? 'beachhead-system';
  const metrics = new Metrics();
  const suffix = app.leaseSuffix?.(flags) ?? '';
  const terms: Election = {
    enabled: flags.leaderElect || suffix !== '',
    id: flags.leaderElectionId ?? fieldManager,
    namespace: flags.leaderElectionNamespace ?? namespace,
    duration: flags.leaderElectionLeaseDuration,
  };
  const lease = { name: terms.id + suffix, namespace: terms.namespace };
  const election = terms.enabled
    ? new LeaderElection({
        client: new KubeClient(connection, { fieldManager }),
        lease,
        duration: terms.duration,
        log,
        onRenewal: (safeFor) => running.onRenewal?.(safeFor),
      })
    : undefined;
  const leading = (): boolean => election?.leading ?? true;
  const assertLeading = (): void => {
    if (!leading()) throw new Error('this replica does not hold the Lease');
  };
  const { host } = new URL(connection.server);
  const client = new KubeClient(connection, {
    fieldManager,
    onReply: (method, status) => metrics.countRequest(host, method, status),
    onWritten: (bytes) => metrics.countWrite(bytes),
    beforeWrite: assertLeading,
  });

  const role = { election: terms, leading, assertLeading, leaderAddress: () => election?.leaderAddress };
  const running: Running = await app.start({ flags, namespace, client, log, metrics, signal: life.signal, ...role });
  const { controllers, onChange, address } = running;
  const scope = { namespace: flags.watchNamespace, selector: flags.watchLabelSelector, concurrency: flags.concurrent };
  const manager = new Manager({ ...scope, client, log, metrics, controllers, onChange });
  growHeapWithFleet(() => manager.cachedObjects);
  let synced = false;
  const ready = (): boolean => synced && !asked.signal.aborted && (running.ready?.() ?? true);
  const servers = [...(running.servers ?? []), ...(await serveStatusPages(flags, metrics, log, ready))];
  servers.forEach(keepConnections);

  const lead = async (): Promise<void> => {
    await manager.sync();
    synced = true;
    if (election) metrics.setLeading(lease.name, false);
    await election?.acquire(asked.signal, address);
    if (asked.signal.aborted) return whenAborted(life.signal);
    if (election) metrics.setLeading(lease.name, true);
    log.info('Controllers started', { leader: election?.identity });
    if (running.settings) {
      const { watchNamespace, watchLabelSelector: selector } = flags;
      const watchesLabels =
        Object.keys(selector.matchLabels ?? {}).length + (selector.matchExpressions?.length ?? 0) > 0;
      const settings = { ...running.settings, watchNamespace, watchesLabels };
      void publishSettings(
        { app: app.name, lease: settingsLeaseOf(lease), settings },
        { client, log, signal: asked.signal },
      );
    }
    manager.start();
    running.lead?.();
    await (election?.hold(life.signal) ?? whenAborted(life.signal));
  };
  const leave = async (): Promise<void> => {
    await whenAborted(asked.signal);
    log.info('Stopping');
    await untilQuiet(servers, flags.shutdownDelay);
  };
  const deposed = await Promise.race([lead().then(() => true), leave().then(() => false)]);

  if (deposed) log.error('The Lease was lost; stopping');
  try {
    // A deposed replica must stop its work at once, even if that fails the requests in progress.
    if (deposed) life.abort();
    await Promise.all([...servers.map(drain), deposed || manager.stop()]);
    life.abort();
    await running.stop?.();
  } finally {
    if (!deposed) await election?.release();
  }
  log.info('Stopped');
  return deposed ? 1 : 0;
}

/** Starts the metrics and probe servers. Returns those behind a Service, which excludes the probe server. */
async function serveStatusPages(
  { metricsBindAddress, healthProbeBindAddress }: FlagValues<StandardFlags>,
  metrics: Metrics,
  log: Logger,
  ready: () => boolean,
): Promise<Server[]> {
  const servers: Server[] = [];
  if (metricsBindAddress) {
    metrics.includeProcess();
    const server = pageServer({ '/metrics': async () => [200, await metrics.text()] });
    log.info('Serving metrics', { port: await listen(server, metricsBindAddress, '--metrics-bind-address') });
    servers.push(server);
  }
  if (healthProbeBindAddress) {
    const server = pageServer({
      '/healthz': () => [200, 'ok\n'],
      '/readyz': () => (ready() ? [200, 'ok\n'] : [503, 'not ready\n']),
    });
    log.info('Serving probes', { port: await listen(server, healthProbeBindAddress, '--health-probe-bind-address') });
  }
  return servers;
}
