import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { stringify } from 'yaml';
import { contentsOf, entriesOf, parseIndex } from './contents.ts';

const versionsIn = (text, chart) => entriesOf(Buffer.from(text), chart).map(({ version }) => version);

test('drops only the bad entries, and puts the last created first', () => {
  const index = `apiVersion: v1
serverInfo: {}
entries:
  web:
  - {name: web, version: 1.10, created: "2020-01-01T00:00:00Z"}
  - {name: web, version: latest}
  - {name: a/b, version: 2.0.0}
  - {name: web, version: 3.0.0, type: plugin}
  - null
  - {name: web, version: 1.0.0, created: 2021-01-01T00:00:00.5Z, urls: null}
generated: today
`;
  expect(versionsIn(index, 'web')).toEqual(['1.0.0', '1.10']);
  expect(versionsIn(index, 'constructor')).toEqual([]);
});

test('follows an anchor into another chart', () => {
  const index = 'apiVersion: v1\nentries:\n  a:\n  - &a {name: a, version: 1.0.0}\n  b:\n  - {<<: *a, name: b}\n';
  expect(versionsIn(index, 'b')).toEqual(['1.0.0']);
});

test.each([
  ['', /is empty/],
  ['<!DOCTYPE html><p>Sign in', /is a web page/],
  ['entries:\n  a: []\n', /has no apiVersion/],
  ['{"message":"not here"}', /has no apiVersion/],
  ['a: b: c', /neither YAML nor JSON/],
])('says why %j is not an index', (text, message) => {
  expect(() => contentsOf(Buffer.from(text))).toThrow(message);
});

test.each([
  ['YAML', stringify],
  ['JSON', JSON.stringify],
])("accepts ChartMuseum's serverInfo and Nexus's entries without apiVersion, in %s", (_, write) => {
  const entries = { web: [{ name: 'web', version: '1.0.0', urls: null, created: '0001-01-01T00:00:00Z' }, 'junk'] };
  expect(versionsIn(write({ serverInfo: { contextPath: '/v1' }, apiVersion: '1.0', entries }), 'web')).toEqual([
    '1.0.0',
  ]);
});

test.each([
  ['a byte order mark', '\uFEFF{"apiVersion":"v1","entries":{"web":[{"name":"web","version":"1.0.0"}]}}'],
  ['document markers', '---\napiVersion: v1\nentries:\n  web:\n  - {name: web, version: 1.0.0}\n...\n'],
  ['tags', 'apiVersion: v1\nentries:\n  web:\n  - !ruby/hash {name: web, version: !!str 1.0.0, x: !!binary aGk=}\n'],
  ['a repeated chart', 'apiVersion: v1\nentries:\n  web: []\n  web:\n  - {name: web, version: 1.0.0}\n'],
  ['an indented root', '  apiVersion: v1\n  entries:\n    web:\n    - {name: web, version: 1.0.0}\n'],
  ['JSON keys in YAML', `{"apiVersion": "v1", "entries": {"web": [{name: web, x: ']}', version: 1.0.0}]}}`],
])('reads an index with %s', (_, text) => {
  expect(versionsIn(text, 'web')).toEqual(['1.0.0']);
});

const name = fc.stringMatching(/^[a-z0-9][a-z0-9.-]{0,8}$/);
const line = fc.constantFrom(
  'entries:',
  '  web:',
  '- item',
  '# hash',
  '',
  '"}],\\',
  "it's é",
  'plain words '.repeat(12),
);
const entry = fc.record({
  name,
  version: fc.nat(99).map((minor) => `1.${minor}.0`),
  description: fc.array(line).map((lines) => lines.join('\n')),
});
const indexes = fc
  .dictionary(name, fc.array(entry, { maxLength: 3 }), { minKeys: 1, maxKeys: 4 })
  .map((entries) => ({ apiVersion: 'v1', entries, generated: 'today' }));

const usualLayouts = (index) => [
  stringify(index, { indentSeq: false }),
  stringify(index, { indent: 4 }).replaceAll('\n', '\r\n'),
  JSON.stringify(index),
  JSON.stringify(index, null, 2),
];

test('finds the same entries in every layout, and parses none of the usual ones whole', () => {
  fc.assert(
    fc.property(indexes, (index) => {
      const usual = usualLayouts(index);
      for (const text of usual) expect([...contentsOf(Buffer.from(text)).values()].some(Array.isArray)).toBe(false);
      for (const text of [...usual, stringify(index, { collectionStyle: 'flow' })]) {
        for (const [chart, versions] of Object.entries(index.entries)) {
          expect(versionsIn(text, chart)).toEqual(versions.map(({ version }) => version));
        }
      }
    }),
    { seed: 1, numRuns: 40 },
  );
});

test('agrees with a whole parse on a damaged index, and fails in no other way than as a bad index', () => {
  const outcomeOf = (read) => {
    try {
      return read();
    } catch (error) {
      expect(error.code).toBe('bad-index');
    }
  };
  const junk = fc.constantFrom('', ...'"\'{}[],:#&*-\n\\ ');
  fc.assert(
    fc.property(indexes, fc.nat(3), fc.nat(), fc.nat(4), junk, (index, layout, position, cut, inserted) => {
      const text = usualLayouts(index)[layout];
      const at = position % text.length;
      const damaged = Buffer.from(text.slice(0, at) + inserted + text.slice(at + cut));
      const whole = outcomeOf(() => parseIndex(damaged));
      for (const chart of Object.keys(index.entries)) {
        const entries = outcomeOf(() => entriesOf(damaged, chart));
        if (whole) expect(entries).toEqual(whole.get(chart) ?? []);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  ['an unusual layout', `{apiVersion: v1, entries: {web: [${'1,'.repeat(1_000_000)}]}}`],
  ['one chart', `apiVersion: v1\nentries:\n  web:\n${'  - 1\n'.repeat(1_000_001)}`],
])('refuses a million items in %s', (_, text) => {
  expect(() => entriesOf(Buffer.from(text), 'web')).toThrow('the limit of 48 MiB or of a million lines and commas');
});
