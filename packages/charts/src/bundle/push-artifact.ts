import { checkDigest } from '../digest.ts';
import { artifactsAt, referrersTagOf } from '../oci/artifact-repository.ts';
import { INDEX_TYPE } from '../oci/manifest.ts';
import type { RegistryConnection } from '../oci/registry-connection.ts';
import { uploaderFor } from '../oci/upload.ts';
import { indexWith, withEntriesOf } from './artifact.ts';
import type { BundleBlob, BundledArtifact, BundledChart, BundledSignature, BundledSource } from './check-layout.ts';
import type { Bundle } from './open-bundle.ts';

/** Writes one chart or source of a bundle to its repository. */
export class ArtifactPush {
  /** The bytes of the blobs that the registry lacked. */
  uploaded = 0;
  readonly #bundle: Bundle;
  readonly #artifact: BundledChart | BundledSource;
  readonly #uploader: ReturnType<typeof uploaderFor>;
  readonly #repository: ReturnType<typeof artifactsAt>;
  readonly #signal: AbortSignal;

  constructor(bundle: Bundle, artifact: BundledChart | BundledSource, to: RegistryConnection, signal: AbortSignal) {
    this.#bundle = bundle;
    this.#artifact = artifact;
    this.#uploader = uploaderFor(to, artifact.name, signal);
    this.#repository = artifactsAt(to, artifact.name);
    this.#signal = signal;
  }

  /** The tag goes last, so that whoever finds it finds its blobs and signatures too. */
  async everything(): Promise<void> {
    const { tag, manifest, signatures } = this.#artifact;
    await this.#parts(this.#artifact);
    if (signatures.length > 0) await this.#manifest(manifest.digest, manifest);
    await this.signatures();
    await this.#manifest(tag, manifest);
  }

  async blobs(blobs: readonly BundleBlob[]): Promise<void> {
    for (const blob of blobs) {
      if (await this.#uploader.hasBlob(blob.digest)) continue;
      await this.#uploader.putBlob(blob.digest, await this.#read(blob));
      this.uploaded += blob.size;
    }
  }

  /** Adds the signatures to those that the registry has, which may be the site's own. */
  async signatures(): Promise<void> {
    for (const signature of this.#artifact.signatures) {
      const { tag, manifest, referrer, subject } = signature;
      if (tag) {
        await this.#parts(signature);
        await this.#merge(tag, manifest.mediaType, await this.#read(manifest), 'layers');
      } else if (referrer && !(await this.#isListed(signature))) {
        await this.#parts(signature);
        await this.#manifest(manifest.digest, manifest);
        // A registry with the referrers API lists it by now. In any other, the client keeps the list.
        if (await this.#isListed(signature)) continue;
        await this.#merge(referrersTagOf(subject), INDEX_TYPE, indexWith([referrer]), 'manifests');
      }
    }
  }

  async #isListed({ subject, manifest }: BundledSignature): Promise<boolean> {
    return (await this.#repository.referrers(subject, this.#signal)).some(({ digest }) => digest === manifest.digest);
  }

  async #merge(tag: string, mediaType: string, bytes: Buffer, list: 'layers' | 'manifests'): Promise<void> {
    const held = await this.#repository.manifest(tag, this.#signal);
    const merged = held ? withEntriesOf(held.bytes, bytes, list) : bytes;
    if (merged) await this.#uploader.putManifest(tag, held?.mediaType ?? mediaType, merged);
  }

  async #parts({ blobs, listed }: BundledArtifact): Promise<void> {
    await this.blobs(blobs);
    for (const manifest of listed) await this.#manifest(manifest.digest, manifest);
  }

  async #manifest(reference: string, manifest: BundleBlob): Promise<void> {
    await this.#uploader.putManifest(reference, manifest.mediaType, await this.#read(manifest));
  }

  async #read(blob: BundleBlob): Promise<Buffer> {
    const bytes = await this.#bundle.read(blob);
    checkDigest(bytes, blob.digest, `${this.#bundle.path} changed after it was verified: a blob`);
    return bytes;
  }
}
