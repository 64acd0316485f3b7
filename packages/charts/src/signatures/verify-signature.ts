import { ChartError } from '../chart-error.ts';
import { isDigest } from '../digest.ts';
import type { ArtifactRepository } from '../oci/artifact-repository.ts';
import { digestsClaimedBy, signatureReaders, type Signature } from './signature.ts';
import { signatureArtifactsOf } from './signature-artifacts.ts';
import type { Signed } from './sigstore.lazy.ts';
import { identityMatcher, parsePublicKeys, type TrustPolicy } from './trust-policy.ts';
import { trustMaterialOf } from './trusted-root.ts';

/** Throws the cause if the policy does not trust the signature. */
type Check = (signature: Signature) => Signed & { signer: string };

const CAUSES_SHOWN = 3;
const LONGEST_CAUSE = 300;

/**
 * Finds a cosign signature of the manifest `digest`, in either format, that the policy trusts, and says whose it is:
 * `key cosign.pub`, or `SUBJECT (issuer ISSUER)`. Throws `not-verified` if there is none.
 */
export async function verifySignature(
  repository: ArtifactRepository,
  digest: string,
  policy: TrustPolicy,
  signal: AbortSignal,
): Promise<string> {
  const check = await checkFor(policy);
  const causes = new Set<string>();
  for await (const artifact of signatureArtifactsOf(repository, digest, signal)) {
    for (const read of signatureReaders(artifact)) {
      try {
        const { payload, payloadType, signer } = check(read());
        // A valid signature can be copied beside any manifest, so check the digest that it signs.
        const claimed = digestsClaimedBy(payload, payloadType);
        if (claimed.includes(digest)) return signer;
        causes.add(`it signs ${claimed.find(isDigest) ?? 'no manifest'} instead`);
      } catch (error) {
        causes.add((error as Error).message.slice(0, LONGEST_CAUSE));
      }
    }
  }
  const what = `${repository.shown}@${digest}`;
  if (causes.size === 0) throw new ChartError('not-verified', `${what} has no cosign signature`);
  const listed = [...causes].slice(0, CAUSES_SHOWN).join('; ');
  throw new ChartError('not-verified', `${what} has a signature, but none that is trusted: ${listed}`);
}

async function checkFor(policy: TrustPolicy): Promise<Check> {
  const { signedByCertificate, signedByKey } = await import('./sigstore.lazy.ts');
  if (policy.type === 'keys') {
    const keys = parsePublicKeys(policy.keys);
    return (signature) => {
      for (const [name, key] of keys) {
        const signed = signedByKey(signature, key);
        if (signed) return { ...signed, signer: `key ${name}` };
      }
      throw new Error(`it was not made with ${[...keys.keys()].join(' or ')}`);
    };
  }
  const matches = identityMatcher(policy.identities);
  const trust = await trustMaterialOf(policy.trustedRoot);
  return (signature) => {
    const signed = signedByCertificate(signature, trust);
    const signer = `${signed.subject} (issuer ${signed.issuer})`;
    if (!matches(signed)) throw new Error(`it is by ${signer}, which matches no identity`);
    return { ...signed, signer };
  };
}
