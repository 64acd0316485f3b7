import type { Bundle, BundledChart, BundledSource } from '@beachhead/charts';
import { createHash } from 'node:crypto';
import { table } from '../terminal.ts';
import { contentsText, countText, sizeText } from './progress.ts';

type ListedChart = Pick<BundledChart, 'name' | 'version' | 'tag' | 'origins' | 'images' | 'caveats'> & {
  /** Of the archive, as in a HelmChart's status. */
  digest: string;
  size: number;
  manifestDigest: string;
  /** How many manifests hold its cosign signatures. */
  signatures: number;
  provenance: boolean;
};

type ListedSource = Pick<BundledSource, 'kind' | 'name' | 'tag' | 'revision' | 'origins' | 'images' | 'caveats'> &
  Pick<ListedChart, 'size' | 'manifestDigest' | 'signatures'>;

interface BundleListing {
  format: number;
  /** Of the whole file, as `sha256sum` gives it. */
  digest: string;
  size: number;
  charts: ListedChart[];
  sources: ListedSource[];
  images: string[];
  /** The images that plain manifests and kustomizations name. */
  objects?: Bundle['objects'];
}

export async function listingOf(bundle: Bundle): Promise<BundleListing> {
  const hash = createHash('sha256');
  for await (const chunk of bundle.stream({ offset: 0, size: bundle.size })) hash.update(chunk);
  const charts = bundle.charts.map((chart) => {
    const { name, version, tag, archive, provenance } = chart;
    const { digest, size } = archive;
    return { name, version, tag, digest, size, ...factsOf(chart), provenance: provenance !== undefined };
  });
  const sources = bundle.sources.map((source) => {
    const { kind, name, tag, revision, blobs } = source;
    return { kind, name, tag, revision, size: blobs.reduce((sum, { size }) => sum + size, 0), ...factsOf(source) };
  });
  const images = [...new Set([...charts, ...sources, bundle.objects].flatMap((part) => part?.images ?? []))].sort();
  return {
    format: bundle.format,
    digest: `sha256:${hash.digest('hex')}`,
    size: bundle.size,
    charts,
    sources,
    images,
    objects: bundle.objects,
  };
}

function factsOf({
  manifest,
  origins,
  images,
  caveats,
  signatures,
}: BundledChart | BundledSource): Omit<ListedSource, 'kind' | 'name' | 'tag' | 'revision' | 'size'> {
  return { manifestDigest: manifest.digest, origins, images, caveats, signatures: signatures.length };
}

export function listingLines({ charts, sources, images }: BundleListing): string[] {
  const signed = [...charts, ...sources].some((one) => proofsIn(one));
  const rest = (one: ListedChart | ListedSource): string[] => [
    sizeText(one.size),
    ...(signed ? [proofsIn(one) || '-'] : []),
    one.origins.join(', '),
  ];
  const titles = ['SIZE', ...(signed ? ['SIGNED'] : []), 'FROM'];
  const tables = [
    [['CHART', 'VERSION', ...titles], ...charts.map((one) => [one.name, one.version, ...rest(one)])],
    [['SOURCE', 'REVISION', ...titles], ...sources.map((one) => [one.kind, shortened(one.revision), ...rest(one)])],
    [['IMAGE'], ...images.map((image) => [image])],
  ];
  return tables.flatMap((rows) => (rows.length > 1 ? ['', ...table(rows)] : [])).slice(1);
}

function proofsIn(one: ListedChart | ListedSource): string {
  return [one.signatures > 0 && 'cosign', 'provenance' in one && one.provenance && 'provenance']
    .filter(Boolean)
    .join(', ');
}

function shortened(revision: string): string {
  return revision.replace(/(:[0-9a-f]{12})[0-9a-f]+$/, '$1');
}

export function caveatsOf({ charts, sources, objects }: BundleListing): string[] {
  return [
    ...charts.flatMap(({ name, version, caveats }) =>
      caveats.map((text) => `images of ${name} ${version} may be missing: ${text}.`),
    ),
    ...sources.flatMap(({ origins, caveats }) =>
      caveats.map((text) => `images of a chart in ${origins.join(', ')} may be missing: ${text}.`),
    ),
    ...(objects?.caveats.map((text) => `images may be missing: ${text}.`) ?? []),
  ];
}

export function summaryOf({ charts, sources, images, size, digest }: BundleListing): string {
  const verb = charts.length + sources.length === 1 ? 'names' : 'name';
  const contents = contentsText(charts.length, sources.length);
  return `${contents} that ${verb} ${countText(images.length, 'image')}, ${sizeText(size)}, ${digest}`;
}
