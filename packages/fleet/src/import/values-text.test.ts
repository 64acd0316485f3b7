import { mergeValues, parseValues } from '@beachhead/charts';
import { isTemplate } from '@beachhead/profiles';
import { expect, test } from '@jest/globals';
import { splitSecrets } from './secret-values.ts';
import { spellingsOf, valuesTextOf } from './values-text.ts';

const PIECES = [
  ...[
    'yes',
    'No',
    'y',
    'N',
    'on',
    'null',
    '~',
    '0755',
    '0o7',
    '1e3',
    '1_000',
    '0x1F',
    '12:30',
    '2020-01-01',
    '.inf',
    '<<',
    '=',
  ],
  ...[
    '{{',
    '{',
    '}}',
    '#',
    ' #',
    ': ',
    ':',
    '-',
    '- ',
    '"',
    "'",
    '\\',
    '|',
    '*a',
    '&a',
    '!',
    '%',
    '---',
    '...',
    ',',
    'word',
  ],
  ...[' ', '\n', '\n', '\t', '\r', '\0', '\x1b', '\x85', '\u2028', '\ufeff', 'é', '😀', 'password', '__proto__', ''],
];
const SCALARS = [null, true, false, 0, -1, 0.5, 1e6, 1e21, 1e-7, 2 ** 63];

test('any values come back from their text as they were, in two parts, and none is a template', () => {
  let seed = 17;
  const roll = (sides) => Math.floor(((seed = (seed * 48271) % 2147483647) / 2147483647) * sides);
  const some = (most, make) => Array.from({ length: roll(most + 1) }, make);
  const text = () => some(4, () => PIECES[roll(PIECES.length)]).join('');
  const map = (depth) => Object.fromEntries(some(4, () => [text(), value(depth + 1)]));
  const value = (depth) =>
    [text, text, () => SCALARS[roll(SCALARS.length)], () => some(2, () => value(depth + 1)), () => map(depth)][
      roll(depth < 3 ? 5 : 3)
    ]();

  for (let round = 0; round < 600; round++) {
    const values = map(0);
    const { open, secret } = splitSecrets(values);
    const texts = [open, secret].map(valuesTextOf);
    expect(texts.filter(isTemplate)).toEqual([]);
    expect(mergeValues(...texts.map(parseValues))).toEqual(values);
  }
});

test('stays readable', () => {
  expect(
    valuesTextOf({ image: { name: 'quay.io/a/b:v1', tag: '1.10' }, file: 'a\n  b\n', gone: null, tpl: '{{ .A }}' }),
  ).toBe('image:\n  name: quay.io/a/b:v1\n  tag: "1.10"\nfile: |\n  a\n    b\ngone: null\ntpl: "\\u007b{ .A }}"\n');
});

test('offers as text the large integers that the manifest has in full', () => {
  const values = { set: 2000000, file: 3000000, small: 5, huge: 9007199254740993n };
  expect(spellingsOf(values, '2000000 3e+06 5 9007199254740993')).toEqual([
    { ...values, huge: 9007199254740992 },
    { ...values, set: '2000000', huge: '9007199254740993' },
  ]);
  expect(spellingsOf({ file: 3000000 }, '3e+06')).toHaveLength(1);
});

const stored = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a' }, data: { a: btoa('url=kept-in-secret') } };

test.each([
  [{ auth: { user: 'me', password: 12 } }, ['auth.password']],
  [{ credentials: { a: { b: 'x' }, on: true, none: '' } }, ['credentials.a.b']],
  [{ env: [{ name: 'API_TOKEN', value: 'x' }], other: [{ name: 'MODE', value: 'x' }] }, ['env']],
  [{ url: 'postgres://me:pw@db/x', home: 'https://host:8443/a@b' }, ['url']],
  [{ pem: '-----BEGIN RSA PRIVATE KEY-----', ca: '-----BEGIN CERTIFICATE-----' }, ['pem']],
  [{ ini: '[db]\npassword = x', args: ['--token=x'], header: 'Bearer abcdefghijklmnop' }, ['ini', 'args', 'header']],
  [{ harmless: 'kept-in-secret', short: 'url' }, ['harmless']],
  [{ tolerations: [{ key: 'a' }], existingSecret: 'a', tls: { secretName: 'a' }, keycloak: { host: 'a' } }, []],
  [{ env: [{ name: 'TOKEN', valueFrom: { secretKeyRef: { name: 'a', key: 'b' } } }] }, []],
])('sets apart in %j: %j', (values, paths) => {
  expect(splitSecrets(values, [stored]).paths.map((keys) => keys.join('.'))).toEqual(paths);
});
