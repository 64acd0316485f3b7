import { afterAll, expect, test } from '@jest/globals';
import { randomUUID } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { digestOf } from '../digest.ts';
import { packedFiles } from '../fixtures/packed-files.ts';
import { signatureTagOf } from '../oci/artifact-repository.ts';
import { CHART_TYPE, CONFIG_TYPE, MANIFEST_TYPE } from '../oci/manifest.ts';
import { artifactWith, filesArtifactOf, type OciArtifact } from './artifact.ts';
import { descriptorOf } from './layout.ts';
import { openBundle, type Bundle } from './open-bundle.ts';
import { writeBundle, type ChartToBundle, type SourceToBundle } from './write-bundle.ts';

const directory = mkdtempSync(join(tmpdir(), 'bundle-'));
const opened: Bundle[] = [];
afterAll(async () => {
  await Promise.all(opened.map((bundle) => bundle.close()));
  rmSync(directory, { recursive: true });
});

async function open(bytes: Buffer): Promise<Bundle> {
  const path = join(directory, randomUUID());
  writeFileSync(path, bytes);
  opened.push(await openBundle(path));
  return opened.at(-1);
}

async function bytesOf(charts: ChartToBundle[], sources: SourceToBundle[] = []): Promise<Buffer> {
  const path = join(directory, randomUUID());
  await writeBundle(path, charts, undefined, sources);
  return readFileSync(path);
}

const archive = await packedFiles({ 'dns/Chart.yaml': 'name: dns\nversion: 1.0.0' });
const plain = { name: 'dns', version: '1.0.0', archive };
const EMPTY = Buffer.from('{}');

/** As `helm push` at that time would store it. */
const pushedAt = (created: string) => artifactWith([CONFIG_TYPE, EMPTY], [[CHART_TYPE, archive]], { created });

function signature(text: string, subject?: OciArtifact): OciArtifact {
  const [payload, config] = [Buffer.from('payload'), descriptorOf('application/json', EMPTY)];
  const annotations = { 'dev.cosignproject.cosign/signature': text };
  const layers = [{ ...descriptorOf('application/json', payload), annotations }];
  const bytes = Buffer.from(JSON.stringify({ schemaVersion: 2, config, layers, subject: subject?.manifest }));
  const contents = new Map([bytes, payload, EMPTY].map((one) => [digestOf(one), one]));
  return { manifest: descriptorOf(MANIFEST_TYPE, bytes), contents };
}

function from(created: string, signatures: OciArtifact[], ...checks: 'signature'[]): ChartToBundle {
  return { ...plain, origins: [`oci://${created}`], artifact: { ...pushedAt(created), signatures }, checks };
}

const files = (content: string): SourceToBundle => ({
  name: 'git-x',
  tag: 'a',
  kind: 'GitRepository',
  revision: `sha1:${'0'.repeat(40)}`,
  origins: ['git.example/x'],
  artifact: filesArtifactOf(Buffer.from(content), `sha1:${'0'.repeat(40)}`),
});

test('opens a bundle that commit 9afbeb7 wrote, and writes the same bytes for its contents', async () => {
  const bytes = gunzipSync(readFileSync(new URL('../fixtures/format-1-bundle.tar.gz', import.meta.url)));
  const bundle = await open(bytes);
  const facts = {
    name: 'dns',
    version: '1.0.0+b.7',
    origins: ['oci://origin'],
    images: ['example.org/dns:1'],
    caveats: ['why'],
  };
  expect(bundle).toMatchObject({ format: 1, charts: [{ ...facts, tag: '1.0.0_b.7', signatures: [] }], sources: [] });
  const again = await bytesOf([{ ...facts, archive: await bundle.read(bundle.charts[0].archive) }]);
  expect(digestOf(again)).toBe(digestOf(bytes));
});

test.each([
  ['an unsigned chart of a registry', 1, [from('monday', [])], []],
  ['a signature', 2, [from('monday', [signature('a')])], []],
  ['a provenance file', 2, [{ ...plain, provenance: Buffer.from('signed') }], []],
  ['a source', 2, [plain], [files('x')]],
])('%s needs format %d', async (_, format, charts, sources) => {
  expect((await open(await bytesOf(charts, sources))).format).toBe(format);
});

test('keeps the signatures that two origins have for one manifest, in any order', async () => {
  const original = pushedAt('monday');
  const referrer = signature('c', original);
  const charts = [from('monday', [signature('a'), referrer]), from('monday', [signature('b'), referrer]), plain];
  const bytes = await bytesOf(charts);
  expect(digestOf(await bytesOf(charts.toReversed()))).toBe(digestOf(bytes));

  const bundle = await open(bytes);
  const { tags, referrers } = bundle.repositories.get('dns');
  expect(tags.get('1.0.0').digest).toBe(original.manifest.digest);
  expect([...referrers.keys()]).toEqual([referrer.manifest.digest]);
  const { layers } = JSON.parse(String(await bundle.read(tags.get(signatureTagOf(original.manifest.digest)))));
  expect(layers.flatMap(({ annotations }) => Object.values(annotations)).sort()).toEqual(['a', 'b']);
});

test.each(['monday', 'friday'])('gives a tag to the manifest of %s if only that one is verified', async (verified) => {
  const charts = ['monday', 'friday'].map((day) =>
    from(day, [signature(day)], ...(day === verified ? ['signature'] : [])),
  );
  expect((await open(await bytesOf(charts))).charts[0].manifest.digest).toBe(pushedAt(verified).manifest.digest);
});

test('refuses two manifests of one archive that are both verified, and two contents of one source', async () => {
  const charts = ['monday', 'friday'].map((day) => from(day, [signature(day)], 'signature'));
  await expect(bytesOf(charts)).rejects.toThrow('is verified from oci://friday and oci://monday');
  await expect(bytesOf([], [files('x'), files('y')])).rejects.toThrow('git.example/x changed between two downloads');
});

test.each([
  ['payload', 'a layer of a signature of dns, is damaged'],
  ['the files', 'a layer of GitRepository git.example/x, is damaged'],
])('names what a damaged "%s" belongs to', async (text, message) => {
  const bytes = await bytesOf([from('monday', [signature('a')])], [files('the files')]);
  bytes[bytes.indexOf(text)] ^= 1;
  await expect(open(bytes)).rejects.toThrow(message);
});
