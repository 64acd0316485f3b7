import { expect, test } from '@jest/globals';
import { checkValues } from './check-values.ts';

const chartOf = (files) => ({
  files: new Map(Object.entries(files).map(([path, json]) => [path, Buffer.from(JSON.stringify(json))])),
});
const chart = chartOf({
  'Chart.yaml': { name: 'web', dependencies: [{ name: 'db', alias: 'store', condition: 'store.enabled' }] },
  'values.yaml': { port: 80, mode: 'a', store: { enabled: false } },
  'values.schema.json': {
    required: ['port'],
    properties: { port: { type: 'integer' }, mode: { enum: ['a', 'b'] }, tls: { additionalProperties: false } },
  },
  'charts/db/Chart.yaml': { name: 'db' },
  'charts/db/values.schema.json': {
    required: ['user'],
    properties: { global: { properties: { zone: { type: 'integer' } } } },
  },
});

test.each([{}, { port: 81 }, { mode: null }, { store: { enabled: true, user: 'me' } }])(
  'accepts %j',
  async (values) => {
    await expect(checkValues(chart, values)).resolves.toBeUndefined();
  },
);

test.each([
  [{ port: 'hunter2' }, 'port must be integer'],
  [{ port: null }, 'port must be integer'],
  [{ mode: 'hunter2' }, 'mode must be one of ["a","b"]'],
  [{ tls: { key: 'hunter2' } }, 'tls.key is not a key that the chart knows'],
  [{ store: { enabled: true } }, 'store.user is required'],
  [{ global: { zone: 'hunter2' }, store: { enabled: true, user: 'me' } }, 'store.global.zone must be integer'],
])('refuses %j by path, without the value', async (values, fault) => {
  await expect(checkValues(chart, values)).rejects.toMatchObject({
    code: 'bad-values',
    message: `the values break the chart's schema: ${fault}`,
  });
});

const withPattern = (pattern) =>
  chartOf({ 'values.schema.json': { properties: { host: { pattern }, port: { pattern: '^\\d+$' } } } });

test('refuses a value by its field where a backtracking pattern would never end', async () => {
  const hosts = withPattern('^([a-z0-9]+[.-]?)+$');
  await expect(checkValues(hosts, { host: 'a.example', port: '80' })).resolves.toBeUndefined();
  await expect(checkValues(hosts, { host: `${'a'.repeat(57)}/` })).rejects.toThrow(/schema: host must match pattern/);
});

test('does the same for a key', async () => {
  const schema = { patternProperties: { '^(a+)+$': {} }, additionalProperties: false };
  const key = `${'a'.repeat(60)}!`;
  await expect(checkValues(chartOf({ 'values.schema.json': schema }), { aa: 1, [key]: 1 })).rejects.toThrow(
    `schema: ${key} is not a key`,
  );
});

test.each([
  ['(?i)^WEB', 'web-1'],
  ['^[[:alpha:]]+\\z', 'web'],
  ['eb', 'web-1'],
])('reads the pattern %s as Go does', async (pattern, host) => {
  await expect(checkValues(withPattern(pattern), { host })).resolves.toBeUndefined();
  await expect(checkValues(withPattern(pattern), { host: '1' })).rejects.toThrow('host must match');
});

test('refuses a pattern that Helm refuses', async () => {
  await expect(checkValues(withPattern('^(?!a)'), {})).rejects.toThrow('the pattern "^(?!a)", which Helm does not');
});

test('leaves a schema that refers to a URL to helm', async () => {
  await expect(
    checkValues(chartOf({ 'values.schema.json': { $ref: 'https://example.com/s.json' } }), {}),
  ).resolves.toBeUndefined();
});
