import { metadataIn } from '../archive/chart.ts';
import { scalarTextOf } from '../archive/metadata.ts';
import { checkDepth, SUBCHART_ARCHIVE, unpack, type Budget, type Files } from '../archive/unpack.ts';
import type { Limits } from '../limits.ts';
import { BuildError, during } from './build-error.ts';
import { dependencyListOf, dependencyOf, isInRange, locked, type Dependency } from './requirements.ts';
import { pathInSource, type SourceTree } from './source-tree.ts';
import { setFields } from './yaml-file.ts';

interface DependencySources {
  tree: SourceTree;
  limits: Limits;
  spend: Budget;
  /** The archive of a remote dependency, if it has been downloaded. */
  downloaded(dependency: Dependency): Uint8Array | undefined;
}

/** Adds a folder chart's missing dependencies to its charts/. `trail` is the folders that led here, its own last. */
export async function addDependencies(
  files: Files,
  trail: readonly string[],
  sources: DependencySources,
): Promise<void> {
  const { file, entries } = dependencyListOf(files);
  const vendored = entries.length > 0 ? await vendoredNames(files, sources.spend) : [];
  const added = new Set<string>();
  for (const entry of entries) {
    const wanted = dependencyOf(entry);
    if (vendored.includes(wanted.name)) continue;
    const name = scalarTextOf(entry.alias) ?? wanted.name;
    await during('DependencyBuildError', `dependency ${JSON.stringify(name)}`, async () => {
      if (!/^[a-z0-9][\w.-]*$/i.test(name)) throw fault('a subchart cannot have that name');
      if (added.has(name) || vendored.includes(name)) throw fault('another dependency has the same name or alias');
      added.add(name);
      const subchart = await subchartFor(wanted, files, trail, sources);
      if (!subchart) return;
      const actual = metadataIn(subchart).name;
      if (actual !== wanted.name) throw fault(`the chart found for it is called ${JSON.stringify(actual)}`);
      if (name !== actual) {
        // `helm install` looks for each dependency by name, so the entry is renamed together with the chart.
        setFields(subchart, 'Chart.yaml', { name });
        Object.assign(entry, { name, alias: undefined });
        setFields(files, file, { dependencies: entries });
      }
      for (const [path, content] of subchart) files.set(`charts/${name}/${path}`, content);
    });
  }
}

async function subchartFor(
  wanted: Dependency,
  parent: Files,
  trail: readonly string[],
  sources: DependencySources,
): Promise<Files | undefined> {
  if (wanted.repository === '') throw fault('it names no repository, and is not in charts/');
  if (wanted.repository.startsWith('file://')) return localSubchart(wanted, trail, sources);
  const remote = locked(wanted, parent);
  if (!/^(https?|oci):\/\//.test(remote.repository)) {
    throw fault('its repository must be a URL that starts with https://, http://, oci:// or file://, not a nickname');
  }
  const archive = sources.downloaded(remote);
  return archive && unpack(archive, sources.spend);
}

async function localSubchart(wanted: Dependency, trail: readonly string[], sources: DependencySources): Promise<Files> {
  const path = pathInSource(trail.at(-1) ?? '.', wanted.repository.slice('file://'.length));
  if (trail.includes(path)) throw fault(`${path} depends on itself`);
  checkDepth(trail.length, sources.limits);
  const found = await sources.tree.chart(path);
  const files = found instanceof Map ? found : await unpack(found, sources.spend);
  const { version } = metadataIn(files);
  if (!isInRange(version, wanted.version)) throw fault(`${path} has version ${version}, not ${wanted.version}`);
  if (found instanceof Map) await addDependencies(files, [...trail, path], sources);
  return files;
}

async function vendoredNames(files: Files, spend: Budget): Promise<string[]> {
  const names: string[] = [];
  for (const [path, content] of files) {
    const packed = SUBCHART_ARCHIVE.test(path);
    if (!packed && !/^charts\/[^._/][^/]*\/Chart\.yaml$/.test(path)) continue;
    await during('DependencyBuildError', path, async () => {
      const subchart = packed
        ? await unpack(content, spend, (inner) => inner === 'Chart.yaml')
        : new Map([['Chart.yaml', content]]);
      names.push(metadataIn(subchart).name);
    });
  }
  return names;
}

function fault(cause: string): BuildError {
  return new BuildError('DependencyBuildError', cause);
}
