import { compareVersions, parseVersion } from '@beachhead/charts';
import { groupBy, keyOf, messageOf, type KubeClient } from '@beachhead/core';
import PQueue from 'p-queue';
import { hubReaderOf, type ChartRepository } from '../hub/chart-repository.ts';
import { placeOf, type Snapshot } from '../hub/snapshot.ts';
import { inert } from '../text/inert.ts';
import { nameSome } from '../text/phrases.ts';
import { chartOriginOf, type ReleaseChartOrigin } from './chart-origin.ts';
import { gapsOf } from './fleet-report.ts';
import { answersTo, type ServiceReport } from './placement.ts';
import { chooseSubjects, NothingChosen, type Choice } from './subjects.ts';

/** Who runs which version of one service. */
export interface ServiceVersions {
  service: string;
  /** The oldest first. */
  versions: VersionGroup[];
  warnings: string[];
}

/** The releases that run one version, and take their chart from one place. */
export interface VersionGroup {
  /** Left out for those that run none yet. */
  version?: string;
  chart?: string;
  /** An address, or the kind and name of a source. */
  repository?: string;
  /** The repository's highest version. A pre-release counts only if `version` is one. */
  newest?: string;
  /** Whether `newest` is above `version`. Left out if either is not known. */
  outdated?: boolean;
  /** Why there is no `newest`. */
  unknown?: string;
  releases: (Pick<ServiceReport, 'name' | 'namespace' | 'declaredBy' | 'state' | 'health'> & { cluster: string })[];
}

const REPOSITORIES_AT_ONCE = 8;

/**
 * `service` is the name of a release or of its template, and the snapshot must have the sources. Each repository is
 * queried from this machine. One that does not answer is noted in `unknown`, and is not an error.
 */
export async function serviceVersionsOf(
  { client, scope }: { client: KubeClient; scope: string | undefined },
  snapshot: Snapshot,
  { service: wanted, ...choice }: Choice & { service: string },
  signal: AbortSignal,
): Promise<ServiceVersions> {
  const placements = chooseSubjects(snapshot, scope, choice).clusters.flatMap((cluster) =>
    cluster.placements.map((placement) => ({ cluster, placement, service: placement.service })),
  );
  const named = placements.filter(({ service }) => answersTo(service, wanted));
  if (named.length === 0) {
    const names = [...new Set(placements.map(({ service }) => service.name))].sort();
    const hint =
      names.length > 0 ? `There are: ${nameSome(names, 200)}.` : 'Name another namespace with -n, or add -A.';
    throw new NothingChosen(`none of the clusters chosen in ${placeOf(scope)} has a service "${wanted}". ${hint}`);
  }
  // Of two declarations that conflict over a release, only the winner's runs.
  const running = named.filter(({ service }) => service.state !== 'Conflict');
  const hub = hubReaderOf(snapshot, client, signal);
  const traced = (running.length > 0 ? running : named).map((one) => ({
    ...one,
    origin: chartOriginOf(one.placement, one.cluster, { snapshot, hub, signal }),
  }));

  const newestOf = newestFinder();
  const groups = groupBy(traced, ({ service, origin: { repository, chart } }) =>
    JSON.stringify([service.version, repository, chart]),
  );
  const versions = await Promise.all(
    [...groups.values()].map(async (group): Promise<VersionGroup> => {
      const { version } = group[0]?.service ?? {};
      const { chart, repository } = group[0]?.origin ?? {};
      const found = await newestOf(
        group.map(({ origin }) => origin),
        Boolean(parseVersion(version ?? '')?.prerelease.length),
      );
      const order = orderOf(version, found.newest);
      const releases = group.map(({ cluster, service: { name, namespace, declaredBy, state, health } }) => ({
        cluster: keyOf(cluster),
        ...{ name, namespace, declaredBy, state, health },
      }));
      return { version, chart, repository, ...found, outdated: order === undefined ? undefined : order < 0, releases };
    }),
  );
  signal.throwIfAborted();
  const isRanked = ({ version = '' }: VersionGroup): number => Number(parseVersion(version) !== undefined);
  versions.sort((a, b) => orderOf(a.version, b.version) ?? isRanked(b) - isRanked(a));
  return inert({ service: wanted, versions, warnings: gapsOf(snapshot) });
}

type Found = Pick<VersionGroup, 'newest' | 'unknown'>;

/** A fleet may have a login for the same repository in each of its namespaces, so only the first few are tried. */
const LOGINS_TRIED = 3;

function newestFinder(): (origins: readonly ReleaseChartOrigin[], prereleases: boolean) => Promise<Found> {
  const queue = new PQueue({ concurrency: REPOSITORIES_AT_ONCE });
  const repositories = new Map<string, ChartRepository>();
  const answers = new Map<string, Promise<Found>>();
  const ask = ({ id, chart = '', open, unknown }: ReleaseChartOrigin, prereleases: boolean): Promise<Found> => {
    if (!open) return Promise.resolve({ unknown });
    const repository = repositories.get(id) ?? open();
    repositories.set(id, repository);
    const question = JSON.stringify([id, chart, prereleases]);
    const answer =
      answers.get(question) ??
      queue
        .add(() => repository.newest(chart, { prereleases }))
        .then(
          (newest) => ({ newest }),
          (error: unknown) => ({ unknown: messageOf(error) }),
        );
    answers.set(question, answer);
    return answer;
  };
  return async (origins, prereleases) => {
    let found: Found = {};
    for (const origin of [...new Map(origins.map((one) => [one.id, one])).values()].slice(0, LOGINS_TRIED)) {
      if (found.newest === undefined) found = await ask(origin, prereleases);
    }
    return found;
  };
}

function orderOf(a = '', b = ''): number | undefined {
  const [first, second] = [parseVersion(a), parseVersion(b)];
  return first && second && compareVersions(first, second);
}
