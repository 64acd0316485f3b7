import { expect, test } from '@jest/globals';
import { chartInSourceOf } from './flux-source-url.ts';
import { requestOf } from './release-request.ts';

const release = { releaseName: 'web', releaseNamespace: 'web' };

test.each([
  ['gitrepository://team/infra/charts/web', 'GitRepository', 'infra', 'charts/web'],
  ['GitRepository://team/infra/./charts//web/', 'GitRepository', 'infra', 'charts/web'],
  ['bucket://team/a.b/Web Chart.tgz', 'Bucket', 'a.b', 'Web Chart.tgz'],
  ['ocirepository://team/web', 'OCIRepository', 'web', '.'],
  ['ocirepository://team/web/', 'OCIRepository', 'web', '.'],
  ['OCIRepository://team/web/.', 'OCIRepository', 'web', '.'],
])('reads %s', (repositoryURL, kind, name, path) => {
  expect(chartInSourceOf({ repositoryURL })).toEqual({ kind, namespace: 'team', name, path });
});

test.each(['oci://team/web', 'https://bucket/web', 'bucket', ''])('finds no source in "%s"', (repositoryURL) => {
  expect(chartInSourceOf({ repositoryURL })).toBeUndefined();
});

test.each([
  ['gitrepository://infra', 'Write it as gitrepository://NAMESPACE/NAME/PATH'],
  ['bucket:///infra/web', 'Write it as bucket://NAMESPACE/NAME/PATH'],
  ['gitrepository://github.com/team/infra', 'names no GitRepository'],
  ['gitrepository://team/infra/charts/../../web', 'leads out of the source'],
])('refuses %s', (repositoryURL, message) => {
  expect(() => chartInSourceOf({ repositoryURL })).toThrow(message);
});

test('lets the source choose the version, and refuses a login that could not be used', () => {
  const entry = { ...release, repositoryURL: 'gitrepository://team/infra/charts/web' };
  expect(requestOf({ ...entry, chartVersion: '2.0.0' }, undefined)).toEqual(requestOf(entry, undefined));
  const registryCredentialsConfig = { credentials: { name: 'login' } };
  expect(() => requestOf({ ...entry, registryCredentialsConfig }, undefined)).toThrow(
    /registryCredentialsConfig does not apply .* on the GitRepository/,
  );
});
