import type { TrustPolicy } from '@beachhead/charts';
import { hashOf, stall, type ChartEntry } from '@beachhead/core';
import type { HubReader } from '../release-source.ts';
import { loadSecret, type SecretScope } from './entry-secrets.ts';

/** What an entry's chart must be signed by. Each `secret` is the title of the Secret that it was read from. */
export interface ChartTrust {
  signature?: { policy: TrustPolicy; secret?: string };
  provenance?: { keyring: Buffer; secret: string };
  /** Changes with any key or identity. */
  digest: string;
}

/** Set in the first byte of every OpenPGP packet. */
const PACKET_BIT = 0x80;

/** Undefined for an entry that asks for no verification. */
export async function trustOf(hub: HubReader, entry: ChartEntry, scope: SecretScope): Promise<ChartTrust | undefined> {
  const { signatureVerification, provenanceVerification } = entry;
  const signature = signatureVerification && (await signatureTrustOf(hub, signatureVerification, scope));
  const provenance = provenanceVerification && (await provenanceTrustOf(hub, provenanceVerification, scope));
  if (!signature && !provenance) return undefined;
  return { signature, provenance, digest: hashOf([signature?.policy, provenance?.keyring.toString('base64')]) };
}

async function signatureTrustOf(
  hub: HubReader,
  { provider, secretRef, matchOIDCIdentity: identities = [] }: NonNullable<ChartEntry['signatureVerification']>,
  scope: SecretScope,
): Promise<ChartTrust['signature']> {
  const secret = await loadSecret(hub, 'signatureVerification.secretRef', secretRef, scope, stall);
  const textIn = (key: string): string | undefined => secret && new TextDecoder().decode(secret.bytesIn(key));
  const policy: TrustPolicy =
    provider === 'Keyless'
      ? { type: 'keyless', identities, trustedRoot: textIn('trusted_root.json') }
      : { type: 'keys', keys: { 'cosign.pub': textIn('cosign.pub') ?? '' } };
  return { policy, secret: secret?.title };
}

async function provenanceTrustOf(
  hub: HubReader,
  { keyringSecretRef }: NonNullable<ChartEntry['provenanceVerification']>,
  scope: SecretScope,
): Promise<ChartTrust['provenance']> {
  const field = 'provenanceVerification.keyringSecretRef';
  const secret = await loadSecret(hub, field, keyringSecretRef, scope, stall);
  if (!secret) throw stall('InvalidVerification', `${field} has no name. Give it one.`);
  const keyring = secret.bytesIn('keyring.gpg');
  if (keyring.readUInt8() & PACKET_BIT) return { keyring, secret: secret.title };
  throw stall(
    'InvalidSecret',
    `keyring.gpg of ${secret.title} is not a binary keyring: helm reads neither ASCII-armoured text nor a ` +
      'pubring.kbx. Make it with gpg --export --output keyring.gpg, or convert armoured text with gpg --dearmor.',
  );
}
