import type { TrustMaterial } from '@sigstore/verify';
import { ChartError } from '../chart-error.ts';

const PUBLIC_ROOT_KEPT_MS = 60 * 60_000;
const FAILURE_KEPT_MS = 60_000;

let publicRoot: { trust: Promise<TrustMaterial>; expires: number } | undefined;

/** The authorities and logs of a `trusted_root.json`, or else those of the public Sigstore. */
export async function trustMaterialOf(trustedRoot: string | undefined): Promise<TrustMaterial> {
  if (trustedRoot === undefined) return publicTrust();
  const { trustIn } = await import('./sigstore.lazy.ts');
  const bad = (cause: string): ChartError => new ChartError('bad-trust-policy', `the trusted root ${cause}`);
  let trust: TrustMaterial;
  try {
    trust = trustIn(JSON.parse(trustedRoot.trim()));
  } catch {
    throw bad('is not a Sigstore trusted_root.json, which is JSON in UTF-8');
  }
  const needed = { 'certificate authority': trust.certificateAuthorities, 'Rekor log': trust.tlogs };
  for (const [what, listed] of Object.entries({ ...needed, 'certificate transparency log': trust.ctlogs })) {
    if (listed.length === 0) throw bad(`lists no ${what}`);
  }
  return trust;
}

/**
 * Cached for the whole process. A failure is cached too, or each chart in an air gap would wait for its own attempt.
 */
function publicTrust(): Promise<TrustMaterial> {
  if (publicRoot && publicRoot.expires > Date.now()) return publicRoot.trust;
  const fetched = import('./sigstore.lazy.ts').then(({ fetchPublicTrust }) => fetchPublicTrust());
  const kept = {
    expires: Date.now() + PUBLIC_ROOT_KEPT_MS,
    trust: fetched.catch((cause: unknown) => {
      kept.expires = Date.now() + FAILURE_KEPT_MS;
      const message = "no trusted root was supplied, and the public Sigstore's cannot be fetched";
      throw new ChartError('no-trusted-root', message, { cause });
    }),
  };
  publicRoot = kept;
  return kept.trust;
}
