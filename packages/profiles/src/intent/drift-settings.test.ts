import { expect, test } from '@jest/globals';
import { driftOf, exclusionFailureOf, scopeExclusion } from './drift-settings.ts';

const [web, web2] = ['web', 'web2'].map((name) => ({ releaseName: 'a', releaseNamespace: name }));
const shared = { paths: ['/spec/replicas'] };
const own = { paths: ['/data'], target: { kind: 'ConfigMap', annotationSelector: 'tuned' } };
const driftExclusions = [shared, scopeExclusion(own, web)];

test("gives a service's exclusions to its own release only", () => {
  const spec = { syncMode: 'ContinuousWithDriftDetection', driftExclusions } as const;
  expect([driftOf(spec, web), driftOf(spec, web2)]).toEqual([{ exclusions: [shared, own] }, { exclusions: [shared] }]);
});

test('orders no repair in other modes', () => {
  expect(driftOf({ syncMode: 'Continuous', driftExclusions }, web)).toBeUndefined();
});

test.each([
  [{ paths: ['spec.replicas'] }, /^spec.driftExclusions\[0\].paths .* no JSON pointer/],
  [{ paths: [], target: { name: '*-web' } }, /target.name is no regular expression/],
  [{ paths: [], target: { labelSelector: 'a b c' } }, /target.labelSelector/],
])('refuses %j', (exclusion, message) => {
  expect(exclusionFailureOf([exclusion], 'spec').message).toMatch(message);
});
