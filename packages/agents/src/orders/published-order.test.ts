import { ReleaseOrder, validate } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { parcelOf } from './parcel.ts';
import { orderIn, orderSpecOf, packValues, unpackRelease } from './published-order.ts';
import fc from 'fast-check';

const parcel = parcelOf(Buffer.from('chart'));
const named = (releaseName) => ({ id: 'a', releaseName, releaseNamespace: 'shop', options: {} });
const release = (name, more = {}) => ({
  ...named(name),
  ...{ chart: { name }, digest: 'd', owner: 'o', rivals: [], once: false, archive: parcel, archiveVersion: '1.0.0' },
  ...more,
});
const removals = [
  { ...named('anyones'), owners: 'any' },
  { ...named('nobodys'), owners: [] },
];

function stored(order, spec = {}) {
  const { apiVersion, kind } = ReleaseOrder;
  const metadata = { name: 'releases', namespace: 'site' };
  return JSON.parse(JSON.stringify({ apiVersion, kind, metadata, spec: { ...orderSpecOf('a/b', order), ...spec } }));
}

test('an order fits the CRD, and is read as it was written', () => {
  const order = { releases: [release('web', { values: parcel, drift: { exclusions: [] } })], removals };
  expect(validate(ReleaseOrder, stored(order))).toEqual([]);
  expect(orderIn(stored(order))).toEqual(order);
});

test.each([
  [{ format: 4 }, /format 4, and this agent reads formats up to 3/],
  [{ releases: [release('anyones')] }, /names release shop\/anyones twice/],
  [{ releases: [release('web', { values: { digest: 'md5:0', size: 1 } })] }, /bad parcel for shop\/web/],
])('an order that cannot be trusted is refused by name: %#', (spec, message) => {
  expect(() => orderIn(stored({ releases: [], removals }, spec))).toThrow(message);
});

test('a withdrawal is understood in any format, and removes nothing', () => {
  const order = orderIn(stored({ releases: [], removals }, { format: 2, withdrawn: true }));
  expect(order).toEqual({ releases: [], removals: [], withdrawn: true });
});

test.each([
  ['many', Array.from({ length: 251 }, (_, index) => release(`r${index}`))],
  ['long', [release('web', { hold: 'x'.repeat(250_000) })]],
])('an order whose releases are too %s is not written', (_, releases) => {
  expect(() => orderSpecOf('a/b', { releases, removals: [] })).toThrow(/pull mode allows 250/);
});

test('any values come back as they were', () => {
  const property = fc.property(fc.dictionary(fc.string(), fc.jsonValue()), (any) => {
    const values = JSON.parse(JSON.stringify(any));
    const bytes = packValues(values);
    expect(unpackRelease(release('web', { values: bytes && parcelOf(bytes) }), bytes).values).toEqual(values);
  });
  fc.assert(property, { seed: 1 });
});

test.each([undefined, 's3cret', '["s3cret"]'])('values of %j never count as empty, and are not quoted', (text) => {
  const unpack = () => unpackRelease(release('web', { values: parcel }), text && Buffer.from(text));
  expect(unpack).toThrow(/^the values of release shop\/web are no JSON object/);
  expect(unpack).not.toThrow(/s3cret/);
});

test('an order carries secretPaths, and widens them sooner than grow too large', () => {
  const secretPaths = [`/${'k'.repeat(1000)}`];
  const orderOf = (count) => ({
    releases: Array.from({ length: count }, (_, index) => release(`r${index}`, { secretPaths })),
    removals: [],
  });
  expect(validate(ReleaseOrder, stored(orderOf(1)))).toEqual([]);
  expect(unpackRelease(orderIn(stored(orderOf(1))).releases[0], undefined).secretPaths).toEqual(secretPaths);
  expect(orderIn(stored(orderOf(250))).releases[0].secretPaths).toEqual(['']);
});
