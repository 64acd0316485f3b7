import { randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { pack } from 'tar-stream';
import { digestOf } from '../archive/digest.ts';
import { tagOf } from '../oci/tag-list.ts';
import { BundleError } from './bundle-error.ts';
import { indexOf, type ChartFacts, type IndexedChart, type ObjectImages } from './bundle-index.ts';
import { artifactOf } from './chart-artifact.ts';
import { blobPathOf, descriptorOf, INDEX_FILE, isRepositoryName, isTag } from './layout.ts';
import { LAYOUT_FILE, LAYOUT_VERSION, MANIFEST_TYPE } from './layout.ts';

export interface ChartToBundle
  extends Pick<ChartFacts, 'name' | 'version'>, Partial<Omit<ChartFacts, 'name' | 'version'>> {
  readonly archive: Buffer;
}

/** The same charts give the same bytes, in any order and however often each is named. The file appears whole or not at all. */
export async function writeBundle(
  path: string,
  charts: readonly ChartToBundle[],
  objects?: ObjectImages,
): Promise<void> {
  const blobs = new Map<string, Buffer>();
  const indexed: IndexedChart[] = [];
  for (const { archive, ...facts } of distinct(charts)) {
    const { manifest, config } = await artifactOf(archive);
    for (const blob of [manifest, config, archive]) blobs.set(blobPathOf(digestOf(blob)), blob);
    indexed.push({ ...facts, manifest: descriptorOf(MANIFEST_TYPE, manifest) });
  }
  // Small files go first, so that what is left of a cut bundle still tells which charts it lost.
  const files: [string, Buffer][] = [
    [LAYOUT_FILE, Buffer.from(JSON.stringify({ imageLayoutVersion: LAYOUT_VERSION }))],
    [INDEX_FILE, indexOf(indexed, objects)],
    ...[...blobs].sort(([a, first], [b, second]) => first.length - second.length || (a < b ? -1 : 1)),
  ];
  const tar = pack();
  for (const [name, bytes] of files) tar.entry({ name, mode: 0o644, uid: 0, gid: 0, mtime: new Date(0) }, bytes);
  tar.finalize();

  const partial = `${path}.${randomUUID()}.partial`;
  try {
    await pipeline(tar as AsyncIterable<Buffer>, createWriteStream(partial, { flush: true }));
    await rename(partial, path);
  } finally {
    await rm(partial, { force: true });
  }
}

function distinct(charts: readonly ChartToBundle[]): Required<ChartToBundle>[] {
  const groups = new Map<string, [ChartToBundle, ...ChartToBundle[]]>();
  for (const chart of charts) {
    // A registry is asked for "1.2.3" and "v1.2.3" alike, so they must not differ in content either.
    const key = `${chart.name} ${chart.version.replace(/^v/, '')}`;
    groups.set(key, [chart, ...(groups.get(key) ?? [])]);
  }
  const problems = [...groups.values()].flatMap(problemOf).sort();
  if (problems.length > 0) throw new BundleError('these charts cannot be put in one bundle:', problems);

  const merged = new Map<string, Required<ChartToBundle>>();
  for (const { name, version, archive, ...lists } of charts) {
    const known = merged.get(`${name} ${version}`);
    const union = (list: 'origins' | 'images' | 'caveats'): string[] =>
      [...new Set([...(known?.[list] ?? []), ...(lists[list] ?? [])])].sort();
    const facts = { origins: union('origins'), images: union('images'), caveats: union('caveats') };
    merged.set(`${name} ${version}`, { name, version, archive, ...facts });
  }
  return [...merged].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, chart]) => chart);
}

function problemOf(group: [ChartToBundle, ...ChartToBundle[]]): string | [] {
  const [{ name, version, archive }] = group;
  if (!isRepositoryName(name)) {
    return `a registry cannot hold a chart named "${name}". Publish it under a name of lower-case letters, digits and "-".`;
  }
  if (!isTag(tagOf(version)) || version.includes('_')) {
    return `version "${version}" of ${name} cannot be a tag. Publish it with a semantic version of up to 128 characters.`;
  }
  if (group.every((other) => other.archive.equals(archive))) return [];
  const sides = group.map(({ archive: bytes, origins = [] }) => [digestOf(bytes), ...origins].join(' from '));
  return (
    `${name} ${version} has different bytes in different places: ${[...new Set(sides)].sort().join(', and ')}. ` +
    'Take it from one repository, or make a bundle for each and serve them under different paths.'
  );
}
