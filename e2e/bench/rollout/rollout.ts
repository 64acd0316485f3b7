import type { LocalApp, LocalCluster } from '@beachhead/local-fleet';
import { differences, liveObjects, type LiveObjects } from '../../fixtures/live-objects.ts';
import { costOf, cpuFiguresOf, figuresOf, type Cost } from '../cost.ts';
import type { Rig } from '../rig.ts';
import { alternate } from '../rounds.ts';
import type { Figure, Part, Round, Scenario } from '../scenario.ts';
import { helmRunsOf } from '../usage.ts';
import { CLUSTERS, onFreshClusters, publishAddOns, VERSIONS, type AddOns } from './add-ons.ts';
import { BeachheadSide } from './beachhead-side.ts';
import { floorWith } from './floor-side.ts';
import { bestConcurrency, deployAll, helmWith } from './helm-side.ts';
import { publishRealCharts } from './real-charts.ts';
import { isHelm, SIDES, type Side } from './sides.ts';

const SERVICES = 16;
const PHASES = ['install', 'upgrade'] as const;
/** Helm's concurrency is chosen on this many clusters of its own. */
const SPARE_CLUSTERS = 4;

type Phase = (typeof PHASES)[number];
/** The sides that Beachhead is compared with, and the share of each one's time that it may take. */
type Rivals = Partial<Record<Side, { atMost?: number }>>;
type Concurrencies = Partial<Record<Side, number>>;

/** A side that is ready to be timed. */
interface Engine {
  apps: LocalApp[];
  deploy: (version: string) => Promise<void>;
  /** So far. */
  helmRuns: () => Promise<number>;
}

interface Outcome extends Record<Phase, Cost & { helmRuns: number }> {
  side: Side;
  /** What each cluster held in the end. */
  live: LiveObjects[];
}

export const rollout: Scenario = {
  'per-cluster-values': partOf((rig, scale) => publishAddOns(rig, SERVICES * scale), {
    'default-helm': { atMost: 0.7 },
    'tuned-helm': { atMost: 1 },
  }),
  'shared-values': partOf(
    async (rig, scale) => ({ ...(await publishAddOns(rig, SERVICES * scale)), valuesOf: () => ({ message: 'all' }) }),
    { 'default-helm': { atMost: 0.5 }, floor: {} },
  ),
  'real-charts': partOf(publishRealCharts, { 'default-helm': { atMost: 0.5 }, 'tuned-helm': {} }),
};

function partOf(publish: (rig: Rig, scale: number) => Promise<AddOns>, rivals: Rivals): Part {
  return async (rig, round) => {
    const all = ['beachhead', ...Object.keys(rivals)] as Side[];
    const sides = all.filter((side) => round.sides?.includes(side) ?? true);
    if (sides.length === 0) throw new Error(`this part has only the sides ${all.join(', ')}`);
    const addOns = await publish(rig, round.scale);
    const count = Math.ceil(CLUSTERS * Math.min(round.scale, 1));
    const best = await concurrenciesFor(sides, rig, addOns, round, count);
    const run = (side: Side) => (): Promise<Outcome> =>
      onFreshClusters(rig, { count }, async (clusters) => {
        const engine = await engineOf(side, rig, addOns, clusters, best[side]);
        return measure(side, rig, engine, clusters).finally(() => rig.reset());
      });
    const runs = Object.fromEntries(sides.map((side) => [side, run(side)]));
    const results = await alternate<Record<string, Outcome>>(round.number, runs);
    const outcomes = sides.flatMap((side) => results[side] ?? []);
    checkSameReleases(addOns, outcomes);
    return [
      { name: 'releases', value: addOns.names.length * count, unit: '' },
      ...sides
        .filter(isHelm)
        .map((side): Figure => ({ name: concurrencyOf(side), value: best[side] ?? NaN, unit: '' })),
      ...PHASES.flatMap((phase) => figuresOfPhase(phase, outcomes, rivals)),
    ];
  };
}

async function concurrenciesFor(
  sides: Side[],
  rig: Rig,
  addOns: AddOns,
  { first }: Round,
  count: number,
): Promise<Concurrencies> {
  const helms = sides.filter(isHelm);
  const best: Concurrencies = {};
  for (const side of helms) best[side] = first?.find(({ name }) => name === concurrencyOf(side))?.value;
  if (helms.every((side) => best[side])) return best;
  return onFreshClusters(rig, { count: Math.min(count, SPARE_CLUSTERS) }, async (clusters) => {
    for (const side of helms) best[side] = await bestConcurrency(side, rig, addOns, clusters);
    return best;
  });
}

function concurrencyOf(side: Side): string {
  return `${SIDES[side]}: concurrency`;
}

async function engineOf(
  side: Side,
  rig: Rig,
  addOns: AddOns,
  clusters: LocalCluster[],
  concurrency = 1,
): Promise<Engine> {
  if (side === 'beachhead') {
    const ours = await BeachheadSide.start(rig, addOns, clusters);
    return { apps: ours.apps, deploy: (version) => ours.deploy(version), helmRuns: () => helmRunsOf(ours.apps) };
  }
  let runs = 0;
  const helmRuns = (): Promise<number> => Promise.resolve(runs);
  if (side === 'floor') return { apps: [], deploy: await floorWith(rig, addOns, clusters), helmRuns };
  const helm = await helmWith(side, rig, addOns);
  const counted: typeof helm = (release) => helm(release).finally(() => runs++);
  return { apps: [], deploy: (version) => deployAll(counted, { addOns, clusters, concurrency }, version), helmRuns };
}

async function measure(
  side: Side,
  rig: Rig,
  { apps, deploy, helmRuns }: Engine,
  clusters: LocalCluster[],
): Promise<Outcome> {
  async function moveTo(version: string): Promise<Outcome[Phase]> {
    const before = await helmRuns();
    const cost = await costOf(rig, { apps, clusters }, () => deploy(version));
    return { ...cost, helmRuns: (await helmRuns()) - before };
  }
  const [install, upgrade] = [await moveTo(VERSIONS[0]), await moveTo(VERSIONS[1])];
  console.error(
    `  ${SIDES[side]}: ${install.seconds.toFixed(1)} s to install, ${upgrade.seconds.toFixed(1)} s to upgrade`,
  );
  return { side, install, upgrade, live: await Promise.all(clusters.map(({ client }) => liveObjects(client))) };
}

function figuresOfPhase(phase: Phase, outcomes: Outcome[], rivals: Rivals): Figure[] {
  const ours = outcomes.find(({ side }) => side === 'beachhead');
  const costs = outcomes.flatMap(({ side, [phase]: cost }): Figure[] => {
    const title = `${phase}, ${SIDES[side]}`;
    const runs: Figure = { name: `${title}: helm runs`, value: cost.helmRuns, unit: '' };
    return [...figuresOf(title, cost), runs, ...cpuFiguresOf(title, cost)];
  });
  const ratios = outcomes.flatMap(({ side, [phase]: { seconds } }): Figure[] =>
    ours && rivals[side]
      ? [{ name: `${phase} / ${SIDES[side]}`, value: ours[phase].seconds / seconds, unit: '×', ...rivals[side] }]
      : [],
  );
  return [...costs, ...ratios];
}

function checkSameReleases({ names }: AddOns, outcomes: Outcome[]): void {
  const [first] = outcomes as [Outcome];
  for (const { side, live: clusters } of outcomes) {
    const compared = (live: LiveObjects = new Map()): LiveObjects => (side === 'floor' ? withoutRecords(live) : live);
    const faults = clusters.flatMap((live, at) => {
      const statusOf = (name: string): string | undefined =>
        live.get(`Secret ${name}/sh.helm.release.v1.${name}.v2`)?.object.metadata.labels?.status;
      return [
        ...names.filter((name) => statusOf(name) !== 'deployed').map((name) => `revision 2 of ${name} is not deployed`),
        ...differences(compared(first.live[at]), compared(live)),
      ];
    });
    if (faults.length === 0) continue;
    throw new Error(
      `${SIDES[first.side]} and ${SIDES[side]} made different releases:\n${faults.slice(0, 20).join('\n')}`,
    );
  }
}

/** The floor writes each record once, and so never marks one as superseded. */
function withoutRecords(live: LiveObjects): LiveObjects {
  return new Map([...live].filter(([, { object }]) => object.type !== 'helm.sh/release.v1'));
}
