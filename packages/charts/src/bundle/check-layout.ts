import { tagOf } from '../oci/tag-list.ts';
import { BundleError } from './bundle-error.ts';
import { BUNDLE_FORMAT, readIndex, type IndexedChart, type ObjectImages } from './bundle-index.ts';
import { partsOf } from './chart-artifact.ts';
import { blobPathOf, INDEX_FILE, LAYOUT_FILE, LAYOUT_VERSION, objectIn, type Descriptor } from './layout.ts';
import type { Extent, TarFile, TarScan } from './scan-tar.ts';

export interface BundleBlob extends Descriptor, Extent {}

export interface BundledChart extends IndexedChart {
  /** The version, with "_" for "+". */
  readonly tag: string;
  readonly manifest: BundleBlob;
  readonly config: BundleBlob;
  readonly archive: BundleBlob;
}

const largestDocument = 64 * 1024 * 1024;
const NOT_A_BUNDLE = 'Make one with "beachhead bundle create".';

/** The charts of a scanned file, if every byte that they consist of is there and has its digest. */
export async function checkLayout(
  path: string,
  scan: TarScan,
  read: (extent: Extent) => Promise<Buffer>,
): Promise<{ charts: BundledChart[]; objects?: ObjectImages }> {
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
  if ('format' in index) throw foreignFormat(path, index.format);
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
  const charts: BundledChart[] = [];
  for (const chart of index.charts) {
    const title = `${chart.name} ${chart.version}`;
    const manifest = locate(chart.manifest, `the manifest of ${title}`);
    const parts = manifest && partsOf(await document(manifest));
    if (manifest && !parts) problems.push(`blob ${manifest.digest}, the manifest of ${title}, is not a Helm chart's`);
    const config = parts && locate(parts.config, `the config of ${title}`);
    const archive = parts && locate(parts.archive, `the archive of ${title}`);
    if (manifest && config && archive) charts.push({ ...chart, tag: tagOf(chart.version), manifest, config, archive });
  }
  for (const { name, digest } of files.values()) {
    const [, named] = /^blobs\/sha256\/([0-9a-f]{64})$/.exec(name) ?? [];
    const wrong = named && !judged.has(name) && digest !== `sha256:${named}`;
    if (wrong) problems.push(`blob sha256:${named} is damaged: its bytes have digest ${digest}`);
  }
  if (problems.length > 0) throw damaged();
  return { charts, objects: index.objects };
}

function flawsOf({ files, cut, closed, end }: TarScan, byName: Map<string, TarFile>): string[] {
  // Tools differ in which of the two they take.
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
  const reads = `this Beachhead reads format ${BUNDLE_FORMAT}`;
  return new BundleError(`${path} has bundle format ${JSON.stringify(format)}, but ${reads}. Upgrade Beachhead.`);
}
