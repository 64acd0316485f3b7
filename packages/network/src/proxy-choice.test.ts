import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { environmentProxy } from './proxy-choice.ts';

const proxyFor = (url, environment) => environmentProxy(new URL(url), environment)?.href;
const isDirect = (host, NO_PROXY) => !proxyFor(`https://${host}`, { HTTPS_PROXY: 'proxy.test', NO_PROXY });

test("takes the variable of the address's scheme, in either case", () => {
  const environment = { HTTPS_PROXY: 'https://secure.test', http_proxy: 'plain.test:3128' };
  expect(proxyFor('https://a.test', environment)).toBe('https://secure.test/');
  expect(proxyFor('http://a.test', environment)).toBe('http://plain.test:3128/');
  expect(proxyFor('https://a.test', { HTTP_PROXY: 'plain.test' })).toBeUndefined();
});

test.each([
  ['', 'localhost 127.0.0.2:5000 [::1]', 'a.test 10.0.0.1'],
  ['*', 'a.test 10.0.0.1', ''],
  ['A.test, b.test', 'a.test x.a.test b.test:8443', 'xa.test'],
  ['.svc,*.local', 'a.b.svc a.local', 'svc local'],
  ['a.test:8443,b.test:443', 'a.test:8443 b.test', 'a.test b.test:8443'],
  ['10.96.0.0/12,fd00::/8', '10.111.255.1 [fd12::1]:5000', '10.112.0.1 [fe80::1] a.test'],
  ['10.0.0.1,fd00::1,[fd00::2]:5000', '10.0.0.1 [fd00::1] [fd00::2]:5000', '10.0.0.11 [fd00::2]'],
  ['10.0.0.0/99,0.1', '', '10.0.0.1'],
])('NO_PROXY=%j exempts [%s] and not [%s]', (list, direct, proxied) => {
  const hosts = `${direct} ${proxied}`.trim().split(' ');
  expect(hosts.filter((host) => isDirect(host, list)).join(' ')).toBe(direct);
});

test('names a variable that holds no proxy, without quoting it', () => {
  expect(() => proxyFor('https://a.test', { HTTPS_PROXY: 'ftp://me:hunter2@proxy.test' })).toThrow(
    /^HTTPS_PROXY is not the http:\/\/, https:\/\/ or socks5:\/\/ address of a proxy$/,
  );
});

test('lets no entry of NO_PROXY spoil a later one', () => {
  const noise = fc.string({ unit: fc.constantFrom('10.0.0.0', '::', ...'/:[].*,19a% ') });
  fc.assert(
    fc.property(noise, (entry) => isDirect('10.1.2.3', `${entry},10.0.0.0/8`)),
    { seed: 1, numRuns: 500 },
  );
});
