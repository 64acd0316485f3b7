import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { randomBytes } from 'node:crypto';
import type { Render } from '../render.ts';
import { signedRenderIn, secretsOf, tailNamesOf } from './render-secrets.ts';
import {
  CHUNK_BYTES,
  MOST_CHUNKS,
  signRender,
  type SignedRender,
  type Subject,
  verifyRender,
} from './signed-render.ts';
import { signerFor } from './signing-key.ts';

const sign = signerFor(Buffer.alloc(32, 1));
const subject: Subject = { uid: 'u-1', namespace: 'shop', name: 'app', input: 'first' };
const seeded = { seed: 8, numRuns: 60 };

function renderOf(data: unknown): Render {
  const objects = [{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace: 'shop', name: 'app' }, data }];
  return { input: 'first', chart: { name: 'app', version: '1.0.0', digest: 'sha256:0' }, objects, hooks: [] };
}

const noise = (bytes: number): string => randomBytes(bytes).toString('base64');
const large = renderOf(noise(2.5 * CHUNK_BYTES));
const signed = await signRender(sign, subject, large);
const small = await signRender(sign, subject, { ...renderOf('small'), approvedFor: 'ana' });

test('a render comes back from its Secrets, none of which is over 512 KiB', async () => {
  const { head, tails } = secretsOf('operators', subject, signed);
  expect(tailNamesOf(head)).toEqual(tails.map(({ metadata }) => metadata.name));
  expect(tails).toHaveLength(2);
  for (const secret of [head, ...tails]) expect(JSON.stringify(secret).length).toBeLessThan(512 * 1024);
  expect(await verifyRender(sign, subject, signedRenderIn(head, tails))).toEqual(large);
  expect(await verifyRender(sign, subject, signedRenderIn(head, [tails[0], undefined]))).toBeUndefined();
});

test.each<[string, Partial<Subject>]>([
  ['moved to another namespace', { namespace: 'bank' }],
  ['moved to another name', { name: 'other' }],
  ['moved across the border of namespace and name', { namespace: 'sho', name: 'papp' }],
  ['replayed for a HelmChart that was made anew', { uid: 'u-2' }],
  ['replayed for a later input', { input: 'second' }],
])('a render is refused when %s', async (_, change) => {
  expect(await verifyRender(sign, { ...subject, ...change }, signed)).toBeUndefined();
});

test.each<[string, () => SignedRender | Promise<SignedRender>]>([
  ['signed with another key', () => signRender(signerFor(Buffer.alloc(32, 2)), subject, large)],
  ['without a signature', () => ({ ...signed, mac: '' })],
  ['with a signature of as many characters, but more bytes', () => ({ ...signed, mac: 'é'.repeat(64) })],
  ['without chunks', () => ({ ...signed, chunks: [] })],
  ['without its last chunk', () => ({ ...signed, chunks: signed.chunks.slice(0, -1) })],
  ['with its chunks in another order', () => ({ ...signed, chunks: signed.chunks.toReversed() })],
  [
    'with the chunks of another render after its own',
    () => ({ ...signed, chunks: [...signed.chunks, ...small.chunks] }),
  ],
  [
    'with another approver',
    async () => ({
      ...(await signRender(sign, subject, { ...renderOf('small'), approvedFor: 'root' })),
      mac: small.mac,
    }),
  ],
])('a render is refused %s', async (_, forge) => {
  expect(await verifyRender(sign, subject, await forge())).toBeUndefined();
});

test('any render survives its signature', async () => {
  const property = fc.asyncProperty(fc.json({ stringUnit: 'binary' }), async (text) => {
    const render = renderOf(text);
    expect(await verifyRender(sign, subject, await signRender(sign, subject, render))).toEqual(render);
  });
  await fc.assert(property, seeded);
});

test('a render with any bit changed, or cut off at any byte, is refused', async () => {
  const packed = Buffer.concat(small.chunks);
  const property = fc.asyncProperty(fc.nat(packed.length - 1), fc.nat(7), async (at, bit) => {
    const changed = Buffer.from(packed);
    changed.writeUInt8(packed.readUInt8(at) ^ (1 << bit), at);
    for (const chunk of [changed, packed.subarray(0, at)]) {
      expect(await verifyRender(sign, subject, { ...small, chunks: [chunk] })).toBeUndefined();
    }
  });
  await fc.assert(property, seeded);
});

test.each(['-3', '1e9', 'many', '2.5', ''])('a head that claims %j chunks costs a bounded number of reads', (count) => {
  const { head } = secretsOf('operators', subject, small);
  expect(tailNamesOf({ ...head, data: { count: btoa(count) } }).length).toBeLessThan(MOST_CHUNKS);
});

test('a render that needs too many Secrets is refused as too large', async () => {
  const huge = renderOf(noise(MOST_CHUNKS * CHUNK_BYTES));
  await expect(signRender(sign, subject, huge)).rejects.toMatchObject({ reason: 'RenderTooLarge', remedy: 'stall' });
});
