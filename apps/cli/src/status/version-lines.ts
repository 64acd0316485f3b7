import { counted, nameSome, type ServiceVersions, type VersionGroup } from '@beachhead/fleet';
import { colors, table } from '../terminal.ts';
import type { GridOptions } from './grid.ts';
import { wrap } from './layout.ts';

type Release = VersionGroup['releases'][number];

/** A row for each version, or with `expand` for each release, then why any newest version is unknown. */
export function versionLines({ service, versions }: ServiceVersions, { width, expand }: GridOptions): string[] {
  const clustersOf = (groups: VersionGroup[]): Set<string> =>
    new Set(groups.flatMap(({ releases }) => releases.map(({ cluster }) => cluster)));
  const all = clustersOf(versions);
  const isLocal = new Set([...all].map((cluster) => cluster.split('/')[0])).size === 1;
  const labelOf = ({ cluster, state, health }: Release): string => {
    const shown = state === 'Deployed' && health === 'Degraded' ? health : state;
    return `${isLocal ? cluster.replace(/.*\//, '') : cluster}${shown === 'Deployed' ? '' : ` (${shown})`}`;
  };
  const rows = versions.flatMap((group) => {
    const { version = '-', chart, repository, newest = '?', outdated, releases } = group;
    const labels = releases
      .toSorted((a, b) => Number(a.state === 'Deployed') - Number(b.state === 'Deployed'))
      .map(labelOf);
    const newer = outdated === false ? '-' : newest;
    const source = repository ? `${chart} from ${repository}` : '-';
    return (expand ? labels : [nameSome(labels, 48)]).map((clusters) => [version, newer, clusters, source]);
  });
  const behind = clustersOf(versions.filter(({ outdated }) => outdated)).size;
  const silent = versions.flatMap(({ repository, unknown }) =>
    unknown
      ? `? The newest version${repository ? ` in ${repository}` : ''} is not known: ${unknown.replace(/\.$/, '')}.`
      : [],
  );
  return [
    colors.bold(
      `${service} on ${counted(all.size, 'cluster')}${behind > 0 ? `, ${behind} with a newer version to take` : ''}`,
    ),
    '',
    ...table([['VERSION', 'NEWER', 'CLUSTERS', 'CHART'], ...rows]),
    ...(silent.length > 0 ? ['', ...[...new Set(silent)].flatMap((line) => wrap(line, width, ''))] : []),
  ];
}
