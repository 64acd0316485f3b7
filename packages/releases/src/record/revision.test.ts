import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { gunzipSync } from 'node:zlib';
import { decodePayload, Revision } from './revision.ts';

test('writes one gzip stream of the whole release, however often its info and hooks change', async () => {
  const text = fc.string({ unit: 'grapheme', size: 'medium' });
  const property = fc.asyncProperty(text, text, fc.array(text, { maxLength: 3 }), async (manifest, notes, names) => {
    const hooks = names.length > 0 ? names.map((name) => ({ name })) : undefined;
    const chart = notes.length % 2 ? { values: { manifest } } : undefined;
    const payload = { name: 'a', namespace: 'n', version: 2, unknown: [1], chart, manifest, hooks };
    const revision = await Revision.of({ ...payload, info: { status: 'pending-install' } });
    revision.encode();
    revision.info = { status: 'deployed', notes };

    const stored = revision.encode();
    const expected = { ...payload, info: { status: 'deployed', notes } };
    expect(JSON.parse(gunzipSync(Buffer.from(stored.toString(), 'base64')).toString())).toEqual(expected);
    expect(await revision.manifest()).toBe(manifest);
    expect(await decodePayload(stored.toString('base64'))).toEqual(expected);
  });
  await fc.assert(property, { seed: 1 });
});
