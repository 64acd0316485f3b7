import { CertificateAuthority } from '@beachhead/certificates';
import { beforeAll, expect, test } from '@jest/globals';
import { bundleOf } from './hub-trust.ts';

let own: CertificateAuthority;
let next: CertificateAuthority;
beforeAll(async () => {
  [own, next] = await Promise.all([CertificateAuthority.create('own'), CertificateAuthority.create('next')]);
});

test("has the hub's own CA first, and each other once, however it was written", () => {
  const listed = { b: own.cert, a: `# from May\r\n${next.cert.replaceAll('\n', '\r\n')}${next.cert}` };
  expect(bundleOf(own.cert, listed)).toEqual({ bundle: own.cert + next.cert });
});

test("has the listed CAs alone when the hub's own is unknown", () => {
  expect(bundleOf('', { a: next.cert })).toEqual({ bundle: next.cert });
});

test.each<[string, () => string]>([
  ['the key "a" holds no PEM certificate', () => 'next.crt'],
  ['the key "a" has a PEM block that is cut short', () => next.cert + next.cert.slice(0, 200)],
  ['the key "a" has something other than a certificate as block 2', () => next.cert + next.key],
  ['the key "a" has a damaged certificate as block 1', () => next.cert.replace('\nMII', '\nAAA')],
  ['it holds more than 32 KiB of certificates', () => next.cert.repeat(100)],
])('hands out none of a list of which %s', (fault, text) => {
  expect(bundleOf(own.cert, { a: text() })).toEqual({ bundle: own.cert, fault });
});
