import { APP_NAMES, type LocalApp, type LocalCluster } from '@beachhead/local-fleet';
import { secondsFor } from './meters.ts';
import type { Rig } from './rig.ts';
import type { Figure } from './scenario.ts';
import { cpuSecondsOf, cpuSecondsOfChildren, requestsOf, sampleMemory } from './usage.ts';

export interface Cost {
  seconds: number;
  /** Of the apps and of helm. */
  clientCpu: number;
  /** Of the API servers, etcd and the registry. */
  serverCpu: number;
  /** The processor time of each sort of process. */
  cpuBy: Record<string, number>;
  /** Of the apps and of helm together. */
  peakMemory: number;
  clusterRequests: number;
  hubRequests: number;
}

/** What `work` takes from the machine. No other child of this process may end meanwhile, or it counts as a client. */
export async function costOf(
  { fleet, hub }: Rig,
  { apps, clusters }: { apps: LocalApp[]; clusters: LocalCluster[] },
  work: () => Promise<unknown>,
): Promise<Cost> {
  const servers = fleet.daemons.filter(({ name }) => !APP_NAMES.some((app) => app === name));
  const cpu = (): [number, number] => [cpuSecondsOf(apps) + cpuSecondsOfChildren(), cpuSecondsOf(servers)];
  const named = (pattern: RegExp): number => cpuSecondsOf(servers.filter(({ name }) => pattern.test(name)));
  const cpuBy = (): Cost['cpuBy'] => ({
    helm: cpuSecondsOfChildren([process, ...apps]),
    ...Object.fromEntries(apps.map((app) => [app.name, cpuSecondsOf([app]) - cpuSecondsOfChildren([app])])),
    "clusters' API servers": named(/^kube-apiserver of (?!hub$)/),
    "the hub's API server": named(/^kube-apiserver of hub$/),
    etcd: named(/^etcd$/),
    'the registry': named(/^registry$/),
    'the benchmark itself': cpuSecondsOf([process]) - cpuSecondsOfChildren(),
  });
  const [clustersBefore, hubBefore] = await Promise.all([requestsOf(clusters), requestsOf([hub])]);
  const [[clientBefore, serverBefore], before, peakMemory] = [cpu(), cpuBy(), sampleMemory(apps)];
  const seconds = await secondsFor(work);
  const [client, server] = cpu();
  return {
    seconds,
    clientCpu: client - clientBefore,
    serverCpu: server - serverBefore,
    cpuBy: Object.fromEntries(Object.entries(cpuBy()).map(([name, used]) => [name, used - (before[name] ?? 0)])),
    peakMemory: peakMemory(),
    clusterRequests: (await requestsOf(clusters)).all - clustersBefore.all,
    hubRequests: (await requestsOf([hub])).all - hubBefore.all,
  };
}

export function figuresOf(side: string, cost: Cost): Figure[] {
  return [
    { name: `${side}: time`, value: cost.seconds, unit: 's' },
    { name: `${side}: client CPU`, value: cost.clientCpu, unit: 's' },
    { name: `${side}: server CPU`, value: cost.serverCpu, unit: 's' },
    { name: `${side}: peak RSS`, value: cost.peakMemory, unit: 'MB' },
    { name: `${side}: cluster requests`, value: cost.clusterRequests, unit: '' },
    { name: `${side}: hub requests`, value: cost.hubRequests, unit: '' },
  ];
}

export function cpuFiguresOf(side: string, { cpuBy }: Cost): Figure[] {
  return Object.entries(cpuBy).map(([name, value]) => ({ name: `${side}: CPU of ${name}`, value, unit: 's' }));
}
