import { expect, test } from '@jest/globals';
import { rejectedFields } from './crd-plan.ts';

const ours = { properties: { spec: { properties: { services: { items: { properties: { name: {} } } } } } } };

test.each([
  ['the same schema', ours, []],
  ['a schema that keeps unknown fields', { 'x-kubernetes-preserve-unknown-fields': true }, []],
  ['a missing parent, once', { properties: {} }, ['lacks spec']],
  [
    'a field of a list',
    { properties: { spec: { properties: { services: { items: {} } } } } },
    ['lacks spec.services[].name'],
  ],
  ['a field that only they require', { ...ours, required: ['template'] }, ['demands template']],
])('compares with %s', (_, theirs, expected) => {
  expect(rejectedFields(ours, theirs)).toEqual(expected);
});
