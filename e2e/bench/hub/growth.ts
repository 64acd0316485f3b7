import { HUB_APPS } from '@beachhead/local-fleet';
import { earlierBuild } from '../../harness/earlier-build.ts';
import { secondsFor } from '../meters.ts';
import { alternate } from '../rounds.ts';
import type { Figure, Round } from '../scenario.ts';
import { cpuSecondsOf } from '../usage.ts';
import { onFreshHub, type BusyHub } from './busy-hub.ts';
import { namesFor, type Declarations } from './declarations.ts';
import { checkEndState } from './end-state.ts';
import { LARGEST_OBJECT, totalOf, type Usage } from './app-usage.ts';

const FEW = 100;
const FACTOR = 10;
const MOST_GROWTH = 12;
const MOST_MEMORY = 400;
/** The commit whose deployer is the measure of the present one, and the share of its CPU that is allowed. */
const RELEASED = '9afbeb7';
const MOST_OF_RELEASED = 0.5;
const DEPLOYER = HUB_APPS.indexOf('profile-deployer');

interface Run {
  clusters: number;
  seconds: number;
  before: Usage[];
  after: Usage[];
  largest: number;
  /** The CPU seconds of the API server and etcd. */
  serving: number;
}

/** Compares the cost of a fleet with that of one ten times its size, and that with the released build's. */
export async function measureGrowth(declarations: Declarations, round: Round): Promise<Figure[]> {
  const count = Math.ceil(FEW * round.scale);
  const build = await earlierBuild(RELEASED, HUB_APPS);
  const { few, many, released } = await alternate(round.number, {
    few: () => bringUp(declarations, count),
    many: () => bringUp(declarations, count * FACTOR),
    released: () => bringUp(declarations, count * FACTOR, build),
  });
  const deployerCpuOf = (run: Run): number => spent(run, 'cpuSeconds', DEPLOYER);
  const compared = (name: string, unit: Figure['unit'], costOf: (run: Run) => number): Figure[] => [
    ...[few, many].map((run) => ({ name: `${name}, ${run.clusters}`, value: costOf(run), unit })),
    { name: `${name} ratio`, value: costOf(many) / costOf(few), unit: '×', atMost: MOST_GROWTH },
  ];
  return [
    { name: 'simulated agents', value: many.clusters, unit: '' },
    ...compared('time', 's', ({ seconds }) => seconds),
    ...compared('API requests', '', (run) => spent(run, 'requests')),
    ...compared('written', 'MB', (run) => spent(run, 'bytesWritten') / 1e6),
    {
      name: 'largest object',
      value: Math.max(few.largest, many.largest) / 1024,
      unit: 'KiB',
      atMost: LARGEST_OBJECT / 1024,
    },
    { name: 'writes over 512 KiB', value: totalOf([...few.after, ...many.after], 'oversized'), unit: '', atMost: 0 },
    { name: 'control plane CPU', value: many.serving, unit: 's' },
    ...HUB_APPS.flatMap((app, index): Figure[] => [
      { name: `${app} requests`, value: spent(many, 'requests', index), unit: '' },
      { name: `${app} CPU`, value: spent(many, 'cpuSeconds', index), unit: 's' },
      { name: `${app} RSS`, value: many.after[index]?.peakMemory ?? NaN, unit: 'MB', atMost: MOST_MEMORY },
    ]),
    { name: `time at ${RELEASED}`, value: released.seconds, unit: 's' },
    { name: `control plane CPU at ${RELEASED}`, value: released.serving, unit: 's' },
    { name: `profile-deployer requests at ${RELEASED}`, value: spent(released, 'requests', DEPLOYER), unit: '' },
    { name: `profile-deployer CPU at ${RELEASED}`, value: deployerCpuOf(released), unit: 's' },
    {
      name: `profile-deployer CPU against ${RELEASED}`,
      value: deployerCpuOf(many) / deployerCpuOf(released),
      unit: '×',
      atMost: MOST_OF_RELEASED,
    },
  ];
}

function bringUp(declarations: Declarations, clusters: number, build?: string): Promise<Run> {
  console.error(`  ${clusters} clusters, with simulated agents${build ? ` and the apps of ${RELEASED}` : ''}`);
  async function measure(hub: BusyHub): Promise<Run> {
    const before = await hub.usage();
    const servers = hub.rig.fleet.daemons.filter(({ name }) => /^(etcd|kube-apiserver)/.test(name));
    const served = cpuSecondsOf(servers);
    const seconds = await secondsFor(() => hub.add(namesFor(clusters)));
    const after = await hub.usage();
    const serving = cpuSecondsOf(servers) - served;
    return { clusters, seconds, serving, before, after, largest: await checkEndState(hub, declarations, clusters) };
  }
  return onFreshHub(declarations, measure, { build });
}

/** By the app at `index`, or by all. Starting up is left out, as a fixed cost would flatter the ratios. */
function spent({ before, after }: Run, field: keyof Usage, index?: number): number {
  const counts = (_: Usage, at: number): boolean => index === undefined || at === index;
  return totalOf(after.filter(counts), field) - totalOf(before.filter(counts), field);
}
