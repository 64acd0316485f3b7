import { isRepositoryName } from '@beachhead/charts';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { addressOf, nameInMirror, tagInMirror } from './mirrors.ts';

const git = (spec: object) => ({ kind: 'GitRepository', spec: { url: 'https://git.example/team/Add_Ons', ...spec } });
const bucket = (spec: object) => ({ kind: 'Bucket', spec: { endpoint: 's3.example', bucketName: 'site', ...spec } });

test.each([
  ['https://me:p@ss@Git.Example/team/repo.git/', 'git.example/team/repo'],
  ['ssh://git@git.example:2222/team/repo', 'git.example:2222/team/repo'],
  ['https://charts.example/stable/?token=x', 'charts.example/stable'],
  ['ghcr.io', 'ghcr.io'],
])('the address of %s is %s', (url, address) => {
  expect(addressOf(url)).toBe(address);
});

test('gives the names and tags that bundles have stored', () => {
  const oci = { kind: 'OCIRepository', spec: { url: 'oci://ghcr.io/team/charts/dns' } };
  expect([
    `${nameInMirror(git({}))}:${tagInMirror(git({ ref: { branch: 'main' } }))}`,
    `${nameInMirror(bucket({}))}:${tagInMirror(bucket({ prefix: 'apps/' }))}`,
    nameInMirror(oci),
  ]).toEqual([
    'git-add-ons-2630f2a449c7086c3a3b:97af5bfef3163fc4aa62',
    'bucket-site-e5c5e59c0952e41e0e9e:9ae3c72921f1fcf54aa5',
    'oci-dns-d4ff1dad07e145e3d4e7',
  ]);
});

test('gives each choice of files its own tag, whatever the access to them is', () => {
  const refs = ['commit', 'name', 'tag', 'semver', 'branch'].map((field) => ({ ref: { [field]: 'x' } }));
  const choices = [{}, ...refs, { ignore: 'x' }, { recurseSubmodules: true }, { sparseCheckout: ['x'] }].map(git);
  const tags = [...choices, ...[{}, { prefix: 'x' }, { ignore: 'x' }].map(bucket)].map(tagInMirror);
  expect(new Set(tags).size).toBe(tags.length);
  expect(tagInMirror(git({ secretRef: { name: 'x' }, interval: '1h', recurseSubmodules: false }))).toBe(tags[0]);
});

test('gives any URL a name that a registry can hold', () => {
  const urls = fc.oneof(fc.webUrl({ withQueryParameters: true }), fc.string({ unit: 'grapheme' }));
  fc.assert(
    fc.property(urls, (url) => isRepositoryName(nameInMirror(git({ url })))),
    { seed: 7, numRuns: 200 },
  );
});
