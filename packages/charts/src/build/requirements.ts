import { yamlIn } from '../archive/chart.ts';
import { scalarTextOf } from '../archive/metadata.ts';
import type { Files } from '../archive/unpack.ts';
import { isMap, type Values } from '../values/values.ts';
import { parseRange } from '../versions/range.ts';
import { parseVersion } from '../versions/version.ts';
import { BuildError } from './build-error.ts';

/** A chart that another one needs. */
export interface Dependency {
  name: string;
  /** A version or a range. */
  version: string;
  /** Empty for one that is kept in charts/. */
  repository: string;
}

/** The file that lists a chart's dependencies, and its entries. As in Helm, requirements.yaml wins. */
export function dependencyListOf(files: Files): { file: string; entries: Values[] } {
  const file = yamlIn(files, 'requirements.yaml')?.dependencies ? 'requirements.yaml' : 'Chart.yaml';
  return { file, entries: entriesIn(files, file) };
}

export function dependencyOf({ name, version, repository }: Values): Dependency {
  return {
    name: scalarTextOf(name) ?? '',
    version: scalarTextOf(version) ?? '*',
    repository: scalarTextOf(repository) ?? '',
  };
}

export function isInRange(version: string, range: string): boolean {
  const parsed = parseVersion(version);
  return version === range || (parsed !== undefined && parseRange(range)(parsed));
}

/** What the lock file chose for a remote dependency. It also holds the URL that a repository's nickname stood for. */
export function locked(wanted: Dependency, files: Files): Dependency {
  const file = files.has('Chart.lock') ? 'Chart.lock' : 'requirements.lock';
  const candidates = entriesIn(files, file)
    .map(dependencyOf)
    .filter(({ name }) => name === wanted.name);
  if (candidates.length === 0) return wanted;
  const nicknamed = /^(@|alias:)/.test(wanted.repository);
  const bare = (url: string): string => url.replace(/\/$/, '');
  const match = candidates.find(
    ({ version, repository }) =>
      (nicknamed || bare(repository) === bare(wanted.repository)) && isInRange(version, wanted.version),
  );
  if (match) return match;
  throw new BuildError('DependencyBuildError', `${file} has it at another version or repository, so it is out of date`);
}

function entriesIn(files: Files, file: string): Values[] {
  const entries = yamlIn(files, file)?.dependencies ?? [];
  if (Array.isArray(entries) && entries.every(isMap)) return entries;
  throw new BuildError('DependencyBuildError', `"dependencies" in ${file} must be a list of maps`);
}
