import { ChartError, verifySignature, type ArtifactRepository, type TrustPolicy } from '@beachhead/charts';
import { codeOf, findCondition, hashOf, retry, titleOf } from '@beachhead/core';
import type { Artifact, Fact, Failure, HelmChart, OCIRepository, Pass } from '@beachhead/core';
import { namedSecret, VERIFICATION_ERROR, type NamedSecret } from '@beachhead/sources';
import { readFile } from 'node:fs/promises';
import type { Source } from '../store/artifact-store.ts';

export const SOURCE_VERIFIED = 'SourceVerified';

/** Artifact metadata key: a digest of the keys, or of the identities and root, that it was verified with. */
const TRUST = 'beachhead.dev/trust';
/** Artifact metadata key: which manifest was verified, and who had signed it. */
const SIGNED = 'beachhead.dev/signed';

type Verify = NonNullable<OCIRepository['spec']['verify']>;

/** What `spec.verify` asks for at present. */
export interface Verification {
  /** The metadata that an artifact has if it was verified with this trust policy. */
  provenance: Record<string, string>;
  /** Throws unless the manifest has a trusted signature. The result goes into its artifact's metadata. */
  check(repository: ArtifactRepository, digest: string, signal: AbortSignal): Promise<Record<string, string>>;
}

/** Its Secrets are read on every pass, so a changed key requeues the source. `rootFile` is --sigstore-trusted-root. */
export async function verificationOf(
  source: HelmChart | OCIRepository,
  rootFile: string | undefined,
  { hub }: Pass,
): Promise<Verification | undefined> {
  const verify: Verify | undefined = source.spec.verify;
  if (!verify) return undefined;
  const field = verify.secretRef ? 'secretRef' : 'trustedRootSecretRef';
  const name = verify[field] && { namespace: source.metadata.namespace, name: verify[field].name };
  const role = `the spec.verify.${field} of ${titleOf(source)}`;
  const secret = name && (await namedSecret(name, role, hub, VERIFICATION_ERROR));
  const policy: TrustPolicy =
    secret && verify.secretRef
      ? { type: 'keys', keys: keysIn(secret) }
      : { type: 'keyless', identities: verify.matchOIDCIdentity ?? [], trustedRoot: await rootIn(secret, rootFile) };
  const provenance = { [TRUST]: hashOf(policy).slice(0, 32) };

  function failureOf({ code, message }: ChartError): Failure | undefined {
    const failure = (fix: string): Failure => retry(VERIFICATION_ERROR, `${message}. ${fix}.`);
    if (code === 'not-verified') return failure(`Sign it with cosign, or correct spec.verify of ${titleOf(source)}`);
    if (code === 'no-trusted-root')
      return failure("Name a trusted_root.json in source-fetcher's --sigstore-trusted-root");
    if (code !== 'bad-trust-policy') return undefined;
    return (
      secret?.fault(`cannot be used: ${message}`, 'Correct it') ??
      failure("Correct source-fetcher's --sigstore-trusted-root")
    );
  }

  return {
    provenance,
    async check(repository, digest, signal) {
      try {
        return { ...provenance, [SIGNED]: `${digest} by ${await verifySignature(repository, digest, policy, signal)}` };
      } catch (error) {
        throw (error instanceof ChartError && failureOf(error)) || error;
      }
    },
  };
}

function keysIn(secret: NamedSecret): Record<string, string> {
  const keys = Object.entries(secret.data).filter(([name]) => name.endsWith('.pub'));
  if (keys.length === 0) throw secret.fault('has no key that ends in .pub', 'Put the public key under cosign.pub');
  return Object.fromEntries(keys);
}

async function rootIn(secret: NamedSecret | undefined, file: string | undefined): Promise<string | undefined> {
  if (secret) {
    const root = secret.data['trusted_root.json'];
    if (root === undefined) throw secret.fault('has no key trusted_root.json', "Put Sigstore's roots under that key");
    return root;
  }
  if (!file) return undefined;
  return readFile(file, 'utf8').catch((error: unknown) => {
    const cause = `source-fetcher cannot read its --sigstore-trusted-root: ${codeOf(error)}`;
    throw retry(VERIFICATION_ERROR, `${cause}. Mount the file, or correct the path.`);
  });
}

/** The stored result of `check` for an artifact, if it was verified with the same trust policy. */
export function verificationIn(artifact: Artifact, { provenance }: Verification): Record<string, string> | undefined {
  const { [TRUST]: trust, [SIGNED]: signed } = artifact.metadata ?? {};
  return signed && trust === provenance[TRUST] ? { ...provenance, [SIGNED]: signed } : undefined;
}

/** The SourceVerified condition, if the artifact was verified. */
export function verifiedFactsOf({ metadata }: Artifact): Fact[] {
  const signed = metadata?.[SIGNED];
  const fact = { type: SOURCE_VERIFIED, status: 'True', reason: 'Succeeded' } as const;
  return signed ? [{ ...fact, message: `verified signature of ${signed}` }] : [];
}

/** The existing SourceVerified condition, if it is True for the current spec. */
export function currentVerifiedConditionOf({ metadata, status }: Source): Fact | undefined {
  const verdict = findCondition(status?.conditions, SOURCE_VERIFIED);
  return verdict?.status === 'True' && verdict.observedGeneration === metadata.generation ? verdict : undefined;
}
