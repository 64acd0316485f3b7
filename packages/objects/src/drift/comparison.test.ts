import type { AnyObject } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { Comparison, exemptionFor } from './comparison.ts';
import { RepairBackoff } from './repair.ts';

type Fields = Record<string, unknown>;
const thing = { apiVersion: 'apps/v1', kind: 'Thing', metadata: { name: 'web', labels: { tier: 'front' } } };

function compare(wanted: Fields, live: Fields, owners: Record<string, Fields>, paths: string[] = []): Comparison {
  const managedFields = Object.entries(owners).map(([manager, fieldsV1]) => ({
    manager,
    operation: 'Apply',
    fieldsV1,
  }));
  const object: AnyObject = { ...thing, ...wanted };
  const metadata = { ...thing.metadata, managedFields };
  const found = { ...thing, ...live, metadata };
  const marks = { labels: { 'app.kubernetes.io/managed-by': 'Helm' }, annotations: {} };
  return new Comparison(object, found, exemptionFor(object, found, paths, { marks }), 'helm');
}

const [helm, other] = [{ helm: { 'f:a': {} } }, { helm: {}, other: { 'f:a': {} } }];
const ports = { helm: { 'f:a': { 'k:{"port":53,"protocol":"TCP"}': { '.': {} } } } };
const [udp, tcp] = ['UDP', 'TCP'].map((protocol) => ({ port: 53, protocol }));

test.each<[string, Fields, Fields, Record<string, Fields>, string[]]>([
  ['an edit is drift', { a: 1 }, { a: 2 }, other, ['/a']],
  ["a webhook's rewrite is not", { a: 'web' }, { a: 'mirror/web' }, helm, []],
  ['a zero that the server drops is not', { a: false }, {}, helm, []],
  ['a zero that someone removed is', { a: false }, {}, { helm: {} }, ['/a']],
  ['nulls and empty collections are not', { a: null, b: {}, c: [] }, { a: 1 }, other, []],
  ['a quantity respelt is not', { limits: { a: 0.5, b: '1024Mi' } }, { limits: { a: '500m', b: '1Gi' } }, {}, []],
  ['other text respelt is', { a: '1000m' }, { a: '1' }, other, ['/a']],
  ['a key added to a selector is', { a: { x: 'y' } }, { a: { x: 'y', 'b/c': 'd' } }, other, ['/a/b~1c']],
  ['a rule added to a role is', { a: [{ x: 1 }] }, { a: [{ x: 1 }, { x: 2 }] }, other, ['/a']],
  ['a default protocol is not', { a: [{ port: 53 }] }, { a: [udp, tcp] }, ports, []],
  ['an injected CA is not', { spec: { caBundle: 'Cg==' } }, { spec: { caBundle: 'Y2E=' } }, {}, []],
  [
    'aggregated rules are not',
    { kind: 'ClusterRole', aggregationRule: {}, rules: [] },
    { kind: 'ClusterRole', rules: [{}] },
    {},
    [],
  ],
])('%s', (_, wanted, live, owners, drifted) => {
  expect(compare(wanted, live, owners).drifted).toEqual(drifted);
});

test('a repair keeps an excluded field as it is live, whether changed, removed or added', () => {
  const paths = ['/a/0/x', '/a/0/y', '/a/0/z'];
  for (const owners of [other, helm]) {
    const { repaired } = compare({ a: [{ w: 1, x: 1, y: 1 }] }, { a: [{ w: 2, x: 2, z: 2 }] }, owners, paths);
    expect(repaired.a).toEqual([{ w: 1, x: 2, z: 2 }]);
  }
});

test('repairs of a contested field slow down, and those of another do not', () => {
  const backoff = new RepairBackoff();
  const delays = Array.from({ length: 12 }, () => {
    backoff.record(['/a'], 0);
    return backoff.delayOf(['/a'], 0) / 1000;
  });
  expect(delays).toEqual([0, 0, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300]);
  expect(backoff.delayOf(['/a', '/b'], 0)).toBe(0);
});
