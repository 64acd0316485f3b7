import { ConfigMap, pause, Secret } from '@beachhead/core';
import type { LocalCluster } from '@beachhead/local-fleet';
import { costOf, figuresOf, type Cost } from '../cost.ts';
import { secondsFor } from '../meters.ts';
import { onFreshClusters, publishAddOns, VERSIONS } from '../rollout/add-ons.ts';
import { BeachheadSide } from '../rollout/beachhead-side.ts';
import { deployAll, helmWith } from '../rollout/helm-side.ts';
import { alternate, foldRounds } from '../rounds.ts';
import type { Figure, Scenario } from '../scenario.ts';
import { whileWatching } from '../watching.ts';

const EDITS_PER_ROUND = 3;
/** An edit seldom follows another. After this long, the apps have let go of their threads and idle connections. */
const QUIET_TIME = 6000;
const [version] = VERSIONS;

export const latency: Scenario = {
  async edit(rig, { scale, number }) {
    const addOns = await publishAddOns(rig, 16 * scale);
    const [name = ''] = addOns.names;
    return onFreshClusters(rig, { count: 2 }, async (clusters) => {
      const [ours, theirs] = clusters as [LocalCluster, LocalCluster];
      const [side, helm] = [
        await BeachheadSide.start(rig, addOns, [ours]),
        await helmWith('default-helm', rig, addOns),
      ];
      await Promise.all([
        side.deploy(version),
        deployAll(helm, { addOns, clusters: [theirs], concurrency: 2 }, version),
      ]);

      async function withBeachhead(revision: number, message: string): Promise<{ arrived: number; ready: Cost }> {
        const record = { namespace: name, name: `sh.helm.release.v1.${name}.v${revision}` };
        return whileWatching(ours.client, Secret, { namespace: name, metadataOnly: true }, async (until) => {
          let arrived = NaN;
          const arrival = async (): Promise<void> => {
            arrived = await secondsFor(() => until(record, ({ metadata }) => metadata.labels?.status === 'deployed'));
          };
          const work = (): Promise<unknown> => Promise.all([arrival(), side.edit(version, message)]);
          const ready = await costOf(rig, { apps: side.apps, clusters: [ours] }, work);
          return { arrived, ready };
        });
      }

      async function editBoth(edit: number): Promise<Figure[]> {
        const message = `edit ${edit}`;
        await pause(QUIET_TIME);
        const { plain, beachhead } = await alternate(number + edit, {
          beachhead: () => withBeachhead(edit + 2, message),
          plain: async () => {
            // The apps' last writes must not slow helm down.
            await pause(1000);
            return costOf(rig, { apps: [], clusters: [theirs] }, () =>
              helm({ cluster: theirs, name, version, values: { message } }),
            );
          },
        });
        for (const { client, name: cluster } of clusters) {
          const found = (await client.get(ConfigMap, { namespace: name, name }))?.data?.message;
          if (found !== message) throw new Error(`${cluster} has the message "${found}", and not "${message}"`);
        }
        console.error(`    Beachhead: ${beachhead.arrived.toFixed(2)} s, helm: ${plain.seconds.toFixed(2)} s`);
        return [
          { name: 'Beachhead: on the cluster', value: beachhead.arrived, unit: 's' },
          ...figuresOf('Beachhead, until Ready', beachhead.ready),
          ...figuresOf('default helm', plain),
          { name: 'edit / default helm', value: beachhead.arrived / plain.seconds, unit: '×', atMost: 1.5 },
        ];
      }

      const edits: Figure[][] = [];
      for (let at = 0; at < EDITS_PER_ROUND; at++) edits.push(await editBoth(at));
      return foldRounds(edits);
    });
  },
};
