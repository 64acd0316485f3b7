import { Informer, keyOf, pause, stateOf } from '@beachhead/core';
import { HUB_APPS, type LocalApp } from '@beachhead/local-fleet';
import { setMaxListeners } from 'node:events';
import { eventually } from '../../harness/eventually.ts';
import { Rig } from '../rig.ts';
import { publishCatalog } from './catalog.ts';
import type { Declarations } from './declarations.ts';
import { simulateAgents } from './simulated-agents.ts';
import { totalOf, usageOf, type Usage } from './app-usage.ts';

const PATIENCE = 900_000;
const PROGRESS_PERIOD = 15_000;
/** Longer than any app gathers changes for. */
const QUIET = 5500;

/** A hub on which the five apps run, the templates are valid, and every cluster that comes gets a simulated agent. */
export interface BusyHub {
  rig: Rig;
  /** Of the archives, by service. */
  digests: ReadonlyMap<string, string>;
  /** Resolves when a watch has seen the declarations Ready for these clusters, and for all that came before. */
  add(this: void, clusters: readonly string[]): Promise<void>;
  /** In the order of `HUB_APPS`, once the apps have nothing left to do. */
  usage(this: void): Promise<Usage[]>;
}

export interface HubOptions {
  /** The folder of an earlier build, whose apps, roles and CRDs are used [the checkout]. */
  build?: string;
  /** It comes before any app starts. */
  prepare?(this: void, rig: Rig): Promise<void>;
}

/** The hub has an etcd of its own, and ends with `use`. */
export async function onFreshHub<T>(
  declarations: Declarations,
  use: (hub: BusyHub) => Promise<T>,
  { build, prepare }: HubOptions = {},
): Promise<T> {
  const rig = await Rig.start(build);
  const life = new AbortController();
  setMaxListeners(0, life.signal);
  try {
    await prepare?.(rig);
    const apps = await Promise.all(HUB_APPS.map((name) => rig.startApp(name)));
    const digests = await publishCatalog(rig, declarations.templateNamespace);
    await simulateAgents(rig.hub.client, life.signal);
    const countReady = await watchReadiness(rig, declarations, life.signal);
    let wanted = 0;
    async function add(clusters: readonly string[]): Promise<void> {
      wanted += clusters.length;
      await declarations.create(rig.hub.client, clusters);
      await untilReady(countReady, wanted, apps);
    }
    return await use({ rig, digests, add, usage: () => usageAtRest(apps) });
  } finally {
    life.abort();
    await rig.close();
  }
}

async function watchReadiness({ hub }: Rig, declarations: Declarations, signal: AbortSignal): Promise<() => number> {
  const informer = new Informer(hub.client, declarations.kind);
  const counts = new Map<string, number>();
  informer.onChange((_, after) => {
    if (!after) return;
    const { fresh, ready } = stateOf(declarations.kind, after);
    counts.set(keyOf(after.metadata), fresh && ready?.status === 'True' ? declarations.clustersIn(after) : 0);
  });
  await informer.start(signal);
  return () => [...counts.values()].reduce((sum, count) => sum + count, 0);
}

async function untilReady(countReady: () => number, wanted: number, apps: readonly LocalApp[]): Promise<void> {
  const began = performance.now();
  for (let told = began; countReady() < wanted; await pause(20)) {
    if (performance.now() - told < PROGRESS_PERIOD) continue;
    told = performance.now();
    const progress = `${countReady()} of ${wanted} clusters are Ready`;
    console.error(`  ${progress}`);
    if (told - began < PATIENCE && apps.every(({ pid }) => pid)) continue;
    throw new Error([`only ${progress}.`, ...apps.map((app) => `${app.name}:\n${app.log(5)}`)].join('\n'));
  }
}

// Events and roll-ups trail the last Ready, and are part of the cost.
function usageAtRest(apps: readonly LocalApp[]): Promise<Usage[]> {
  return eventually(async () => {
    const before = await Promise.all(apps.map(usageOf));
    await pause(QUIET);
    const after = await Promise.all(apps.map(usageOf));
    const written = totalOf(after, 'writes') - totalOf(before, 'writes');
    if (totalOf(after, 'backlog') > 0 || written > 0) throw new Error('the apps are still at work');
    return after;
  });
}
