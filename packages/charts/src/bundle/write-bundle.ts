import { randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { pack } from 'tar-stream';
import { digestOf } from '../digest.ts';
import { signatureTagOf } from '../oci/artifact-repository.ts';
import { MANIFEST_TYPE } from '../oci/manifest.ts';
import { isTag, tagOf } from '../oci/tag-list.ts';
import { linksIn, linksOf, mergedSignatures } from './artifact.ts';
import type { OciArtifact, SignedArtifact } from './artifact.ts';
import { indexOf } from './bundle-index.ts';
import type { BundledChartFacts, BundleIndex, IndexedSignature, ObjectImages, SourceFacts } from './bundle-index.ts';
import { chartArtifactOf, chartLayersOf, isPlainChart } from './chart-artifact.ts';
import { blobPathOf, BundleError, INDEX_FILE, isRepositoryName, LAYOUT_FILE, LAYOUT_VERSION } from './layout.ts';

const ONE_ORIGIN = 'Take it from one repository, or make a bundle for each and serve them under different paths.';

type Lists = Pick<BundledChartFacts, 'origins' | 'images' | 'caveats'>;

export interface ChartToBundle extends Pick<BundledChartFacts, 'name' | 'version'>, Partial<Lists> {
  readonly archive: Buffer;
  /** The file that an index repository has beside the archive. */
  readonly provenance?: Buffer;
  /** The archive's OCI artifact, if it came from a registry. Otherwise a manifest is generated. */
  readonly artifact?: SignedArtifact;
  /** What its user will check, which matters where origins hold one archive in different manifests. */
  readonly checks?: readonly ('signature' | 'provenance')[];
}

export interface SourceToBundle extends Omit<SourceFacts, keyof Lists>, Partial<Lists> {
  readonly artifact: SignedArtifact;
}

/**
 * The same contents give the same bytes, in any order and however often each is named. The file appears whole or not at
 * all.
 */
export async function writeBundle(
  path: string,
  charts: readonly ChartToBundle[],
  objects?: ObjectImages,
  sources: readonly SourceToBundle[] = [],
): Promise<void> {
  // A registry is asked for "1.2.3" and "v1.2.3" alike, so they must not differ in content either.
  const versions = grouped(charts, ({ name, version }) => `${name} ${version.replace(/^v/, '')}`);
  const sourceGroups = grouped(sources, ({ name, tag }) => `${name} ${tag}`);
  const problems = [...versions.flatMap(problemOf), ...sourceGroups.flatMap(sourceProblemOf)];
  if (problems.length > 0) throw new BundleError('these charts cannot be put in one bundle:', problems.sort());

  const index: BundleIndex = { format: 1, charts: [], sources: [], signatures: [], objects };
  const artifacts: (SignedArtifact & { name: string })[] = [];
  for (const group of grouped(charts, ({ name, version }) => `${name} ${version}`)) {
    const [{ name, version }] = group;
    const artifact = await chosenArtifact(group);
    index.charts.push({ name, version, ...listsOf(group), manifest: artifact.manifest });
    artifacts.push({ ...artifact, name });
  }
  for (const group of sourceGroups) {
    const [{ name, tag, kind, revision, artifact }] = group;
    index.sources.push({ name, tag, kind, revision, ...listsOf(group), manifest: artifact.manifest });
    artifacts.push({ ...artifact, name, signatures: group.flatMap((one) => one.artifact.signatures) });
  }
  const all: OciArtifact[] = [...artifacts];
  for (const group of grouped(artifacts, ({ name, manifest }) => `${name} ${manifest.digest}`)) {
    const signatures = mergedSignatures(group.flatMap((one) => one.signatures));
    index.signatures.push(...signatures.map((one) => entryOf(one, group[0].name, group[0].manifest.digest)));
    all.push(...signatures);
  }
  const plain = all.every((one) => one.manifest.mediaType === MANIFEST_TYPE && isPlainChart(linksIn(one)));
  if (!plain || index.sources.length > 0) index.format = 2;

  const blobs = new Map(all.flatMap(({ contents }) => [...contents].map(([key, bytes]) => [blobPathOf(key), bytes])));
  // Small files go first, so that a truncated bundle still shows which charts it lost.
  const files: [string, Buffer][] = [
    [LAYOUT_FILE, Buffer.from(JSON.stringify({ imageLayoutVersion: LAYOUT_VERSION }))],
    [INDEX_FILE, indexOf(index)],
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

/** In the order of their keys. */
function grouped<T>(items: readonly T[], keyOf: (item: T) => string): [T, ...T[]][] {
  const groups = new Map<string, [T, ...T[]]>();
  for (const item of items) groups.set(keyOf(item), [item, ...(groups.get(keyOf(item)) ?? [])]);
  return [...groups].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, group]) => group);
}

function listsOf(group: readonly Partial<Lists>[]): Lists {
  const union = (list: keyof Lists): string[] => [...new Set(group.flatMap((one) => one[list] ?? []))].sort();
  return { origins: union('origins'), images: union('images'), caveats: union('caveats') };
}

function entryOf(signature: OciArtifact, name: string, subject: string): IndexedSignature {
  const tag = linksIn(signature).subject ? undefined : signatureTagOf(subject);
  return { name, subject, tag, manifest: signature.manifest };
}

/** A tag holds one manifest, so this picks one that passes every check, preferring signatures and then provenance. */
async function chosenArtifact(group: [ChartToBundle, ...ChartToBundle[]]): Promise<SignedArtifact> {
  const offers = [];
  for (const { archive, provenance, artifact: original, checks = [] } of group) {
    const artifact = original ?? { ...(await chartArtifactOf(archive, provenance)), signatures: [] };
    const file = provenanceIn(artifact);
    const rank = [artifact.signatures.length > 0, file, original].map((has) => (has ? 0 : 1)).join('');
    offers.push({ artifact, digest: artifact.manifest.digest, file, checks, rank: rank + artifact.manifest.digest });
  }
  const chosen = offers
    .toSorted((a, b) => (a.rank < b.rank ? -1 : 1))
    .find((offer, _, all) =>
      all.every(
        ({ checks, digest, file }) =>
          (!checks.includes('signature') || digest === offer.digest) &&
          (!checks.includes('provenance') || file === offer.file),
      ),
    );
  if (!chosen) {
    const [{ name, version }] = group;
    throw new BundleError('these charts cannot be put in one bundle:', [
      `${name} ${version} is verified from ${listsOf(group).origins.join(' and ')}, which sign it differently, and ` +
        `a tag holds one manifest. ${ONE_ORIGIN}`,
    ]);
  }
  const same = offers.filter(({ digest }) => digest === chosen.digest);
  return { ...chosen.artifact, signatures: same.flatMap(({ artifact }) => artifact.signatures) };
}

/** The digest of a chart's provenance file, if it has one. */
export function provenanceIn(artifact: OciArtifact): string | undefined {
  const links = linksIn(artifact);
  const listed = links.manifests.flatMap(({ digest }) => linksOf(artifact.contents.get(digest) ?? Buffer.of()) ?? []);
  return [links, ...listed].map(chartLayersOf).find(Boolean)?.provenance?.digest;
}

function sourceProblemOf(group: [SourceToBundle, ...SourceToBundle[]]): string | [] {
  const [{ kind, artifact }] = group;
  if (group.every((other) => other.artifact.manifest.digest === artifact.manifest.digest)) return [];
  return `the ${kind} at ${listsOf(group).origins.join(', ')} changed between two downloads. Create the bundle again.`;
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
    ONE_ORIGIN
  );
}
