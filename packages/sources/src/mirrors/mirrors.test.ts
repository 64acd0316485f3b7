import { expect, test } from '@jest/globals';
import { closestMirror, MIRROR_FOR } from './mirrors.ts';

const mirrors = Object.entries({
  rest: '*',
  hub: 'github.com,\n  ghcr.io ',
  team: 'https://GitHub.com/team/',
  again: 'ghcr.io',
}).map(([name, prefixes]) => ({
  metadata: { name, annotations: { [MIRROR_FOR]: prefixes } },
  spec: { type: 'oci', url: `oci://site.example/${name}` },
}));

test.each([
  ['github.com/team/repo', 'team'],
  ['github.com/team', 'team'],
  ['github.com/teams/repo', 'hub'],
  ['github.community/repo', 'rest'],
  ['ghcr.io/x', 'again'],
  ['site.example/other', 'rest'],
  ['site.example/hub/dns', undefined],
])('%s goes to the mirror %s', (address, name) => {
  expect(closestMirror(mirrors, address)?.metadata.name).toBe(name);
  expect(closestMirror(mirrors.toReversed(), address)?.metadata.name).toBe(name);
});

test('leaves an address that no mirror lists', () => {
  expect(closestMirror(mirrors.slice(1), 'git.site.example/repo')).toBeUndefined();
});
