import { afterAll, describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { randomUUID } from 'node:crypto';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { digestOf } from '../digest.ts';
import { packedFiles } from '../fixtures/packed-files.ts';
import { BundleError } from './layout.ts';
import { openBundle } from './open-bundle.ts';
import { writeBundle, type ChartToBundle } from './write-bundle.ts';

const directory = mkdtempSync(join(tmpdir(), 'bundle-'));
afterAll(() => rmSync(directory, { recursive: true }));
const quick = { seed: 7, numRuns: 60 };

async function chart(name: string, version: string, more = ''): Promise<ChartToBundle> {
  const archive = await packedFiles({ 'x/Chart.yaml': `name: x\nversion: ${version}\n${more}` });
  return { name, version, archive, origins: [`oci://origin/${more.length}`], images: [`example.org/${name}:1`] };
}

function fileOf(bytes: Uint8Array): string {
  const path = join(directory, randomUUID());
  writeFileSync(path, bytes);
  return path;
}

async function bytesOf(charts: ChartToBundle[]): Promise<Buffer> {
  const path = join(directory, randomUUID());
  await writeBundle(path, charts);
  return readFileSync(path);
}

/** All that a reader of the bundle can see, or why it was refused. */
async function seenIn(bytes: Uint8Array): Promise<unknown> {
  try {
    const bundle = await openBundle(fileOf(bytes));
    const blobs = bundle.charts.flatMap(({ manifest, config, archive }) => [manifest, config, archive]);
    const digests = await Promise.all(blobs.map(async (blob) => digestOf(await bundle.read(blob))));
    await bundle.close();
    return { charts: bundle.charts, digests };
  } catch (error) {
    if (error instanceof BundleError) return error.message;
    throw error;
  }
}

const charts = await Promise.all([chart('dns', '1.0.0+b.7'), chart('dns', 'v2.0.0'), chart('team/web', '3.0.0-rc.1')]);
const sound = await bytesOf(charts);
const soundBundle = await openBundle(fileOf(sound));
afterAll(() => soundBundle.close());

describe('writeBundle', () => {
  test('gives the same bytes whatever the order and repetition of the charts', async () => {
    await fc.assert(
      fc.asyncProperty(fc.shuffledSubarray([...charts, ...charts], { minLength: 5 }), async (shuffled) => {
        expect(digestOf(await bytesOf(shuffled))).toBe(digestOf(sound));
      }),
      { ...quick, numRuns: 10 },
    );
  });

  test('stores each archive untouched, under the tag that helm would give it', () => {
    const tags = [...soundBundle.repositories].map(([name, repository]) => [name, ...repository.tags.keys()]);
    expect(tags).toEqual([
      ['dns', '1.0.0_b.7', 'v2.0.0'],
      ['team/web', '3.0.0-rc.1'],
    ]);
    const stored = soundBundle.charts.map(({ archive: { offset, size } }) => sound.subarray(offset, offset + size));
    expect(stored).toEqual(charts.map(({ archive }) => archive));
    expect(soundBundle.charts[0]).toMatchObject({ version: '1.0.0+b.7', images: ['example.org/dns:1'] });
  });

  test('writes as strings the numbers of Chart.yaml that helm reads as strings', async () => {
    const more = 'appVersion: 1.5\ndeprecated: true\nannotations: {enabled: true}\nkeywords: [7]';
    const bundle = await openBundle(fileOf(await bytesOf([await chart('x', '1.0.0', more)])));
    const configs = await Promise.all(bundle.charts.map(async ({ config }) => String(await bundle.read(config))));
    await bundle.close();
    expect(JSON.parse(configs.join())).toMatchObject({
      appVersion: '1.5',
      deprecated: true,
      annotations: { enabled: 'true' },
      keywords: ['7'],
    });
  });

  test.each(['1.0.0', 'v1.0.0'])(
    'refuses other bytes for 1.0.0 under the version %s, naming both origins',
    async (version) => {
      const pair = [await chart('dns', '1.0.0'), await chart('dns', version, 'x: 1')];
      const before = readdirSync(directory);
      await expect(bytesOf(pair)).rejects.toThrow(/different bytes(?=.*oci:\/\/origin\/0)(?=.*oci:\/\/origin\/4)/);
      expect(readdirSync(directory)).toEqual(before);
    },
  );

  test('refuses a name that no registry can hold', async () => {
    await expect(bytesOf([await chart('MyChart', '1.0.0')])).rejects.toThrow('cannot hold a chart named "MyChart"');
  });
});

describe('openBundle', () => {
  const flipped = (position: number, bit = 0): Buffer => {
    const bytes = Buffer.from(sound);
    bytes.writeUInt8(bytes.readUInt8(position) ^ (1 << bit), position);
    return bytes;
  };
  const edited = (from: string, to: string): Buffer =>
    Buffer.from(sound.toString('latin1').replace(from, to), 'latin1');

  test('names the blob that is damaged, incomplete or missing, and its chart', async () => {
    for (const { name, version, ...chartBlobs } of soundBundle.charts) {
      for (const role of ['manifest', 'config', 'archive'] as const) {
        const { digest, offset, size } = chartBlobs[role];
        const blob = `blob ${digest}, the ${role} of ${name} ${version},`;
        const without = Buffer.concat([
          sound.subarray(0, offset - 512),
          sound.subarray(offset + Math.ceil(size / 512) * 512),
        ]);
        expect(await seenIn(flipped(offset + size - 1))).toContain(`${blob} is damaged`);
        expect(await seenIn(without)).toContain(`${blob} is missing`);
        expect(await seenIn(sound.subarray(0, offset + 1))).toContain(`within "blobs/${digest.replace(':', '/')}"`);
      }
    }
  });

  test('never shows other contents after a flipped bit', async () => {
    const expected = await seenIn(sound);
    await fc.assert(
      fc.asyncProperty(fc.noBias(fc.nat(sound.length - 1)), fc.nat(7), async (position, bit) => {
        const seen = await seenIn(flipped(position, bit));
        if (typeof seen !== 'string') expect(seen).toEqual(expected);
      }),
      { ...quick, numRuns: 200 },
    );
  });

  test('refuses a file that is cut anywhere', async () => {
    const blocks = fc.nat(sound.length / 512 - 1).map((count) => count * 512);
    await fc.assert(
      fc.asyncProperty(fc.oneof(fc.nat(sound.length - 1), blocks), async (length) => {
        expect(await seenIn(sound.subarray(0, length))).toMatch(/cut short|is not a bundle/);
      }),
      quick,
    );
  });

  test('refuses junk, alone or after a bundle', async () => {
    const junk = fc.uint8Array({ min: 32, minLength: 1, maxLength: 2000, size: 'max' });
    await fc.assert(
      fc.asyncProperty(junk, async (bytes) => {
        expect(await seenIn(bytes)).toContain('is not a bundle');
        expect(await seenIn(Buffer.concat([sound, bytes]))).toContain('garbled after byte');
      }),
      { ...quick, numRuns: 20 },
    );
  });

  test.each([
    ['a changed tag', () => edited('dns/v2.0.0', 'dns/v2.0.1'), 'index.json does not match its own checksum'],
    ['a later format', () => edited('format":"1"', 'format":"9"'), 'reads formats up to 2. Upgrade Beachhead'],
    ["another tool's layout", () => edited('bundle.format', 'other.project'), 'has no bundle format'],
    ['a compressed bundle', () => gzipSync(sound), 'run gunzip'],
    ['a tar of other files', () => gunzipSync(charts[0].archive), 'is not a bundle'],
  ])('explains %s', async (_, bytes, message) => {
    expect(await seenIn(bytes())).toContain(message);
  });

  test('says why a path cannot be read', async () => {
    await expect(openBundle(join(directory, 'absent'))).rejects.toThrow('there is no such file');
    await expect(openBundle(directory)).rejects.toThrow('is not a file');
  });
});
