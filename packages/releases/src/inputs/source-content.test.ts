import { expect, test } from '@jest/globals';
import { contentOf } from './source-content.ts';

const textsIn = (kind, field, bytes) => {
  const source = { kind, metadata: { namespace: 'team', name: 'all' }, [field]: { a: bytes.toString('base64') } };
  return contentOf(source, new AbortController().signal).texts('.');
};

test.each([
  ['Secret', 'data'],
  ['ConfigMap', 'binaryData'],
])('a key of a %s must be UTF-8, with or without its mark', async (kind, field) => {
  expect(await textsIn(kind, field, Buffer.from('\ufeffnote: café'))).toMatchObject([{ text: 'note: café' }]);
  for (const encoding of ['latin1', 'utf16le']) {
    await expect(textsIn(kind, field, Buffer.from('note: café', encoding))).rejects.toThrow(
      `key "a" of ${kind} team/all is not UTF-8 text`,
    );
  }
});
