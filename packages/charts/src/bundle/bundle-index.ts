import { digestOf } from '../digest.ts';
import { INDEX_TYPE } from '../oci/manifest.ts';
import { tagOf, versionOfTag } from '../oci/tag-list.ts';
import { isTag } from '../oci/tag-list.ts';
import { isMap } from '../values/values.ts';
import { descriptorIn, isRepositoryName, objectIn } from './layout.ts';
import type { Descriptor } from './layout.ts';

/**
 * Raised only by a change that an older reader would misread. A bundle states the lowest that can hold its contents.
 */
export const BUNDLE_FORMAT = 2;

const FORMAT = 'dev.beachhead.bundle.format';
/** No digest covers the index itself, where one wrong bit could turn a tag into another. */
const CHECKSUM = 'dev.beachhead.bundle.checksum';
const OBJECTS = 'dev.beachhead.bundle.objects';
const OBJECTS_CHECKSUM = 'dev.beachhead.bundle.objects-checksum';
const REFERENCE = 'org.opencontainers.image.ref.name';
const SOURCE = 'dev.beachhead.bundle.source';
const REVISION = 'dev.beachhead.bundle.revision';
const SIGNS = 'dev.beachhead.bundle.signs';
const LISTS = ['origins', 'images', 'caveats'] as const;

/**
 * What is known of a chart beyond its bytes. It is kept in the index, so that a manifest depends on the archive alone.
 */
export interface BundledChartFacts {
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

export interface IndexedChart extends BundledChartFacts {
  readonly manifest: Descriptor;
}

/** What is known of the files of a Git repository or a bucket, or of an OCI artifact, beyond their bytes. */
export interface SourceFacts extends Omit<BundledChartFacts, 'version'> {
  readonly tag: string;
  /** The kind of object that names it. */
  readonly kind: string;
  readonly revision: string;
}

export interface IndexedSource extends SourceFacts {
  readonly manifest: Descriptor;
}

export interface IndexedSignature {
  /** The repository of what it signs. */
  readonly name: string;
  /** The digest of the manifest that it signs. */
  readonly subject: string;
  /** A referrer has none. */
  readonly tag?: string;
  readonly manifest: Descriptor;
}

export interface BundleIndex {
  format: number;
  charts: IndexedChart[];
  sources: IndexedSource[];
  signatures: IndexedSignature[];
  objects?: ObjectImages;
}

/** The images of the plain manifests and kustomizations that a bundle was made for. */
export type ObjectImages = Pick<BundledChartFacts, 'images' | 'caveats'>;

export function indexOf({ format, charts, sources, signatures, objects }: BundleIndex): Buffer {
  // Not "name:tag", since oras takes all before the last colon for the path of the file.
  const described = (facts: Omit<BundledChartFacts, 'version'>, tag: string): Record<string, string> => ({
    [REFERENCE]: `${facts.name}/${tag}`,
    ...Object.fromEntries(LISTS.map((list) => [`dev.beachhead.bundle.${list}`, JSON.stringify(facts[list])])),
  });
  const manifests = [
    ...charts.map((chart) => ({ ...chart.manifest, annotations: described(chart, tagOf(chart.version)) })),
    ...sources.map((source) => ({
      ...source.manifest,
      annotations: { ...described(source, source.tag), [SOURCE]: source.kind, [REVISION]: source.revision },
    })),
    ...signatures.map(({ name, subject, tag, manifest }) => ({
      ...manifest,
      annotations: { ...(tag && { [REFERENCE]: `${name}/${tag}` }), [SIGNS]: `${name}@${subject}` },
    })),
  ];
  const annotations: Record<string, string> = {
    [FORMAT]: String(format),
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

export type IndexReading = BundleIndex | { damage: string } | { foreignFormat: string | undefined };

export function readIndex(bytes: Buffer): IndexReading {
  const index = objectIn(bytes);
  if (!index) return { damage: 'is not valid JSON' };
  const annotations = isMap(index.annotations) ? index.annotations : {};
  const { [FORMAT]: format, [CHECKSUM]: checksum, [OBJECTS]: text, [OBJECTS_CHECKSUM]: objectsChecksum } = annotations;
  if (typeof format !== 'string') return { foreignFormat: undefined };
  if (!/^[1-9]$/.test(format) || Number(format) > BUNDLE_FORMAT) return { foreignFormat: format };
  const { manifests, schemaVersion, mediaType } = index;
  if (schemaVersion !== 2 || mediaType !== INDEX_TYPE || !Array.isArray(manifests)) {
    return { damage: 'is not an OCI image index' };
  }
  const objectsAreSound = objectsChecksum === (typeof text === 'string' ? digestOf(text) : undefined);
  if (checksum !== digestOf(JSON.stringify(manifests)) || !objectsAreSound)
    return { damage: 'does not match its own checksum' };

  const read: BundleIndex = { format: Number(format), charts: [], sources: [], signatures: [] };
  const tags = new Set<string>();
  for (const [position, descriptor] of manifests.entries()) {
    const entry = entryIn(descriptor);
    if (!entry || (read.format === 1 && !('version' in entry))) {
      return { damage: `does not describe a chart in manifests[${position}]` };
    }
    const title = `${entry.name} ${'version' in entry ? entry.version : (entry.tag ?? entry.manifest.digest)}`;
    if (tags.has(title)) return { damage: `lists ${title} twice` };
    tags.add(title);
    if ('version' in entry) read.charts.push(entry);
    else if ('subject' in entry) read.signatures.push(entry);
    else read.sources.push(entry);
  }
  const listed = typeof text === 'string' ? objectIn(text) : undefined;
  const [images, caveats] = [listed?.images, listed?.caveats].map((list) => textsIn(JSON.stringify(list)));
  return { ...read, ...(listed && images && caveats && { objects: { images, caveats } }) };
}

function entryIn(entry: unknown): IndexedChart | IndexedSource | IndexedSignature | undefined {
  const manifest = descriptorIn(entry);
  const annotations = isMap(entry) && isMap(entry.annotations) ? entry.annotations : {};
  const [reference, signs, kind, revision = ''] = [REFERENCE, SIGNS, SOURCE, REVISION].map((key) => {
    const value = annotations[key];
    return typeof value === 'string' ? value : undefined;
  });
  const [, name = '', tag] = /^(.*)\/([^/]*)$/.exec(reference ?? '') ?? [];
  if (!manifest || (tag !== undefined && !isTag(tag))) return undefined;
  if (signs !== undefined) {
    const [, signed = '', subject] = /^(.*)@(sha256:[0-9a-f]{64})$/.exec(signs) ?? [];
    return subject && isRepositoryName(signed) ? { name: signed, subject, tag, manifest } : undefined;
  }
  const [origins, images, caveats] = LISTS.map((list) => textsIn(annotations[`dev.beachhead.bundle.${list}`]));
  if (!tag || !isRepositoryName(name) || !origins || !images || !caveats) return undefined;
  const facts = { origins, images, caveats, manifest };
  return kind ? { name, tag, kind, revision, ...facts } : { name, version: versionOfTag(tag), ...facts };
}

function textsIn(annotation: unknown = '[]'): string[] | undefined {
  const list = typeof annotation === 'string' ? objectIn(`{"list":${annotation}}`)?.list : undefined;
  return Array.isArray(list) && list.every((item) => typeof item === 'string') ? list : undefined;
}
