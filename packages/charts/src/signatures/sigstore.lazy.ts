import { bundleFromJSON, type Bundle } from '@sigstore/bundle';
import { crypto, dsse } from '@sigstore/core';
import { TrustedRoot } from '@sigstore/protobuf-specs';
import { getTrustedRoot } from '@sigstore/tuf';
import { toSignedEntity, toTrustMaterial, Verifier, type TrustMaterial } from '@sigstore/verify';
import type { KeyObject } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Signature } from './signature.ts';
import type { SignerIdentity } from './trust-policy.ts';

/** The bytes that a good signature covers. */
export interface Signed {
  payload: Buffer;
  /** Of a DSSE envelope. */
  payloadType: string | undefined;
}

/** Undefined if another key made it. No transparency log is consulted, as in Flux. */
export function signedByKey({ bundle: json, message }: Signature, publicKey: KeyObject): Signed | undefined {
  const bundle = bundleFromJSON(json);
  const signed = contentOf(bundle, message);
  const { payload, payloadType } = signed;
  const bytes = payloadType === undefined ? payload : dsse.preAuthEncoding(payloadType, payload);
  const { signature } = toSignedEntity(bundle, message).signature;
  return hashesFor(publicKey).some((hash) => crypto.verify(bytes, publicKey, signature, hash)) ? signed : undefined;
}

/** No signature names its hash. cosign once used SHA-256 with every curve, and now goes by the curve's size. */
function hashesFor({ asymmetricKeyDetails }: KeyObject): string[] {
  if (asymmetricKeyDetails?.namedCurve === 'secp384r1') return ['sha384', 'sha256'];
  return asymmetricKeyDetails?.namedCurve === 'secp521r1' ? ['sha512', 'sha256'] : ['sha256'];
}

/** Throws unless the certificate, its transparency stamp, the log entry and the time of signing all hold. */
export function signedByCertificate(signature: Signature, trust: TrustMaterial): Signed & SignerIdentity {
  const bundle = bundleFromJSON(signature.bundle);
  const signed = contentOf(bundle, signature.message);
  const entity = toSignedEntity(bundle, signature.message);
  if (entity.key.$case !== 'certificate') throw new Error('it was made with a key, and has no certificate');
  // A root without a timestamp authority leaves the time to the log.
  const timestamps = entity.timestamps.filter(
    ({ $case }) => $case === 'transparency-log' || trust.timestampAuthorities.length > 0,
  );
  const { identity } = new Verifier(trust).verify({ ...entity, timestamps });
  return { ...signed, issuer: identity?.extensions?.issuer ?? '', subject: identity?.subjectAlternativeName ?? '' };
}

function contentOf({ content }: Bundle, message: Buffer | undefined): Signed {
  if (content.$case === 'dsseEnvelope') {
    return { payload: content.dsseEnvelope.payload, payloadType: content.dsseEnvelope.payloadType };
  }
  if (!message) throw new Error('it signs a file, not a manifest');
  return { payload: message, payloadType: undefined };
}

export function trustIn(trustedRoot: unknown): TrustMaterial {
  return toTrustMaterial(TrustedRoot.fromJSON(trustedRoot));
}

/** The library carries the first TUF root, and follows the chain from there. */
export async function fetchPublicTrust(): Promise<TrustMaterial> {
  const cachePath = await mkdtemp(join(tmpdir(), 'beachhead-tuf-'));
  try {
    return toTrustMaterial(await getTrustedRoot({ cachePath }));
  } finally {
    await rm(cachePath, { recursive: true, force: true });
  }
}
