import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parseChallenges } from './registry-session.ts';

test('reads several schemes, with commas inside quotes', () => {
  expect(parseChallenges('Basic realm=x, Bearer Realm="https://a.test/t",scope="repository:a:pull,push"')).toEqual([
    { scheme: 'basic', parameters: new Map([['realm', 'x']]) },
    {
      scheme: 'bearer',
      parameters: new Map(Object.entries({ realm: 'https://a.test/t', scope: 'repository:a:pull,push' })),
    },
  ]);
});

test('reads back any quoted value', () => {
  fc.assert(
    fc.property(fc.string(), (value) => {
      const [challenge] = parseChallenges(`Bearer service="${value.replace(/["\\]/g, '\\$&')}", scope=s`);
      expect(Object.fromEntries(challenge.parameters)).toEqual({ service: value, scope: 's' });
    }),
    { seed: 1 },
  );
});
