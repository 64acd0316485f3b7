import { findCondition, HelmChart, HelmRepository } from '@beachhead/core';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { useFleet } from '../../harness/index.ts';
import { startServer } from '../../harness/servers/loopback-server.ts';

const fleet = useFleet({ apps: [] });
const { hub, registry } = fleet;
let cloud;

// The stand-in refuses every login. One that succeeded would lead on to a vendor's real host.
beforeAll(async () => {
  cloud = await startServer({}, (_, response) => {
    response.writeHead(400, { 'content-type': 'application/json' }).end('{"error":"denied","message":"denied"}');
  });
  const home = join(fleet.app('source-fetcher').directory, 'home');
  const google = {
    type: 'external_account',
    audience: 'pool',
    subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
    token_url: `${cloud.url}/gcp`,
    credential_source: { url: `${cloud.url}/gcp` },
  };
  await mkdir(home);
  await writeFile(join(home, 'google.json'), JSON.stringify(google));
  const env = {
    ...Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined])),
    HOME: home,
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_ENDPOINT_URL: `${cloud.url}/aws`,
    AWS_ACCESS_KEY_ID: 'test',
    AWS_SECRET_ACCESS_KEY: 'test',
    METADATA_SERVER_DETECTION: 'none',
    GCE_METADATA_HOST: cloud.host,
    GOOGLE_CLOUD_PROJECT: 'test',
    GOOGLE_APPLICATION_CREDENTIALS: join(home, 'google.json'),
    AZURE_TOKEN_CREDENTIALS: 'ManagedIdentityCredential',
    AZURE_POD_IDENTITY_AUTHORITY_HOST: cloud.url,
    IDENTITY_ENDPOINT: `${cloud.url}/azure`,
    IDENTITY_HEADER: 'test',
  };
  await (await fleet.addApp('source-fetcher', { args: ['--cloud-providers=aws,azure,gcp'], env })).start();
});
afterAll(() => cloud.close());

async function expectReady(namespace, repository, wanted) {
  const { apiVersion } = HelmChart;
  const sourceRef = { kind: 'HelmRepository', name: 'charts' };
  await hub.apply(
    [
      { apiVersion, kind: HelmRepository.kind, metadata: { name: 'charts' }, spec: { type: 'oci', ...repository } },
      {
        apiVersion,
        kind: HelmChart.kind,
        metadata: { name: 'web' },
        spec: { chart: 'web', interval: '1h', sourceRef },
      },
    ],
    namespace,
  );
  await hub.waitFor(HelmChart, { namespace, name: 'web' }, ({ status }) => {
    expect(findCondition(status?.conditions, 'Ready')).toMatchObject(wanted);
  });
}

test.concurrent.each([
  ['aws', '123456789012.dkr.ecr.eu-west-1.amazonaws.com'],
  ['aws', 'public.ecr.aws'],
  ['azure', 'team.azurecr.io'],
  ['gcp', 'europe-docker.pkg.dev'],
])("unpacks %s's library from the bundle, and reports its refusal on the chart", async (provider, host) => {
  const wanted = { reason: 'AuthenticationFailed', message: expect.stringContaining(`its ${provider} identity`) };
  await expectReady(await hub.freshNamespace(), { provider, url: `oci://${host}/charts` }, wanted);
  expect(cloud.requests).toContainEqual(expect.stringContaining(` /${provider}`));
});

test.concurrent("sends nothing to a tenant's own server", async () => {
  const front = await fleet.addRegistryFront({ tls: true });
  const wanted = { reason: 'InvalidProviderConfiguration', message: expect.stringContaining('spec.url') };
  await expectReady(await hub.freshNamespace(), { provider: 'gcp', url: `oci://${front.host}/charts` }, wanted);
  expect(front.requests).toEqual([]);
});

test.concurrent('logs in with secretRef when a provider is set too', async () => {
  const [namespace, auth] = [await hub.freshNamespace(), { username: 'reader', password: 'open sesame' }];
  const [front] = await Promise.all([fleet.addRegistryFront({ auth }), registry.push(namespace, { name: 'web' })]);
  await hub.apply({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'login' }, stringData: auth }, namespace);
  const url = `oci://${front.host}/${namespace}`;
  await expectReady(
    namespace,
    { provider: 'aws', url, insecure: true, secretRef: { name: 'login' } },
    { status: 'True' },
  );
});
