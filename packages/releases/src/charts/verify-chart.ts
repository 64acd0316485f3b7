import { ChartError, verifySignature, type ChartErrorCode, type ChartVersion } from '@beachhead/charts';
import type { Repository, TrustPolicy } from '@beachhead/charts';
import { codeOf, retry, type Failure } from '@beachhead/core';
import { readFile } from 'node:fs/promises';
import { posix } from 'node:path';
import type { HelmPool } from '../helm/helm-pool.ts';
import { errorLineOf, RENDER_LIMITS } from '../helm/helm-process.ts';
import type { ChartTrust } from './chart-trust.ts';

/** What the app provides for verifying charts. */
export interface Verifiers {
  pool?: HelmPool;
  /** The path of a `trusted_root.json`, for keyless entries that name none [the public Sigstore's]. */
  trustedRootFile?: string;
}

/** A version that has been found, and where. */
export interface FoundChart {
  repository: Repository;
  chart: ChartVersion;
}

/**
 * The archive, once it has passed every check. A signature covers the manifest, and the pull checks the bytes against
 * the layer that this manifest names, so a tag that moves meanwhile changes nothing.
 */
export async function pullVerified(
  found: FoundChart,
  { signature, provenance }: Omit<ChartTrust, 'digest'>,
  verifiers: Verifiers,
  signal: AbortSignal,
): Promise<Buffer> {
  if (signature) await checkSignature(found, signature, verifiers, signal);
  const archive = await found.repository.pull(found.chart, signal);
  if (provenance) await checkProvenance(found, archive, provenance, verifiers, signal);
  return archive;
}

/** A failed verification is retried, since a signature is often pushed after its chart. */
function refusal(field: string, { name, version }: ChartVersion, cause: string, fix: string): Failure {
  return retry('VerificationFailed', `${name} ${version} does not pass ${field}: ${cause}. ${fix}.`);
}

async function checkSignature(
  { repository, chart }: FoundChart,
  { policy, secret }: NonNullable<ChartTrust['signature']>,
  { trustedRootFile }: Verifiers,
  signal: AbortSignal,
): Promise<void> {
  const refuse = (cause: string, fix: string): Failure => refusal('signatureVerification', chart, cause, fix);
  const artifacts = repository.artifactsOf?.(chart.name);
  if (!artifacts || !chart.manifestDigest) throw refuse('it is in no registry', 'Use an oci:// repositoryURL');
  try {
    await verifySignature(artifacts, chart.manifestDigest, await withRoot(policy, trustedRootFile), signal);
  } catch (error) {
    const trusted = policy.type === 'keys' ? `the key in ${secret}` : 'matchOIDCIdentity';
    const fixes: Partial<Record<ChartErrorCode, string>> = {
      'not-verified': `Sign the chart with cosign, or correct ${trusted}`,
      'bad-trust-policy': `Correct ${secret ?? 'the file that --sigstore-trusted-root names'}`,
      'no-trusted-root':
        'Give profile-deployer --sigstore-trusted-root, or name a Secret with trusted_root.json in secretRef',
    };
    const fix = error instanceof ChartError && fixes[error.code];
    throw fix ? refuse(error.message, fix) : error;
  }
}

/** The file is read each time, since a mounted ConfigMap changes in place. */
async function withRoot(policy: TrustPolicy, file: string | undefined): Promise<TrustPolicy> {
  if (policy.type !== 'keyless' || policy.trustedRoot !== undefined || !file) return policy;
  const bytes = await readFile(file).catch((error: unknown) => {
    throw new ChartError('bad-trust-policy', `the trusted root cannot be read (${codeOf(error)})`);
  });
  return { ...policy, trustedRoot: new TextDecoder().decode(bytes) };
}

async function checkProvenance(
  { repository, chart }: FoundChart,
  archive: Buffer,
  { keyring, secret }: NonNullable<ChartTrust['provenance']>,
  { pool }: Verifiers,
  signal: AbortSignal,
): Promise<void> {
  const refuse = (cause: string, fix: string): Failure => refusal('provenanceVerification', chart, cause, fix);
  if (!pool) throw refuse('there is no helm to check it with', 'Give the verifiers a HelmPool');
  const text = await repository.provenanceOf?.(chart, signal);
  if (!text) throw refuse('it has no provenance file', 'Publish the .prov file that helm package --sign makes');
  // The signature covers this name, so no other chart or version by the same signer can stand in.
  const file = `./${posix.basename(`${chart.name}-${chart.version}.tgz`)}`;
  const files = { [file]: archive, [`${file}.prov`]: text, 'keyring.gpg': keyring };
  const call = { args: [file, '--keyring=keyring.gpg'], files, timeout: RENDER_LIMITS.deadline };
  const { succeeded, stderr } = await pool.verify(call, signal);
  if (!succeeded) throw refuse(errorLineOf(stderr), `Sign the chart again, or correct the keyring in ${secret}`);
}
