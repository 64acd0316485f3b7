import { ORDER_NAME } from '@beachhead/agents';
import { ConfigMap, Profile, ReleaseOrder, type ChartEntry } from '@beachhead/core';
import { locateProgram } from '@beachhead/local-fleet';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { mkdtempSync, rmSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ProfileTenant } from '../../fixtures/profile-tenant.ts';
import { PullTenant } from '../../fixtures/pull-tenant.ts';
import { beachhead, packChart, useFleet, type IndexRepository } from '../../harness/index.ts';
import { startIndexRepository } from '../../harness/servers/index-repository.ts';
import { copySignatures, cosignKey, cosignSign, type CosignKey } from '../../harness/signing/cosign.ts';
import { gpgKey, signedChart, type GpgKey } from '../../harness/signing/provenance.ts';
import { standInSigstore, type StandInSigstore } from '../../harness/signing/sigstore.ts';

const scratch = mkdtempSync(join(tmpdir(), 'beachhead-signed-profiles-'));
const rootFile = join(scratch, 'trusted_root.json');
const fleet = useFleet({
  apps: ['agent-manager', 'profile-deployer'],
  args: { 'profile-deployer': [`--sigstore-trusted-root=${rootFile}`] },
});
const { hub, registry } = fleet;

const FAILED = 'VerificationFailed';
const BY_KEY = { signatureVerification: { provider: 'PublicKey', secretRef: { name: 'trust' } } } as const;
const BY_KEYRING = { provenanceVerification: { keyringSecretRef: { name: 'trust' } } };
const SIGNER = { issuer: 'https://issuer.example', subject: 'https://git.example/platform/charts' };

let key: CosignKey, otherKey: CosignKey, gpg: GpgKey, otherGpg: GpgKey;
let sigstore: StandInSigstore, index: IndexRepository;
beforeAll(async () => {
  [key, otherKey, gpg, otherGpg] = await Promise.all([cosignKey(), cosignKey(), gpgKey(), gpgKey()]);
  [sigstore, index] = await Promise.all([standInSigstore(registry), startIndexRepository({})]);
  await writeFile(rootFile, sigstore.trustedRoot);
});
afterAll(() => {
  index.close();
  rmSync(scratch, { recursive: true });
});

function declare(tenant: ProfileTenant, fields: Partial<ChartEntry>): Promise<void> {
  return tenant.profile('web', { helmCharts: [tenant.entry('web', fields)] });
}

async function trust(tenant: ProfileTenant, name: string, content: string | Buffer): Promise<void> {
  const data = { [name]: Buffer.from(content).toString('base64') };
  await hub.apply({ apiVersion: 'v1', kind: 'Secret', metadata: tenant.named('trust'), data });
}

async function runs(tenant: ProfileTenant, version: string): Promise<void> {
  await tenant.workload.waitFor(ConfigMap, tenant.named('web'), ({ data }) => data?.version === version);
  await tenant.settled('web');
}

test.concurrent.each([
  [2, 'pull'],
  [3, 'push'],
] as const)('installs only what cosign %i has signed with the present key (%s)', async (format, mode) => {
  const tenant = await (mode === 'pull' ? PullTenant.join(fleet) : ProfileTenant.create(fleet));
  const path = `${tenant.namespace}/tiny`;
  const sign = (tag: string): Promise<void> => cosignSign(format, `${registry.host}/${path}:${tag}`, key);
  await sign('1.0.0');
  await declare(tenant, BY_KEY);
  await tenant.settled('web', 'SecretNotFound', /correct signatureVerification\.secretRef/);
  await trust(tenant, 'cosign.pub', `\ufeff${key.publicKey.replaceAll('\n', '\r\n')}`);
  await runs(tenant, '1.0.0');

  await trust(tenant, 'cosign.pub', otherKey.publicKey);
  await tenant.settled('web', FAILED, /tiny 1.0.0 does not pass signatureVerification.* not made with cosign.pub/);
  await trust(tenant, 'cosign.pub', key.publicKey);
  await tenant.settled('web');

  await registry.push(tenant.namespace, { name: 'tiny', version: '2.0.0' });
  await sign('2.0.0');
  await registry.push(tenant.namespace, { name: 'tiny', version: '2.0.0', values: { message: 'changed' } });
  await declare(tenant, { ...BY_KEY, chartVersion: '2.0.0' });
  await tenant.settled('web', FAILED, /has no cosign signature/);
  await registry.push(tenant.namespace, { name: 'tiny', version: '3.0.0' });
  await copySignatures(registry, path, '1.0.0', '3.0.0');
  await declare(tenant, { ...BY_KEY, chartVersion: '3.0.0' });
  await tenant.settled('web', FAILED, /it signs sha256:\w+ instead/);
  expect(await tenant.history('web')).toEqual(['1 deployed']);

  await sign('3.0.0');
  await runs(tenant, '3.0.0');
});

test.concurrent('does not let an agent install what was ordered before a signature was asked for', async () => {
  const tenant = await PullTenant.join(fleet);
  await tenant.agent.stop();
  await declare(tenant, {});
  await eventuallyOrdered(tenant, { chart: { version: '1.0.0' } });
  await trust(tenant, 'cosign.pub', key.publicKey);
  await declare(tenant, BY_KEY);
  await eventuallyOrdered(tenant, { hold: expect.stringContaining('not been verified') });
  await tenant.agent.start();
  await tenant.reported({ releases: [{ state: 'Waiting' }] });
  await tenant.settled('web', FAILED, /has no cosign signature/);
  expect(await tenant.history('web')).toEqual([]);

  await cosignSign(3, `${registry.host}/${tenant.namespace}/tiny:1.0.0`, key);
  await runs(tenant, '1.0.0');
});

function eventuallyOrdered({ agent }: PullTenant, release: Record<string, unknown>): Promise<unknown> {
  return hub.waitFor(ReleaseOrder, { namespace: agent.hubNamespace, name: ORDER_NAME }, ({ spec }) => {
    expect(spec.releases).toMatchObject([release]);
  });
}

test.concurrent.each([2, 3] as const)(
  'trusts a keyless signature in format %i by identity and root',
  async (format) => {
    const tenant = await ProfileTenant.create(fleet);
    const keyless = (subject: string, secretRef?: { name: string }): Promise<void> => {
      const matchOIDCIdentity = [{ issuer: `^${SIGNER.issuer}$`, subject }];
      return declare(tenant, { signatureVerification: { provider: 'Keyless', matchOIDCIdentity, secretRef } });
    };
    await sigstore.sign(format, `${tenant.namespace}/tiny`, '1.0.0', SIGNER);
    await keyless('^https://git.example/others/');
    await tenant.settled('web', FAILED, /matches no identity/);
    await trust(tenant, 'trusted_root.json', (await standInSigstore(registry)).trustedRoot);
    await keyless('^https://git.example/platform/', { name: 'trust' });
    await tenant.settled('web', FAILED, /none that is trusted/);
    expect(await tenant.history('web')).toEqual([]);

    await trust(tenant, 'trusted_root.json', sigstore.trustedRoot);
    await runs(tenant, '1.0.0');
    await keyless('^https://git.example/platform/');
    await tenant.settled('web');
    expect(await tenant.history('web')).toEqual(['1 deployed']);
  },
);

test.concurrent(
  'installs from an index only what helm package --sign has signed with a key of the keyring',
  async () => {
    const tenant = await PullTenant.join(fleet);
    const ask = (chartVersion: string): Promise<void> =>
      declare(tenant, { ...BY_KEYRING, repositoryURL: index.url, chartVersion, registryCredentialsConfig: undefined });
    const [first, second] = await Promise.all(
      ['1.0.0', '2.0.0'].map((version) => signedChart({ name: 'tiny', version }, gpg)),
    );
    index.add(first!);
    await trust(tenant, 'keyring.gpg', gpg.armoured);
    await ask('1.0.0');
    await tenant.settled('web', 'InvalidSecret', /not a binary keyring.* ASCII-armoured .* gpg --dearmor/);
    await trust(tenant, 'keyring.gpg', Buffer.concat([otherGpg.keyring, gpg.keyring]));
    await runs(tenant, '1.0.0');
    await trust(tenant, 'keyring.gpg', otherGpg.keyring);
    await tenant.settled('web', FAILED, /does not pass provenanceVerification: .*made by unknown entity/);
    await trust(tenant, 'keyring.gpg', gpg.keyring);

    index.add({ ...second!, ...(await packChart({ name: 'tiny', version: '2.0.0', values: { message: 'changed' } })) });
    await ask('2.0.0');
    await tenant.settled('web', FAILED, /sha256 sum does not match for tiny-2.0.0.tgz/);
    index.add({ ...first!, metadata: { name: 'tiny', version: '3.0.0' } });
    await ask('3.0.0');
    await tenant.settled('web', FAILED, /does not contain a SHA for a file named "tiny-3.0.0.tgz"/);
    await index.push({ name: 'tiny', version: '4.0.0' });
    await ask('4.0.0');
    await tenant.settled('web', FAILED, /it has no provenance file/);
    expect(await tenant.history('web')).toEqual(['1 deployed']);

    index.add(second!);
    await ask('2.0.0');
    await runs(tenant, '2.0.0');
  },
);

test.concurrent('checks the provenance that helm push has put in a registry, beside a signature', async () => {
  const tenant = await ProfileTenant.create(fleet);
  const { archive, provenance } = await signedChart({ name: 'tiny', version: '2.0.0+build.1' }, gpg);
  const file = join(scratch, 'tiny-2.0.0+build.1.tgz');
  await Promise.all([writeFile(file, archive), writeFile(`${file}.prov`, provenance)]);
  await hub.helm(['push', file, registry.url(tenant.namespace), '--plain-http']);
  await cosignSign(2, `${registry.host}/${tenant.namespace}/tiny:1.0.0`, key);
  await cosignSign(2, `${registry.host}/${tenant.namespace}/tiny:2.0.0_build.1`, key);
  const data = { 'keyring.gpg': gpg.keyring.toString('base64') };
  const stringData = { 'cosign.pub': key.publicKey };
  await hub.apply({ apiVersion: 'v1', kind: 'Secret', metadata: tenant.named('trust'), data, stringData });

  await declare(tenant, { ...BY_KEY, ...BY_KEYRING });
  await tenant.settled('web', FAILED, /it has no provenance file/);
  await declare(tenant, { ...BY_KEY, ...BY_KEYRING, chartVersion: '2.x' });
  await runs(tenant, '2.0.0+build.1');

  const { apiVersion, kind, spec } = (await hub.client.get(Profile, tenant.named('web')))!;
  const planOf = async (fields: Partial<ChartEntry>): Promise<string> => {
    const helmCharts = [tenant.entry('web', { ...BY_KEY, ...BY_KEYRING, ...fields })];
    const input = JSON.stringify({ apiVersion, kind, metadata: tenant.named('web'), spec: { ...spec, helmCharts } });
    return (await beachhead(['plan', '-f', '-', '--helm', await locateProgram('helm')], { hub, input })).stdout;
  };
  expect(await planOf({ chartVersion: '2.x', values: 'message: planned' })).toContain('planned');
  expect(await planOf({})).toMatch(/does\s+not\s+pass\s+provenanceVerification/);
});

test.concurrent("refuses a check that cannot apply, and reads no other namespace's key", async () => {
  const [tenant, other] = await Promise.all([ProfileTenant.create(fleet), ProfileTenant.create(fleet)]);
  await declare(tenant, { ...BY_KEY, repositoryURL: index.url });
  await tenant.settled('web', 'InvalidVerification', /signatureVerification applies only to an oci:/);
  await declare(tenant, { signatureVerification: { provider: 'Keyless' } });
  await tenant.settled('web', 'InvalidVerification', /signatureVerification.matchOIDCIdentity: .* no identity/);
  await trust(other, 'cosign.pub', key.publicKey);
  await declare(tenant, { signatureVerification: { provider: 'PublicKey', secretRef: other.named('trust') } });
  await tenant.settled('web', 'SecretNotFound', /this profile reads no other namespace/);
  expect(await tenant.history('web')).toEqual([]);
});
