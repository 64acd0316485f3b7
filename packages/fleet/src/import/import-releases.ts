import { keyOf, ManagedCluster, messageOf, titleOf } from '@beachhead/core';
import type { HelmRepository, KubeClient, KubeObject, Secret, ServiceEntry, ServiceTemplate } from '@beachhead/core';
import { releaseKeyOf, servicesOf } from '@beachhead/profiles';
import { ArchiveStore, mirrorsOf, type InstalledRelease } from '@beachhead/releases';
import PQueue from 'p-queue';
import { hubReaderOf } from '../hub/chart-repository.ts';
import { controllerSettingsOf, type SettingOverrides } from '../hub/controller-settings.ts';
import { readHub } from '../hub/read-hub.ts';
import { withScratchPool } from '../plan/scratch-pool.ts';
import type { FleetCluster } from '../status/clusters.ts';
import { gapsOf } from '../status/fleet-report.ts';
import { inert } from '../text/inert.ts';
import { chartSourcesOf, templateFor, type ImportScope } from './chart-sources.ts';
import { examineRelease, type Match, type Obstacle } from './examine-release.ts';
import { declarationWith, refuseInlineSecrets, secretFor, secretNameFor, serviceFor } from './import-declaration.ts';
import { clientFor, clusterToImport, releasesToImport, type ClusterChoice } from './imported-cluster.ts';

export interface ImportRequest extends ClusterChoice, SettingOverrides {
  /** Where to look for charts, after the hub's repositories. */
  repositories?: readonly string[];
  plainHttp?: boolean;
  /** Outputs the cluster's ManagedCluster even if it already has values that look secret. */
  showSecrets?: boolean;
  helm: string;
  kustomize: string;
}

export interface ClusterImport {
  /** To apply on the hub. Empty if no release can be imported. */
  objects: KubeObject[];
  /** The Secrets that `objects` refer to. No other field here holds a value that looks secret. */
  secrets: Secret[];
  imported: { release: string; chart: string; version: string; repository: string; notes: string[] }[];
  leftOut: (Obstacle & { release: string })[];
  warnings: string[];
}

type ExaminedRelease = readonly [InstalledRelease, Match | Obstacle];

const RELEASES_AT_ONCE = 4;

/**
 * Declarations for the releases that were installed by hand, such that applying them changes no object. It only reads.
 */
export function importReleases(
  client: KubeClient,
  request: ImportRequest,
  parent: AbortSignal,
): Promise<ClusterImport> {
  return withScratchPool('import', request, parent, async ({ pool, directory, signal }) => {
    const { namespace } = request.cluster;
    const snapshot = await readHub({ client, scope: namespace }, { sources: true, signal });
    const { cluster, registered } = clusterToImport(snapshot, request);
    const { settings, warnings } = await controllerSettingsOf(client, request, signal);
    const defaults = { repository: settings.defaultRepository, systemNamespace: settings.systemNamespace };
    const existing = snapshot.get(ManagedCluster, cluster);

    const scope = { snapshot, hub: hubReaderOf(snapshot, client, signal), namespace, defaults, signal };
    const sources = chartSourcesOf(scope, request.repositories ?? [], request.plainHttp);
    await pool.checkVersion(signal);
    const remote = request.clusterClient ?? (await clientFor(registered, scope.hub));
    try {
      const access = { client: remote, signal, pool, helm: pool.forCluster() };
      const releases = await releasesToImport(access, request, snapshot);
      const { gitVersion: kubeVersion } = await remote.request<{ gitVersion: string }>({ path: '/version', signal });
      const archives = new ArchiveStore(directory, signal);
      const examiner = { sources, archives, cluster: { ...access, kubeVersion }, mirrors: mirrorsOf(registered) };
      const judge = async (release: InstalledRelease): Promise<ExaminedRelease> => [
        release,
        obstacleOnRecord(release, cluster, existing) ?? (await examineRelease(release, examiner).catch(unreadable)),
      ];
      const queue = new PQueue({ concurrency: RELEASES_AT_ONCE });
      const verdicts = await queue.addAll(releases.map((release) => () => judge(release)));
      const result = importOf(verdicts, { ...request, existing }, scope);
      return { ...result, warnings: inert([...gapsOf(snapshot), ...warnings]) };
    } finally {
      if (!request.clusterClient) remote.close();
    }
  });
}

function obstacleOnRecord(
  release: InstalledRelease,
  cluster: FleetCluster,
  existing?: ManagedCluster,
): Obstacle | undefined {
  const { status, owned } = release;
  const { service } = cluster.placements.find((one) => keyOf(one.service) === releaseKeyOf(release)) ?? {};
  if (service && (owned || !awaitsSecret(release, existing))) {
    return { reason: 'AlreadyManaged', message: `${service.declaredBy} has it already.` };
  }
  if (owned) {
    return {
      reason: 'AlreadyManaged',
      message: "its record names a profile of Beachhead's, perhaps of another hub or registration.",
    };
  }
  if (status === 'deployed') return undefined;
  const fix =
    status === 'uninstalled' ? 'Only its history is left.' : 'Let helm finish, or upgrade or roll it back with helm.';
  return { reason: 'NotDeployed', message: `its latest revision is ${status}. ${fix}` };
}

/** Whether an earlier import's declaration is already applied, so that only its Secret may still be missing. */
function awaitsSecret(release: InstalledRelease, existing: ManagedCluster | undefined): boolean {
  const name = existing && secretNameFor(existing.metadata, release);
  return servicesOf(existing?.spec).some(({ valuesFrom }) => valuesFrom?.some((source) => source.name === name));
}

function unreadable(error: unknown): Obstacle {
  return { reason: 'Unreadable', message: `it cannot be examined: ${messageOf(error).replace(/\.$/, '')}.` };
}

function importOf(
  verdicts: readonly ExaminedRelease[],
  { cluster, existing, showSecrets }: ImportRequest & { existing?: ManagedCluster },
  scope: ImportScope,
): Omit<ClusterImport, 'warnings'> {
  const repositories = new Set<HelmRepository>();
  const [templates, services, secrets]: [ServiceTemplate[], ServiceEntry[], Secret[]] = [[], [], []];
  const told: Pick<ClusterImport, 'imported' | 'leftOut'> = { imported: [], leftOut: [] };
  for (const [installed, verdict] of verdicts) {
    const release = releaseKeyOf(installed);
    if ('reason' in verdict) {
      told.leftOut.push({ release, ...verdict });
      continue;
    }
    const { source, chart, values } = verdict;
    secrets.push(...[secretFor(cluster, installed, values) ?? []].flat());
    if (existing && awaitsSecret(installed, existing)) {
      const message = `${titleOf(existing)} has it already, and adopts it once its Secret exists.`;
      told.leftOut.push({ release, reason: 'AlreadyManaged', message });
      continue;
    }
    const { template, isNew } = templateFor(source, chart, scope, templates);
    if (isNew) templates.push(template);
    if (source.isNew && source.object) repositories.add(source.object);
    const { entry, notes } = serviceFor(cluster, installed, verdict, template.metadata.name);
    services.push(entry);
    told.imported.push({ release, chart: chart.name, version: chart.version, repository: source.title, notes });
  }
  if (services.length === 0) return { objects: [], secrets, ...inert(told) };
  if (existing && !showSecrets) refuseInlineSecrets(existing);
  const objects = [...repositories, ...templates, declarationWith(cluster, existing, services)];
  return { objects, secrets, ...inert(told) };
}
