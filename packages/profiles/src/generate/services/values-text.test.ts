import { parseValues } from '@beachhead/charts';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { valuesText } from './values-text.ts';

test.each([[undefined], [null], [''], [{}]])('gives no text for %j', (values) => {
  expect(valuesText(values, 'values')).toBeUndefined();
});

test.each(['# a comment\non: yes\n', 'name: {{ .Cluster.metadata.name }}'])('leaves the text %j as it is', (text) => {
  expect(valuesText(text, 'values')).toBe(text);
});

test.each([
  ['a: [1', /^spec\.services\[0\]\.values cannot be parsed: line 1.*Correct the YAML\.$/],
  ['- a', /must be a map/],
  [['a'], /is a list or a single value/],
  [3, /is a list or a single value/],
])('refuses %j', (values, message) => {
  expect(() => valuesText(values, 'spec.services[0].values')).toThrow(message);
});

test.each([
  ['many items', { a: new Array(500_000).fill(1) }],
  ['many levels', JSON.parse(`${'{"a":'.repeat(2000)}1${'}'.repeat(2000)}`)],
])('refuses an object of %s by its field', (_, values) => {
  expect(() => valuesText(values, 'spec.services[0].values')).toThrow('spec.services[0].values passes the limit of');
});

test('does not depend on the order of keys', () => {
  expect(valuesText({ a: 1, b: { c: 2, d: 3 } }, '')).toBe(valuesText({ b: { d: 3, c: 2 }, a: 1 }, ''));
});

test('writes any object as text that means the same to Helm, and is no Go template', () => {
  const tricky = [
    'yes',
    'on',
    '0755',
    '1e3',
    '1_000',
    '~',
    '<<',
    '{{ .a }}',
    '\\{{{',
    '\u0085',
    '\u2028',
    '\ufeff',
    '\x7f',
  ];
  const text = fc.oneof(
    fc.constantFrom(...tricky),
    fc.string({ unit: 'binary' }).filter((s) => s !== '__proto__'),
  );
  const number = fc.double({ noNaN: true, noDefaultInfinity: true }).map((n) => n + 0);
  const leaf = fc.oneof(text, number, fc.boolean(), fc.constant(null));
  const values = fc.dictionary(text, fc.oneof(leaf, fc.array(leaf), fc.dictionary(text, leaf)), { minKeys: 1 });
  const property = fc.property(values, (given) => {
    const written = valuesText(given, '');
    expect(written).not.toContain('{{');
    expect(parseValues(written)).toEqual(given);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
