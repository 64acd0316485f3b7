import { ecrEndpointOf, providerFaultsOf } from '@beachhead/sources';
import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { allowCloudProviders, cloudLogin, cloudProvidersFlag } from './cloud-login.ts';
import { vendors } from './vendor.ts';

jest.setTimeout(60_000);

const home = mkdtempSync(join(tmpdir(), 'cloud-'));
const inAnHour = Math.floor(Date.now() / 1000) + 3600;
const requests = [];
const sentTo = (path) => requests.filter((request) => request.path === path);
const ECR = '123456789012.dkr.ecr.eu-west-1.amazonaws.com';
const repository = (provider, host, more) => ({
  kind: 'HelmRepository',
  metadata: { namespace: 'team', name: 'charts' },
  spec: { type: 'oci', url: `oci://${host}/charts`, provider, ...more },
});

const answers = {
  '/pod-identity': {
    AccessKeyId: 'POD',
    SecretAccessKey: 'secret',
    Token: 'session',
    Expiration: new Date(inAnHour * 1000),
  },
  '/': { authorizationData: [{ authorizationToken: btoa('AWS:ecr-token'), expiresAt: inAnHour }] },
  '/public': { authorizationData: { authorizationToken: btoa('AWS:public-token'), expiresAt: inAnHour } },
  '/google': { access_token: 'google-token', expires_in: 3600 },
  '/azure': { access_token: 'entra-token', expires_on: inAnHour, resource: 'registry', token_type: 'Bearer' },
  '/oauth2/exchange': { refresh_token: 'acr-token' },
};
let override;
let url;

const standIn = createServer(async (request, response) => {
  const { pathname: path, search } = new URL(request.url, url);
  requests.push({ path, search, headers: request.headers, body: await text(request) });
  const { status = 200, headers, body = answers[path] } = override?.path === path ? override : {};
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
});

// No library may look for a metadata server or the user's own logins, so each gets these variables and no others.
beforeAll(async () => {
  await once(standIn.listen(0, '127.0.0.1'), 'listening');
  url = `http://127.0.0.1:${standIn.address().port}`;
  const google = {
    type: 'external_account',
    audience: 'pool',
    subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
    token_url: `${url}/google`,
    credential_source: { file: join(home, 'token') },
  };
  writeFileSync(join(home, 'token'), 'pod-token');
  writeFileSync(join(home, 'google.json'), JSON.stringify(google));
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, {
    HOME: home,
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_ENDPOINT_URL: url,
    AWS_ENDPOINT_URL_ECR_PUBLIC: `${url}/public`,
    AWS_CONTAINER_CREDENTIALS_FULL_URI: `${url}/pod-identity`,
    METADATA_SERVER_DETECTION: 'none',
    GCE_METADATA_HOST: url,
    GOOGLE_CLOUD_PROJECT: 'test',
    GOOGLE_APPLICATION_CREDENTIALS: join(home, 'google.json'),
    AZURE_TOKEN_CREDENTIALS: 'ManagedIdentityCredential',
    AZURE_POD_IDENTITY_AUTHORITY_HOST: url,
    IDENTITY_ENDPOINT: `${url}/azure`,
    IDENTITY_HEADER: 'pod',
  });
  allowCloudProviders(['aws', 'gcp']);
});

afterAll(() => {
  standIn.close().closeAllConnections();
  rmSync(home, { recursive: true });
});

test("logs in to ECR with the Pod's identity, once for each region", async () => {
  const hosts = [ECR, ECR.replace('123', '999')];
  const logins = await Promise.all(hosts.map((host) => cloudLogin(repository('aws', host))));
  expect(logins).toEqual(hosts.map(() => ({ username: 'AWS', password: 'ecr-token' })));
  expect(sentTo('/').map(({ headers }) => headers.authorization)).toEqual([
    expect.stringMatching(/Credential=POD\/\d+\/eu-west-1\/ecr\//),
  ]);
});

test('logs in to ECR Public at its own API in us-east-1, once for both of its names', async () => {
  for (const host of ['public.ecr.aws', 'ecr-public.aws.com']) {
    expect(await cloudLogin(repository('aws', host))).toEqual({ username: 'AWS', password: 'public-token' });
  }
  expect(sentTo('/public').map(({ headers }) => headers)).toMatchObject([
    {
      authorization: expect.stringMatching(/Credential=POD\/\d+\/us-east-1\/ecr-public\//),
      'x-amz-target': 'SpencerFrontendService.GetAuthorizationToken',
      'x-amz-security-token': 'session',
    },
  ]);
});

test("takes ECR Public's expiry, reports its refusal, and follows no redirect", async () => {
  const logIn = () => vendors.aws.logIn('public.ecr.aws', AbortSignal.timeout(30_000));
  expect((await logIn()).expires).toBe(inAnHour * 1000);
  override = { path: '/public', status: 400, body: { message: 'not authorized' } };
  await expect(logIn()).rejects.toThrow('HTTP 400: not authorized');
  override = { path: '/public', status: 307, headers: { location: `${url}/elsewhere` } };
  await expect(logIn()).rejects.toThrow('HTTP 307');
  expect(sentTo('/elsewhere')).toEqual([]);
});

test("signs for the European Sovereign Cloud's own region", async () => {
  await cloudLogin(repository('aws', '123456789012.dkr.ecr.eusc-de-east-1.amazonaws.eu'));
  expect(sentTo('/').at(-1).headers.authorization).toContain('/eusc-de-east-1/ecr/');
});

test("logs in to Google's registries with one federated token", async () => {
  for (const host of ['europe-west1-docker.pkg.dev', 'gcr.io']) {
    expect(await cloudLogin(repository('gcp', host))).toEqual({
      username: 'oauth2accesstoken',
      password: 'google-token',
    });
  }
  expect(sentTo('/google').map(({ body }) => body)).toEqual([expect.stringContaining('subject_token=pod-token')]);
});

test('exchanges an Azure identity at the registry, and follows no redirect with it', async () => {
  const { logIn } = await import('./azure.lazy.ts');
  const exchange = () => logIn(new URL(url), AbortSignal.timeout(30_000));
  expect(await exchange()).toMatchObject({ username: expect.stringMatching(/^[0-]{36}$/), password: 'acr-token' });
  expect(sentTo('/azure')[0].search).toContain('containerregistry.azure.net');
  expect(sentTo('/oauth2/exchange')[0].body).toContain('access_token=entra-token');

  override = { path: '/oauth2/exchange', status: 307, headers: { location: `${url}/elsewhere` } };
  await expect(exchange()).rejects.toThrow('HTTP 307');
  expect(sentTo('/elsewhere')).toEqual([]);
});

test("retries a vendor's refusal, and quotes no token from it", async () => {
  override = { path: '/', status: 400, body: { __type: 'AccessDeniedException', message: `bad ${'x'.repeat(60)}` } };
  await expect(cloudLogin(repository('aws', ECR.replace('eu-west', 'us-east')))).rejects.toMatchObject({
    remedy: 'retry',
    reason: 'AuthenticationFailed',
    message: expect.stringContaining('with its aws identity: bad …. Give its Pod'),
  });
});

test('leaves the login to secretRef, and to generic repositories', async () => {
  expect(await cloudLogin(repository('aws', 'a.test', { secretRef: { name: 'login' } }))).toBeUndefined();
  expect(await cloudLogin(repository('generic', ECR))).toBeUndefined();
});

test.each([
  ['--cloud-providers', repository('azure', 'a.test')],
  ['spec.type', repository('aws', ECR, { type: 'default' })],
  ['spec.insecure', repository('aws', ECR, { insecure: true })],
  ['spec.certSecretRef', repository('aws', ECR, { certSecretRef: { name: 'ca' } })],
  ['spec.url', repository('gcp', ECR)],
  ['spec.url', repository('aws', `${ECR}@a.test`)],
])('stalls and names %s instead of lending the identity', async (field, object) => {
  await expect(cloudLogin(object)).rejects.toMatchObject({ remedy: 'stall', message: expect.stringContaining(field) });
});

test.each([
  ['aws', ECR],
  ['aws', '123456789012.dkr.ecr-fips.us-gov-west-1.amazonaws.com'],
  ['aws', '123456789012.dkr.ecr.cn-north-1.amazonaws.com.cn'],
  ['aws', '123456789012.dkr-ecr.eu-west-1.on.aws'],
  ['aws', '123456789012.dkr-ecr-fips.us-east-1.on.aws'],
  ['aws', '123456789012.dkr-ecr.cn-north-1.on.amazonwebservices.com.cn'],
  ['aws', '123456789012.dkr.ecr.eusc-de-east-1.amazonaws.eu'],
  ['aws', '123456789012.dkr.ecr.us-iso-east-1.c2s.ic.gov'],
  ['aws', '123456789012.dkr.ecr.us-isob-east-1.sc2s.sgov.gov'],
  ['aws', '123456789012.dkr.ecr.us-isof-south-1.csp.hci.ic.gov'],
  ['aws', '123456789012.dkr.ecr.eu-isoe-west-1.cloud.adc-e.uk'],
  ['aws', 'public.ecr.aws'],
  ['aws', 'ecr-public.aws.com'],
  ['azure', 'team.azurecr.io'],
  ['gcp', 'eu.gcr.io'],
  ['gcp', 'us-docker.pkg.dev'],
])('trusts %s with %s, and with nothing that only looks like it', (provider, host) => {
  const alike = [`${host}.a.test`, `${host}:8443`, `${host}@a.test`, `a.test#${host}`, `${host}\n`];
  const joined = [...host.matchAll(/\./g)]
    .slice(-2)
    .map(({ index }) => `${host.slice(0, index)}x${host.slice(index + 1)}`);
  const isTrusted = (each) => providerFaultsOf({ provider, type: 'oci', url: `oci://${each}/charts` }).length === 0;
  const trusted = [host, ...alike, ...joined].filter(isTrusted);
  expect(trusted).toEqual([host]);
});

test.each([
  ['an S3 bucket', ECR.replace('eu-west-1', 's3-eu-west-1')],
  ["an S3 bucket's web site", ECR.replace('eu-west-1', 's3-website-eu-west-1')],
  ["a region under another partition's domain", ECR.replace('amazonaws.com', 'cloud.adc-e.uk')],
])('does not take %s for a registry', (_, host) => {
  expect(ecrEndpointOf(host)).toBeUndefined();
});

test('allows no cloud by default, and refuses an unknown one', () => {
  expect(cloudProvidersFlag.parse(undefined)).toEqual([]);
  expect(() => cloudProvidersFlag.parse('aws,ibm')).toThrow('aws, azure and gcp');
});
