import { ChartError, digestOf } from '@beachhead/charts';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { bucketRevisionOf, parseListing } from './listing.ts';

const page = (inside) =>
  `<?xml version="1.0"?>\n<ListBucketResult xmlns="http://s3.amazonaws.com/doc/2006-03-01/">${inside}</ListBucketResult>`;
const entry = (key, etag = '&quot;e&quot;', size = '1') =>
  `<Contents><Key>${key}</Key><ETag>${etag}</ETag><Size>${size}</Size></Contents>`;
const runs = { seed: 5, numRuns: 200 };

test.each(['"e"', '&quot;e&quot;', '&#34;e&#34;', '&#x22;e&#x22;', 'e'])('reads the ETag %s without quotes', (etag) => {
  expect(parseListing(page(entry('a', etag))).objects).toEqual([{ key: 'a', etag: 'e', size: 1 }]);
});

test.each([
  ['007', '007'],
  [' true ', ' true '],
  ['a+b%20', 'a+b%20'],
  ['&amp;lt;&amp;#34;', '&lt;&#34;'],
])('keeps the spelling of the key %j', (written, key) => {
  expect(parseListing(page(entry(written))).objects[0].key).toBe(key);
});

test('reads a full page, with all its entities, and the token for the next', () => {
  const more = '<IsTruncated>true</IsTruncated><NextContinuationToken>0123</NextContinuationToken>';
  const { objects, next } = parseListing(page(entry('a&amp;b').repeat(1000) + more));
  expect([objects.length, objects[999].etag, next]).toEqual([1000, 'e', '0123']);
});

test('reads an empty bucket', () => {
  expect(parseListing(page('<IsTruncated>false</IsTruncated>'))).toEqual({ objects: [] });
});

test.each([
  ['nothing', '', 'not well-formed'],
  ['a login page', '<!DOCTYPE html><html></html>', 'web page'],
  ['an error', '<Error><Code>SlowDown</Code></Error>', 'no ListBucketResult'],
  ['a page that breaks off', page(entry('a') + entry('b')).slice(0, -30), 'not well-formed'],
  ['a page that hides the rest', page('<IsTruncated>true</IsTruncated>'), 'no continuation token'],
  ['an object with no key', page('<Contents/>'), 'no key'],
  ['an object with no ETag', page(entry('a', '')), 'no ETag'],
  ['a negative size', page(entry('a', 'e', '-1')), 'size'],
  ['an endless key', page(entry('a'.repeat(1025))), 'longer than'],
])('does not take %s for a listing', (_, xml, cause) => {
  expect(() => parseListing(xml)).toThrow(cause);
});

test('gives back any URL-encoded keys', () => {
  fc.assert(
    fc.property(fc.array(fc.string({ unit: 'binary', minLength: 1 })), (keys) => {
      const entries = keys.map((key) => entry(encodeURIComponent(key).replaceAll('%20', '+')));
      const { objects } = parseListing(page(`<EncodingType>url</EncodingType>${entries.join('')}`));
      expect(objects.map(({ key }) => key)).toEqual(keys);
    }),
    runs,
  );
});

test('meets a damaged page with a listing or a typed error', () => {
  const whole = page(entry('a') + entry('b'));
  fc.assert(
    fc.property(fc.nat(whole.length), fc.nat(30), fc.string(), (at, cut, noise) => {
      let outcome;
      try {
        outcome = parseListing(whole.slice(0, at) + noise + whole.slice(at + cut)).objects;
      } catch (error) {
        outcome = error;
      }
      expect(Array.isArray(outcome) || outcome instanceof ChartError).toBe(true);
    }),
    runs,
  );
});

test('hashes keys and ETags in the order of their bytes', () => {
  const objects = ['😀', 'a', '～', 'B'].map((key, size) => ({ key, etag: `e${size}`, size }));
  expect(bucketRevisionOf(objects)).toBe(digestOf('B e3\na e1\n～ e2\n😀 e0\n'));
});
