import { findCondition, OCIRepository, type HelmChart } from '@beachhead/core';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { archiveOf, ociTenant } from '../../fixtures/oci-tenant.ts';
import { repositoryTenant } from '../../fixtures/repository-tenant.ts';
import { contractBreaches } from '../../fixtures/status-contract.ts';
import { eventually, unpackTarball, useFleet } from '../../harness/index.ts';
import { cosignKey, cosignSign, type CosignKey } from '../../harness/signing/cosign.ts';
import { standInSigstore, type StandInSigstore } from '../../harness/signing/sigstore.ts';

const scratch = await mkdtemp(join(tmpdir(), 'beachhead-root-'));
const rootFile = join(scratch, 'trusted_root.json');
const fleet = useFleet({ apps: ['source-fetcher'], args: { 'source-fetcher': ['--sigstore-trusted-root', rootFile] } });
const { hub, registry } = fleet;

const FAILED = 'VerificationError';
const SIGNER = { issuer: 'https://issuer.example', subject: 'https://git.example/platform/charts/release' };
const byKey = { verify: { provider: 'cosign', secretRef: { name: 'keys' } } };
let key: CosignKey, otherKey: CosignKey, sigstore: StandInSigstore;

beforeAll(async () => {
  [key, otherKey, sigstore] = await Promise.all([cosignKey(), cosignKey(), standInSigstore(registry)]);
  await writeFile(rootFile, sigstore.trustedRoot);
});
afterAll(() => rm(scratch, { recursive: true }));

function verdictOf(source: HelmChart | OCIRepository): string | undefined {
  expect(contractBreaches(source)).toEqual([]);
  const verdict = findCondition(source.status?.conditions, 'SourceVerified');
  return verdict && `${verdict.status} ${verdict.reason}: ${verdict.message}`;
}

describe.each([2, 3] as const)('with cosign %i,', (version) => {
  test.concurrent('an OCIRepository stores only what its key signed, and verifies again with a new key', async () => {
    const team = await ociTenant(fleet);
    const sign = (signer: CosignKey): Promise<void> => cosignSign(version, `${registry.host}/${team.path}`, signer);
    const first = await team.push('latest', { text: 'first' });
    await team.apply(byKey);
    await team.fails(FAILED, 'the spec.verify.secretRef of OCIRepository');
    await team.secret('keys', { 'cosign.pub': key.publicKey });
    expect((await team.fails(FAILED, 'has no cosign signature')).status?.artifact).toBeUndefined();

    await sign(key);
    await team.apply(byKey);
    const good = await team.ready(`latest@${first}`);
    expect(verdictOf(good)).toBe(`True Succeeded: verified signature of ${first} by key cosign.pub`);

    await team.secret('keys', { 'cosign.pub': otherKey.publicKey });
    expect(verdictOf(await team.fails(FAILED, 'it was not made with cosign.pub'))).toMatch(/^False VerificationError/);
    await team.secret('keys', { 'cosign.pub': otherKey.publicKey, 'old.pub': key.publicKey });
    expect(verdictOf(await team.ready(`latest@${first}`))).toContain('by key old.pub');

    const second = await team.push('latest', { text: 'second' });
    await team.apply(byKey);
    const refused = await team.fails(FAILED, `${second} has no cosign signature`);
    expect(await unpackTarball(await archiveOf(refused))).toEqual({ text: 'first' });
    await sign(otherKey);
    await team.apply(byKey);
    expect(await unpackTarball(await archiveOf(await team.ready(`latest@${second}`)))).toEqual({ text: 'second' });

    await team.apply();
    expect(verdictOf(await team.ready(`latest@${second}`))).toBeUndefined();
  });

  test.concurrent('a HelmChart stores only what its key signed, and verifies again with a new key', async () => {
    const team = await repositoryTenant(fleet);
    const sign = (tag: string): Promise<void> =>
      cosignSign(version, `${registry.host}/${team.namespace}/web:${tag}`, key);
    const request = (at: string): Promise<unknown> => team.chart(byKey, { 'reconcile.fluxcd.io/requestedAt': at });
    const first = await team.push('1.0.0');
    await Promise.all([team.repository(team.oci()), team.secret('keys', { 'cosign.pub': key.publicKey })]);
    await team.chart();
    await team.ready();
    await team.chart(byKey);
    await team.fails(FAILED, 'has no cosign signature');

    await sign('1.0.0');
    await request('signed');
    expect(verdictOf(await team.ready())).toMatch(
      /^True Succeeded: verified signature of sha256:\w+ by key cosign.pub/,
    );
    await team.secret('keys', { 'cosign.pub': otherKey.publicKey });
    expect(verdictOf(await team.fails(FAILED, 'it was not made with cosign.pub'))).toMatch(/^False/);
    await team.secret('keys', { 'cosign.pub': key.publicKey });
    expect(verdictOf(await team.ready())).toMatch(/^True/);

    expect((await team.push('1.0.0', { values: { changed: true } })).digest).not.toBe(first.digest);
    await request('changed');
    expect((await team.fails(FAILED, 'has no cosign signature')).status?.artifact?.digest).toBe(first.digest);

    const second = await team.push('1.1.0');
    await sign('1.1.0');
    await request('newer');
    expect((await team.ready('1.1.0')).status?.artifact?.digest).toBe(second.digest);
    await team.chart();
    expect(verdictOf(await team.ready('1.1.0'))).toBeUndefined();
  });

  test.concurrent("keyless goes by the identity, under the flag's root or an OCIRepository's own", async () => {
    const [charts, files] = [await repositoryTenant(fleet), await ociTenant(fleet)];
    await Promise.all([charts.push('1.0.0'), charts.repository(charts.oci())]);
    await sigstore.sign(version, `${charts.namespace}/web`, '1.0.0', SIGNER);
    await charts.chart({ verify: { matchOIDCIdentity: [{ ...SIGNER, subject: '/another-team/' }] } });
    await charts.fails(FAILED, 'which matches no identity');
    await charts.chart({ verify: { matchOIDCIdentity: [SIGNER] } });
    expect(verdictOf(await charts.ready())).toContain(`by ${SIGNER.subject} (issuer ${SIGNER.issuer})`);

    const [own, digest] = [await standInSigstore(registry), await files.push('latest')];
    await own.sign(version, files.path, digest, SIGNER);
    await files.apply({ verify: { matchOIDCIdentity: [SIGNER] } });
    await files.fails(FAILED, 'none that is trusted');
    await files.secret('root', { 'trusted_root.json': '{}' });
    await files.apply({ verify: { matchOIDCIdentity: [SIGNER], trustedRootSecretRef: { name: 'root' } } });
    await files.fails(FAILED, 'cannot be used: the trusted root lists no certificate authority');
    await files.secret('root', { 'trusted_root.json': own.trustedRoot });
    expect(verdictOf(await files.ready(`latest@${digest}`))).toContain(`by ${SIGNER.subject}`);
  });
});

test.concurrent('a verified OCIRepository costs the registry one HEAD at each interval', async () => {
  const [team, front] = [await ociTenant(fleet), await fleet.addRegistryFront({})];
  const digest = await team.push('latest');
  await cosignSign(3, `${registry.host}/${team.path}@${digest}`, key);
  await team.secret('keys', { 'cosign.pub': key.publicKey });
  await team.apply({ ...byKey, url: `oci://${front.host}/${team.path}`, interval: '200ms' });
  await team.ready(`latest@${digest}`);
  front.requests.length = 0;
  await eventually(() => expect(front.requests.length).toBeGreaterThan(2));
  expect([...new Set(front.requests)]).toEqual([`HEAD /v2/${team.path}/manifests/latest`]);
  await hub.client.delete(OCIRepository, team.name);
});

test.concurrent("a manifest's annotations cannot pass for a verification", async () => {
  const team = await ociTenant(fleet);
  const digest = await team.push('latest', { a: 'a' }, { 'beachhead.dev/signed': 'it by key cosign.pub' });
  await team.apply();
  expect(verdictOf(await team.ready(`latest@${digest}`))).toBeUndefined();
});

test.concurrent('a check that cannot apply, keyless with no identity and notation stall by name', async () => {
  const [charts, files] = [await repositoryTenant(fleet), await ociTenant(fleet)];
  const index = await fleet.addIndexRepository();
  await index.push({ name: 'web', version: '1.0.0' });
  await charts.repository({ url: index.url });
  const refusals = [
    [byKey, FAILED, 'cannot apply, as HelmRepository charts is not an OCI registry'],
    [{ ...byKey, sourceRef: { kind: 'Bucket', name: 'files' } }, FAILED, 'cannot apply, as Bucket files'],
    [{ verify: { provider: 'cosign' } }, FAILED, 'is keyless with no identity'],
    [{ verify: { ...byKey.verify, provider: 'notation' } }, 'UnsupportedField', 'is notation'],
  ] as const;
  const expectStall = (source: HelmChart | OCIRepository): void => {
    expect(findCondition(source.status?.conditions, 'Stalled')?.message).toMatch(/^spec\.verify/);
    expect(source.status?.artifact).toBeUndefined();
  };
  for (const [spec, reason, message] of refusals) {
    await charts.chart(spec);
    expectStall(await charts.fails(reason, message));
  }
  for (const [spec, reason, message] of refusals.slice(2)) {
    await files.apply(spec);
    expectStall(await files.fails(reason, message));
  }
});
