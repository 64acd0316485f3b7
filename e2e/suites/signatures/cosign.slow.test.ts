import { openArtifactRepository, signatureArtifactsOf, verifySignature } from '@beachhead/charts';
import type { ArtifactRepository, SignerIdentity, TrustPolicy } from '@beachhead/charts';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { useFleet } from '../../harness/index.ts';
import { copySignatures, cosignKey, cosignSign, type CosignKey } from '../../harness/signing/cosign.ts';
import { standInSigstore, type StandInSigstore } from '../../harness/signing/sigstore.ts';

const { registry } = useFleet({ apps: [] });
const { signal } = new AbortController();
const SIGNER = { issuer: 'https://issuer.example', subject: 'https://git.example/platform/charts/release' };
let key: CosignKey, otherKey: CosignKey, sigstore: StandInSigstore;

beforeAll(async () => {
  [key, otherKey, sigstore] = await Promise.all([cosignKey(), cosignKey(), standInSigstore(registry)]);
});

interface Pushed {
  path: string;
  digest: string;
  reference: string;
  repository: ArtifactRepository;
  verify(policy: TrustPolicy): Promise<string>;
}

async function push(path = `cosign/${randomUUID()}`): Promise<Pushed> {
  const layers = [{ mediaType: 'text/plain', bytes: Buffer.from(randomUUID()) }];
  const { digest } = await registry.pushArtifact(path, 'latest', layers);
  const repository = openArtifactRepository({ url: registry.url(path), plainHttp: true });
  const verify: Pushed['verify'] = (policy) => verifySignature(repository, digest, policy, signal);
  return { path, digest, reference: `${registry.host}/${path}@${digest}`, repository, verify };
}

const keys = ({ publicKey }: CosignKey): TrustPolicy => ({ type: 'keys', keys: { 'cosign.pub': publicKey } });
const keyless = (identities: SignerIdentity[], { trustedRoot } = sigstore): TrustPolicy => ({
  type: 'keyless',
  identities,
  trustedRoot,
});

describe.each([2, 3] as const)('a signature in the format of cosign %i', (version) => {
  test('passes with its key only, and for its manifest only', async () => {
    const signed = await push();
    await expect(signed.verify(keys(key))).rejects.toThrow('has no cosign signature');
    await cosignSign(version, signed.reference, key);
    const { value: stored } = await signatureArtifactsOf(signed.repository, signed.digest, signal).next();
    expect(stored).toMatchObject({ tag: version === 2 ? `${signed.digest.replace(':', '-')}.sig` : undefined });

    const both = { 'old.pub': otherKey.publicKey, 'new.pub': key.publicKey };
    expect(await signed.verify({ type: 'keys', keys: both })).toBe('key new.pub');
    await expect(signed.verify(keys(otherKey))).rejects.toThrow('it was not made with cosign.pub');
    await expect(signed.verify(keyless([SIGNER]))).rejects.toThrow('made with a key, and has no certificate');

    const changed = await push(signed.path);
    await expect(changed.verify(keys(key))).rejects.toThrow('has no cosign signature');
    await copySignatures(registry, signed.path, signed.digest, changed.digest);
    await expect(changed.verify(keys(key))).rejects.toThrow(`it signs ${signed.digest} instead`);
  });

  test("passes among others' signatures of both formats", async () => {
    const signed = await push();
    await cosignSign(2, signed.reference, otherKey);
    await cosignSign(3, signed.reference, otherKey);
    await cosignSign(version, signed.reference, key);
    expect(await signed.verify(keys(key))).toBe('key cosign.pub');
  });

  test.each([
    ['RSA', () => generateKeyPairSync('rsa', { modulusLength: 2048 })],
    ['P-384', () => generateKeyPairSync('ec', { namedCurve: 'P-384' })],
    ['P-521', () => generateKeyPairSync('ec', { namedCurve: 'P-521' })],
  ])('passes with an imported %s key', async (_, generate) => {
    const imported = await cosignKey(generate().privateKey.export({ format: 'pem', type: 'pkcs8' }).toString());
    const signed = await push();
    await cosignSign(version, signed.reference, imported);
    expect(await signed.verify(keys(imported))).toBe('key cosign.pub');
  });

  test('passes keyless for its identity, under its root, and for its manifest only', async () => {
    const signed = await push();
    await sigstore.sign(version, signed.path, signed.digest, SIGNER);
    const signer = `${SIGNER.subject} (issuer ${SIGNER.issuer})`;
    const halves = [
      { ...SIGNER, issuer: '^https://other' },
      { ...SIGNER, subject: '/other/' },
    ];
    expect(await signed.verify(keyless([...halves, { issuer: 'issuer', subject: '/platform/.*$' }]))).toBe(signer);
    await expect(signed.verify(keyless(halves))).rejects.toThrow(`it is by ${signer}, which matches no identity`);
    await expect(signed.verify(keys(key))).rejects.toThrow('it was not made with cosign.pub');

    const foreign = JSON.parse((await standInSigstore(registry)).trustedRoot) as Record<string, unknown>;
    for (const part of ['certificateAuthorities', 'tlogs', 'ctlogs']) {
      const trustedRoot = JSON.stringify({ ...JSON.parse(sigstore.trustedRoot), [part]: foreign[part] });
      await expect(signed.verify(keyless([SIGNER], { ...sigstore, trustedRoot }))).rejects.toMatchObject({
        code: 'not-verified',
      });
    }

    const changed = await push(signed.path);
    await copySignatures(registry, signed.path, signed.digest, changed.digest);
    await expect(changed.verify(keyless([SIGNER]))).rejects.toThrow(`it signs ${signed.digest} instead`);
  });

  test('fails keyless if it was logged after its certificate expired', async () => {
    const late = await standInSigstore(registry, new Date(Date.now() + 3_600_000));
    const signed = await push();
    await late.sign(version, signed.path, signed.digest, SIGNER);
    await expect(signed.verify(keyless([SIGNER], late))).rejects.toThrow(/none that is trusted: .*certificate/);
  });
});
