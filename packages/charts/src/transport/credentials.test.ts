import { expect, test } from '@jest/globals';
import { loginFor } from './credentials.ts';

const login = { username: 'robot', password: 'a:b' };
const auth = Buffer.from('robot:a:b').toString('base64');
const from = (url, auths) => loginFor(new URL(url), { dockerConfig: JSON.stringify({ auths }) });

test.each([
  ['oci://registry.test:5000/charts', { 'registry.test': {}, 'registry.test:5000': { auth } }],
  ['oci://registry.test', { 'https://registry.test/v2/': login }],
  ['oci://registry-1.docker.io/team', { 'https://index.docker.io/v1/': { auth } }],
])('finds the login for %s in a Docker config', (url, auths) => {
  expect(from(url, auths)).toEqual(login);
});

test("does not use another host's login", () => {
  expect(() => from('oci://registry.test', { 'other.test': login })).toThrow('has no entry for registry.test');
});

test('does not quote a Docker config that is not JSON', () => {
  expect(() => loginFor(new URL('oci://a.test'), { dockerConfig: 'hunter2' })).toThrow(
    /^the Docker config is not valid JSON$/,
  );
});

const KEYS = ['a.test/red', 'a.test/red/team/', 'https://a.test/v2/green', 'a.test/blue/web', 'a.test/v2/grey'];
const named = (keys) => Object.fromEntries(keys.map((key) => [key, { username: key, password: '1' }]));

test.each([
  ['oci://a.test/red/web', 'a.test/red'],
  ['oci://A.test:443/red/team/web', 'a.test/red/team/'],
  ['oci://a.test/red/teams/web', 'a.test/red'],
  ['oci://a.test/green/web', 'https://a.test/v2/green'],
  ['oci://a.test/blue/web:1.0.0', 'a.test/blue/web'],
  ['oci://a.test/v2/grey/web', 'a.test/v2/grey'],
  ['https://a.test/v2/green/index.yaml', 'https://a.test/v2/green'],
  ['https://a.test/green/index.yaml', undefined],
  ['oci://a.test/blue/db', undefined],
  ['oci://a.test/redder/web', undefined],
  ['oci://a.test/web', undefined],
])('takes for %s the entry %s, in any order, and else that of the host', (url, key) => {
  for (const keys of [KEYS, KEYS.toReversed()]) {
    expect(from(url, named(keys))?.username).toBe(key);
    expect(from(url, named(['a.test', ...keys]))?.username).toBe(key ?? 'a.test');
  }
});
