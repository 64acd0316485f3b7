import { createPublicKey, type KeyObject } from 'node:crypto';
import { RE2JS } from 're2js';
import { ChartError } from '../chart-error.ts';

/** Whose cosign signatures count. It is plain JSON, so its digest tells whether it has changed. */
export type TrustPolicy =
  | {
      type: 'keys';
      /** PEM public keys, by the name that messages call them. Any one may match. */
      keys: Record<string, string>;
    }
  | {
      type: 'keyless';
      /** Any one may match. */
      identities: readonly SignerIdentity[];
      /** The text of a `trusted_root.json`. Defaults to the public Sigstore's, fetched over TUF. */
      trustedRoot?: string;
    };

/** Two Go regular expressions, which match anywhere unless they are anchored. */
export interface SignerIdentity {
  issuer: string;
  subject: string;
}

export function parsePublicKeys(keys: Record<string, string>): Map<string, KeyObject> {
  const parsed = new Map(Object.entries(keys).map(([name, pem]) => [name, parsePublicKey(name, pem)]));
  if (parsed.size === 0) throw new ChartError('bad-trust-policy', 'there is no public key to verify with');
  return parsed;
}

function parsePublicKey(name: string, pem: string): KeyObject {
  if (pem.includes('PRIVATE KEY-----')) {
    throw new ChartError('bad-trust-policy', `${name} is a private key, where its public key belongs`);
  }
  let key: KeyObject;
  try {
    key = createPublicKey(pem);
  } catch {
    const form = 'UTF-8 text that starts with "-----BEGIN PUBLIC KEY-----"';
    throw new ChartError('bad-trust-policy', `${name} is not a PEM public key, which is ${form}`);
  }
  // With an Ed25519 key cosign signs a hash of the message, and Node cannot verify that variant.
  const type = key.asymmetricKeyType;
  if (type === 'ec' || type === 'rsa') return key;
  throw new ChartError('bad-trust-policy', `${name} is a key of type ${type}, and only ECDSA and RSA are implemented`);
}

/** Throws `bad-trust-policy` unless there is an identity, and each is two regular expressions. It needs no network. */
export function identityMatcher(identities: readonly SignerIdentity[]): (signer: SignerIdentity) => boolean {
  if (identities.length === 0) {
    throw new ChartError('bad-trust-policy', 'keyless verification with no identity would trust anyone who signs');
  }
  const patterns = identities.map((each) => ({ issuer: compile(each, 'issuer'), subject: compile(each, 'subject') }));
  return (signer) => patterns.some(({ issuer, subject }) => issuer.test(signer.issuer) && subject.test(signer.subject));
}

function compile(identity: SignerIdentity, part: keyof SignerIdentity): RE2JS {
  const source = identity[part];
  if (!source) throw new ChartError('bad-trust-policy', `an empty ${part} would match every ${part}`);
  try {
    return RE2JS.compile(source);
  } catch {
    throw new ChartError('bad-trust-policy', `the ${part} ${JSON.stringify(source)} is not a Go regular expression`);
  }
}
