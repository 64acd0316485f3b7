import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { exactJson, parseExactJson } from './json.ts';

test('keeps every 64-bit integer, as a number where that is exact', () => {
  const property = fc.property(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n), (id) => {
    const text = `{"id":${id},"ids":[${id}],"text":":${id}","half":0.5}`;
    const value = parseExactJson(text);
    expect(value.id).toBe(Number.isSafeInteger(Number(id)) ? Number(id) : id);
    expect(exactJson({ ...value, absent: undefined })).toBe(text);
  });
  fc.assert(property, { seed: 1 });
});
