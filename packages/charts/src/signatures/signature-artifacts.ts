import { signatureTagOf, type ArtifactRepository } from '../oci/artifact-repository.ts';
import { largestDocument, type OciDescriptor, type OciManifest } from '../oci/manifest.ts';

/** A manifest that holds cosign signatures, byte for byte as the registry has it. */
export interface SignatureArtifact {
  /** cosign 2's `sha256-HEX.sig`. Undefined for a Sigstore bundle, which is a referrer of what it signs. */
  tag: string | undefined;
  manifest: OciManifest;
  /** Its config and its layers, by digest. */
  blobs: Map<string, Buffer>;
}

export const SIMPLE_SIGNING_TYPE = 'application/vnd.dev.cosign.simplesigning.v1+json';
const EMPTY_TYPE = 'application/vnd.oci.empty.v1+json';
const MOST_BUNDLES = 100;
/** The limit for one artifact. An attestation with a large bill of materials is skipped. */
const MOST_BYTES = 4 * largestDocument;

export function isBundleType(mediaType: string): boolean {
  return mediaType.startsWith('application/vnd.dev.sigstore.bundle');
}

/** What is stored beside the manifest `digest` as its signatures, bundles first. Nothing is verified. */
export async function* signatureArtifactsOf(
  repository: ArtifactRepository,
  digest: string,
  signal: AbortSignal,
): AsyncGenerator<SignatureArtifact> {
  async function* read(tag: string | undefined, manifest: OciManifest): AsyncGenerator<SignatureArtifact> {
    const parts = [...(manifest.config ? [manifest.config] : []), ...manifest.layers];
    const sizes = new Map(parts.map((part) => [part.digest, Math.max(part.size, 0)]));
    if ([...sizes.values()].reduce((sum, size) => sum + size, 0) > MOST_BYTES) return;
    const blobs = new Map<string, Buffer>();
    for (const [part, size] of sizes) blobs.set(part, await repository.blob(part, size, signal));
    yield { tag, manifest, blobs };
  }

  for (const referrer of (await repository.referrers(digest, signal)).filter(mayBeBundle).slice(0, MOST_BUNDLES)) {
    const manifest = await repository.manifest(referrer.digest, signal);
    if (manifest?.layers.some(({ mediaType }) => isBundleType(mediaType))) yield* read(undefined, manifest);
  }
  const tag = signatureTagOf(digest);
  const manifest = await repository.manifest(tag, signal);
  if (manifest) yield* read(tag, manifest);
}

/** Some clients and registries list a referrer under the type of its config, which for a bundle is the empty one. */
function mayBeBundle({ artifactType }: OciDescriptor): boolean {
  return !artifactType || artifactType === EMPTY_TYPE || isBundleType(artifactType);
}
