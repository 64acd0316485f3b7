import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parseManifest } from './parse-manifest.ts';
import { manifestOf } from './write-manifest.ts';

test('what is written is read back as it was', async () => {
  const text = fc.oneof(
    fc.string({ unit: 'grapheme' }),
    fc.constantFrom('yes', 'y', '0755', '0o7', '1e3', '~', '<<', '=', '---\n', '\u2028', '\x85', ''),
  );
  const key = text.filter((one) => one !== '__proto__');
  const data = fc.dictionary(
    key,
    fc.oneof(text, fc.integer(), fc.boolean(), fc.constantFrom(null, 2n ** 60n, 1e21, 0.5), fc.array(text)),
  );
  const property = fc.asyncProperty(data, async (spec) => {
    const object = { apiVersion: 'v1', kind: 'Any', metadata: { name: 'a' }, spec };
    expect(await parseManifest(await manifestOf([object, object]))).toEqual([object, object]);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
