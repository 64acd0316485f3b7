import { expect, test } from '@jest/globals';
import { packedFiles } from '../fixtures/packed-files.ts';
import { checkValues } from '../schema/check-values.ts';
import { readChart } from './chart.ts';
import { needsOutline, outlineOf } from './outline.ts';

const chartWith = (files) =>
  packedFiles({
    'app/Chart.yaml': '{apiVersion: v2, name: app, version: 1.0.0}',
    ...Object.fromEntries(Object.entries(files).map(([path, text]) => [`app/${path}`, text])),
  });

test.each([
  [{ $schema: 'http://json-schema.org/draft-07/schema#', properties: { a: { $ref: '#/$defs/a' } } }, 'local'],
  [{ properties: { $ref: { type: 'string' } } }, 'local'],
  [{ properties: { a: { $ref: 'https://schemas.example/a.json' } } }, 'external'],
  [{ allOf: [{ $ref: '../other.json#/a' }] }, 'external'],
  [{ $dynamicRef: 'file:///other.json' }, 'external'],
  [{ $schema: 'https://schemas.example/dialect' }, 'external'],
])('takes the schema %j for %s, in a subchart too', async (schema, expected) => {
  for (const path of ['values.schema.json', 'charts/inner/values.schema.json']) {
    expect((await outlineOf(await chartWith({ [path]: JSON.stringify(schema) }))).schemas).toBe(expected);
  }
});

test('keeps the crds/ folders and what enables them, and no template', async () => {
  const files = { 'crds/a.yaml': '', 'crds/README.md': '', 'templates/a.yaml': '', 'charts/inner/values.yaml': '' };
  const { schemas, skeleton } = await outlineOf(await chartWith(files));
  expect([schemas, Object.keys(skeleton)]).toEqual([
    'none',
    ['chart/Chart.yaml', 'chart/crds/a.yaml', 'chart/charts/inner/values.yaml'],
  ]);
  expect(await needsOutline(await chartWith({ 'templates/a.yaml': '' }))).toBe(false);
});

test('holds values to the part of a schema that lies within the chart', async () => {
  const outside = { $ref: 'https://schemas.example/a.json' };
  const properties = { size: { type: 'integer' }, any: outside, either: { oneOf: [outside, { type: 'string' }] } };
  const chart = await readChart(await chartWith({ 'values.schema.json': JSON.stringify({ properties }) }));
  await expect(checkValues(chart, { size: 1, any: [], either: 'text' })).resolves.toBeUndefined();
  await expect(checkValues(chart, { size: 'big' })).rejects.toThrow('size must be integer');
});
