import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { generateKeyPairSync, sign } from 'node:crypto';
import { digestOf } from '../digest.ts';
import { SIMPLE_SIGNING_TYPE } from './signature-artifacts.ts';
import { verifySignature } from './verify-signature.ts';

const { signal } = new AbortController();
const digest = digestOf('manifest');
const pair = generateKeyPairSync('ec', { namedCurve: 'P-256' });
const pemOf = (key) => key.export({ format: 'pem', type: key.type === 'public' ? 'spki' : 'pkcs8' });
const pem = pemOf(pair.publicKey);
const keys = (text) => ({ type: 'keys', keys: { 'cosign.pub': text } });
const keyless = (trustedRoot, identities = [{ issuer: 'a', subject: 'b' }]) => ({
  type: 'keyless',
  identities,
  trustedRoot,
});

function signedLayer(type = 'cosign container image signature') {
  const bytes = Buffer.from(JSON.stringify({ critical: { type, image: { 'docker-manifest-digest': digest } } }));
  const annotations = {
    'dev.cosignproject.cosign/signature': sign('sha256', bytes, pair.privateKey).toString('base64'),
  };
  return { mediaType: SIMPLE_SIGNING_TYPE, bytes, annotations };
}

function verify(layers, policy = keys(pem)) {
  const described = layers.map((layer) => ({ ...layer, digest: digestOf(layer.bytes), size: layer.bytes.length }));
  const repository = {
    shown: 'oci://registry.example/app',
    referrers: async () => [],
    manifest: async () => ({ layers: described }),
    blob: async (wanted) => described.find((layer) => layer.digest === wanted).bytes,
  };
  return verifySignature(repository, digest, policy, signal);
}

test.each([
  ['CRLF', pem.replaceAll('\n', '\r\n')],
  ['a byte order mark', `\uFEFF${pem}`],
  ['no final newline', pem.trim()],
])('takes a public key that was saved with %s', async (_, text) => {
  expect(await verify([signedLayer()], keys(text))).toBe('key cosign.pub');
});

test.each([
  ['there is no public key', { type: 'keys', keys: {} }],
  ['cosign.pub is not a PEM public key', keys(btoa(pem))],
  ['cosign.pub is a private key', keys(pemOf(pair.privateKey))],
  ['cosign.pub is a key of type ed25519', keys(pemOf(generateKeyPairSync('ed25519').publicKey))],
  ['no identity', keyless('{}', [])],
  ['is not a Sigstore trusted_root.json', keyless('')],
  ['lists no certificate authority', keyless('\uFEFF{}')],
])('refuses a policy: %s', async (message, policy) => {
  const refusal = { code: 'bad-trust-policy', message: expect.stringContaining(message) };
  await expect(verify([signedLayer()], policy)).rejects.toMatchObject(refusal);
});

test('refuses something else that the key has signed', async () => {
  await expect(verify([signedLayer('a receipt')])).rejects.toThrow('it signs no manifest');
});

test('never trusts a malformed signature, nor lets it hide a good one', async () => {
  const text = fc.oneof(fc.string(), fc.json(), fc.base64String());
  const names = ['dev.cosignproject.cosign/signature', 'dev.sigstore.cosign/certificate', 'dev.sigstore.cosign/bundle'];
  const layer = fc.record({
    mediaType: fc.constantFrom(SIMPLE_SIGNING_TYPE, 'application/vnd.dev.sigstore.bundle.v0.3+json'),
    bytes: fc.oneof(
      text.map((each) => Buffer.from(each)),
      fc.constant(signedLayer().bytes),
    ),
    annotations: fc.dictionary(fc.constantFrom(...names), text),
  });
  const property = fc.asyncProperty(layer, async (malformed) => {
    await expect(verify([malformed])).rejects.toMatchObject({ code: 'not-verified' });
    expect(await verify([malformed, signedLayer()])).toBe('key cosign.pub');
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});
