import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { gunzipSync, gzipSync } from 'node:zlib';
import { ChartError } from '../chart-error.ts';
import { packedFiles } from '../fixtures/packed-files.ts';
import { defaultLimits } from '../limits.ts';
import { mayHaveSchema } from '../deprecated.ts';
import { readChart, readDefaults, readMetadata } from './chart.ts';

const minimal = { 'web/Chart.yaml': 'name: web\nversion: 1.0.0' };

test('reads metadata, values, schema and files', async () => {
  const chart = await readChart(
    await packedFiles({
      'web/Chart.yaml': '\uFEFFapiVersion: v2\nname: web\nversion: 1.0.0\nappVersion: 2\nkubeVersion: ">=1.30"',
      'web/values.yaml': 'enabled: yes',
      'web/values.schema.json': '{"type":"object"}',
      'web/charts/sub/Chart.yaml': 'name: sub\nversion: 9.0.0',
      'web/link': { linkTo: '../elsewhere' },
    }),
  );
  expect(chart).toMatchObject({
    metadata: { apiVersion: 'v2', name: 'web', version: '1.0.0', appVersion: '2', kubeVersion: '>=1.30' },
    values: { enabled: true },
    schema: { type: 'object' },
  });
  expect([...chart.files.keys()]).toEqual(['Chart.yaml', 'values.yaml', 'values.schema.json', 'charts/sub/Chart.yaml']);
});

test.each([
  ['web/values.yaml', false],
  ['web/values.schema.json', true],
  ['web/charts/sub/values.schema.json', true],
  ['web/charts/sub-1.0.0.tgz', true],
])('a chart with %s may have a schema: %s', async (path, expected) => {
  expect(await mayHaveSchema(await packedFiles({ ...minimal, [path]: '{}' }))).toBe(expected);
});

test.each([
  [{ 'web/values.yaml': '' }, /no Chart.yaml/],
  [{ 'web/Chart.yaml': 'name: ../web\nversion: 1.0.0' }, /"name" in/],
  [{ 'web/Chart.yaml': 'name: web\nversion: ../1' }, /"version" in/],
  [{ ...minimal, 'web/values.yaml': 'a: b: c' }, /values.yaml cannot be read: line 1/],
  [{ ...minimal, 'web/values.schema.json': '{' }, /not valid JSON/],
  [{ ...minimal, 'web/../../x': '' }, /outside the chart/],
  [{ ...minimal, 'web\\..\\x': '' }, /outside the chart/],
  [{ ...minimal, '/web/x': '' }, /outside the chart/],
])('refuses the archive %j', async (files, message) => {
  await expect(readChart(await packedFiles(files))).rejects.toMatchObject({
    code: 'bad-archive',
    message: expect.stringMatching(message),
  });
});

test.each([readChart, readMetadata])('stops unpacking at the limit (%#)', async (read) => {
  const archive = await packedFiles({ ...minimal, 'web/big': '0'.repeat(2_000_000) });
  await expect(read(archive, { ...defaultLimits, unpacked: 100_000 })).rejects.toMatchObject({ code: 'too-large' });
});

test('does not parse a huge file', async () => {
  const archive = await packedFiles({ 'web/Chart.yaml': 'a: 1\n'.repeat(2_000_000) });
  await expect(readMetadata(archive)).rejects.toThrow(/Chart.yaml is larger than/);
});

test('refuses an archive that was cut short anywhere', async () => {
  const archive = await packedFiles({ ...minimal, 'web/values.yaml': 'a: 1' });
  for (let length = 0; length < archive.length; length += 7) {
    await expect(readMetadata(archive.subarray(0, length))).rejects.toMatchObject({ code: 'bad-archive' });
  }
});

test('gives a chart or a ChartError for a tar file with any damage', async () => {
  const tar = gunzipSync(await packedFiles({ ...minimal, 'web/values.yaml': 'a: 1' }));
  await fc.assert(
    fc.asyncProperty(fc.nat(tar.length - 1), fc.nat(255), fc.boolean(), (position, byte, cut) => {
      const damaged = cut ? tar.subarray(0, position) : Buffer.from(tar).fill(byte, position, position + 1);
      return readChart(gzipSync(damaged)).then(
        (chart) => chart.metadata.name !== '',
        (error) => error instanceof ChartError,
      );
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  ['Chart.yaml', `name: web\nversion: 1.0.0\na: [${'1,'.repeat(10_000)}]`, /Chart.yaml cannot be read: .* 25,000 YAML/],
  ['values.yaml', `a: |\n x${'\n'.repeat(300_000)} x`, /values.yaml cannot be read: .* 250,000 YAML/],
  ['values.schema.json', ' '.repeat(6e6), /values.schema.json is larger than the 5 MiB/],
])('names a %s that is too large to parse', async (file, text, message) => {
  await expect(readDefaults(await packedFiles({ ...minimal, [`web/${file}`]: text }))).rejects.toThrow(message);
});
