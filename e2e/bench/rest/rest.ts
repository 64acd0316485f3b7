import { findCondition, ManagedCluster } from '@beachhead/core';
import type { LocalApp } from '@beachhead/local-fleet';
import { peakMemoryOf, presentMemoryOf, secondsFor } from '../meters.ts';
import { CLUSTERS, onFreshClusters, publishAddOns, VERSIONS } from '../rollout/add-ons.ts';
import { BeachheadSide } from '../rollout/beachhead-side.ts';
import type { Figure, Scenario } from '../scenario.ts';
import { cpuSecondsOf, helmRunsOf } from '../usage.ts';
import { Observer } from './observer.ts';

const RESYNC_PERIOD = '5s';
const MEMORY = { unit: 'MB', atMost: 150 } as const;

export const rest: Scenario = {
  async releases(shared, { scale }) {
    const addOns = await publishAddOns(shared, 16 * scale);
    const rig = await shared.withAuditedHub();
    return onFreshClusters(rig, { count: CLUSTERS * Math.min(scale, 1), audit: true }, async (clusters) => {
      const side = await BeachheadSide.start(rig, addOns, clusters, [`--resync-period=${RESYNC_PERIOD}`]);
      const { apps } = side;
      const seconds = await secondsFor(() => side.deploy(VERSIONS[0]));
      console.error(`  Installed in ${seconds.toFixed(1)} s`);
      const installing = await memoryOf(apps, 'peak RSS while installing', peakMemoryOf, { unit: 'MB' });
      const observer = new Observer(rig.hub, clusters, addOns.names);
      // A ManagedCluster is Ready before the profile's own roll-up has been written.
      await observer.untilRead(1);

      const [runs, cpu] = [await helmRunsOf(apps), cpuSecondsOf(apps)];
      const resync = await observer.untilRead(1);
      const resynced = { runs: (await helmRunsOf(apps)) - runs, cpu: cpuSecondsOf(apps) - cpu };
      const resting = await memoryOf(apps, 'RSS after the resync', presentMemoryOf, MEMORY);
      await Promise.all(apps.map((app) => app.restart()));
      // The second reading is a resync period later, by when every app has been through all its objects.
      const restart = await observer.untilRead(2);
      const restarted = { runs: await helmRunsOf(apps), cpu: cpuSecondsOf(apps) };
      const phases = { resync: { ...resync, ...resynced }, restart: { ...restart, ...restarted } };
      const figures = [
        ...Object.entries(phases).flatMap(([phase, seen]): Figure[] => [
          { name: `${phase}: helm processes`, value: seen.runs, unit: '', atMost: 0 },
          { name: `${phase}: hub writes`, value: seen.hubWrites, unit: '', atMost: 0 },
          { name: `${phase}: cluster writes`, value: seen.clusterWrites, unit: '', atMost: 0 },
          { name: `${phase}: Lease writes`, value: seen.leaseWrites, unit: '' },
          { name: `${phase}: hub requests`, value: seen.hubRequests, unit: '' },
          { name: `${phase}: cluster requests`, value: seen.clusterRequests, unit: '' },
          { name: `${phase}: CPU of the apps`, value: seen.cpu, unit: 's' },
        ]),
        ...resting,
        ...(await memoryOf(apps, 'peak RSS after the restart', peakMemoryOf, MEMORY)),
      ];
      // No write proves little unless the workloads are being watched.
      for (const { name } of clusters) {
        const isHealthy = ({ status }: ManagedCluster): boolean =>
          findCondition(status?.conditions, 'Healthy')?.status === 'True';
        await rig.hub.waitFor(ManagedCluster, { name, namespace: side.namespace }, isHealthy);
      }
      const releases: Figure = { name: 'releases', value: addOns.names.length * clusters.length, unit: '' };
      return [releases, ...installing, ...figures];
    }).finally(() => rig.reset());
  },
};

function memoryOf(
  apps: LocalApp[],
  what: string,
  meter: (app: LocalApp) => Promise<number>,
  rest: Pick<Figure, 'unit' | 'atMost'>,
): Promise<Figure[]> {
  return Promise.all(apps.map(async (app) => ({ name: `${app.name}: ${what}`, value: await meter(app), ...rest })));
}
