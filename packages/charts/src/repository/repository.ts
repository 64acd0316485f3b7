import type { IndexEntry } from '../index-file/entries.ts';
import type { ArtifactRepository } from '../oci/artifact-repository.ts';

/** One version of a chart, as `resolve` found it. */
export interface ChartVersion {
  readonly name: string;
  /** As the repository spells it, with build metadata after a `+`. */
  readonly version: string;
  /** Where `pull` gets it. Not for messages, as it may hold a signature. */
  readonly url: string;
  /** The archive's digest, if the repository states one. */
  readonly digest?: string;
  /** In a registry, the digest of the manifest that names `digest`. It is what cosign signs. */
  readonly manifestDigest?: string;
  /** In a registry, the digest of the layer that holds its provenance file, if there is one. */
  readonly provenanceDigest?: string;
}

/** It caches the tokens that its credentials obtain, so keep one for each tenant and each set of credentials. */
export interface Repository {
  /** The version spelled exactly as `range`, else the highest in it. Empty and `*` mean the newest stable one. */
  resolve(name: string, range: string, signal: AbortSignal): Promise<ChartVersion>;
  /**
   * Of a registry only: what `resolve` would choose from a range, by the tags alone. No registry counts that as a pull.
   */
  chooseTag?(name: string, range: string, signal: AbortSignal): Promise<string>;
  /** Of a registry only: the manifests and blobs of one chart, and so its signatures. */
  artifactsOf?(name: string): ArtifactRepository;
  /** The packaged chart, byte for byte. */
  pull(chart: ChartVersion, signal: AbortSignal): Promise<Buffer>;
  /** The `.prov` file that `helm package --sign` made for the chart, unchecked. Undefined if there is none. */
  provenanceOf?(chart: ChartVersion, signal: AbortSignal): Promise<Buffer | undefined>;
}

/**
 * `resolve` downloads and parses the index each time. To store it, or parse it in a worker, call these steps instead.
 */
export interface IndexRepository extends Repository {
  downloadIndex(signal: AbortSignal): AsyncIterable<Buffer>;
  /** Undefined if the server says that the index with the digest `held`, which the caller has, is still current. */
  downloadChangedIndex(held: string | undefined, signal: AbortSignal): Promise<AsyncIterable<Buffer> | undefined>;
  /** Like `resolve`, given what `entriesOf` found in the index. */
  choose(name: string, range: string, entries: readonly IndexEntry[]): ChartVersion;
}
