import { digestOf } from '../archive/digest.ts';
import { tagOf, versionOfTag } from '../oci/tag-list.ts';
import { isMap } from '../values/values.ts';
import { descriptorIn, INDEX_TYPE, isRepositoryName, isTag, MANIFEST_TYPE, objectIn } from './layout.ts';
import type { Descriptor } from './layout.ts';

/** Raised only by a change that an older reader would misread. */
export const BUNDLE_FORMAT = 1;

const FORMAT = 'dev.beachhead.bundle.format';
/** Nothing else covers the index, where one wrong bit could turn a tag into another. */
const CHECKSUM = 'dev.beachhead.bundle.checksum';
const OBJECTS = 'dev.beachhead.bundle.objects';
const OBJECTS_CHECKSUM = 'dev.beachhead.bundle.objects-checksum';
const REFERENCE = 'org.opencontainers.image.ref.name';
const LISTS = ['origins', 'images', 'caveats'] as const;

/** What is known of a chart beyond its bytes. It is kept in the index, so that a manifest depends on the archive alone. */
export interface ChartFacts {
  /** The name that the chart is asked for by, which is its repository in a registry. */
  readonly name: string;
  /** As its origin spells it. */
  readonly version: string;
  /** The repositories that it came from. */
  readonly origins: readonly string[];
  /** The container images that it renders. */
  readonly images: readonly string[];
  /** Why that list may be incomplete. */
  readonly caveats: readonly string[];
}

export interface IndexedChart extends ChartFacts {
  readonly manifest: Descriptor;
}

/** The images of the plain manifests and kustomizations that a bundle was made for. It does not hold those themselves. */
export type ObjectImages = Pick<ChartFacts, 'images' | 'caveats'>;

export function indexOf(charts: readonly IndexedChart[], objects?: ObjectImages): Buffer {
  const manifests = charts.map((chart) => {
    const lists = LISTS.map((list) => [`dev.beachhead.bundle.${list}`, JSON.stringify(chart[list])] as const);
    // Not "name:tag", since oras takes all before the last colon for the path of the file.
    const reference = `${chart.name}/${tagOf(chart.version)}`;
    return { ...chart.manifest, annotations: { [REFERENCE]: reference, ...Object.fromEntries(lists) } };
  });
  const annotations: Record<string, string> = {
    [FORMAT]: String(BUNDLE_FORMAT),
    [CHECKSUM]: digestOf(JSON.stringify(manifests)),
  };
  if (objects && objects.images.length + objects.caveats.length > 0) {
    const text = JSON.stringify({
      images: [...new Set(objects.images)].sort(),
      caveats: [...new Set(objects.caveats)].sort(),
    });
    Object.assign(annotations, { [OBJECTS]: text, [OBJECTS_CHECKSUM]: digestOf(text) });
  }
  return Buffer.from(JSON.stringify({ schemaVersion: 2, mediaType: INDEX_TYPE, manifests, annotations }));
}

export type IndexReading =
  { charts: IndexedChart[]; objects?: ObjectImages } | { damage: string } | { format: string | undefined };

export function readIndex(bytes: Buffer): IndexReading {
  const index = objectIn(bytes);
  if (!index) return { damage: 'is not valid JSON' };
  const annotations = isMap(index.annotations) ? index.annotations : {};
  const { [FORMAT]: format, [CHECKSUM]: checksum, [OBJECTS]: text, [OBJECTS_CHECKSUM]: objectsChecksum } = annotations;
  if (format !== String(BUNDLE_FORMAT)) return { format: typeof format === 'string' ? format : undefined };
  const { manifests, schemaVersion, mediaType } = index;
  if (schemaVersion !== 2 || mediaType !== INDEX_TYPE || !Array.isArray(manifests)) {
    return { damage: 'is not an OCI image index' };
  }
  const objectsAreSound = objectsChecksum === (typeof text === 'string' ? digestOf(text) : undefined);
  if (checksum !== digestOf(JSON.stringify(manifests)) || !objectsAreSound)
    return { damage: 'does not match its own checksum' };

  const charts = new Map<string, IndexedChart>();
  for (const [position, entry] of manifests.entries()) {
    const chart = chartIn(entry);
    if (!chart) return { damage: `does not describe a chart in manifests[${position}]` };
    const title = `${chart.name} ${chart.version}`;
    if (charts.has(title)) return { damage: `lists ${title} twice` };
    charts.set(title, chart);
  }
  const listed = typeof text === 'string' ? objectIn(text) : undefined;
  const [images, caveats] = [listed?.images, listed?.caveats].map((list) => textsIn(JSON.stringify(list)));
  return { charts: [...charts.values()], ...(listed && images && caveats && { objects: { images, caveats } }) };
}

function chartIn(entry: unknown): IndexedChart | undefined {
  const manifest = descriptorIn(entry, MANIFEST_TYPE);
  const annotations = isMap(entry) && isMap(entry.annotations) ? entry.annotations : {};
  const reference = annotations[REFERENCE];
  const [, name = '', tag = ''] = /^(.*)\/([^/]*)$/.exec(typeof reference === 'string' ? reference : '') ?? [];
  if (!manifest || !isRepositoryName(name) || !isTag(tag)) return undefined;
  const [origins, images, caveats] = LISTS.map((list) => textsIn(annotations[`dev.beachhead.bundle.${list}`]));
  return origins && images && caveats && { name, version: versionOfTag(tag), origins, images, caveats, manifest };
}

function textsIn(annotation: unknown = '[]'): string[] | undefined {
  const list = typeof annotation === 'string' ? objectIn(`{"list":${annotation}}`)?.list : undefined;
  return Array.isArray(list) && list.every((item) => typeof item === 'string') ? list : undefined;
}
