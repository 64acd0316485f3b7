import { createHash, X509Certificate } from 'node:crypto';
import { isMap } from '../values/values.ts';
import { isBundleType, SIMPLE_SIGNING_TYPE, type SignatureArtifact } from './signature-artifacts.ts';

/** One signature of either format, in the form that Sigstore's libraries take. */
export interface Signature {
  /** A Sigstore bundle, as JSON. */
  bundle: unknown;
  /** What was signed, unless the bundle holds that itself. */
  message?: Buffer;
}

/** A reader for each signature of the artifact. A malformed signature makes only its own reader throw. */
export function signatureReaders({ manifest, blobs }: SignatureArtifact): (() => Signature)[] {
  return manifest.layers.flatMap(({ mediaType, digest, annotations }): (() => Signature)[] => {
    const blob = blobs.get(digest);
    if (blob && isBundleType(mediaType)) return [() => ({ bundle: parse(blob) })];
    if (blob && mediaType === SIMPLE_SIGNING_TYPE) return [() => asBundle(blob, annotations)];
    return [];
  });
}

/** The manifest digests that a signed payload names: cosign 2's claim, or the subjects of an in-toto statement. */
export function digestsClaimedBy(payload: Buffer, payloadType: string | undefined): string[] {
  const claim = parse(payload);
  if (payloadType === undefined) {
    const digest = at(claim, 'critical', 'image', 'docker-manifest-digest');
    const isSignature = at(claim, 'critical', 'type') === 'cosign container image signature';
    return isSignature && typeof digest === 'string' ? [digest] : [];
  }
  const subjects = at(claim, 'subject');
  if (payloadType !== 'application/vnd.in-toto+json' || !Array.isArray(subjects)) return [];
  return subjects.flatMap((subject) => {
    const hex = at(subject, 'digest', 'sha256');
    return typeof hex === 'string' ? [`sha256:${hex}`] : [];
  });
}

/** cosign 2 keeps in a layer's annotations what a bundle has in fields. */
function asBundle(message: Buffer, annotations: Record<string, string>): Signature {
  const certificate = annotations['dev.sigstore.cosign/certificate'];
  const logged = annotations['dev.sigstore.cosign/bundle'];
  const certificates = certificate && [{ rawBytes: new X509Certificate(certificate).raw.toString('base64') }];
  const bundle = {
    mediaType: 'application/vnd.dev.sigstore.bundle+json;version=0.1',
    messageSignature: {
      messageDigest: { algorithm: 'SHA2_256', digest: createHash('sha256').update(message).digest('base64') },
      signature: annotations['dev.cosignproject.cosign/signature'],
    },
    verificationMaterial: {
      ...(certificates ? { x509CertificateChain: { certificates } } : { publicKey: {} }),
      tlogEntries: logged ? [logEntryOf(parse(logged))] : [],
    },
  };
  return { bundle, message };
}

function logEntryOf(logged: unknown): object {
  const field = (name: string): string => String(at(logged, 'Payload', name));
  const body = parse(Buffer.from(field('body'), 'base64'));
  return {
    logIndex: field('logIndex'),
    logId: { keyId: Buffer.from(field('logID'), 'hex').toString('base64') },
    kindVersion: { kind: at(body, 'kind'), version: at(body, 'apiVersion') },
    integratedTime: field('integratedTime'),
    inclusionPromise: { signedEntryTimestamp: at(logged, 'SignedEntryTimestamp') },
    canonicalizedBody: field('body'),
  };
}

function parse(json: Buffer | string): unknown {
  try {
    return JSON.parse(json.toString());
  } catch {
    throw new Error('it holds something other than JSON');
  }
}

function at(value: unknown, ...path: string[]): unknown {
  return path.reduce((parent, key) => (isMap(parent) ? parent[key] : undefined), value);
}
