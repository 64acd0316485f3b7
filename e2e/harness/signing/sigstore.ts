import { openArtifactRepository, referrersTagOf } from '@beachhead/charts';
// The mock works only with one copy of @peculiar/asn1-schema, so package-lock.json nests its WebCrypto below it.
import { initializeCA, initializeCTLog, initializeTLog } from '@sigstore/mock';
import { createHash, generateKeyPairSync, sign, X509Certificate, type KeyPairKeyObjectResult } from 'node:crypto';
import type { TestRegistry } from '../registry.ts';
import type { CosignVersion } from './cosign.ts';

interface Identity {
  issuer: string;
  /** A URI, such as that of a workflow. */
  subject: string;
}

/** The mock takes this type from a package that it does not install. */
interface RekorEntry {
  body: string;
  integratedTime: number;
  logIndex: number;
  logID: string;
  verification: { signedEntryTimestamp: string; inclusionProof: { rootHash: string; checkpoint: string } };
}

/** A stand-in for Fulcio, its transparency log and Rekor, made of Sigstore's own mocks. It opens no socket. */
export interface StandInSigstore {
  /** Its `trusted_root.json`. */
  trustedRoot: string;
  /** Stores a keyless signature of `repository:reference`, laid out as that version of cosign does it. */
  sign(version: CosignVersion, repository: string, reference: string, identity: Identity): Promise<void>;
}

const REKOR = 'https://rekor.example';
const BUNDLE_TYPE = 'application/vnd.dev.sigstore.bundle.v0.3+json';
const ISSUER_OID = '1.3.6.1.4.1.57264.1.1';

const newKeys = (): KeyPairKeyObjectResult => generateKeyPairSync('ec', { namedCurve: 'P-256' });
const sha256 = (bytes: Buffer): Buffer => createHash('sha256').update(bytes).digest();
const json = (value: unknown): Buffer => Buffer.from(JSON.stringify(value));
const base64 = (bytes: Buffer | string): string => Buffer.from(bytes).toString('base64');
const hexAsBase64 = (hex: string): string => base64(Buffer.from(hex, 'hex'));
const bytesOf = (view: ArrayBufferView): Buffer => Buffer.from(view.buffer, view.byteOffset, view.byteLength);

/** With `loggedAt`, Rekor's clock is off, so that it logs outside a certificate's life. */
export async function standInSigstore(registry: TestRegistry, loggedAt?: Date): Promise<StandInSigstore> {
  const ctlog = await initializeCTLog(newKeys());
  const ca = await initializeCA(newKeys(), ctlog);
  const tlog = await initializeTLog(REKOR, newKeys(), loggedAt);
  const validFor = { start: '2020-01-01T00:00:00Z' };
  const logOf = (baseUrl: string, key: Buffer): object => ({
    baseUrl,
    hashAlgorithm: 'SHA2_256',
    publicKey: { rawBytes: base64(key), keyDetails: 'PKIX_ECDSA_P256_SHA_256', validFor },
    logId: { keyId: base64(sha256(key)) },
  });
  const certChain = { certificates: [{ rawBytes: base64(bytesOf(ca.rootCertificate)) }] };
  const trustedRoot = JSON.stringify({
    mediaType: 'application/vnd.dev.sigstore.trustedroot+json;version=0.1',
    certificateAuthorities: [{ uri: 'https://fulcio.example', certChain, validFor }],
    tlogs: [logOf(REKOR, tlog.publicKey)],
    ctlogs: [logOf('https://ctlog.example', ctlog.publicKey)],
  });

  async function signAs({ issuer, subject }: Identity, bytes: Buffer) {
    const { publicKey, privateKey } = newKeys();
    const issued = await ca.issueCertificate({
      publicKey: new Uint8Array(publicKey.export({ format: 'der', type: 'spki' })),
      subjectAltName: subject,
      extensions: [{ oid: ISSUER_OID, value: issuer, legacy: true }],
    });
    return { certificate: new X509Certificate(bytesOf(issued)), signature: base64(sign('sha256', bytes, privateKey)) };
  }

  async function log(kind: string, spec: object) {
    const entries = (await tlog.log({ apiVersion: '0.0.1', kind, spec })) as Record<string, RekorEntry>;
    const [entry] = Object.values(entries);
    if (!entry) throw new Error('the mock of Rekor logged nothing');
    const { verification, ...Payload } = entry;
    return { Payload, ...verification };
  }

  async function signUnderTag(repository: string, digest: string, identity: Identity): Promise<void> {
    const image = { 'docker-manifest-digest': digest };
    const bytes = json({ critical: { image, type: 'cosign container image signature' }, optional: null });
    const { certificate, signature } = await signAs(identity, bytes);
    const { Payload, signedEntryTimestamp } = await log('hashedrekord', {
      data: { hash: { algorithm: 'sha256', value: sha256(bytes).toString('hex') } },
      signature: { content: signature, publicKey: { content: base64(certificate.toString()) } },
    });
    const annotations = {
      'dev.cosignproject.cosign/signature': signature,
      'dev.sigstore.cosign/certificate': certificate.toString(),
      'dev.sigstore.cosign/bundle': JSON.stringify({ SignedEntryTimestamp: signedEntryTimestamp, Payload }),
    };
    const layer = { mediaType: 'application/vnd.dev.cosign.simplesigning.v1+json', bytes, annotations };
    await registry.pushArtifact(repository, `${referrersTagOf(digest)}.sig`, [layer]);
  }

  async function bundleFor(digest: string, identity: Identity): Promise<Buffer> {
    const payloadType = 'application/vnd.in-toto+json';
    const payload = json({
      _type: 'https://in-toto.io/Statement/v1',
      subject: [{ digest: { sha256: digest.slice('sha256:'.length) } }],
      predicateType: 'https://sigstore.dev/cosign/sign/v1',
    });
    const encoded = `DSSEv1 ${payloadType.length} ${payloadType} ${payload.length} ${payload.toString()}`;
    const { certificate, signature } = await signAs(identity, Buffer.from(encoded));
    const { Payload, signedEntryTimestamp, inclusionProof } = await log('dsse', {
      payloadHash: { algorithm: 'sha256', value: sha256(payload).toString('hex') },
      signatures: [{ signature, verifier: base64(certificate.toString()) }],
    });
    const { rootHash, checkpoint, ...position } = inclusionProof;
    const entry = {
      logIndex: Payload.logIndex,
      logId: { keyId: hexAsBase64(Payload.logID) },
      kindVersion: { kind: 'dsse', version: '0.0.1' },
      integratedTime: Payload.integratedTime,
      inclusionPromise: { signedEntryTimestamp },
      inclusionProof: { ...position, rootHash: hexAsBase64(rootHash), checkpoint: { envelope: checkpoint } },
      canonicalizedBody: Payload.body,
    };
    return json({
      mediaType: BUNDLE_TYPE,
      verificationMaterial: { certificate: { rawBytes: base64(certificate.raw) }, tlogEntries: [entry] },
      dsseEnvelope: { payload: base64(payload), payloadType, signatures: [{ sig: signature }] },
    });
  }

  return {
    trustedRoot,
    async sign(version, repository, reference, identity) {
      const artifacts = openArtifactRepository({ url: registry.url(repository), plainHttp: true });
      const signed = await artifacts.manifest(reference, AbortSignal.timeout(30_000));
      if (!signed) throw new Error(`${repository} has no ${reference} to sign`);
      const { digest, mediaType } = signed;
      if (version === 2) return signUnderTag(repository, digest, identity);
      const layer = { mediaType: BUNDLE_TYPE, bytes: await bundleFor(digest, identity) };
      const fields = { artifactType: BUNDLE_TYPE, subject: { mediaType, digest, size: signed.bytes.length } };
      const referrer = await registry.pushArtifact(repository, undefined, [layer], fields);
      await registry.pushIndex(repository, referrersTagOf(digest), [{ ...referrer, artifactType: BUNDLE_TYPE }]);
    },
  };
}
