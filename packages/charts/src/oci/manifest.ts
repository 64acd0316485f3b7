import { ChartError } from '../chart-error.ts';
import { checkDigest, digestOf, isDigest } from '../digest.ts';
import { shown, type Reply } from '../transport/address.ts';
import { isMap, type Values } from '../values/values.ts';

export const INDEX_TYPE = 'application/vnd.oci.image.index.v1+json';
export const MANIFEST_TYPE = 'application/vnd.oci.image.manifest.v1+json';
export const CONFIG_TYPE = 'application/vnd.cncf.helm.config.v1+json';
export const CHART_TYPE = 'application/vnd.cncf.helm.chart.content.v1.tar+gzip';
export const PROVENANCE_TYPE = 'application/vnd.cncf.helm.chart.provenance.v1.prov';

/** The second is what Helm wrote before 3.7. */
export const CHART_LAYER_TYPES: readonly string[] = [CHART_TYPE, 'application/tar+gzip'];

/** Images are accepted too, so that one is reported as what it is, not as missing. */
export const manifestTypes: string = [
  MANIFEST_TYPE,
  INDEX_TYPE,
  'application/vnd.docker.distribution.manifest.v2+json',
  'application/vnd.docker.distribution.manifest.list.v2+json',
].join(', ');

const mostListed = 16;

/** A manifest's pointer to a blob, or to another manifest. */
export interface OciDescriptor {
  mediaType: string;
  digest: string;
  size: number;
  artifactType: string | undefined;
  annotations: Record<string, string>;
}

/** An image manifest, or an image index. */
export interface OciManifest {
  /** The digest of `bytes`, whatever the registry says. It is what a signature signs. */
  digest: string;
  bytes: Buffer;
  mediaType: string;
  artifactType: string | undefined;
  annotations: Record<string, string>;
  config: OciDescriptor | undefined;
  layers: OciDescriptor[];
  /** Of an index. */
  manifests: OciDescriptor[];
}

/** A manifest, with the digest of its chart archive or, for an image index, those of the manifests that it lists. */
export interface PulledManifest extends OciManifest {
  chartLayer: string | undefined;
  listed: string[];
}

/** The most that a manifest, a token or one page of tags may take. */
export const largestDocument: number = 4 * 1024 * 1024;

/** `reference` is the tag or digest that was asked for. */
export async function readOciManifest(reply: Reply, reference: string): Promise<PulledManifest> {
  const bytes = await reply.bytes(largestDocument);
  const stated = isDigest(reference) ? reference : reply.headers['docker-content-digest'];
  if (isDigest(stated)) checkDigest(bytes, stated, shown(reply.url));

  const document = parseDocument(bytes, reply.url);
  const [layers, manifests] = [descriptorsIn(document.layers), descriptorsIn(document.manifests)];
  return {
    digest: isDigest(stated) ? stated : digestOf(bytes),
    bytes,
    mediaType: textIn(document.mediaType) ?? reply.headers['content-type'] ?? '',
    artifactType: textIn(document.artifactType),
    annotations: annotationsIn(document.annotations),
    config: descriptorsIn([document.config])[0],
    layers,
    manifests,
    chartLayer: layers.find(({ mediaType }) => CHART_LAYER_TYPES.includes(mediaType))?.digest,
    listed: manifests.map(({ digest }) => digest).slice(0, mostListed),
  };
}

/** A descriptor without a valid digest is left out, since the digest becomes part of a URL. */
export function descriptorsIn(list: unknown): OciDescriptor[] {
  return (Array.isArray(list) ? list.filter(isMap) : []).flatMap(({ digest, size, ...rest }) => {
    if (!isDigest(digest)) return [];
    return {
      mediaType: textIn(rest.mediaType) ?? '',
      digest,
      size: typeof size === 'number' ? size : 0,
      artifactType: textIn(rest.artifactType),
      annotations: annotationsIn(rest.annotations),
    };
  });
}

function annotationsIn(map: unknown): Record<string, string> {
  const entries = Object.entries(isMap(map) ? map : {});
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => typeof entry[1] === 'string'));
}

function textIn(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

export function parseDocument(bytes: Buffer, url: URL): Values {
  let parsed: unknown;
  try {
    parsed = JSON.parse(bytes.toString());
  } catch {
    // The parser's message would quote the text, which may be a token.
  }
  if (isMap(parsed)) return parsed;
  throw new ChartError('bad-response', `${shown(url)} did not answer with JSON, as an OCI registry does`);
}
