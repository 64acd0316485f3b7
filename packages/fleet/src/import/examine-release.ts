import { ChartError, digestOf, readChart } from '@beachhead/charts';
import { jsonPointerTo, listSome, messageOf, type AnyObject } from '@beachhead/core';
import { maskOf, rehearseAdoption, RenderError, secretsIn } from '@beachhead/releases';
import type { Adoption, ArchiveStore, InstalledRelease } from '@beachhead/releases';
import type { ImportRepository } from './chart-sources.ts';
import { splitSecrets, type SplitValues } from './secret-values.ts';
import { spellingsOf } from './values-text.ts';

export interface Obstacle {
  reason:
    'AlreadyManaged' | 'NotDeployed' | 'ChartNotFound' | 'ChartDiffers' | 'WouldChange' | 'Drifted' | 'Unreadable';
  /** The cause and the fix. */
  message: string;
}

/** A release whose chart and values are known to give the objects that it has. */
export interface Match {
  source: ImportRepository;
  chart: { name: string; version: string };
  values: SplitValues;
  adoption: Adoption;
  /** Whether large integers had to be written as text. */
  respelt: boolean;
}

export interface Examiner {
  sources: readonly ImportRepository[];
  archives: ArchiveStore;
  cluster: Parameters<typeof rehearseAdoption>[2];
  /** The cluster's image mirrors, which every release of Beachhead's gets. */
  mirrors: Record<string, string>;
}

type Revision = Awaited<ReturnType<InstalledRelease['read']>>;

const FLUX_LABEL = 'helm.toolkit.fluxcd.io/name';
const BYTE_ORDER_MARK = Buffer.from([0xef, 0xbb, 0xbf]);
const NAMED = 3;

/** Tries each repository in turn, until one has a chart that renders the release's current objects. */
export async function examineRelease(release: InstalledRelease, examiner: Examiner): Promise<Match | Obstacle> {
  const revision = await release.read();
  if (revision.objects.some(({ metadata }: AnyObject) => metadata.labels?.[FLUX_LABEL])) {
    const message =
      "a HelmRelease of Flux's manages it, and labels its objects. Declare it by hand, with patches for those labels.";
    return { reason: 'AlreadyManaged', message };
  }
  const { name, version } = revision.chart;
  const silent: string[] = [];
  const obstacles: Obstacle[] = [];
  for (const source of examiner.sources) {
    const archive = await source.repository.pull(name, version).catch((error: unknown) => {
      const absent = error instanceof ChartError && ['chart-not-found', 'version-not-found'].includes(error.code);
      if (!absent) silent.push(`${source.title} could not be asked: ${messageOf(error)}.`);
    });
    if (!archive) continue;
    const difference = await differenceFrom(revision.chart, archive);
    const outcome: Match | Obstacle = difference
      ? {
          reason: 'ChartDiffers',
          message: `${source.title} has a ${name} ${version} that is not the one installed: ${difference}. Name the right repository with --repo.`,
        }
      : await rehearse(release, revision, { source, archive }, examiner);
    if (!('reason' in outcome)) return outcome;
    obstacles.push(outcome);
  }
  const asked =
    examiner.sources.map(({ title }) => title).join(', ') || 'the hub, which has no repository for this namespace';
  const missing = `chart ${name} ${version} was not found in ${asked}. Name its repository with --repo.`;
  const closest = obstacles.find(({ reason }) => reason !== 'ChartDiffers') ?? obstacles[0];
  return closest ?? { reason: 'ChartNotFound', message: [missing, ...silent].join(' ') };
}

/**
 * Default values and subcharts are not compared here, as the record does not keep them as they were. A difference in
 * them shows in the render.
 */
async function differenceFrom(installed: Revision['chart'], archive: Buffer): Promise<string | undefined> {
  const { metadata, files } = await readChart(archive);
  if (metadata.name !== installed.name || metadata.version !== installed.version) {
    return `it calls itself ${metadata.name} ${metadata.version}`;
  }
  const templates = [...files.keys()].filter((path) => path.startsWith('templates/'));
  const differing = [...installed.files.keys(), ...templates].find((path) => {
    const [was, is] = [installed.files.get(path), files.get(path)];
    // Helm drops a byte order mark when it loads a file.
    return !was || !is || !(was.equals(is) || Buffer.concat([BYTE_ORDER_MARK, was]).equals(is));
  });
  return differing && `${differing} differs`;
}

async function rehearse(
  { releaseName, releaseNamespace }: InstalledRelease,
  revision: Revision,
  { source, archive }: { source: ImportRepository; archive: Buffer },
  { archives, cluster, mirrors }: Examiner,
): Promise<Match | Obstacle> {
  const { name, version } = revision.chart;
  const download = { grant: digestOf(archive), lifetime: Infinity, fetch: () => Promise.resolve(archive) };
  const chart = await archives.open(download, cluster.signal);
  const extras = Object.keys(mirrors).length > 0 ? { digest: '', mirrors } : undefined;

  let obstacle: Obstacle | undefined;
  for (const [index, whole] of spellingsOf(revision.values, revision.manifest).entries()) {
    const values = splitSecrets(whole, revision.objects);
    const secretPaths = values.paths.map(jsonPointerTo);
    const request = { releaseName, releaseNamespace, values: whole, secretPaths, extras, options: {}, digest: '' };
    try {
      const adoption = await rehearseAdoption(
        { ...request, chart: { repositoryURL: '', name, version } },
        chart,
        cluster,
      );
      const found = obstacleIn(adoption, extras !== undefined);
      if (!found) return { source, chart: { name, version }, values, adoption, respelt: index > 0 };
      obstacle = { ...found, message: maskOf(secretsIn(values.secret, 'unknown'))(found.message) };
      if (found.reason === 'Drifted') break;
    } catch (error) {
      if (!(error instanceof RenderError)) throw error;
      obstacle ??= {
        reason: 'WouldChange',
        message: `helm cannot render it as an upgrade: ${error.message}. Declare it by hand.`,
      };
    }
  }
  return obstacle as Obstacle;
}

function obstacleIn({ changes, repeatable, drift }: Adoption, mirrored: boolean): Obstacle | undefined {
  if (drift.length > 0) {
    const fix = 'Adopting it would undo that. Bring the change into its values with helm upgrade, or undo it yourself.';
    return { reason: 'Drifted', message: `${listed(drift)}. ${fix}` };
  }
  if (changes.length === 0) return undefined;
  const causes = [
    'It was installed with a post-renderer',
    ...(mirrored ? ["the cluster's image mirrors apply to it"] : []),
    "or its chart renders otherwise on an upgrade or on today's cluster",
  ];
  const cause = repeatable
    ? `${causes.join(', ')}. Declare it by hand, with patches, and check that with beachhead plan.`
    : 'Its chart gives something new each time, such as a random password. Set that in its values with helm upgrade.';
  return { reason: 'WouldChange', message: `${listed(changes)}. ${cause}` };
}

export function listed(items: readonly string[]): string {
  return listSome(items, NAMED);
}
