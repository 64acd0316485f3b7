import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parseManifest } from './parse-manifest.ts';

const HEAD = 'apiVersion: v1\nkind: Thing\nmetadata: {name: a}\n';

test.each([
  ['0755', 493],
  ['0o17', 15],
  ['-0x1F', -31],
  ['1_000', 1000],
  ['1e3', 1000],
  ['.5', 0.5],
  ['yes', true],
  ['off', false],
  ['~', null],
  ['2024-01-02', '2024-01-02'],
  ['1:30', '1:30'],
  ['.', '.'],
  ['e1', 'e1'],
  ['=', '='],
  ['1.2.3', '1.2.3'],
  ['{<<: {a: 1}, b: 1, b: 2}', { a: 1, b: 2 }],
])('reads %s as kubectl does', async (text, value) => {
  expect((await parseManifest(`${HEAD}value: ${text}`))[0]?.value).toEqual(value);
});

test('unpacks Lists and skips empty documents', async () => {
  const list = 'apiVersion: v1\nkind: List\nitems: [{apiVersion: v1, kind: Item, metadata: {name: b}}]';
  const objects = await parseManifest(`---\n# Source: a\n---\n${HEAD}---\n${list}\n---\nkind: List\nitems:`);
  expect(objects.map(({ kind }) => kind)).toEqual(['Thing', 'Item']);
});

test('names the line of an error without quoting it', async () => {
  await expect(parseManifest(`${HEAD}password: hunter2: x`)).rejects.toThrow(/^line 4 is not valid YAML \(\w+\)$/);
  await expect(parseManifest(`${HEAD}---\nkind: Thing`)).rejects.toThrow('line 5 needs an apiVersion');
});

test('reads JSON as JSON', async () => {
  const value = fc.dictionary(fc.stringMatching(/^[a-z]+$/), fc.oneof(fc.string(), fc.integer(), fc.boolean()));
  const property = fc.asyncProperty(value, async (data) => {
    expect((await parseManifest(`${HEAD}data: ${JSON.stringify(data)}`))[0]?.data).toEqual(data);
  });
  await fc.assert(property, { seed: 1 });
});

test.each([
  ['9007199254740993', 9007199254740993n],
  ['9223372036854775807', 9223372036854775807n],
  ['-9223372036854775808', -9223372036854775808n],
  ['0x20000000000001', 9007199254740993n],
  ['9007199254740991', 9007199254740991],
  ['18446744073709551616', 2 ** 64],
  ['1e18', 1e18],
  ['!!binary aGk=', 'hi'],
  ['"one\ntwo"', 'one two'],
  ["'one\ntwo'", 'one two'],
  ['{\na: 1,\nb: [\n2\n]\n}', { a: 1, b: [2] }],
])('reads %j whole', async (text, value) => {
  expect((await parseManifest(`${HEAD}spec:\n  value: ${text}\n`))[0].spec).toEqual({ value });
});

test('gives each caller objects of its own', async () => {
  const [first] = await parseManifest(HEAD);
  first.metadata.name = 'changed';
  expect((await parseManifest(HEAD))[0].metadata.name).toBe('a');
});

test('refuses a document that would take too much memory to parse', async () => {
  await expect(parseManifest(`${HEAD}---\n${HEAD}list: [${'1,'.repeat(500_000)}]`)).rejects.toThrow(/line 4 .* limit/);
});

test('names the same line when the documents before the error have been parsed already', async () => {
  const known = `${HEAD}data: {known: "1"}\n---\n${HEAD}data: {known: "2"}\n`;
  await parseManifest(known);
  await expect(parseManifest(`${known}---\nkind: Nameless\n`)).rejects.toThrow(`line ${known.split('\n').length + 1} `);
});

test('keeps the order of new and known documents', async () => {
  const manifestOf = (...names) => names.map((name) => `---\n${HEAD}data: {name: ${name}}\n`).join('');
  await parseManifest(manifestOf('b', 'd'));
  const objects = await parseManifest(manifestOf('a', 'b', 'c', 'd', 'b'));
  expect(objects.map(({ data }) => data.name)).toEqual(['a', 'b', 'c', 'd', 'b']);
});

test('counts documents that have been parsed already towards the limit on all tokens', async () => {
  const document = `---\n${HEAD}${'#\n'.repeat(220_000)}`;
  await parseManifest(document);
  await expect(parseManifest(document.repeat(7))).rejects.toThrow(/3000000 in all/);
}, 60_000);
