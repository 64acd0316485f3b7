import { kindAt, Profile, Secret, stateOf, SveltosCluster, type ChartEntry } from '@beachhead/core';
import { readManifests, type LocalApp, type LocalCluster } from '@beachhead/local-fleet';
import { ROOT } from '../../harness/root.ts';
import { peakMemoryOf, presentMemoryOf, secondsFor } from '../meters.ts';
import type { Rig } from '../rig.ts';
import { onFreshClusters } from '../rollout/add-ons.ts';
import type { Figure, Part, Scenario } from '../scenario.ts';
import { offspringOf, sampleFamilyMemory } from '../usage.ts';
import { whileWatching } from '../watching.ts';

const [CLUSTERS, RELEASES_EACH] = [4, 50];
const NAME = 'bench';
const PEAK = 'peak RSS of the deployer and its children';
const Job = kindAt({ apiVersion: 'batch/v1', kind: 'Job', plural: 'jobs', namespaced: true });

const ENDLESS_HOOK = `
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}
  annotations: {helm.sh/hook: pre-install, beachhead.dev/stand-in: pending}
spec:
  template:
    spec: {restartPolicy: Never, containers: [{name: main, image: example.invalid/never-pulled}]}`;

/** Asks for 16 GB. */
const GREEDY = 'word: {{ range until 2000000000 }}{{ end }}x';

export const hooks: Scenario = {
  async waiting(rig, { scale }) {
    await rig.registry.push(NAME, { name: 'hooked', templates: { 'hook.yaml': ENDLESS_HOOK } });
    const names = Array.from({ length: Math.ceil(RELEASES_EACH * scale) }, (_, at) => `hooked-${at}`);
    const entries = names.map((name) => ({ ...entryOf(rig, 'hooked', name), options: { timeout: '1h' } }));
    return withDeployer(rig, CLUSTERS, async ({ deployer, clusters, order }) => {
      const peak = sampleFamilyMemory(deployer);
      const seconds = await secondsFor(async () => {
        await order(entries);
        for (const cluster of clusters) await untilAllWait(cluster, names);
      });
      return [
        { name: 'releases', value: names.length * clusters.length, unit: '' },
        { name: 'until all wait', value: seconds, unit: 's' },
        { name: PEAK, value: peak(), unit: 'MB', atMost: 400 },
        { name: 'peak RSS of the deployer alone', value: await peakMemoryOf(deployer), unit: 'MB' },
        { name: 'RSS of the deployer while all wait', value: await presentMemoryOf(deployer), unit: 'MB' },
        { name: 'child processes while all wait', value: offspringOf(deployer.pid).length, unit: '', atMost: 0 },
      ];
    });
  },
  'greedy-values': refusalOf('InvalidTemplate', { values: GREEDY }),
  'greedy-chart': refusalOf('RenderTooLarge', { templates: { 'greedy.yaml': GREEDY } }),
};

function refusalOf(
  reason: string,
  { values, templates }: { values?: string; templates?: Record<string, string> },
): Part {
  return async (rig) => {
    await rig.registry.push(NAME, { name: 'greedy', templates });
    const limit = await memoryLimitOfDeployer();
    return withDeployer(rig, 1, ({ deployer, namespace, order }) =>
      whileWatching(rig.hub.client, Profile, { namespace }, async (until) => {
        const peak = sampleFamilyMemory(deployer);
        const seconds = await secondsFor(async () => {
          await order([{ ...entryOf(rig, 'greedy', 'greedy'), values }]);
          await until({ namespace, name: NAME }, (profile) => stateOf(Profile, profile).ready?.reason === reason);
        });
        return [
          { name: `until the Profile says ${reason}`, value: seconds, unit: 's', atMost: 30 },
          { name: PEAK, value: peak(), unit: 'MB', atMost: limit },
        ];
      }),
    );
  };
}

interface Stage {
  deployer: LocalApp;
  namespace: string;
  clusters: LocalCluster[];
  /** Applies one Profile for all the clusters. */
  order: (helmCharts: ChartEntry[]) => Promise<unknown>;
}

/** A new deployer, with new clusters that are registered and have no release yet. */
function withDeployer(rig: Rig, count: number, measure: (stage: Stage) => Promise<Figure[]>): Promise<Figure[]> {
  const { hub } = rig;
  return onFreshClusters(rig, { count }, async (clusters) => {
    const [deployer, namespace] = await Promise.all([rig.startApp('profile-deployer'), hub.freshNamespace(NAME)]);
    const labels = { fleet: NAME };
    for (const cluster of clusters) {
      await hub.register(cluster, { name: cluster.name, namespace, labels });
      await hub.waitFor(SveltosCluster, { name: cluster.name, namespace }, ({ status }) => status?.ready === true);
    }
    const order: Stage['order'] = (helmCharts) => {
      const spec = { clusterSelector: { matchLabels: labels }, continueOnError: true, helmCharts };
      return hub.apply(
        { apiVersion: Profile.apiVersion, kind: Profile.kind, metadata: { name: NAME }, spec },
        namespace,
      );
    };
    return measure({ deployer, namespace, clusters, order }).finally(() => rig.reset());
  });
}

function entryOf({ registry }: Rig, chartName: string, releaseName: string): ChartEntry {
  return {
    repositoryURL: registry.url(NAME),
    repositoryName: NAME,
    chartName,
    chartVersion: '1.0.0',
    releaseName,
    releaseNamespace: NAME,
    registryCredentialsConfig: { plainHTTP: true },
  };
}

/** Throws unless each release has its Job, and is still in its first install. */
async function untilAllWait({ name: cluster, client }: LocalCluster, releases: string[]): Promise<void> {
  const scope = { namespace: NAME, metadataOnly: true };
  await whileWatching(client, Job, scope, async (until) => {
    for (const name of releases) await until({ namespace: NAME, name }, () => true);
  });
  const records = await client.list(Secret, { ...scope, labelSelector: 'owner=helm,version=1,status=pending-install' });
  if (records.length !== releases.length) {
    throw new Error(`${records.length} of the ${releases.length} releases of ${cluster} wait in their first install`);
  }
}

/** In millions of bytes. */
async function memoryLimitOfDeployer(): Promise<number> {
  const deployment = (await readManifests(`${ROOT}deploy/profile-deployer`)).find(({ kind }) => kind === 'Deployment');
  const [, amount, unit] = /"limits":\{[^}]*"memory":"(\d+)([MG])i"/.exec(JSON.stringify(deployment)) ?? [];
  if (!amount) throw new Error('deploy/profile-deployer has no memory limit in Mi or Gi');
  return Math.floor((Number(amount) * 2 ** (unit === 'G' ? 30 : 20)) / 1e6);
}
