import { setMaxListeners } from 'node:events';
import { usageOf } from '../hub/app-usage.ts';
import { namesFor } from '../hub/declarations.ts';
import { secondsFor } from '../meters.ts';
import type { Rig } from '../rig.ts';
import { type AddOns, onFreshClusters, publishAddOns } from '../rollout/add-ons.ts';
import type { Figure, Scenario } from '../scenario.ts';
import { cpuSecondsOf, sum } from '../usage.ts';
import { checkEndState } from './end-state.ts';
import { PushFleet } from './push-fleet.ts';
import { hostOn, SimulatedCluster } from './simulated-cluster.ts';

const FEW = 20;
const FACTOR = 10;
const SERVICES = 5;
const API_SERVERS = 2;
const MOST_GROWTH = 12;
const MOST_MEMORY = 400;
const MOST_RESTART_CPU = 0.2;

/** What the deployer has used. */
interface Cost {
  /** With its helm processes. */
  cpu: number;
  clusterRequests: number;
  clusterWrites: number;
  hubRequests: number;
  hubWrites: number;
}

interface Step extends Cost {
  seconds: number;
  peakMemory: number;
}

interface Run {
  clusters: number;
  install: Step;
  restart: Step;
  /** For each cluster: on average at rest, and the most that one ever had. */
  sockets: { resting: number; most: number };
  calledUnreachable: number;
}

export const push: Scenario = {
  async 'simulated-clusters'(rig, { scale }) {
    const addOns = await publishAddOns(rig, SERVICES);
    const count = Math.ceil(FEW * scale);
    const few = await measure(rig, addOns, count);
    await rig.reset();
    return figuresOf(few, await measure(rig, addOns, count * FACTOR));
  },
};

function measure(rig: Rig, addOns: AddOns, count: number): Promise<Run> {
  console.error(`  ${count} clusters, simulated in front of ${API_SERVERS} API servers`);
  return onFreshClusters(rig, { count: API_SERVERS }, async (servers) => {
    const hosts = await Promise.all(servers.map(hostOn));
    const starts = hosts.flatMap((host, turn) =>
      namesFor(count).flatMap((site, at) => (at % hosts.length === turn ? SimulatedCluster.start(site, host) : [])),
    );
    const clusters = (await Promise.all(starts)).sort((one, other) => one.name.localeCompare(other.name));
    const life = new AbortController();
    setMaxListeners(0, life.signal);
    try {
      const fleet = await PushFleet.start(rig, addOns, clusters, life.signal);
      const run = await installAndRestart(fleet, clusters);
      await fleet.deployer.stop();
      await checkEndState(clusters, addOns.names);
      return run;
    } finally {
      life.abort();
      for (const cluster of clusters) cluster.close();
    }
  });
}

async function installAndRestart(fleet: PushFleet, clusters: SimulatedCluster[]): Promise<Run> {
  const { deployer } = fleet;
  const counted = (): Pick<Cost, 'clusterRequests' | 'clusterWrites'> => ({
    clusterRequests: sum(clusters.map(({ counts }) => counts.requests)),
    clusterWrites: sum(clusters.map(({ counts }) => counts.writes)),
  });
  const soFar = async (): Promise<Omit<Step, 'seconds'>> => {
    const { requests, writes, peakMemory } = await usageOf(deployer);
    return { cpu: cpuSecondsOf([deployer]), hubRequests: requests, hubWrites: writes, peakMemory, ...counted() };
  };
  const step = async (before: Cost, work: () => Promise<void>): Promise<Step> => {
    const seconds = await secondsFor(work);
    await fleet.untilWatched();
    await fleet.untilQuiet();
    const after = { ...(await soFar()), seconds };
    for (const field of ['cpu', 'clusterRequests', 'clusterWrites', 'hubRequests', 'hubWrites'] as const) {
      after[field] -= before[field];
    }
    return after;
  };

  // Starting up is left out here, as a fixed cost would flatter the ratios. The restart counts it.
  const install = await step(await soFar(), () => fleet.install());
  const resting = sum(clusters.map(({ sockets }) => sockets)) / clusters.length;
  await deployer.stop();
  const restart = await step({ cpu: 0, hubRequests: 0, hubWrites: 0, ...counted() }, async () => {
    await deployer.start();
    await fleet.untilWatched();
  });
  const sockets = { resting, most: Math.max(...clusters.map(({ counts }) => counts.mostSockets)) };
  return { clusters: clusters.length, install, restart, sockets, calledUnreachable: fleet.calledUnreachable.size };
}

function figuresOf(few: Run, many: Run): Figure[] {
  const each = (name: string, unit: Figure['unit'], valueOf: (run: Run) => number, atMost?: number): Figure[] =>
    [few, many].map((run) => ({ name: `${name}, ${run.clusters}`, value: valueOf(run), unit, atMost }));
  const compared = (name: string, unit: Figure['unit'], valueOf: (run: Run) => number): Figure[] => [
    ...each(name, unit, valueOf),
    { name: `${name} ratio`, value: valueOf(many) / valueOf(few), unit: '×', atMost: MOST_GROWTH },
  ];
  return [
    { name: 'simulated clusters', value: many.clusters, unit: '' },
    { name: 'real API servers behind them', value: API_SERVERS, unit: '' },
    ...(['install', 'restart'] as const).flatMap((step) => [
      ...compared(`${step}: time`, 's', (run) => run[step].seconds),
      ...compared(`${step}: deployer CPU`, 's', (run) => run[step].cpu),
      ...compared(`${step}: cluster requests`, '', (run) => run[step].clusterRequests),
      ...compared(`${step}: hub requests`, '', (run) => run[step].hubRequests),
      ...each(`${step}: deployer's peak RSS`, 'MB', (run) => run[step].peakMemory, MOST_MEMORY),
    ]),
    ...each('restart: CPU for each cluster', 's', ({ restart, clusters }) => restart.cpu / clusters, MOST_RESTART_CPU),
    ...each('restart: cluster writes', '', ({ restart }) => restart.clusterWrites, 0),
    ...each('restart: hub writes', '', ({ restart }) => restart.hubWrites),
    ...each('sockets for each cluster at rest', '', ({ sockets }) => sockets.resting),
    ...each('most sockets of one cluster', '', ({ sockets }) => sockets.most),
    ...each('clusters ever called unreachable', '', (run) => run.calledUnreachable, 0),
  ];
}
