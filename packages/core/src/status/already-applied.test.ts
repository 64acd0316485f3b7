import { expect, test } from '@jest/globals';
import { isAlreadyApplied, receiptFor, withListsOf } from './already-applied.ts';

const fieldsV1 = { 'f:spec': { 'f:size': {}, 'f:charts': {} } };
const live = {
  metadata: { name: 'a', managedFields: [{ manager: 'me', fieldsV1 }] },
  spec: { size: 1, charts: [{ name: 'x', values: 'v' }], defaulted: true },
};
const { charts } = live.spec;

test.each([
  ['the same fields', { size: 1, charts }, 'me', true],
  ['a changed field', { size: 2, charts }, 'me', false],
  ['a new field', { size: 1, charts, extra: 1 }, 'me', false],
  ['a dropped field', { charts }, 'me', false],
  ['a field dropped inside a list', { size: 1, charts: [{ name: 'x' }] }, 'me', false],
  ["another manager's fields", { size: 1, charts }, 'other', false],
])('%s', (_, spec, manager, expected) => {
  expect(isAlreadyApplied(live, { metadata: { name: 'a' }, spec }, manager)).toBe(expected);
});

test.each([
  ['while nothing has changed', {}, true],
  ['not once the spec was edited', { generation: 2 }, false],
  ['not once a label was edited', { labels: { team: 'other' } }, false],
])('a receipt excuses a default inside a list %s', (_, edit, expected) => {
  const desired = { metadata: { name: 'a', labels: { team: 'web' } }, spec: { size: 1, charts: [{ name: 'x' }] } };
  const reply = { ...live, metadata: { ...live.metadata, ...desired.metadata, generation: 1 } };
  const now = { ...reply, metadata: { ...reply.metadata, ...edit } };
  expect(isAlreadyApplied(now, desired, 'me', receiptFor(desired, reply))).toBe(expected);
});

test('takes defaults only inside lists, where a field that the server filled in would look like a change', () => {
  const desired = { metadata: { name: 'a' }, spec: { size: 1, charts: [{ name: 'x' }] } };
  const expected = withListsOf({ ...desired, spec: { size: 1, charts, defaulted: false } }, desired);
  expect(expected.spec).toEqual({ size: 1, charts });
  expect(isAlreadyApplied(live, expected, 'me')).toBe(true);
});
