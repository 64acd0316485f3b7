import { ChartError } from '../chart-error.ts';
import type { ArtifactRepository } from '../oci/artifact-repository.ts';
import { INDEX_TYPE, MANIFEST_TYPE, type OciManifest } from '../oci/manifest.ts';
import { signatureArtifactsOf } from '../signatures/signature-artifacts.ts';
import { linksOf, type OciArtifact } from './artifact.ts';
import { descriptorOf, type Descriptor } from './layout.ts';

const MOST_MANIFESTS = 64;

interface Wanted {
  digest: string;
  /** The most bytes of one blob. */
  limit: number;
  /** Blobs that need no download, by digest. */
  held?: ReadonlyMap<string, Buffer>;
}

/** Downloads a manifest and all that it names. */
export async function copyArtifact(
  repository: ArtifactRepository,
  { digest, limit, held }: Wanted,
  signal: AbortSignal,
): Promise<OciArtifact> {
  const fault = (cause: string): ChartError => new ChartError('bad-response', `${repository.shown} ${cause}`);
  const contents = new Map<string, Buffer>();
  const seen = new Set<string>();

  async function copy(next: string): Promise<Descriptor> {
    if (seen.add(next).size > MOST_MANIFESTS) throw fault(`lists more than ${MOST_MANIFESTS} manifests in ${digest}`);
    const manifest = await repository.manifest(next, signal);
    const links = manifest && linksOf(manifest.bytes);
    if (!manifest || !links) throw fault(`has no sound manifest ${next}`);
    contents.set(next, manifest.bytes);
    for (const { digest: part } of [links.config ?? [], links.layers].flat()) {
      if (!contents.has(part)) contents.set(part, held?.get(part) ?? (await repository.blob(part, limit, signal)));
    }
    for (const listed of links.manifests) if (!seen.has(listed.digest)) await copy(listed.digest);
    return describe(manifest);
  }
  return { manifest: await copy(digest), contents };
}

/** Downloads the signatures of a manifest, in both of cosign's formats. Nothing is verified. */
export async function copySignatures(
  repository: ArtifactRepository,
  digest: string,
  signal: AbortSignal,
): Promise<OciArtifact[]> {
  const signatures: OciArtifact[] = [];
  for await (const { tag, manifest, blobs } of signatureArtifactsOf(repository, digest, signal)) {
    const links = linksOf(manifest.bytes);
    // Skip a signature whose subject is wrong: no registry would list it for this digest.
    if (!links || links.subject !== (tag ? undefined : digest)) continue;
    const descriptor = describe(manifest);
    signatures.push({ manifest: descriptor, contents: new Map([...blobs, [descriptor.digest, manifest.bytes]]) });
  }
  return signatures;
}

// Helm leaves the type out of its manifests, and a server may then state any.
function describe({ mediaType, manifests, bytes }: OciManifest): Descriptor {
  const stated = /^application\/vnd\.[\w.+-]+$/.test(mediaType);
  return descriptorOf(stated ? mediaType : manifests.length > 0 ? INDEX_TYPE : MANIFEST_TYPE, bytes);
}
