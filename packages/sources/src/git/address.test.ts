import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { repositoryAddress, submoduleAddress, withoutLogin } from './address.ts';

const parent = new URL('https://user:secret@git.example/team/charts.git');

test.each([
  ['../lib.git', 'https://git.example/team/lib.git'],
  ['./lib', 'https://git.example/team/charts.git/lib'],
  ['git@git.example:team/lib.git', 'ssh://git@git.example/team/lib.git'],
  ['https://token@other.example/lib', 'https://other.example/lib'],
  ['file:///srv/lib', undefined],
  ['/srv/lib', undefined],
  ['ext::command', undefined],
  ['git://git.example/lib', undefined],
  ['ssh://-option/lib', undefined],
  ['ssh://-option@git.example/lib', undefined],
])('gives git the submodule %j as %j', (text, expected) => {
  const url = submoduleAddress(text, parent);
  expect(url && withoutLogin(url)).toBe(expected);
});

test('refuses a bad address without repeating it', () => {
  expect(() => repositoryAddress('https://user:secret@host:port/')).toThrow(/^spec.url is not a valid address$/);
});

test("any submodule's address is refused, or is remote and without a password", () => {
  const text = fc.string({ unit: fc.constantFrom('ssh:', 'https:', 'file:', '//', '../', ...'a-:@/\\%. \n') });
  fc.assert(
    fc.property(text, (text) => {
      const url = submoduleAddress(text, parent);
      return !url || /^(https:\/\/|ssh:\/\/([^-:/][^:/]*@)?)\w[^@/]*(\/|$)/.test(withoutLogin(url));
    }),
    { seed: 1, numRuns: 1000 },
  );
});
