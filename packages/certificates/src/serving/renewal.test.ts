import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { X509Certificate } from 'node:crypto';
import { CertificateAuthority } from '../certificate-authority.ts';
import { certificatesIn, expiryOf, hostNames, hostNamesOf, servingPairIn, validityFrom } from './certificate-fields.ts';
import { type Renewal, renew } from './renewal.ts';

type Data = Record<string, string>;

const DAY = 86_400_000;
const START = Date.parse('2030-01-01T00:00:00Z');
const policy = { name: 'test', hosts: ['a.example'], lifetime: 90 * DAY, caLifetime: 360 * DAY };

const at = (day: number, data: Data, hosts = policy.hosts, shared = true): Promise<Renewal> =>
  renew(data, { ...policy, hosts }, { now: START + day * DAY, shared });
const leafOf = (data: Data): X509Certificate => new X509Certificate(data['tls.crt'] ?? '');
const trusts = (client: Data, server: Data, now: number): boolean =>
  expiryOf(leafOf(server)) > now &&
  certificatesIn(client['ca.crt']).some((ca) => expiryOf(ca) > now && leafOf(server).verify(ca.publicKey));

test('changes nothing until two thirds of the certificate’s life, and then keeps the CA', async () => {
  const first = await at(0, {});
  expect(first.due).toBe(START + 60 * DAY);
  expect(await at(59, first.data)).toEqual(first);
  const { data } = await at(60, first.data);
  expect(expiryOf(leafOf(data))).toBe(START + 150 * DAY);
  expect(data['ca.crt']).toBe(first.data['ca.crt']);
});

test('hands out a new CA before it signs, and drops the old one when it expires', async () => {
  const { data: first } = await at(0, {});
  const { data: announced } = await at(240, first);
  const { data: handedOver } = await at(300, announced);
  const { data: last } = await at(360, handedOver);
  const [old, next] = certificatesIn(announced['ca.crt']).map(String);
  const signerOf = (data: Data): string[] =>
    certificatesIn(data['ca.crt'])
      .filter((ca) => leafOf(data).verify(ca.publicKey))
      .map(String);
  expect(old).toBe(first['ca.crt']);
  expect([announced, handedOver, last].map(signerOf)).toEqual([[old], [next], [next]]);
  expect([handedOver['ca.crt'], last['ca.crt']]).toEqual([announced['ca.crt'], next]);
});

test('is always trusted by a client whose CA bundle is one change behind or ahead, whatever the lifetimes', async () => {
  const days = fc.integer({ min: 1, max: 400 }).map((count) => count * DAY);
  const lives = fc.tuple(days, days).filter(([leaf, ca]) => ca < leaf * 5);
  const property = fc.asyncProperty(lives, async ([lifetime, caLifetime]) => {
    const step = (data: Data, now: number): Promise<Renewal> =>
      renew(data, { ...policy, lifetime, caLifetime }, { now, shared: true });
    let before = await step({}, START);
    while (before.due < START + 2 * caLifetime) {
      const now = Math.ceil(before.due);
      const after = await step(before.data, now);
      expect([trusts(before.data, after.data, now), trusts(after.data, before.data, now)]).toEqual([true, true]);
      expect(after.data).not.toEqual(before.data);
      before = after;
    }
  });
  await fc.assert(property, { seed: 7, numRuns: 4 });
}, 30_000);

test('still overlaps after a long stop, and starts afresh once the CA has expired', async () => {
  const { data } = await at(0, {});
  expect(trusts(data, (await at(359, data)).data, START + 359 * DAY)).toBe(true);
  const { data: fresh } = await at(361, data);
  expect(certificatesIn(fresh['ca.crt'])).toHaveLength(1);
  expect(trusts(fresh, fresh, START + 361 * DAY)).toBe(true);
});

test('reissues for other hosts, and lets two replicas that differ come to rest', async () => {
  const other = ['B.example', '::1', '10.0.0.1'];
  const { data: first } = await at(0, {});
  const { data: replaced } = await at(1, first, other, false);
  expect(hostNamesOf(leafOf(replaced))).toEqual(['10.0.0.1', '::1', 'b.example']);
  const { data: both } = await at(1, replaced);
  expect(hostNamesOf(leafOf(both))).toEqual(['10.0.0.1', '::1', 'a.example', 'b.example']);
  expect([(await at(2, both)).data, (await at(2, both, other)).data]).toEqual([both, both]);
  expect(both['ca.crt']).toBe(first['ca.crt']);
});

test.each(['tls.crt', 'tls.key', 'ca.crt', 'ca.key'])('mends a Secret whose %s is damaged', async (key) => {
  const { data: first } = await at(0, {});
  const { data } = await at(1, { ...first, [key]: first[key]?.replace(/\n.{20}/, '\n') ?? '' });
  expect(servingPairIn(data, 'it', START).caBundle === first['ca.crt']).toBe(key.startsWith('tls'));
  expect(trusts(data, data, START + DAY)).toBe(true);
});

test.each(['', 'a:443', 'https://a', 'a b', 'a..b', '[::1]'])('refuses the host "%s"', (host) => {
  expect(() => hostNames([host])).toThrow('neither a DNS name nor an IP address');
});

test('says what is wrong with a supplied Secret, and never hands out a key as its CA', async () => {
  const ca = await CertificateAuthority.create();
  const { cert, key } = await ca.issueServer(['a'], validityFrom(START, DAY));
  const read = (change: Data, now = START): unknown =>
    servingPairIn({ 'tls.crt': cert, 'tls.key': key, ...change }, 'Secret a/b', now).caBundle;
  expect(() => read({ 'tls.crt': '' })).toThrow('Secret a/b has no certificate under tls.crt');
  expect(() => read({ 'tls.key': ca.key })).toThrow('tls.key of Secret a/b is not the key of tls.crt');
  expect(() => read({ 'ca.crt': ca.key })).toThrow('ca.crt of Secret a/b holds no certificate');
  expect(() => read({}, START + DAY)).toThrow('expired at 2030-01-02');
  expect([read({}), read({ 'ca.crt': ca.key + ca.cert })]).toEqual([undefined, ca.cert]);
});
