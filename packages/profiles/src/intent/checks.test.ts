import { expect, test } from '@jest/globals';
import {
  checksFailureOf,
  checksScopedTo,
  deployChecksOf,
  mergeChecks,
  removalChecksOf,
  scopeChecks,
} from './checks.ts';

const CHECK = { name: 'pods', version: 'v1', kind: 'Pod' };
const [WEB, LOGS] = ['web', 'logs'].map((releaseName) => ({ releaseName, releaseNamespace: 'shop' }));

test("a service's checks are about its release alone, and a profile's about all", () => {
  const own = scopeChecks({ validateHealths: [CHECK], preDeleteChecks: [CHECK] }, WEB);
  const lists = mergeChecks([own, { validateHealths: [{ ...CHECK, name: 'all' }] }]);
  expect(deployChecksOf(lists, WEB)).toMatchObject({ own: [{ name: 'pods' }], shared: [{ name: 'all' }] });
  expect(deployChecksOf(lists, LOGS)).toEqual({ shared: [{ ...CHECK, name: 'all' }] });
  expect(removalChecksOf(lists, WEB)).toMatchObject({ checksBefore: [CHECK] });
  expect([removalChecksOf(lists, LOGS), removalChecksOf(lists)]).toEqual([{}, {}]);
  expect(checksScopedTo(WEB, lists)).toEqual(own);
});

test.each([
  [{ metricSource: { url: 'http://prometheus' } }, 'spec.validateHealths[0].metricSource'],
  [{ kind: undefined }, 'names no objects'],
  [{ version: 'apps/v1' }, 'put the group in group'],
  [{ kind: 'pods' }, 'Write it as in a manifest'],
  [{ labelFilters: [{ key: 'a,b', operation: 'Has' }] }, 'labelFilters[0] names no label'],
  [{ evaluateCEL: [{ name: 'odd', rule: '1 +' }] }, 'evaluateCEL[0].rule is no CEL'],
])('a check with %j is refused', (fields, message) => {
  expect(checksFailureOf({ validateHealths: [{ ...CHECK, ...fields }] }, 'spec')?.message).toContain(message);
});
