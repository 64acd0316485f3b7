import type { LocalApp, LocalCluster } from '@beachhead/local-fleet';
import { differences, liveObjects, type LiveObjects } from '../../conformance/live-objects.ts';
import { costOf, figuresOf, type Cost } from '../cost.ts';
import type { Rig } from '../rig.ts';
import { alternate } from '../rounds.ts';
import type { Figure, Scenario } from '../scenario.ts';
import { CLUSTERS, onFreshClusters, publishAddOns, VERSIONS, type AddOns } from './add-ons.ts';
import { BeachheadSide } from './beachhead-side.ts';
import { bestConcurrency, deployAll, helmWith, SIDES, type Flags } from './helm-side.ts';

const PHASES = ['install', 'upgrade'] as const;

interface Outcome extends Record<(typeof PHASES)[number], Cost> {
  /** What each cluster held in the end. */
  live: LiveObjects[];
}

export const rollout: Scenario = {
  async releases(rig, scale, rounds) {
    const addOns = await publishAddOns(rig, 16 * scale);
    const size = { count: CLUSTERS * Math.min(scale, 1) };
    const best = await onFreshClusters(rig, { count: Math.min(size.count, 2) }, async (clusters) => ({
      default: await bestConcurrency('default', rig, addOns, clusters),
      tuned: await bestConcurrency('tuned', rig, addOns, clusters),
    }));

    const withHelm = (flags: Flags) => (): Promise<Outcome> =>
      onFreshClusters(rig, size, async (clusters) => {
        const deploy = await helmWith(flags, rig, addOns);
        const work = { clusters, names: addOns.names, concurrency: best[flags] };
        return measure(SIDES[flags], rig, [], clusters, (version) => deployAll(deploy, work, { version }));
      });
    const withBeachhead = (): Promise<Outcome> =>
      onFreshClusters(rig, size, async (clusters) => {
        const side = await BeachheadSide.start(rig, addOns, clusters);
        return measure('Beachhead', rig, side.apps, clusters, (version) => side.deploy(version)).finally(() =>
          rig.reset(),
        );
      });

    return rounds(async (round) => {
      const sides = await alternate(round, {
        Beachhead: withBeachhead,
        'default helm': withHelm('default'),
        'tuned helm': withHelm('tuned'),
      });
      const { Beachhead: ours, 'default helm': plain, 'tuned helm': tuned } = sides;
      for (const twin of [plain, tuned]) checkSameReleases(addOns, ours.live, twin.live);
      return [
        { name: 'releases', value: addOns.names.length * ours.live.length, unit: '' },
        { name: 'default helm: concurrency', value: best.default, unit: '' },
        { name: 'tuned helm: concurrency', value: best.tuned, unit: '' },
        ...PHASES.flatMap((phase): Figure[] => [
          ...Object.entries(sides).flatMap(([side, outcome]) => figuresOf(`${phase}, ${side}`, outcome[phase])),
          {
            name: `${phase} / default helm`,
            value: ours[phase].seconds / plain[phase].seconds,
            unit: '×',
            atMost: 0.8,
          },
          {
            name: `${phase} / tuned helm`,
            value: ours[phase].seconds / tuned[phase].seconds,
            unit: '×',
            atMost: 1.3,
          },
        ]),
      ];
    });
  },
};

async function measure(
  side: string,
  rig: Rig,
  apps: LocalApp[],
  clusters: LocalCluster[],
  deploy: (version: string) => Promise<void>,
): Promise<Outcome> {
  const install = await costOf(rig, { apps, clusters }, () => deploy(VERSIONS[0]));
  const upgrade = await costOf(rig, { apps, clusters }, () => deploy(VERSIONS[1]));
  console.error(`    ${side}: ${install.seconds.toFixed(1)} s to install, ${upgrade.seconds.toFixed(1)} s to upgrade`);
  return { install, upgrade, live: await Promise.all(clusters.map(({ client }) => liveObjects(client))) };
}

function checkSameReleases({ names }: AddOns, ours: LiveObjects[], twins: LiveObjects[]): void {
  const faults = ours.flatMap((live, at) => {
    const statusOf = (name: string): string | undefined =>
      live.get(`Secret ${name}/sh.helm.release.v1.${name}.v2`)?.object.metadata.labels?.status;
    const missing = names.filter((name) => statusOf(name) !== 'deployed');
    return [
      ...missing.map((name) => `revision 2 of ${name} is not deployed`),
      ...differences(live, twins[at] ?? (new Map() as LiveObjects)),
    ];
  });
  if (faults.length > 0) throw new Error(`the sides made different releases:\n${faults.slice(0, 20).join('\n')}`);
}
