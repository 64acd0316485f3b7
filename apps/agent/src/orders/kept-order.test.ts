import type { OrderedRelease } from '@beachhead/profiles';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { randomBytes } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { keptOrderOf, packOrder, driftOnlyOrderOf, unpackOrder } from './kept-order.ts';

const release = (releaseName: string, fields: Partial<OrderedRelease> = {}): OrderedRelease => ({
  ...{ releaseName, releaseNamespace: 'shop', owner: 'web', rivals: [], once: false, digest: 'abc', options: {} },
  chart: { repositoryURL: 'oci://charts.example', name: 'web', version: '1.0.0' },
  values: { password: 'hunter2' },
  drift: { exclusions: [{ paths: ['/spec/replicas'] }] },
  ...fields,
});

test('reads back what it packed, which holds no values', () => {
  const kept = keptOrderOf('team/dev/1', { releases: [release('a'), release('b', { drift: undefined })] });
  expect(unpackOrder(packOrder(kept))).toEqual(kept);
  expect(JSON.stringify(kept)).not.toContain('hunter2');
});

test('lets a kept order repair drift, and neither change, roll back nor remove anything', () => {
  const releases = [release('a', { returnTo: 1 }), release('b', { drift: undefined })];
  const driftOnly = driftOnlyOrderOf(keptOrderOf('team/dev/1', { releases }));
  const { drift } = releases[0];
  expect(driftOnly).toMatchObject({ releases: [{ releaseName: 'a', drift, dryRun: true }], removals: [] });
  expect(driftOnly.releases[0].hold).toBeDefined();
  expect(driftOnly.releases[0].returnTo).toBeUndefined();
});

test('does not pack an order that would overfill its Secret', () => {
  const drift = { exclusions: [{ paths: [randomBytes(300 * 1024).toString('hex')] }] };
  expect(packOrder(keptOrderOf('team/dev/1', { releases: [release('a', { drift })] }))).toBeUndefined();
});

test('takes no other bytes or JSON for an order', () => {
  const releases = fc.array(fc.jsonValue(), { minLength: 1 });
  const json = fc.oneof(fc.jsonValue(), fc.record({ cluster: fc.string(), releases }));
  const bytes = fc.oneof(
    fc.uint8Array(),
    json.map((value) => gzipSync(JSON.stringify(value))),
  );
  const property = fc.property(bytes, (damaged) => expect(unpackOrder(Buffer.from(damaged))).toBeUndefined());
  fc.assert(property, { seed: 7, numRuns: 200 });
});
