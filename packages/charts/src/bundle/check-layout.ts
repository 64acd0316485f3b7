import { tagOf } from '../oci/tag-list.ts';
import { linksOf, referrerOf, type Links, type Referrer } from './artifact.ts';
import { BUNDLE_FORMAT, readIndex } from './bundle-index.ts';
import type { IndexedChart, IndexedSignature, IndexedSource, ObjectImages } from './bundle-index.ts';
import { chartLayersOf } from './chart-artifact.ts';
import { blobPathOf, BundleError, INDEX_FILE, LAYOUT_FILE, LAYOUT_VERSION, objectIn } from './layout.ts';
import type { Descriptor } from './layout.ts';
import type { Extent, TarFile, TarScan } from './scan-tar.ts';

export interface BundleBlob extends Descriptor, Extent {}

/** A manifest and all that it names. */
export interface BundledArtifact {
  readonly manifest: BundleBlob;
  /** The manifests that it lists, if it is an index. Each comes after those that it lists in turn. */
  readonly listed: readonly BundleBlob[];
  /** Configs and layers. */
  readonly blobs: readonly BundleBlob[];
}

export interface BundledSignature extends Omit<IndexedSignature, 'manifest'>, BundledArtifact {
  /** Set for a signature that has no tag. */
  readonly referrer?: Referrer;
}

export interface BundledChart extends Omit<IndexedChart, 'manifest'>, BundledArtifact {
  /** The version, with "_" for "+". */
  readonly tag: string;
  readonly config: BundleBlob;
  readonly archive: BundleBlob;
  readonly provenance?: BundleBlob;
  readonly signatures: readonly BundledSignature[];
}

export interface BundledSource extends Omit<IndexedSource, 'manifest'>, BundledArtifact {
  readonly signatures: readonly BundledSignature[];
}

export interface BundleContents {
  readonly format: number;
  readonly charts: readonly BundledChart[];
  readonly sources: readonly BundledSource[];
  readonly objects?: ObjectImages;
}

const largestDocument = 64 * 1024 * 1024;
const NOT_A_BUNDLE = 'Make one with "beachhead bundle create".';

/** The contents of a scanned file, if every byte that they consist of is there and has its digest. */
export async function checkLayout(
  path: string,
  scan: TarScan,
  read: (extent: Extent) => Promise<Buffer>,
): Promise<BundleContents> {
  const files = new Map(scan.files.map((file) => [file.name, file]));
  const problems = flawsOf(scan, files);
  const damaged = (): BundleError => new BundleError(`${path} is damaged. Copy it again, or create it anew.`, problems);
  const document = async (file: Extent | undefined): Promise<Buffer> =>
    file && file.size <= largestDocument ? read(file) : Buffer.alloc(0);

  if (!files.has(LAYOUT_FILE) && !files.has(INDEX_FILE) && scan.cut !== LAYOUT_FILE) {
    throw new BundleError(`${path} is not a bundle: it is no tar file of an OCI image layout. ${NOT_A_BUNDLE}`);
  }
  if (objectIn(await document(files.get(LAYOUT_FILE)))?.imageLayoutVersion !== LAYOUT_VERSION) {
    problems.push(`${LAYOUT_FILE} does not say version ${LAYOUT_VERSION}`);
  }
  const index = files.has(INDEX_FILE) ? readIndex(await document(files.get(INDEX_FILE))) : { damage: 'is missing' };
  if ('foreignFormat' in index) throw foreignFormat(path, index.foreignFormat);
  if ('damage' in index) {
    problems.push(`${INDEX_FILE} ${index.damage}`);
    throw damaged();
  }

  const judged = new Set<string>();
  const locate = (descriptor: Descriptor, role: string): BundleBlob | undefined => {
    const name = blobPathOf(descriptor.digest);
    const file = files.get(name);
    const fault = faultOf(descriptor, file, scan.cut === name);
    judged.add(name);
    if (fault) problems.push(`blob ${descriptor.digest}, ${role}, ${fault}`);
    return file && !fault ? { ...descriptor, offset: file.offset } : undefined;
  };
  const gather = async (root: Descriptor, title: string): Promise<[BundledArtifact, Links[]] | []> => {
    const manifests: BundleBlob[] = [];
    const blobs = new Map<string, BundleBlob>();
    const allLinks: Links[] = [];
    const seen = new Set<string>();
    const visit = async (descriptor: Descriptor): Promise<BundleBlob | undefined> => {
      seen.add(descriptor.digest);
      const manifest = locate(descriptor, `the manifest of ${title}`);
      const links = manifest && linksOf(await document(manifest));
      if (manifest && !links) problems.push(`blob ${manifest.digest}, the manifest of ${title}, is no OCI manifest`);
      if (!manifest || !links) return undefined;
      allLinks.push(links);
      const archive = chartLayersOf(links)?.archive;
      for (const part of [links.config ?? [], links.layers].flat()) {
        const role = part === links.config ? 'the config' : part === archive ? 'the archive' : 'a layer';
        const blob = locate(part, `${role} of ${title}`);
        if (blob) blobs.set(blob.digest, blob);
      }
      for (const child of links.manifests) if (!seen.has(child.digest)) await visit(child);
      manifests.push(manifest);
      return manifest;
    };
    const manifest = await visit(root);
    return manifest ? [{ manifest, listed: manifests.slice(0, -1), blobs: [...blobs.values()] }, allLinks] : [];
  };

  const signatures: BundledSignature[] = [];
  for (const signature of index.signatures) {
    const [artifact] = await gather(signature.manifest, `a signature of ${signature.name}`);
    if (!artifact) continue;
    const referrer = signature.tag ? undefined : referrerOf(artifact.manifest, await document(artifact.manifest));
    signatures.push({ ...signature, ...artifact, referrer });
  }
  const signaturesOf = ({ name, manifest }: IndexedChart | IndexedSource): BundledSignature[] =>
    signatures.filter((one) => one.name === name && one.subject === manifest.digest);

  const charts: BundledChart[] = [];
  for (const chart of index.charts) {
    const title = `${chart.name} ${chart.version}`;
    const [artifact, links = []] = await gather(chart.manifest, title);
    if (!artifact) continue;
    const parts = links.map(chartLayersOf).find(Boolean);
    if (!parts) problems.push(`blob ${chart.manifest.digest}, the manifest of ${title}, is not a Helm chart's`);
    const [config, archive, provenance] = [parts?.config, parts?.archive, parts?.provenance].map((part) =>
      artifact.blobs.find(({ digest }) => digest === part?.digest),
    );
    const found = { ...chart, ...artifact, tag: tagOf(chart.version), signatures: signaturesOf(chart) };
    if (config && archive) charts.push({ ...found, config, archive, provenance });
  }
  const sources: BundledSource[] = [];
  for (const source of index.sources) {
    const [artifact] = await gather(source.manifest, `${source.kind} ${source.origins.join(', ')}`);
    if (artifact) sources.push({ ...source, ...artifact, signatures: signaturesOf(source) });
  }
  for (const { name, digest } of files.values()) {
    const [, named] = /^blobs\/sha256\/([0-9a-f]{64})$/.exec(name) ?? [];
    const wrong = named && !judged.has(name) && digest !== `sha256:${named}`;
    if (wrong) problems.push(`blob sha256:${named} is damaged: its bytes have digest ${digest}`);
  }
  if (problems.length > 0) throw damaged();
  return { format: index.format, charts, sources, objects: index.objects };
}

function flawsOf({ files, cut, closed, end }: TarScan, byName: Map<string, TarFile>): string[] {
  // A name that occurs twice is ambiguous: tools differ in which copy they take.
  const twice = files.filter((file) => byName.get(file.name)?.digest !== file.digest);
  const flaws = twice.map(({ name }) => `${JSON.stringify(name)} is in the file twice, with different bytes`);
  if (cut !== undefined) flaws.push(`the file is cut short, within ${JSON.stringify(cut)}`);
  else if (!closed) flaws.push(`the file is cut short or garbled after byte ${end}`);
  return flaws;
}

function faultOf({ digest, size }: Descriptor, file: TarFile | undefined, cut: boolean): string | undefined {
  if (!file) return cut ? 'is incomplete' : 'is missing';
  if (file.digest !== digest) return `is damaged: its bytes have digest ${file.digest}`;
  return file.size === size ? undefined : `has ${file.size} bytes, where ${size} are stated`;
}

function foreignFormat(path: string, format: string | undefined): BundleError {
  if (format === undefined) {
    return new BundleError(
      `${path} is an OCI image layout, but its ${INDEX_FILE} has no bundle format. ${NOT_A_BUNDLE}`,
    );
  }
  const reads = `this Beachhead reads formats up to ${BUNDLE_FORMAT}`;
  return new BundleError(`${path} has bundle format ${JSON.stringify(format)}, but ${reads}. Upgrade Beachhead.`);
}
