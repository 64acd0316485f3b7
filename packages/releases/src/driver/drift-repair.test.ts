import { expect, test } from '@jest/globals';
import { excludedPaths } from './drift-repair.ts';

const thing = { apiVersion: 'apps/v1', kind: 'Thing', metadata: { name: 'web', labels: { tier: 'front' } } };

test.each([
  [{ group: 'apps', version: 'v1', kind: 'Thing|Other', name: 'w.*' }, true],
  [{ name: 'we' }, false],
  [{ labelSelector: 'tier=front' }, true],
  [{ annotationSelector: 'tier' }, false],
])('the target %j selects the object: %s', (target, selected) => {
  expect(excludedPaths(thing, [{ paths: ['/a'], target }])).toEqual(selected ? ['/a'] : []);
});
