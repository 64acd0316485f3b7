import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { ChartError } from '../chart-error.ts';
import { parseValues } from './parse-values.ts';

test.each([
  ['yes', true],
  ['Off', false],
  ['n', false],
  ['"yes"', 'yes'],
  ['~', null],
  ['0755', 493],
  ['0o755', 493],
  ['-0X1F', -31],
  ['0b101', 5],
  ['0xFFFFFFFFFFFFFFFFFF', '0xFFFFFFFFFFFFFFFFFF'],
  ['089', 89],
  ['1e3', 1000],
  ['1_000', 1000],
  ['.5', 0.5],
  ['1.10', 1.1],
  ['1.2.3', '1.2.3'],
  ['1e999', '1e999'],
  ['._5', '._5'],
  ['.', '.'],
  ['e3', 'e3'],
  ['1:30', '1:30'],
  ['2024-01-02', '2024-01-02'],
  ['!!str 5', '5'],
  ['!!binary aGk=', 'hi'],
])('reads %s as Helm does', (text, value) => {
  expect(parseValues(`a: ${text}`)).toEqual({ a: value });
});

test.each([
  ['nothing', '# only a comment', {}],
  ['an empty document', '---\n', {}],
  ['a boolean key', 'on: 1', { true: 1 }],
  ['a repeated key', 'a: 1\na: 2', { a: 2 }],
  ['a merge key', 'a: &a {p: 1}\nb: {<<: *a, q: 2}', { a: { p: 1 }, b: { p: 1, q: 2 } }],
  ['several documents', 'a: {p: 1}\n---\na: {q: 2}', { a: { p: 1, q: 2 } }],
])('reads %s', (_, text, values) => {
  expect(parseValues(text)).toEqual(values);
});

test('allows many uses of one anchor', () => {
  expect(parseValues(`a: &a x\nb: [${'*a,'.repeat(500)}]`).b).toHaveLength(500);
});

const aliasBomb = [
  'k0: &k0 [hunter2]',
  ...[1, 2, 3, 4, 5, 6, 7, 8].map((n) => `k${n}: &k${n} [${`*k${n - 1},`.repeat(9)}]`),
];

test.each([
  ['a: 1\nb: hunter2: x', /^line 2, column 4: .*needs quotes/],
  ['a:\n\tb: hunter2', /^line 2, column 1: tabs/],
  ['a: "hunter2', /^line 1, column \d+: a quote/],
  ['a: 1\nb: *hunter2', /^line 2, column 4: .*anchor/],
  ['hunter2: .inf', /^line 1, column 10: /],
  ['~: hunter2', /null or empty/],
  ['a: {{ hunter2 }}', /"{{" needs quotes/],
  ['- hunter2', /must be a map/],
  ['hunter2', /must be a map/],
  ['a: &hunter2 [*hunter2]', /contain themselves/],
  [aliasBomb.join('\n'), /expand too far|too large/],
])('refuses %j without quoting it', (text, message) => {
  expect(() => parseValues(text)).toThrow(message);
  expect(() => parseValues(text)).not.toThrow(/hunter2/);
});

test.each([
  [
    '500,000 numbers',
    `a: [${'1,'.repeat(500_000)}]`,
    'line 1: the text is larger than the limit of 250,000 YAML tokens',
  ],
  ['a scalar of empty lines', `a: |\n x${'\n'.repeat(1e6)} x`, 'the limit of 250,000 YAML tokens'],
  ['a long text', `a: ${'x'.repeat(6e6)}`, 'the limit of 5 MiB'],
  ['deep brackets', `a: ${'['.repeat(1e6)}`, 'deeper than the limit of 500 levels'],
  ['many documents', '---\na: 1\n'.repeat(101), 'the limit of 100 documents'],
  ['aliases in many documents', `${aliasBomb.slice(0, 6).join('\n')}\n---\n`.repeat(9), 'aliases expanded'],
  ['an unindented list far to the right', `a:${' '.repeat(1e6)}[${'\n1,'.repeat(1000)}]`, 'the indentation is wrong'],
])('refuses %s, and says why', (_, text, message) => {
  expect(() => parseValues(text)).toThrow(message);
});

test('reads values far larger than any real ones, and as many documents as it allows', () => {
  const text = Array.from({ length: 20_000 }, (_, n) => `key${n}: some value`).join('\n');
  expect(Object.keys(parseValues(text))).toHaveLength(20_000);
  expect(parseValues('---\na: 1\n'.repeat(100))).toEqual({ a: 1 });
});

test('reads any JSON object back as it was', () => {
  const key = fc.string().filter((text) => text !== '<<');
  fc.assert(
    fc.property(
      fc.dictionary(key, fc.oneof(fc.string(), fc.double({ noNaN: true }), fc.array(fc.boolean()))),
      (map) => {
        const json = JSON.stringify(map);
        expect(JSON.stringify(parseValues(json))).toBe(json);
      },
    ),
    { seed: 1 },
  );
});

test('gives a map or a ChartError for any text', () => {
  const piece = fc.constantFrom(
    ...'a 1 : - [ ] { } , &a *a << ? ! !!set !!binary | " # --- %'.split(' '),
    ' ',
    ': ',
    '\n',
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 20 }), (pieces) => {
      try {
        return JSON.stringify(parseValues(pieces.join(''))).startsWith('{');
      } catch (error) {
        return error instanceof ChartError;
      }
    }),
    { seed: 1, numRuns: 1000 },
  );
});
