import { copyArtifact, copySignatures, defaultLimits, digestOf, provenanceIn } from '@beachhead/charts';
import type { ChartToBundle, ChartVersion, Repository } from '@beachhead/charts';
import { messageOf } from '@beachhead/core';

export type SignatureCheck = NonNullable<ChartToBundle['checks']>[number];

/** What a site needs, besides the archive, to verify a chart. */
export interface Proofs extends Pick<ChartToBundle, 'artifact' | 'provenance'> {
  /** Why the proofs could not be read. That matters only if the chart is to be verified. */
  unread?: string;
}

export async function proofsOf(
  repository: Repository,
  chart: ChartVersion,
  archive: Buffer,
  signal: AbortSignal,
): Promise<Proofs> {
  const { name, manifestDigest: digest } = chart;
  const artifacts = repository.artifactsOf?.(name);
  try {
    if (!artifacts || !digest) {
      const provenance = await repository.provenanceOf?.(chart, signal);
      // Some servers answer every unknown path with a web page.
      return provenance?.includes('-----BEGIN PGP SIGNED MESSAGE-----') ? { provenance } : {};
    }
    const held = new Map([[digestOf(archive), archive]]);
    const artifact = await copyArtifact(artifacts, { digest, limit: defaultLimits.archive, held }, signal);
    return { artifact: { ...artifact, signatures: await copySignatures(artifacts, digest, signal) } };
  } catch (error) {
    return { unread: messageOf(error) };
  }
}

/** Throws if a required signature or provenance file is missing, which is better found now than inside the air gap. */
export function requireProofs(
  { artifact, provenance, unread }: Proofs,
  checks: readonly SignatureCheck[],
  title: string,
): void {
  const found = {
    signature: artifact?.signatures.length,
    provenance: provenance ?? (artifact && provenanceIn(artifact)),
  };
  const lacking = checks.find((check) => !found[check]);
  if (!lacking) return;
  const noun = lacking === 'signature' ? 'cosign signature' : 'provenance file';
  throw new Error(
    unread
      ? `it verifies ${title}, whose ${noun} cannot be read: ${unread}. Check the server, and the login's rights.`
      : `it verifies ${title}, which has no ${noun}. Sign it, or remove the check.`,
  );
}
