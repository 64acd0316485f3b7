import { expect, test } from '@jest/globals';
import { maskerOf, sensitiveTextsIn } from './masking.ts';
import { diffObjects } from './object-diff.ts';

const object = (kind, data, metadata = {}) => ({ apiVersion: 'v1', kind, metadata: { name: 'a', ...metadata }, data });
const diff = (before, after, secrets = []) => diffObjects(before, after, 'apps', maskerOf(secrets));
const changed = ([{ diff: lines }]) => lines.filter((line) => /^[-+]/.test(line));
const base64 = (text) => Buffer.from(text).toString('base64');

test('shows only the objects and lines that differ', () => {
  const same = object('Service', {});
  const diffs = diff([same, object('ConfigMap', { a: 'x', b: 'z' })], [object('ConfigMap', { b: 'z', a: 'w' }), same]);
  expect(diffs).toMatchObject([{ object: 'ConfigMap a', change: 'Update' }]);
  expect(changed(diffs)).toEqual(['-  a: x', '+  a: w']);
});

test('tells an object that is deleted from one that stays behind', () => {
  const kept = object('Secret', {}, { annotations: { 'helm.sh/resource-policy': 'keep' } });
  expect(diff([object('ConfigMap', {}), kept], []).map(({ change }) => change)).toEqual(['Delete', 'Keep']);
});

test("shows which of a Secret's keys change, and none of its data", () => {
  const diffs = diff(
    [object('Secret', { same: 'b25l', other: 'dHdv' })],
    [object('Secret', { same: 'b25l', other: 'c2l4' })],
  );
  expect(changed(diffs)).toEqual(['-  other: "*** (before)"', '+  other: "*** (after)"']);
  expect(JSON.stringify(diffs)).not.toMatch(/b25l|dHdv|c2l4/);
});

test.each([
  ['postgres://me:s3cr"t word@db', 'postgres://me:***@db'],
  ['{"password":"s3cr\\"t word"}', '{"password":"***"}'],
  ['?p=s3cr%22t+word', '?p=***'],
  [`Basic ${base64('me:s3cr"t word')}`, 'Basic ***'],
  ['pin=42, port=8042', 'pin=***, port=8042'],
])('masks a secret in %s', (text, masked) => expect(maskerOf(['s3cr"t word', '42'])(text)).toBe(masked));

test('takes for secret what the open sources do not explain, and what is named like one', () => {
  const open = { host: 'db', user: 'default', adminPassword: 'inline' };
  const secrets = sensitiveTextsIn({ ...open, user: 'hidden', more: [{ pin: 42 }] }, [{}, open]);
  expect(new Set(secrets)).toEqual(new Set(['hidden', 'inline', '42']));
});

test.each(['password', 'apiKey', 'privateKey', 'accessKey', 'passphrase', 'credentials'])(
  'hides an inline %s',
  (key) => {
    const values = { [key]: 'hidden', name: 'shown' };
    expect(new Set(sensitiveTextsIn(values, [values]))).toEqual(new Set(['hidden']));
  },
);
