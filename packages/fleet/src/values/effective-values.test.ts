import { stall } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { traceValues } from './effective-values.ts';

const SECRET = 'hunter2-xyzzy';
const chart = (defaults, subcharts = []) => ({ defaults, subcharts });
const subchart = (key, defaults, dependency = {}) => ({ ...chart(defaults), key, dependency });
const inline = (values, more) => ({ origin: 'values', field: 'values', kind: 'Values', values, ...more });
const map = (values, more) => ({ origin: 'map', field: 'valuesFrom[0]', kind: 'ConfigMap', values, ...more });
const secret = (values, more) => ({ origin: 'keys', field: 'valuesFrom[1]', kind: 'Secret', values, ...more });

test.each([
  [
    'the strongest layer of each value',
    chart({ a: { b: 1, c: 1, d: 1 }, list: [1, 2], empty: {} }),
    [inline({ a: { c: 2, d: 2 }, list: [3] }), map({ a: { d: null } }, { field: 'overrides[1].valuesFrom[0]' })],
    [
      'a.b=1 chart defaults',
      'a.c=2 values',
      'a.d=null overrides[1]: map',
      'empty={} chart defaults',
      'list=[3] values',
    ],
  ],
  [
    'a map that replaces a value, and the reverse',
    chart({ a: 1, b: { c: 1 } }),
    [inline({ a: { x: 1 }, b: 2 })],
    ['a.x=1 values', 'b=2 values'],
  ],
  [
    'keys with dots, and __proto__',
    chart({}),
    [inline(JSON.parse('{"a.b": {"__proto__": 1}}'))],
    ['a\\.b.__proto__=1 values'],
  ],
  [
    'the defaults of the subcharts that are on',
    chart({ off: { enabled: true } }, [
      subchart('db', { port: 1 }),
      subchart('off', { port: 2 }, { condition: 'off.enabled' }),
    ]),
    [inline({ off: { enabled: false } })],
    ['db.port=1 chart defaults', 'off.enabled=false values'],
  ],
  [
    'a missing layer, as a doubt about all that is weaker',
    chart({ a: 1 }),
    [inline({ b: 1 }), secret({}, { fault: stall('X', 'forbidden') }), map({ c: 1 })],
    ['a=1 chart defaults ?', 'b=1 values ?', 'c=1 map'],
  ],
  [
    'a random template, as a doubt',
    chart({}),
    [inline({ a: 'q' }, { template: 'a: ', randomCall: 'now' })],
    ['a="q" values ?'],
  ],
  ['the layers alone, without the chart', 'no route', [inline({ a: 1 })], ['a=1 values']],

  [
    "a Secret's values of any type as masks",
    chart({ a: 0, b: 0, c: 0 }),
    [secret({ a: SECRET, b: true, c: [1] })],
    ['a="***" keys', 'b="***" keys', 'c="***" keys'],
  ],
  [
    'the keys that only a Secret has as masks',
    chart({ users: {} }),
    [secret({ users: { [SECRET]: 1 } })],
    ['users.***="***" keys'],
  ],
  ['the keys of a targetPath', chart({}), [secret({ a: { b: SECRET } }, { target: ['a', 'b'] })], ['a.b="***" keys']],
  [
    'all that a template gives which can read a Secret as masks',
    chart({}),
    [
      inline(
        { url: btoa(SECRET).toUpperCase(), [SECRET.toUpperCase()]: 1 },
        { template: 'url: {{ x }}', secrets: [SECRET] },
      ),
    ],
    ['***="***" values', 'url="***" values'],
  ],
  [
    "a Secret's global value as a mask in each subchart",
    chart({ global: { dsn: '' } }, [subchart('db', {})]),
    [secret({ global: { dsn: 'abc' } })],
    ['db.global.dsn="***" keys', 'global.dsn="***" keys'],
  ],
  [
    "a Secret's list as a mask, when a ConfigMap sets one item of it",
    chart({}),
    [secret({ list: ['x', 'y'] }), map({ list: ['x', 'z'] }, { target: ['list', 1] })],
    ['list="***" map'],
  ],
  [
    "copies of a Secret's value as masks, even where it has lost",
    chart({}),
    [secret({ a: SECRET }), map({ a: `user:${SECRET}`, b: [btoa(SECRET)] })],
    ['a="user:***" map', 'b=["***"] map'],
  ],
  [
    'what looks like a secret as a mask, in any layer',
    chart({ password: '', useToken: true, tolerations: [{ key: 'gpu' }], secretName: 'tls' }),
    [
      inline({
        auth: { apiKey: 1234 },
        credentials: { aws: SECRET },
        env: [{ name: 'DB_PASSWORD', value: SECRET }],
        url: `pg://me:${SECRET}@db`,
      }),
    ],
    [
      'auth.apiKey="***" values',
      'credentials.aws="***" values',
      'env=[{"name":"DB_PASSWORD","value":"***"}] values',
      'password="" chart defaults',
      'secretName="tls" chart defaults',
      'tolerations=[{"key":"gpu"}] chart defaults',
      'url="pg://me:***@db" values',
      'useToken=true chart defaults',
    ],
  ],
])('shows %s', (_, tree, layers, expected) => {
  const traced = traceValues(tree, layers);
  const shown = traced.values.map(
    (one) => `${one.path}=${JSON.stringify(one.value)} ${one.layer}${one.uncertain ? ' ?' : ''}`,
  );
  expect(shown).toEqual(expected);
  expect(traced.values.map(({ masked }) => masked === true)).toEqual(shown.map((line) => line.includes('***')));
  expect(JSON.stringify(traced).toLowerCase()).not.toContain(SECRET);
});

test('says why each layer is missing, and quotes no Secret', () => {
  const { layers } = traceValues(chart({}, [subchart('db', {}, { 'import-values': ['data'] })]), [
    inline(
      {},
      { template: '', secrets: [], fault: stall('InvalidTemplate', `there is no key "${SECRET.toUpperCase()}"`) },
    ),
    map({}, { fault: stall('InvalidValues', `cannot read ${SECRET}`) }),
    secret({ a: SECRET }),
  ]);
  expect(layers).toEqual([
    { name: 'chart defaults', kind: 'Chart', missing: expect.stringContaining('subchart db with import-values') },
    {
      name: 'values',
      kind: 'Values',
      template: true,
      secret: true,
      missing: expect.stringContaining('may quote a Secret'),
    },
    { name: 'map', kind: 'ConfigMap', missing: 'cannot read ***' },
    { name: 'keys', kind: 'Secret', secret: true },
  ]);
});
