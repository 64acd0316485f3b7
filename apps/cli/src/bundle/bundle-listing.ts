import { BUNDLE_FORMAT, type Bundle, type BundledChart } from '@beachhead/charts';
import { createHash } from 'node:crypto';
import { table } from '../terminal.ts';
import { countText, sizeText } from './progress.ts';

type ListedChart = Pick<BundledChart, 'name' | 'version' | 'tag' | 'origins' | 'images' | 'caveats'> & {
  /** Of the archive, as in a HelmChart's status. */
  digest: string;
  size: number;
  manifestDigest: string;
};

interface BundleListing {
  format: number;
  /** Of the whole file, as `sha256sum` gives it. */
  digest: string;
  size: number;
  charts: ListedChart[];
  images: string[];
  /** Those of the images that plain manifests and kustomizations name. */
  objects?: Bundle['objects'];
}

export async function listingOf(bundle: Bundle): Promise<BundleListing> {
  const hash = createHash('sha256');
  for await (const chunk of bundle.stream({ offset: 0, size: bundle.size })) hash.update(chunk);
  const charts = bundle.charts.map(({ name, version, tag, archive, manifest, origins, images, caveats }) => {
    const { digest, size } = archive;
    return { name, version, tag, digest, size, manifestDigest: manifest.digest, origins, images, caveats };
  });
  const images = [...new Set([...charts, bundle.objects].flatMap((part) => part?.images ?? []))].sort();
  return {
    format: BUNDLE_FORMAT,
    digest: `sha256:${hash.digest('hex')}`,
    size: bundle.size,
    charts,
    images,
    objects: bundle.objects,
  };
}

export function listingLines({ charts, images }: BundleListing): string[] {
  const rows = charts.map(({ name, version, size, origins }) => [name, version, sizeText(size), origins.join(', ')]);
  return [
    ...table([['CHART', 'VERSION', 'SIZE', 'FROM'], ...rows]),
    ...(images.length > 0 ? ['', 'IMAGE', ...images] : []),
  ];
}

export function caveatsOf({ charts, objects }: BundleListing): string[] {
  return [
    ...charts.flatMap(({ name, version, caveats }) =>
      caveats.map((text) => `images of ${name} ${version} may be missing: ${text}.`),
    ),
    ...(objects?.caveats.map((text) => `images may be missing: ${text}.`) ?? []),
  ];
}

export function summaryOf({ charts, images, size, digest }: BundleListing): string {
  return `${countText(charts.length, 'chart')} that name${charts.length === 1 ? 's' : ''} ${countText(images.length, 'image')}, ${sizeText(size)}, ${digest}`;
}
