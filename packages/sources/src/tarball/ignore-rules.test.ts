import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { ignoreRules, withoutIgnored } from './ignore-rules.ts';

test.each([
  ['*.md', 'a/b.md', true],
  ['*.md', 'a/b.MD', false],
  ['# a\n\n', '# a', false],
  ['\\#a', '#a', true],
  ['a  \r\n', 'a', true],
  ['/a', 'b/a', false],
  ['a/b', 'c/a/b', false],
  ['a/', 'a', false],
  ['a/', 'c/a/b', true],
  ['a/**', 'a', false],
  ['a/**/b', 'a/b', true],
  ['a/**/b', 'a/x/y/b/c', true],
  ['a/*.md', 'a/x/y.md', false],
  ['v[0-9]?', 'v1x', true],
  ['v[!0-9]', 'v1', false],
  ['*.md\n!a.md', 'a.md', false],
  ['!a.md\n*.md', 'a.md', true],
  ['/*\n!/charts/web', 'charts/web/Chart.yaml', false],
  ['/*\n!/charts/web', 'charts/db/Chart.yaml', true],
  [`${'*a'.repeat(40)}b`, 'a'.repeat(200), false],
])('with the rules %j, ignoring %j is %j', (text, path, ignored) => {
  expect(ignoreRules([{ text }])(path)).toBe(ignored);
});

test("no rule reaches outside its file's folder", () => {
  const text = fc.string({ unit: fc.constantFrom(...'ab*?/![]-\\.\n ') });
  fc.assert(
    fc.property(text, (text) => !ignoreRules([{ text, folder: 'a' }])('b/a')),
    { seed: 1 },
  );
});

test('a name matches as the regular expression of its pattern does', () => {
  const word = (letters) => fc.string({ unit: fc.constantFrom(...letters), minLength: 1, maxLength: 6 });
  fc.assert(
    fc.property(word('ab*?'), word('ab'), (text, name) => {
      const expression = new RegExp(`^${text.replaceAll('?', '.').replaceAll('*', '.*')}$`);
      expect(ignoreRules([{ text }])(name)).toBe(expression.test(name));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('lets other work run while it filters, and stops when that aborts it', async () => {
  const stop = new AbortController();
  function* endless() {
    for (;;) yield 'charts/web/values.yaml';
  }
  setImmediate(() => stop.abort(new Error('stopped')));
  await expect(withoutIgnored(endless(), String, [{ text: '*.yaml' }], stop.signal)).rejects.toThrow('stopped');
});
