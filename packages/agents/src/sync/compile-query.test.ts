import { matchesSelector, parseSelector, StatusSync, validate } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { compileQuery, selectorText } from './compile-query.ts';

const query = (resource, jsonPath = '.status.phase') => ({
  resource: { apiVersion: 'v1', kind: 'Pod', ...resource },
  fields: [{ name: 'phase', jsonPath }],
});
const violations = (spec) => validate(StatusSync, { metadata: { name: 'a' }, spec });

test.each(['Secret', 'secret', 'SECRETS', 'SecretList', ' Secret', 'secrets.v1', 'v1/Secret', 'pods/../secrets'])(
  'refuses the kind %j, in the schema and again in the code',
  (kind) => {
    expect(violations(query({ kind }))).not.toEqual([]);
    expect(() => compileQuery(query({ kind }))).toThrow('spec.resource.kind names Secrets');
  },
);

test.each(['ExternalSecret', 'SecretStore'])('takes %s, which is no Secret', (kind) => {
  expect(violations(query({ kind }))).toEqual([]);
  expect(compileQuery(query({ kind })).kind).toBe(kind);
});

test('names the field of a bad path', () => {
  expect(() => compileQuery(query({}, '.a['))).toThrow(
    'spec.fields[0].jsonPath, of "phase", ends too soon. In brackets',
  );
});

test.each([
  [{ matchLabels: { a: 'b,c=d' } }, 'spec.resource.selector.matchLabels: the label "a" must be'],
  [{ matchExpressions: [{ key: 'a b', operator: 'Exists' }] }, 'matchExpressions[0]: the label "a b" must have a key'],
  [{ matchExpressions: [{ key: 'a', operator: 'In' }] }, 'Give it one or more'],
  [{ matchExpressions: [{ key: 'a', operator: 'Exists', values: ['b'] }] }, 'Remove them'],
])('refuses the selector %j', (selector, message) => {
  expect(() => compileQuery(query({ selector }))).toThrow(message);
});

test('writes a selector as text that selects the same', () => {
  const [key, value] = [fc.constantFrom('a', 'x.io/b'), fc.constantFrom('1', '2')];
  const labels = fc.dictionary(key, value);
  const expression = fc.oneof(
    fc.record({ key, operator: fc.constantFrom('In', 'NotIn'), values: fc.array(value, { minLength: 1 }) }),
    fc.record({ key, operator: fc.constantFrom('Exists', 'DoesNotExist') }),
  );
  const selectors = fc.record({ matchLabels: labels, matchExpressions: fc.array(expression, { maxLength: 2 }) });
  const property = fc.property(selectors, labels, (selector, given) => {
    expect(matchesSelector(parseSelector(selectorText(selector, 'it')), given)).toBe(matchesSelector(selector, given));
  });
  fc.assert(property, { seed: 1 });
});
