import { expect, test } from '@jest/globals';
import { confinementOf } from '../profile/profile-annotations.ts';
import { clusterProfileFor, isGeneratedFrom, profileNameFor } from './cluster-profile-for.ts';
import { declaredInHmc } from './hmc-declaration.ts';

const source = (namespace, name, spec = {}) => ({ kind: 'ManagedCluster', metadata: { namespace, name }, spec });

test('gives every source a name of its own that fits a label', () => {
  const long = 'x'.repeat(250);
  const sources = [
    source('a-b', 'c'),
    source('a', 'b-c'),
    source('a', 'b.c'),
    source('a', `${long}1`),
    source('a', `${long}2`),
    source('n'.repeat(45), 'a'),
  ];
  const names = sources.map(profileNameFor);
  expect(new Set(names).size).toBe(sources.length);
  for (const name of names) expect(name).toMatch(/^[a-z0-9][-a-z0-9]{0,61}[a-z0-9]$/);
});

test("confines the profile to its source's namespace, and knows it again", () => {
  const profile = clusterProfileFor(declaredInHmc(source('team', 'dev')), { releases: [] });
  expect(confinementOf(profile)).toBe('team');
  expect(isGeneratedFrom(profile, source('team', 'dev'))).toBe(true);
  expect(isGeneratedFrom(profile, source('other', 'dev'))).toBe(false);
});

test.each([
  [{}, { tier: 2147483547, continueOnConflict: true }],
  [
    { servicesPriority: 2147483646, stopOnConflict: true },
    { tier: 1, continueOnConflict: false },
  ],
])('turns %j into %j, and always goes on after an error', (spec, expected) => {
  expect(clusterProfileFor(declaredInHmc(source('team', 'dev', spec)), { releases: [] }).spec).toMatchObject({
    ...expected,
    continueOnError: true,
  });
});
